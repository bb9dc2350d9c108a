/* For a kernel that is compiled in both precisions: `real` is double where the source defines
 * REAL_IS_DOUBLE, and otherwise float. */
#ifndef LANE_REAL_H
#define LANE_REAL_H

#include "lane/lane.h"

#ifdef REAL_IS_DOUBLE
typedef double real;
typedef vdouble vreal;
typedef vint_half vreal_int; /* as many lanes as a vreal */
enum { LANE_REALS = LANE_DOUBLES };
#define v_load_real_int v_load_int_half
#define v_real_from_int v_double_from_int
#else
typedef float real;
typedef vfloat vreal;
typedef vint vreal_int;
enum { LANE_REALS = LANE_FLOATS };
#define v_load_real_int v_load_int
#define v_real_from_int v_float_from_int
#endif

LANE_INLINE vreal v_real(double value)
{
    return (real)value - (vreal){0};
}

/* Spread evenly over -1/2 to 1/2 of a float's last place, in any run of steps (by the golden
 * ratio). */
static inline double dither_of_step(uint32_t step)
{
    return ((double)(step * 0x9e3779b9u) * 0x1p-32 - 0.5) * 0x1p-23;
}

/* value + change, for a variable that changes so slowly that single precision would round the
 * change away in every step. With a dither the sum rounds up or down in the right proportion. */
LANE_INLINE vreal v_add_slowly(vreal value, vreal change, vreal dither)
{
#ifdef REAL_IS_DOUBLE
    (void)dither;
    return value + change;
#else
    return value + v_fma(v_binade(value), dither, change);
#endif
}

LANE_INLINE real v_least(vreal values)
{
    real lanes[LANE_REALS];
    v_store(lanes, values);
    for (int half = LANE_REALS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            lanes[i] = lanes[i + half] < lanes[i] ? lanes[i + half] : lanes[i];
    return lanes[0];
}

/* A sum in the same order at any width. Zero is the empty sum. */
typedef struct {
    vreal parts[LANE_GROUP / LANE_REALS];
} lane_sum;

/* Adds the terms whose first index is `i`. */
LANE_INLINE void lane_sum_add(lane_sum *sum, int i, vreal terms)
{
    sum->parts[(unsigned)i % LANE_GROUP / LANE_REALS] += terms;
}

LANE_INLINE real lane_sum_total(const lane_sum *sum)
{
    real places[LANE_GROUP];
    FOR_LANES (i, LANE_GROUP, LANE_REALS)
        v_store(places + i, sum->parts[i / LANE_REALS]);
#pragma GCC unroll 4
    for (int half = LANE_GROUP / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            places[i] += places[i + half];
    return places[0];
}

#endif
