/* The lane primitives for AVX-512 (F, DQ, BW and VL). */
#ifndef LANE_LANE_AVX512_H
#define LANE_LANE_AVX512_H

#include <immintrin.h>

#define LANE_NAME(name) name##_avx512
#define LANE_BYTES 64
#include "lane/lane_vector.h"

typedef __mmask16 vmask;
typedef __mmask8 vmask_half;

LANE_INLINE vint v_load_uint16(const uint16_t *from)
{
    return (vint)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from));
}
LANE_INLINE vdouble v_double_from_int(vint_half value)
{
    return _mm512_cvtepi32_pd((__m256i)value);
}

LANE_INLINE vfloat v_fma_float(vfloat a, vfloat b, vfloat c)
{
    return _mm512_fmadd_ps(a, b, c);
}
LANE_INLINE vdouble v_fma_double(vdouble a, vdouble b, vdouble c)
{
    return _mm512_fmadd_pd(a, b, c);
}

LANE_INLINE vfloat v_min_float(vfloat a, vfloat b)
{
    return _mm512_min_ps(a, b);
}
LANE_INLINE vfloat v_max_float(vfloat a, vfloat b)
{
    return _mm512_max_ps(a, b);
}
LANE_INLINE vdouble v_min_double(vdouble a, vdouble b)
{
    return _mm512_min_pd(a, b);
}
LANE_INLINE vdouble v_max_double(vdouble a, vdouble b)
{
    return _mm512_max_pd(a, b);
}
LANE_INLINE vint v_min_int(vint a, vint b)
{
    return (vint)_mm512_min_epi32((__m512i)a, (__m512i)b);
}
LANE_INLINE vint v_min_unsigned(vint a, vint b)
{
    return (vint)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

LANE_INLINE vmask v_lt_float(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}
LANE_INLINE vmask v_ge_float(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
}
LANE_INLINE vmask v_lt_int(vint a, vint b)
{
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}
LANE_INLINE vmask_half v_lt_double(vdouble a, vdouble b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}
LANE_INLINE vmask_half v_ge_double(vdouble a, vdouble b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_GE_OQ);
}

LANE_INLINE unsigned v_mask_bits(vmask mask)
{
    return mask;
}

LANE_INLINE vfloat v_select_float(vmask mask, vfloat where_set, vfloat elsewhere)
{
    return _mm512_mask_blend_ps(mask, elsewhere, where_set);
}
LANE_INLINE vint v_select_int(vmask mask, vint where_set, vint elsewhere)
{
    return (vint)_mm512_mask_blend_epi32(mask, (__m512i)elsewhere, (__m512i)where_set);
}
LANE_INLINE vdouble v_select_double(vmask_half mask, vdouble where_set, vdouble elsewhere)
{
    return _mm512_mask_blend_pd(mask, elsewhere, where_set);
}
LANE_INLINE vfloat v_select_by_bit(vint flags, int bit, vfloat where_set, vfloat elsewhere)
{
    const vmask set = _mm512_test_epi32_mask((__m512i)flags, _mm512_set1_epi32(1 << bit));
    return _mm512_mask_blend_ps(set, elsewhere, where_set);
}

LANE_INLINE vint v_count(vint count, vmask mask)
{
    return (vint)_mm512_mask_add_epi32((__m512i)count, mask, (__m512i)count, _mm512_set1_epi32(1));
}

LANE_INLINE vfloat v_lookup8(const float *table, vint index)
{
    return _mm512_permutexvar_ps((__m512i)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
}

LANE_INLINE vwide v_multiply_wide(vwide a, vwide b)
{
    return (vwide)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

/* A shuffle, because on Intel processors shifts compete with multiplications for one port. */
LANE_INLINE vwide v_high_half(vwide value)
{
    return (vwide)_mm512_shuffle_epi32((__m512i)value, _MM_PERM_DDBB);
}

LANE_INLINE vwide v_min_uint16(vwide a, vwide b)
{
    return (vwide)_mm512_min_epu16((__m512i)a, (__m512i)b);
}
LANE_INLINE uint16_t v_least_uint16(vwide values)
{
    const __m256i half = _mm256_min_epu16(_mm512_castsi512_si256((__m512i)values),
                                          _mm512_extracti64x4_epi64((__m512i)values, 1));
    const __m128i quarter =
        _mm_min_epu16(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(quarter));
}

#endif
