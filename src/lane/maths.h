/* exp, expm1 and log from the lane primitives alone, so that their bits are the same everywhere.
 * Each is within 3 ulp. The exponentials overflow a factor sqrt(2) early, and the logarithms
 * take subnormal arguments for zero. */
#ifndef LANE_MATHS_H
#define LANE_MATHS_H

#include <float.h>
#include <math.h>

#include "lane/lane.h"

#define v_exp(x) LANE_PICK(x, v_exp)(x)
#define v_expm1(x) LANE_PICK(x, v_expm1)(x)
#define v_log(x) LANE_PICK(x, v_log)(x)

/* Quicker in single precision, and good to 3e-6: the power relative to itself, and the logarithm
 * absolutely. Both level off beyond 2^-126 and 2^127. */
#define v_rough_exp2(x) LANE_PICK(x, v_rough_exp2)(x)
#define v_rough_log2(x) LANE_PICK(x, v_rough_log2)(x)

/* ln 2 in two parts, so that subtracting a multiple of it loses nothing. */
#define LN2_HIGH_DOUBLE 0x1.62e42fefa39efp-1
#define LN2_LOW_DOUBLE 0x1.abc9e3b39803fp-56
#define LN2_HIGH_FLOAT 0x1.62e43p-1f
#define LN2_LOW_FLOAT (-0x1.05c61p-29f)

/* exp(x) = scale (1 + rest), where the scale is a power of two and the rest a Taylor series. */
LANE_INLINE vdouble exp_rest_double(vdouble x, vdouble *scale)
{
    /* Adding this rounds to a whole number, and leaves its biased exponent in the low bits. */
    const double rounder = 0x1.8p52 + 1023;
    x = v_at_least(x, -709.0);
    x = v_at_most(x, 710.0);
    const vdouble rounded = v_fma(x, M_LOG2E, rounder), doublings = rounded - rounder;
    *scale = v_double_of_bits(v_bits_of_double(rounded) << 52);
    vdouble r = v_fnma(doublings, LN2_HIGH_DOUBLE, x);
    r = v_fnma(doublings, LN2_LOW_DOUBLE, r);

    /* Terms in pairs, then pairs of pairs: a third of the latency of Horner's rule. */
    const vdouble r2 = r * r, r4 = r2 * r2;
    const vdouble low = v_fma(r2, v_fma(r, 1.0 / 120, 1.0 / 24), v_fma(r, 1.0 / 6, 1.0 / 2));
    const vdouble middle =
        v_fma(r2, v_fma(r, 1.0 / 362880, 1.0 / 40320), v_fma(r, 1.0 / 5040, 1.0 / 720));
    const vdouble high = v_fma(r2, v_fma(r, 1.0 / 6227020800, 1.0 / 479001600),
                               v_fma(r, 1.0 / 39916800, 1.0 / 3628800));
    return v_fma(r2, v_fma(r4, v_fma(r4, high, middle), low), r);
}

LANE_INLINE vfloat exp_rest_float(vfloat x, vfloat *scale)
{
    const float rounder = 0x1.8p23f + 127;
    x = v_at_least(x, -88.0f);
    x = v_at_most(x, 89.0f);
    const vfloat rounded = v_fma(x, (float)M_LOG2E, rounder), doublings = rounded - rounder;
    *scale = v_float_of_bits(v_shift_left(v_bits_of_float(rounded), 23));
    vfloat r = v_fnma(doublings, LN2_HIGH_FLOAT, x);
    r = v_fnma(doublings, LN2_LOW_FLOAT, r);

    const vfloat r2 = r * r;
    const vfloat high =
        v_fma(r2, v_fma(r, 1.0f / 5040, 1.0f / 720), v_fma(r, 1.0f / 120, 1.0f / 24));
    return v_fma(r2, v_fma(r2, high, v_fma(r, 1.0f / 6, 1.0f / 2)), r);
}

LANE_INLINE vdouble v_exp_double(vdouble x)
{
    vdouble scale;
    const vdouble rest = exp_rest_double(x, &scale);
    return scale * (rest + 1.0);
}

LANE_INLINE vfloat v_exp_float(vfloat x)
{
    vfloat scale;
    const vfloat rest = exp_rest_float(x, &scale);
    return scale * (rest + 1.0f);
}

LANE_INLINE vdouble v_expm1_double(vdouble x)
{
    vdouble scale;
    const vdouble rest = exp_rest_double(x, &scale);
    return v_fma(rest, v_at_most(scale, DBL_MAX), scale - 1.0);
}

LANE_INLINE vfloat v_expm1_float(vfloat x)
{
    vfloat scale;
    const vfloat rest = exp_rest_float(x, &scale);
    return v_fma(rest, v_at_most(scale, FLT_MAX), scale - 1.0f);
}

