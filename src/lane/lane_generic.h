/* The lane primitives on one value at a time: portable, and the definition of the other sets. */
#ifndef LANE_LANE_GENERIC_H
#define LANE_LANE_GENERIC_H

#include <math.h>
#include <string.h>

#define LANE_NAME(name) name##_generic
enum { LANE_FLOATS = 1, LANE_DOUBLES = 1 };

typedef float vfloat;
typedef int32_t vint; /* as many lanes as a vfloat */
typedef bool vmask;   /* opaque: a choice of the lanes of a vfloat or a vint */

typedef double vdouble;
typedef uint64_t vwide;    /* as many lanes as a vdouble */
typedef int32_t vint_half; /* likewise */
typedef bool vmask_half;

/* Loads and stores need only the alignment of one element. */
LANE_INLINE vfloat v_load_float(const float *from)
{
    return *from;
}
LANE_INLINE vdouble v_load_double(const double *from)
{
    return *from;
}
LANE_INLINE vint v_load_int(const int32_t *from)
{
    return *from;
}
LANE_INLINE vint_half v_load_int_half(const int32_t *from)
{
    return *from;
}
LANE_INLINE vint v_load_uint16(const uint16_t *from)
{
    return *from;
}
LANE_INLINE void v_store_float(float *to, vfloat value)
{
    *to = value;
}
LANE_INLINE void v_store_double(double *to, vdouble value)
{
    *to = value;
}
LANE_INLINE void v_store_int(int32_t *to, vint value)
{
    *to = value;
}

/* Rounds doubles and stores them as floats. */
LANE_INLINE void v_store_narrowed(float *to, vdouble value)
{
    *to = (float)value;
}

LANE_INLINE vfloat v_float_from_int(vint value)
{
    return (float)value;
}
LANE_INLINE vdouble v_double_from_int(vint_half value)
{
    return value;
}

/* The same bits, read as another type. */
LANE_INLINE vint v_bits_of_float(vfloat value)
{
    vint bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
LANE_INLINE vfloat v_float_of_bits(vint bits)
{
    vfloat value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
LANE_INLINE vwide v_bits_of_double(vdouble value)
{
    vwide bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
LANE_INLINE vdouble v_double_of_bits(vwide bits)
{
    vdouble value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Integer arithmetic that wraps round, which operators on signed values may not. */
LANE_INLINE vint v_shift_left(vint value, int bits)
{
    return (vint)((uint32_t)value << bits);
}
LANE_INLINE vint v_add_wrapping(vint a, vint b)
{
    return (vint)((uint32_t)a + (uint32_t)b);
}

/* The number of each lane: 0, 1, 2, ... */
LANE_INLINE vwide v_wide_lane_numbers(void)
{
    return 0;
}

/* Towards zero. What is out of range, or NaN, gives INT32_MIN. */
LANE_INLINE vint v_int_from_float(vfloat value)
{
    return fabsf(value) < 0x1p31f ? (vint)value : INT32_MIN;
}

/* Rounds LANE_FLOATS doubles to floats. */
LANE_INLINE vfloat v_load_narrowed(const double *from)
{
    return (float)*from;
}

/* Adds to LANE_FLOATS doubles. */
LANE_INLINE void v_add_widened(double *to, vfloat value)
{
    *to += value;
}

LANE_INLINE vfloat v_sqrt_float(vfloat a)
{
    return sqrtf(a);
}
LANE_INLINE vdouble v_sqrt_double(vdouble a)
{
    return sqrt(a);
}
LANE_INLINE vfloat v_floor_float(vfloat a)
{
    return floorf(a);
}
LANE_INLINE vdouble v_floor_double(vdouble a)
{
    return floor(a);
}

LANE_INLINE vfloat v_fma_float(vfloat a, vfloat b, vfloat c)
{
    return fmaf(a, b, c);
}
LANE_INLINE vdouble v_fma_double(vdouble a, vdouble b, vdouble c)
{
    return fma(a, b, c);
}

LANE_INLINE vfloat v_min_float(vfloat a, vfloat b)
{
    return a < b ? a : b;
}
LANE_INLINE vfloat v_max_float(vfloat a, vfloat b)
{
    return a > b ? a : b;
}
LANE_INLINE vdouble v_min_double(vdouble a, vdouble b)
{
    return a < b ? a : b;
}
LANE_INLINE vdouble v_max_double(vdouble a, vdouble b)
{
    return a > b ? a : b;
}
LANE_INLINE vint v_min_int(vint a, vint b)
{
    return a < b ? a : b;
}
LANE_INLINE vint v_min_unsigned(vint a, vint b)
{
    return (uint32_t)a < (uint32_t)b ? a : b;
}

LANE_INLINE vmask v_lt_float(vfloat a, vfloat b)
{
    return a < b;
}
LANE_INLINE vmask v_ge_float(vfloat a, vfloat b)
{
    return a >= b;
}
LANE_INLINE vmask v_lt_int(vint a, vint b)
{
    return a < b;
}
LANE_INLINE vmask_half v_lt_double(vdouble a, vdouble b)
{
    return a < b;
}
LANE_INLINE vmask_half v_ge_double(vdouble a, vdouble b)
{
    return a >= b;
}

/* Bit i is set if lane i is. */
LANE_INLINE unsigned v_mask_bits(vmask mask)
{
    return mask;
}

LANE_INLINE vfloat v_select_float(vmask mask, vfloat where_set, vfloat elsewhere)
{
    return mask ? where_set : elsewhere;
}
LANE_INLINE vint v_select_int(vmask mask, vint where_set, vint elsewhere)
{
    return mask ? where_set : elsewhere;
}
LANE_INLINE vdouble v_select_double(vmask_half mask, vdouble where_set, vdouble elsewhere)
{
    return mask ? where_set : elsewhere;
}

/* Chooses by one bit of an integer. */
LANE_INLINE vfloat v_select_by_bit(vint flags, int bit, vfloat where_set, vfloat elsewhere)
{
    return (flags >> bit) & 1 ? where_set : elsewhere;
}

/* Adds one where the mask is set. */
LANE_INLINE vint v_count(vint count, vmask mask)
{
    return count + mask;
}

/* table[index mod 8], from registers. */
LANE_INLINE vfloat v_lookup8(const float *table, vint index)
{
    return table[index & 7];
}

/* The whole product of the low 32 bits of each side. */
LANE_INLINE vwide v_multiply_wide(vwide a, vwide b)
{
    return (a & 0xffffffffu) * (b & 0xffffffffu);
}

/* The high 32 bits, moved to the low ones; what stands above them is unspecified. */
LANE_INLINE vwide v_high_half(vwide value)
{
    return value >> 32;
}

/* These take a vwide for four 16-bit values in each lane: the least at each place, and of all. */
LANE_INLINE vwide v_min_uint16(vwide a, vwide b)
{
    vwide least = 0;
    for (uint64_t place = 0xffff; place; place <<= 16)
        least |= (a & place) < (b & place) ? a & place : b & place;
    return least;
}
LANE_INLINE uint16_t v_least_uint16(vwide values)
{
    values = v_min_uint16(values, values >> 32);
    return (uint16_t)v_min_uint16(values, values >> 16);
}

/* Lane j of row i changes places with lane i of row j. */
LANE_INLINE void v_transpose(vfloat rows[LANE_FLOATS])
{
    (void)rows;
}

#endif
