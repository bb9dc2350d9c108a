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

LANE_INLINE vint v_int_from_float(vfloat value)
{
    return (vint)_mm512_cvttps_epi32(value);
}

LANE_INLINE vfloat v_load_narrowed(const double *from)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(v_load_double(from))),
                              _mm512_cvtpd_ps(v_load_double(from + 8)), 1);
}
LANE_INLINE void v_add_widened(double *to, vfloat value)
{
    const vdouble low = _mm512_cvtps_pd(_mm512_castps512_ps256(value)),
                  high = _mm512_cvtps_pd(_mm512_extractf32x8_ps(value, 1));
    v_store_double(to, v_load_double(to) + low);
    v_store_double(to + 8, v_load_double(to + 8) + high);
}

LANE_INLINE vfloat v_sqrt_float(vfloat a)
{
    return _mm512_sqrt_ps(a);
}
LANE_INLINE vdouble v_sqrt_double(vdouble a)
{
    return _mm512_sqrt_pd(a);
}
LANE_INLINE vfloat v_floor_float(vfloat a)
{
    return _mm512_floor_ps(a);
}
LANE_INLINE vdouble v_floor_double(vdouble a)
{
    return _mm512_floor_pd(a);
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

/* Squares of four by four change places, and then each is transposed. */
LANE_INLINE void v_transpose(vfloat rows[LANE_FLOATS])
{
    vfloat moved[16];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const vfloat a = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0x44),
                     b = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0xee),
                     c = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0x44),
                     d = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0xee);
        moved[i] = _mm512_shuffle_f32x4(a, c, 0x88);
        moved[i + 4] = _mm512_shuffle_f32x4(a, c, 0xdd);
        moved[i + 8] = _mm512_shuffle_f32x4(b, d, 0x88);
        moved[i + 12] = _mm512_shuffle_f32x4(b, d, 0xdd);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 16; i += 4) {
        const vfloat a = _mm512_shuffle_ps(moved[i], moved[i + 1], 0x44),
                     b = _mm512_shuffle_ps(moved[i], moved[i + 1], 0xee),
                     c = _mm512_shuffle_ps(moved[i + 2], moved[i + 3], 0x44),
                     d = _mm512_shuffle_ps(moved[i + 2], moved[i + 3], 0xee);
        rows[i] = _mm512_shuffle_ps(a, c, 0x88);
        rows[i + 1] = _mm512_shuffle_ps(a, c, 0xdd);
        rows[i + 2] = _mm512_shuffle_ps(b, d, 0x88);
        rows[i + 3] = _mm512_shuffle_ps(b, d, 0xdd);
    }
}

#endif