/* x = 2^doublings (1 + f) with 1 + f between 1/sqrt(2) and sqrt(2), and ln(1 + f) is 2 atanh(s)
 * with s = f / (2 + f). Its series is summed as f - s (f - rest), whose first term is exact. */
LANE_INLINE vdouble v_log_double(vdouble x)
{
    const uint64_t one = 0x3ff0000000000000u, root_half = 0x3fe6a09e667f3bcdu;
    const vwide bits = v_bits_of_double(x) + (one - root_half);
    const vdouble doublings = v_double_of_bits(bits >> 52 | 0x4330000000000000u) - (0x1p52 + 1023);
    const vdouble f = v_double_of_bits((bits & 0x000fffffffffffffu) + root_half) - 1.0;
    const vdouble s = f / (f + 2.0), s2 = s * s;
    vdouble series = v_like(x, 2.0 / 21);
#pragma GCC unroll 9
    for (int odd = 19; odd >= 3; odd -= 2)
        series = v_fma(series, s2, 2.0 / odd);
    vdouble result = v_fnma(s, v_fnma(s2, series, f), f);
    result = v_fma(doublings, LN2_HIGH_DOUBLE, v_fma(doublings, LN2_LOW_DOUBLE, result));
    result = v_select(v_ge(x, DBL_MIN), result, -(double)INFINITY);
    result = v_select(v_ge(x, (double)INFINITY), x, result);
    return v_select(v_ge(x, 0.0), result, (double)NAN);
}

LANE_INLINE vfloat v_log_float(vfloat x)
{
    const int32_t one = 0x3f800000, root_half = 0x3f3504f3;
    const vint bits = v_add_wrapping(v_bits_of_float(x), (vint){0} + (one - root_half));
    const vfloat doublings = v_float_from_int((bits >> 23) - 127);
    const vfloat f = v_float_of_bits((bits & 0x007fffff) + root_half) - 1.0f;
    const vfloat s = f / (f + 2.0f), s2 = s * s;
    const vfloat series = v_fma(s2, v_fma(s2, v_fma(s2, 2.0f / 9, 2.0f / 7), 2.0f / 5), 2.0f / 3);
    vfloat result = v_fnma(s, v_fnma(s2, series, f), f);
    result = v_fma(doublings, LN2_HIGH_FLOAT, v_fma(doublings, LN2_LOW_FLOAT, result));
    result = v_select(v_ge(x, FLT_MIN), result, -INFINITY);
    result = v_select(v_ge(x, INFINITY), x, result);
    return v_select(v_ge(x, 0.0f), result, NAN);
}

/* The coefficients of both are minimax fits. */
LANE_INLINE vfloat v_rough_exp2_float(vfloat x)
{
    const float rounder = 0x1.8p23f + 127;
    x = v_at_most(v_at_least(x, -126.0f), 127.0f);
    const vfloat rounded = x + rounder, f = x - (rounded - rounder);
    const vfloat scale = v_float_of_bits(v_shift_left(v_bits_of_float(rounded), 23));
    const vfloat high = v_fma(v_fma(f, 0.00958285324f, 0.0559064259f), f, 0.240240986f);
    return v_fma(v_fma(high, f, 0.693124193f), f * scale, scale);
}

LANE_INLINE vfloat v_rough_log2_float(vfloat x)
{
    const int32_t root_half = 0x3f3504f3;
    const vint bits = v_add_wrapping(v_bits_of_float(x), (vint){0} - root_half);
    const vfloat f = v_float_of_bits((bits & 0x007fffff) + root_half) - 1.0f;
    const vfloat high = v_fma(v_fma(f, -0.206591843f, 0.322154916f), f, -0.367489988f);
    const vfloat slope =
        v_fma(v_fma(v_fma(high, f, 0.479348008f), f, -0.721131857f), f, 1.44271348f);
    return v_select(v_ge(x, 0.0f), v_fma(slope, f, v_float_from_int(bits >> 23)), NAN);
}

LANE_INLINE vdouble v_rough_exp2_double(vdouble x)
{
    return v_exp_double(x * M_LN2);
}

LANE_INLINE vdouble v_rough_log2_double(vdouble x)
{
    return v_log_double(x) * M_LOG2E;
}

#ifdef LANE_GPU
LANE_OVERLOAD_UNARY(v_exp)
LANE_OVERLOAD_UNARY(v_expm1)
LANE_OVERLOAD_UNARY(v_log)
LANE_OVERLOAD_UNARY(v_rough_exp2)
LANE_OVERLOAD_UNARY(v_rough_log2)
#endif

#endif
