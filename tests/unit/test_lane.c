/* Each lane primitive against plain C, and the maths functions against the C library. */
#include <fenv.h>
#include <float.h>

#include "lane/float_mode.h"
#include "support/each_isa.h"
#include "unit/lane_probe.h"

static const lane_probe *const probes[ISA_COUNT] = {ISA_TABLE(lane_probe)};
static probe_arrays x;

static const double special[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 1e30, -1e30, 1e-30};

/* Random values, after every pair of special ones. */
static void fill_at_random(uint64_t seed)
{
    enum { SPECIALS = COUNT_OF(special) };
    for (int i = 0; i < PROBE_ITEMS; i++) {
        for (int k = 0; k < 3; k++) {
            const bool is_special = k < 2 && i < SPECIALS * SPECIALS;
            x.twice[k][i] = is_special ? special[k ? i / SPECIALS : i % SPECIALS]
                                       : test_uniform(&seed, -30, 30);
            x.single[k][i] = (float)x.twice[k][i];
        }
        x.whole[0][i] = (int32_t)test_bits(&seed);
        x.whole[1][i] = i % 7 ? (int32_t)test_bits(&seed) : x.whole[0][i];
        x.small[i] = (uint16_t)test_bits(&seed);
    }
}

static void assert_same(double found, double expected)
{
    if (isnan(expected))
        assert_true(isnan(found));
    else
        assert_true(found == expected && signbit(found) == signbit(expected));
}

static double exact_result(real_op op, double a, double b, double c)
{
    switch (op) {
    case OP_AT_MOST:
        return b < a ? b : a;
    case OP_AT_LEAST:
        return b > a ? b : a;
    case OP_SELECT_LESS:
        return a < b ? c : a;
    case OP_SQRT:
        return sqrt(a);
    case OP_FLOOR:
        return floor(a);
    case OP_ABS:
        return fabs(a);
    case OP_BINADE:
        return exp2(logb(isnan(a) ? INFINITY : a));
    default:
        return a >= b ? c : a;
    }
}

static void real_primitives_are_exact(void **state)
{
    (void)state;
    fill_at_random(1);
    for (real_op op = OP_FMA; op < REAL_OPS; op++) {
        probes[tested_isa]->real(op, &x);
        const bool fused = op == OP_FMA || op == OP_FNMA;
        for (int i = 0; i < PROBE_ITEMS; i++) {
            const float a = x.single[0][i], b = x.single[1][i], c = x.single[2][i];
            const double d = x.twice[0][i], e = x.twice[1][i], f = x.twice[2][i];
            assert_same(x.single_out[i], fused               ? fmaf(op == OP_FMA ? a : -a, b, c)
                                         : op == OP_FROM_INT ? (float)x.whole[0][i]
                                                             : (float)exact_result(op, a, b, c));
            assert_same(x.twice_out[i], fused               ? fma(op == OP_FMA ? d : -d, e, f)
                                        : op == OP_FROM_INT ? x.whole[0][i]
                                                            : exact_result(op, d, e, f));
        }
    }
}

static int32_t bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void integer_primitives_are_exact(void **state)
{
    (void)state;
    fill_at_random(2);
    for (integer_op op = 0; op < INTEGER_OPS; op++) {
        probes[tested_isa]->integer(op, &x);
        for (int i = 0; i < PROBE_ITEMS; i++) {
            const int32_t a = x.whole[0][i], b = x.whole[1][i];
            const int32_t expected[INTEGER_OPS] = {
                [OP_MIN_SIGNED] = a < b ? a : b,
                [OP_MIN_UNSIGNED] = (uint32_t)a < (uint32_t)b ? a : b,
                [OP_SELECT_INT] = a < b ? b : a,
                [OP_COUNT] = (a >> 1) + (a < b),
                [OP_SELECT_BY_BIT] = bits_of(x.single[a & 32 ? 0 : 1][i]),
                [OP_LOOKUP] = bits_of(x.single[0][a & 7]),
                [OP_SHIFT_ADD] = (int32_t)(((uint32_t)a << 24) + (uint32_t)b),
                [OP_WIDEN] = x.small[i],
                [OP_MASK_BITS] = a < b,
                [OP_TRUNCATE] = fabsf(x.single[0][i]) < 2e9f ? (int32_t)x.single[0][i] : INT32_MIN};
            assert_int_equal(x.whole_out[i], expected[op]);
        }
    }
}

static void doubles_are_rounded_to_floats_and_floats_added_to_doubles(void **state)
{
    (void)state;
    fill_at_random(7);
    memcpy(x.twice_out, x.twice[2], sizeof x.twice_out);
    probes[tested_isa]->change_precision(&x);
    for (int i = 0; i < PROBE_ITEMS; i++) {
        assert_same(x.single_out[i], (float)x.twice[0][i]);
        assert_same(x.twice_out[i], x.twice[2][i] + x.single[1][i]);
    }
}

static void a_transpose_turns_rows_into_columns(void **state)
{
    (void)state;
    float square[16 * 16];
    for (int i = 0; i < COUNT_OF(square); i++)
        square[i] = (float)i;
    const int side = probes[tested_isa]->transpose(square);
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            assert_same(square[row * side + column], column * side + row);
}

