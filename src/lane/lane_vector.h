/* The lane primitives that the compiler's vector types express for any width. The header of an
 * instruction set defines LANE_BYTES, includes this one, and adds those that need intrinsics. */
#ifndef LANE_LANE_VECTOR_H
#define LANE_LANE_VECTOR_H

enum { LANE_FLOATS = LANE_BYTES / 4, LANE_DOUBLES = LANE_BYTES / 8 };

typedef float vfloat __attribute__((vector_size(LANE_BYTES)));
typedef int32_t vint __attribute__((vector_size(LANE_BYTES)));
typedef uint32_t vunsigned __attribute__((vector_size(LANE_BYTES)));
typedef double vdouble __attribute__((vector_size(LANE_BYTES)));
typedef uint64_t vwide __attribute__((vector_size(LANE_BYTES)));
typedef int32_t vint_half __attribute__((vector_size(LANE_BYTES / 2)));
typedef float vfloat_half __attribute__((vector_size(LANE_BYTES / 2)));

/* The same, at the alignment of one element. */
typedef float loose_vfloat __attribute__((vector_size(LANE_BYTES), aligned(4)));
typedef int32_t loose_vint __attribute__((vector_size(LANE_BYTES), aligned(4)));
typedef double loose_vdouble __attribute__((vector_size(LANE_BYTES), aligned(8)));
typedef int32_t loose_vint_half __attribute__((vector_size(LANE_BYTES / 2), aligned(4)));
typedef float loose_vfloat_half __attribute__((vector_size(LANE_BYTES / 2), aligned(4)));

LANE_INLINE vfloat v_load_float(const float *from)
{
    return *(const loose_vfloat *)from;
}
LANE_INLINE vdouble v_load_double(const double *from)
{
    return *(const loose_vdouble *)from;
}
LANE_INLINE vint v_load_int(const int32_t *from)
{
    return *(const loose_vint *)from;
}
LANE_INLINE vint_half v_load_int_half(const int32_t *from)
{
    return *(const loose_vint_half *)from;
}
LANE_INLINE void v_store_float(float *to, vfloat value)
{
    *(loose_vfloat *)to = value;
}
LANE_INLINE void v_store_double(double *to, vdouble value)
{
    *(loose_vdouble *)to = value;
}
LANE_INLINE void v_store_int(int32_t *to, vint value)
{
    *(loose_vint *)to = value;
}
LANE_INLINE void v_store_narrowed(float *to, vdouble value)
{
    *(loose_vfloat_half *)to = __builtin_convertvector(value, vfloat_half);
}

LANE_INLINE vfloat v_float_from_int(vint value)
{
    return __builtin_convertvector(value, vfloat);
}

LANE_INLINE vint v_bits_of_float(vfloat value)
{
    return (vint)value;
}
LANE_INLINE vfloat v_float_of_bits(vint bits)
{
    return (vfloat)bits;
}
LANE_INLINE vwide v_bits_of_double(vdouble value)
{
    return (vwide)value;
}
LANE_INLINE vdouble v_double_of_bits(vwide bits)
{
    return (vdouble)bits;
}

LANE_INLINE vint v_shift_left(vint value, int bits)
{
    return (vint)((vunsigned)value << (unsigned)bits);
}
LANE_INLINE vint v_add_wrapping(vint a, vint b)
{
    return (vint)((vunsigned)a + (vunsigned)b);
}

LANE_INLINE vwide v_wide_lane_numbers(void)
{
    vwide numbers = {0};
    for (int lane = 0; lane < LANE_DOUBLES; lane++)
        numbers[lane] = (uint64_t)lane;
    return numbers;
}

#endif
