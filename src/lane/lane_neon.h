/* The lane primitives for NEON on AArch64. */
#ifndef LANE_LANE_NEON_H
#define LANE_LANE_NEON_H

#include <arm_neon.h>

#define LANE_NAME(name) name##_neon
#define LANE_BYTES 16
#include "lane/lane_vector.h"

typedef uint32x4_t vmask;
typedef uint64x2_t vmask_half;

LANE_INLINE vint v_load_uint16(const uint16_t *from)
{
    return (vint)vmovl_u16(vld1_u16(from));
}
LANE_INLINE vdouble v_double_from_int(vint_half value)
{
    return (vdouble)vcvtq_f64_s64(vmovl_s32((int32x2_t)value));
}

LANE_INLINE vint v_int_from_float(vfloat value)
{
    const vmask fits = vcaltq_f32((float32x4_t)value, vdupq_n_f32(0x1p31f));
    return (vint)vbslq_s32(fits, vcvtq_s32_f32((float32x4_t)value), vdupq_n_s32(INT32_MIN));
}

LANE_INLINE vfloat v_load_narrowed(const double *from)
{
    return (vfloat)vcvt_high_f32_f64(vcvt_f32_f64(vld1q_f64(from)), vld1q_f64(from + 2));
}
LANE_INLINE void v_add_widened(double *to, vfloat value)
{
    vst1q_f64(to, vld1q_f64(to) + vcvt_f64_f32(vget_low_f32((float32x4_t)value)));
    vst1q_f64(to + 2, vld1q_f64(to + 2) + vcvt_high_f64_f32((float32x4_t)value));
}

LANE_INLINE vfloat v_sqrt_float(vfloat a)
{
    return (vfloat)vsqrtq_f32((float32x4_t)a);
}
LANE_INLINE vdouble v_sqrt_double(vdouble a)
{
    return (vdouble)vsqrtq_f64((float64x2_t)a);
}
LANE_INLINE vfloat v_floor_float(vfloat a)
{
    return (vfloat)vrndmq_f32((float32x4_t)a);
}
LANE_INLINE vdouble v_floor_double(vdouble a)
{
    return (vdouble)vrndmq_f64((float64x2_t)a);
}

LANE_INLINE vfloat v_fma_float(vfloat a, vfloat b, vfloat c)
{
    return (vfloat)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}
LANE_INLINE vdouble v_fma_double(vdouble a, vdouble b, vdouble c)
{
    return (vdouble)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

LANE_INLINE vmask v_lt_float(vfloat a, vfloat b)
{
    return (vmask)(a < b);
}
LANE_INLINE vmask v_ge_float(vfloat a, vfloat b)
{
    return (vmask)(a >= b);
}
LANE_INLINE vmask v_lt_int(vint a, vint b)
{
    return (vmask)(a < b);
}
LANE_INLINE vmask_half v_lt_double(vdouble a, vdouble b)
{
    return (vmask_half)(a < b);
}
LANE_INLINE vmask_half v_ge_double(vdouble a, vdouble b)
{
    return (vmask_half)(a >= b);
}

LANE_INLINE unsigned v_mask_bits(vmask mask)
{
    return vaddvq_u32(mask & (vmask){1, 2, 4, 8});
}

LANE_INLINE vfloat v_select_float(vmask mask, vfloat where_set, vfloat elsewhere)
{
    return (vfloat)vbslq_f32(mask, (float32x4_t)where_set, (float32x4_t)elsewhere);
}
LANE_INLINE vint v_select_int(vmask mask, vint where_set, vint elsewhere)
{
    return (vint)vbslq_s32(mask, (int32x4_t)where_set, (int32x4_t)elsewhere);
}
LANE_INLINE vdouble v_select_double(vmask_half mask, vdouble where_set, vdouble elsewhere)
{
    return (vdouble)vbslq_f64(mask, (float64x2_t)where_set, (float64x2_t)elsewhere);
}
LANE_INLINE vfloat v_select_by_bit(vint flags, int bit, vfloat where_set, vfloat elsewhere)
{
    return v_select_float(vtstq_s32((int32x4_t)flags, vdupq_n_s32(1 << bit)), where_set, elsewhere);
}

/* NEON's own minimum and maximum treat NaN and signed zeros unlike those of x86. */
LANE_INLINE vfloat v_min_float(vfloat a, vfloat b)
{
    return v_select_float(v_lt_float(a, b), a, b);
}
LANE_INLINE vfloat v_max_float(vfloat a, vfloat b)
{
    return v_select_float(v_lt_float(b, a), a, b);
}
LANE_INLINE vdouble v_min_double(vdouble a, vdouble b)
{
    return v_select_double(v_lt_double(a, b), a, b);
}
LANE_INLINE vdouble v_max_double(vdouble a, vdouble b)
{
    return v_select_double(v_lt_double(b, a), a, b);
}
LANE_INLINE vint v_min_int(vint a, vint b)
{
    return (vint)vminq_s32((int32x4_t)a, (int32x4_t)b);
}
LANE_INLINE vint v_min_unsigned(vint a, vint b)
{
    return (vint)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

LANE_INLINE vint v_count(vint count, vmask mask)
{
    return count - (vint)mask;
}

LANE_INLINE vfloat v_lookup8(const float *table, vint index)
{
    const vint four_byte_indices = (index & 7) * 0x04040404 + 0x03020100;
    return (vfloat)vqtbl2q_u8(vld1q_u8_x2((const uint8_t *)table), (uint8x16_t)four_byte_indices);
}

LANE_INLINE vwide v_multiply_wide(vwide a, vwide b)
{
    return (vwide)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}
LANE_INLINE vwide v_high_half(vwide value)
{
    return value >> 32;
}

LANE_INLINE vwide v_min_uint16(vwide a, vwide b)
{
    return (vwide)vminq_u16((uint16x8_t)a, (uint16x8_t)b);
}
LANE_INLINE uint16_t v_least_uint16(vwide values)
{
    return vminvq_u16((uint16x8_t)values);
}

LANE_INLINE void v_transpose(vfloat rows[LANE_FLOATS])
{
    const float32x4x2_t even = vzipq_f32((float32x4_t)rows[0], (float32x4_t)rows[2]),
                        odd = vzipq_f32((float32x4_t)rows[1], (float32x4_t)rows[3]);
    rows[0] = (vfloat)vzip1q_f32(even.val[0], odd.val[0]);
    rows[1] = (vfloat)vzip2q_f32(even.val[0], odd.val[0]);
    rows[2] = (vfloat)vzip1q_f32(even.val[1], odd.val[1]);
    rows[3] = (vfloat)vzip2q_f32(even.val[1], odd.val[1]);
}

#endif