/* One Newton step from the double logarithm, because logl is some ulps off in the Bochs emulator.
 */
static long double refined_log(long double argument)
{
    const long double first = log((double)argument);
    if (!isfinite(first))
        return first;
    return first +
           (fabsl(first) < 1 ? argument - 1 - expm1l(first) : argument - expl(first)) / argument;
}

static long double library_value(real_op op, long double argument)
{
    return op == OP_EXP     ? expl(argument)
           : op == OP_EXPM1 ? expm1l(argument)
                            : refined_log(argument);
}

static double ulps_from(long double exact, double found, int digits)
{
    return (double)(fabsl(found - exact) / ldexpl(1, ilogbl(exact) + 1 - digits));
}

/* Arguments over the whole range, near the function's zero, and at every scale between. */
static double argument_for(real_op op, int i, double limit, uint64_t *seed)
{
    const double size = i % 2 ? limit : exp(test_uniform(seed, -12, 1));
    const double argument = test_uniform(seed, -size, size);
    return op == OP_LOG ? exp(argument) : argument;
}

static void maths_functions_are_within_3_ulp(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (real_op op = OP_EXP; op <= OP_LOG; op++)
        for (int round = 0; round < 8; round++) {
            for (int i = 0; i < PROBE_ITEMS; i++) {
                x.single[0][i] = (float)argument_for(op, i, 87, &seed);
                x.twice[0][i] = argument_for(op, i, 708, &seed);
            }
            probes[tested_isa]->real(op, &x);
            for (int i = 0; i < PROBE_ITEMS; i++) {
                const long double single = library_value(op, x.single[0][i]);
                assert_near(single != 0 ? ulps_from(single, x.single_out[i], FLT_MANT_DIG)
                                        : x.single_out[i],
                            0, 3);
                assert_near(
                    ulps_from(library_value(op, x.twice[0][i]), x.twice_out[i], DBL_MANT_DIG), 0,
                    3);
            }
        }
}

static void maths_functions_keep_limits_and_nan(void **state)
{
    (void)state;
    fill_at_random(4);
    for (real_op op = OP_EXP; op <= OP_LOG; op++) {
        probes[tested_isa]->real(op, &x);
        for (int i = 0; i < COUNT_OF(special); i++) {
            const double exact = (double)library_value(op, special[i]);
            if (isnan(exact))
                assert_true(isnan(x.single_out[i]) && isnan(x.twice_out[i]));
            else if (exact == floor(exact))
                assert_true(x.single_out[i] == exact && x.twice_out[i] == exact);
        }
    }
}

static void maths_functions_give_the_generic_bits(void **state)
{
    (void)state;
    static probe_arrays generic;
    fill_at_random(5);
    for (real_op op = OP_EXP; op <= OP_LOG; op++) {
        generic = x;
        probes[ISA_GENERIC]->real(op, &generic);
        probes[tested_isa]->real(op, &x);
        for (int i = 0; i < PROBE_ITEMS; i++) {
            assert_same(x.single_out[i], generic.single_out[i]);
            assert_same(x.twice_out[i], generic.twice_out[i]);
        }
    }
}

static void sums_run_in_sixteen_places_at_any_width(void **state)
{
    (void)state;
    fill_at_random(6);
    const float *terms = x.single[2];
    float places[16] = {0};
    for (int i = 0; i < PROBE_ITEMS; i++)
        places[i % 16] += terms[i];
    for (int half = 8; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            places[i] += places[i + half];
    assert_same(probes[tested_isa]->sum(terms, PROBE_ITEMS), places[0]);
}

static void the_least_lane_is_found_in_every_place(void **state)
{
    (void)state;
    for (int place = 0; place < 16; place++) {
        float group[16] = {0};
        group[place] = -2;
        assert_same(probes[tested_isa]->least(group), -2);
    }
}

static void the_kernel_mode_flushes_subnormals_and_is_undone(void **state)
{
    (void)state;
    static volatile float least = FLT_MIN, third = 3, flushed, rounded;
    fesetround(FE_DOWNWARD);
    const float_mode callers = float_mode_enter();
    flushed = least / 4;
    rounded = 1 / third;
    float_mode_leave(callers);
    const bool undone = least / 4 > 0 && 1 / third < rounded;
    fesetround(FE_TONEAREST);
    assert_true(undone);
    assert_true(flushed == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_primitives_are_exact),
        cmocka_unit_test(integer_primitives_are_exact),
        cmocka_unit_test(doubles_are_rounded_to_floats_and_floats_added_to_doubles),
        cmocka_unit_test(a_transpose_turns_rows_into_columns),
        cmocka_unit_test(maths_functions_are_within_3_ulp),
        cmocka_unit_test(maths_functions_keep_limits_and_nan),
        cmocka_unit_test(maths_functions_give_the_generic_bits),
        cmocka_unit_test(sums_run_in_sixteen_places_at_any_width),
        cmocka_unit_test(the_least_lane_is_found_in_every_place),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_kernel_mode_flushes_subnormals_and_is_undone)};
    return run_for_each_isa(tests) + cmocka_run_group_tests(once, NULL, NULL);
}
