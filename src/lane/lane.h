/* The vocabulary that kernels are written in. A vfloat is a register of LANE_FLOATS values, or
 * one value in the generic set. Arithmetic uses operators; comparison, choice and conversion use
 * the v_ functions. Every operation rounds alike in every set, so a kernel gives the same bits in
 * all of them. lane_generic.h defines what each primitive means. */
#ifndef LANE_LANE_H
#define LANE_LANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LANE_INLINE static inline __attribute__((always_inline))

/* Arrays are padded to whole groups, and sums run in one partial sum per place in a group, so
 * that their order does not depend on the real width. */
enum { LANE_GROUP = 16, LANE_ALIGNMENT = 64 };

#if defined(LANE_AVX512)
#include "lane/lane_avx512.h"
#elif defined(LANE_AVX2)
#include "lane/lane_avx2.h"
#elif defined(LANE_NEON)
#include "lane/lane_neon.h"
#else
#include "lane/lane_generic.h"
#endif

/* The names below serve floats and doubles alike. The first value is a vector, and gives the
 * type; the others may be scalars. */
#define LANE_PICK(like, name) _Generic((like), vfloat : name##_float, vdouble : name##_double)
#define v_like(like, value) ((value) - (__typeof__(like)){0})

#define v_load(from)                                                                               \
    _Generic(*(from), float : v_load_float, double : v_load_double, int32_t : v_load_int)(from)
#define v_store(to, value)                                                                         \
    _Generic(*(to), float                                                                          \
             : v_store_float, double                                                               \
             : v_store_double, int32_t                                                             \
             : v_store_int)(to, value)

/* a b + c and c - a b, rounded once. */
#define v_fma(a, b, c) LANE_PICK(a, v_fma)(a, v_like(a, b), v_like(a, c))
#define v_fnma(a, b, c) LANE_PICK(a, v_fma)(-(a), v_like(a, b), v_like(a, c))

#define v_sqrt(a) LANE_PICK(a, v_sqrt)(a)
#define v_floor(a) LANE_PICK(a, v_floor)(a)
#define v_abs(a) LANE_PICK(a, v_abs)(a)

/* The greatest power of two not above |a|; 0 for a subnormal, and infinity for NaN. */
#define v_binade(a) LANE_PICK(a, v_binade)(a)

/* a, unless the limit is passed; NaN stays NaN. */
#define v_at_most(a, limit) LANE_PICK(a, v_min)(v_like(a, limit), a)
#define v_at_least(a, limit) LANE_PICK(a, v_max)(v_like(a, limit), a)

/* False where either side is NaN. */
#define v_lt(a, b) LANE_PICK(a, v_lt)(a, v_like(a, b))
#define v_ge(a, b) LANE_PICK(a, v_ge)(a, v_like(a, b))

#define v_select(mask, where_set, elsewhere)                                                       \
    LANE_PICK(where_set, v_select)(mask, where_set, v_like(where_set, elsewhere))

#define v_any(mask) (v_mask_bits(mask) != 0)

LANE_INLINE vfloat v_abs_float(vfloat a)
{
    return v_float_of_bits(v_bits_of_float(a) & 0x7fffffff);
}
LANE_INLINE vdouble v_abs_double(vdouble a)
{
    return v_double_of_bits(v_bits_of_double(a) & 0x7fffffffffffffffu);
}
LANE_INLINE vfloat v_binade_float(vfloat a)
{
    return v_float_of_bits(v_bits_of_float(a) & 0x7f800000);
}
LANE_INLINE vdouble v_binade_double(vdouble a)
{
    return v_double_of_bits(v_bits_of_double(a) & 0x7ff0000000000000u);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a name that the loop declares */
#define FOR_LANES(i, count, width) for (int i = 0; i < (count); i += (width))

#endif
