/* The lane primitives for AVX2 with FMA. */
#ifndef LANE_LANE_AVX2_H
#define LANE_LANE_AVX2_H

#include <immintrin.h>

#define LANE_NAME(name) name##_avx2
#define LANE_BYTES 32
#include "lane/lane_vector.h"

typedef __m256 vmask;
typedef __m256d vmask_half;

LANE_INLINE vint v_load_uint16(const uint16_t *from)
{
    return (vint)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from));
}
LANE_INLINE vdouble v_double_from_int(vint_half value)
{
    return _mm256_cvtepi32_pd((__m128i)value);
}

LANE_INLINE vfloat v_fma_float(vfloat a, vfloat b, vfloat c)
{
    return _mm256_fmadd_ps(a, b, c);
}
LANE_INLINE vdouble v_fma_double(vdouble a, vdouble b, vdouble c)
{
    return _mm256_fmadd_pd(a, b, c);
}

LANE_INLINE vfloat v_min_float(vfloat a, vfloat b)
{
    return _mm256_min_ps(a, b);
}
LANE_INLINE vfloat v_max_float(vfloat a, vfloat b)
{
    return _mm256_max_ps(a, b);
}
LANE_INLINE vdouble v_min_double(vdouble a, vdouble b)
{
    return _mm256_min_pd(a, b);
}
LANE_INLINE vdouble v_max_double(vdouble a, vdouble b)
{
    return _mm256_max_pd(a, b);
}
LANE_INLINE vint v_min_int(vint a, vint b)
{
    return (vint)_mm256_min_epi32((__m256i)a, (__m256i)b);
}
LANE_INLINE vint v_min_unsigned(vint a, vint b)
{
    return (vint)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

LANE_INLINE vmask v_lt_float(vfloat a, vfloat b)
{
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}
LANE_INLINE vmask v_ge_float(vfloat a, vfloat b)
{
    return _mm256_cmp_ps(a, b, _CMP_GE_OQ);
}
LANE_INLINE vmask v_lt_int(vint a, vint b)
{
    return (vmask)(a < b);
}
LANE_INLINE vmask_half v_lt_double(vdouble a, vdouble b)
{
    return _mm256_cmp_pd(a, b, _CMP_LT_OQ);
}
LANE_INLINE vmask_half v_ge_double(vdouble a, vdouble b)
{
    return _mm256_cmp_pd(a, b, _CMP_GE_OQ);
}

LANE_INLINE unsigned v_mask_bits(vmask mask)
{
    return (unsigned)_mm256_movemask_ps(mask);
}

LANE_INLINE vfloat v_select_float(vmask mask, vfloat where_set, vfloat elsewhere)
{
    return _mm256_blendv_ps(elsewhere, where_set, mask);
}
LANE_INLINE vint v_select_int(vmask mask, vint where_set, vint elsewhere)
{
    return (vint)_mm256_blendv_ps((vfloat)elsewhere, (vfloat)where_set, mask);
}
LANE_INLINE vdouble v_select_double(vmask_half mask, vdouble where_set, vdouble elsewhere)
{
    return _mm256_blendv_pd(elsewhere, where_set, mask);
}
LANE_INLINE vfloat v_select_by_bit(vint flags, int bit, vfloat where_set, vfloat elsewhere)
{
    return _mm256_blendv_ps(elsewhere, where_set, (vfloat)v_shift_left(flags, 31 - bit));
}

LANE_INLINE vint v_count(vint count, vmask mask)
{
    return count - (vint)mask;
}

LANE_INLINE vfloat v_lookup8(const float *table, vint index)
{
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (__m256i)index);
}

LANE_INLINE vwide v_multiply_wide(vwide a, vwide b)
{
    return (vwide)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}
LANE_INLINE vwide v_high_half(vwide value)
{
    return value >> 32;
}

LANE_INLINE vwide v_min_uint16(vwide a, vwide b)
{
    return (vwide)_mm256_min_epu16((__m256i)a, (__m256i)b);
}
LANE_INLINE uint16_t v_least_uint16(vwide values)
{
    const __m128i low = _mm256_castsi256_si128((__m256i)values),
                  high = _mm256_extracti128_si256((__m256i)values, 1);
    return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu16(low, high)));
}

#endif
