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

LANE_INLINE vint v_int_from_float(vfloat value)
{
    return (vint)_mm256_cvttps_epi32(value);
}

LANE_INLINE vfloat v_load_narrowed(const double *from)
{
    return _mm256_set_m128(_mm256_cvtpd_ps(v_load_double(from + 4)),
                           _mm256_cvtpd_ps(v_load_double(from)));
}
LANE_INLINE void v_add_widened(double *to, vfloat value)
{
    const vdouble low = _mm256_cvtps_pd(_mm256_castps256_ps128(value)),
                  high = _mm256_cvtps_pd(_mm256_extractf128_ps(value, 1));
    v_store_double(to, v_load_double(to) + low);
    v_store_double(to + 4, v_load_double(to + 4) + high);
}

LANE_INLINE vfloat v_sqrt_float(vfloat a)
{
    return _mm256_sqrt_ps(a);
}
LANE_INLINE vdouble v_sqrt_double(vdouble a)
{
    return _mm256_sqrt_pd(a);
}
LANE_INLINE vfloat v_floor_float(vfloat a)
{
    return _mm256_floor_ps(a);
}
LANE_INLINE vdouble v_floor_double(vdouble a)
{
    return _mm256_floor_pd(a);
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

/* Halves change places first, where the compiler can merge that with the loads of the rows. */
LANE_INLINE void v_transpose(vfloat rows[LANE_FLOATS])
{
    vfloat halves[8];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        halves[i] = _mm256_insertf128_ps(rows[i], _mm256_castps256_ps128(rows[i + 4]), 1);
        halves[i + 4] = _mm256_permute2f128_ps(rows[i], rows[i + 4], 0x31);
    }
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += 4) {
        const vfloat a = _mm256_shuffle_ps(halves[i], halves[i + 1], 0x44),
                     b = _mm256_shuffle_ps(halves[i], halves[i + 1], 0xee),
                     c = _mm256_shuffle_ps(halves[i + 2], halves[i + 3], 0x44),
                     d = _mm256_shuffle_ps(halves[i + 2], halves[i + 3], 0xee);
        rows[i] = _mm256_shuffle_ps(a, c, 0x88);
        rows[i + 1] = _mm256_shuffle_ps(a, c, 0xdd);
        rows[i + 2] = _mm256_shuffle_ps(b, d, 0x88);
        rows[i + 3] = _mm256_shuffle_ps(b, d, 0xdd);
    }
}

#endif
