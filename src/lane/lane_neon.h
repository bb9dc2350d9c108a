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

#endif
