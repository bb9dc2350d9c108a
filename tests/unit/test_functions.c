/* The lowered functions, against the C library. */
#include "model/functions.h"
#include "model/walk.h"
#include "support/testing.h"

/* A few roundings, and 3 ulp from each exponential or logarithm. */
#define TOLERANCE 2e-15

enum { A_IS_LITERAL = 1, B_IS_LITERAL = 2, FORMS = 4 };

static double value_of(leaf_kind kind, int index, const void *values)
{
    (void)kind;
    return ((const double *)values)[index];
}

static double computed(expr_function function, int form, double a, double b)
{
    expr_graph graph = {0};
    const expr x = form & A_IS_LITERAL ? expr_number(&graph, a) : expr_leaf(&graph, LEAF_STATE, 0);
    const expr y = form & B_IS_LITERAL ? expr_number(&graph, b) : expr_leaf(&graph, LEAF_STATE, 1);
    const double value =
        expr_evaluate(&graph, expr_apply(&graph, function, x, y), value_of, (double[]){a, b});
    expr_graph_free(&graph);
    return value;
}

static void check_all_forms(expr_function function, double a, double b, double expected,
                            double tolerance)
{
    for (int form = 0; form < FORMS; form++) {
        const double found = computed(function, form, a, b);
        if (isfinite(expected) ? !(fabs(found - expected) <= tolerance * fabs(expected))
            : isnan(expected)  ? !isnan(found)
                               : found != expected)
            fail_msg("function %d, form %d, of %.17g and %.17g is %.17g, not %.17g", function, form,
                     a, b, found, expected);
    }
}

static void functions_of_one_argument_match_the_c_library(void **state)
{
    (void)state;
    static const struct {
        expr_function function;
        double (*reference)(double);
        double largest;
    } cases[] = {{FUNCTION_CEILING, ceil, 100},  {FUNCTION_LOG10, log10, 1e30},
                 {FUNCTION_SIN, sin, 1e6},       {FUNCTION_COS, cos, 1e6},
                 {FUNCTION_TAN, tan, 1e6},       {FUNCTION_ASIN, asin, 1},
                 {FUNCTION_ACOS, acos, 1},       {FUNCTION_ATAN, atan, 1e300},
                 {FUNCTION_SINH, sinh, 700},     {FUNCTION_COSH, cosh, 700},
                 {FUNCTION_TANH, tanh, 1e300},   {FUNCTION_ASINH, asinh, 1e300},
                 {FUNCTION_ACOSH, acosh, 1e300}, {FUNCTION_ATANH, atanh, 1}};
    static const double special[] = {0, 1, -1, 2, -2, 1000, -1000, M_PI, M_PI_2, 1 + 1e-12};
    uint64_t seed = 1;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        for (int k = 0; k < 300; k++) {
            const double size = exp(test_uniform(&seed, -30, log(cases[i].largest)));
            const double a = k < COUNT_OF(special) ? special[k]
                             : k % 2               ? test_uniform(&seed, -3, 3)
                             : k % 4               ? size
                                                   : -size;
            check_all_forms(cases[i].function, a, 0, cases[i].reference(a), TOLERANCE);
        }
    }
}

static void powers_match_the_c_library_at_zero_and_below(void **state)
{
    (void)state;
    static const double values[] = {0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, -1.5, 0.3, -1.7, 7, -8};
    for (int i = 0; i < COUNT_OF(values); i++)
        for (int k = 0; k < COUNT_OF(values); k++)
            /* The exponential magnifies the error of b ln a, which is up to 17. */
            check_all_forms(FUNCTION_POWER, values[i], values[k], pow(values[i], values[k]),
                            5 * TOLERANCE);
    check_all_forms(FUNCTION_POWER, -1, 2001, -1, 0);
}

static void odd_roots_of_negative_numbers_exist(void **state)
{
    (void)state;
    static const double cases[][3] = {{-8, 3, -2}, {27, 3, 3},    {-32, -5, -0.5}, {16, 4, 2},
                                      {9, 2, 3},   {-16, 4, NAN}, {-4, 2, NAN},    {0, 3, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_all_forms(FUNCTION_ROOT, cases[i][0], cases[i][1], cases[i][2], TOLERANCE);
}

static void calls_on_literals_fold_exactly_where_they_can(void **state)
{
    (void)state;
    const int form = A_IS_LITERAL | B_IS_LITERAL;
    assert_near(computed(FUNCTION_POWER, form, 10, -3), 0.001, 0);
    assert_near(computed(FUNCTION_POWER, form, 10, -22), 1e-22, 0);
    assert_near(computed(FUNCTION_ROOT, form, -1000, 3), -10, 0);
    assert_near(computed(FUNCTION_LOG10, form, 0.001, 0), -3, 0);
    assert_near(computed(FUNCTION_LOG_BASE, form, 125, 5), 3, 0);
}

static void comparisons_logic_and_remainders_are_exact(void **state)
{
    (void)state;
    static const double values[] = {-7, -2, 0, 0.5, 3};
    for (int i = 0; i < COUNT_OF(values) * COUNT_OF(values); i++) {
        const double a = values[i / COUNT_OF(values)], b = values[i % COUNT_OF(values)];
        check_all_forms(FUNCTION_LESS, a, b, a < b, 0);
        check_all_forms(FUNCTION_LESS_OR_EQUAL, a, b, a <= b, 0);
        check_all_forms(FUNCTION_GREATER, a, b, a > b, 0);
        check_all_forms(FUNCTION_GREATER_OR_EQUAL, a, b, a >= b, 0);
        check_all_forms(FUNCTION_EQUAL, a, b, a == b, 0);
        check_all_forms(FUNCTION_NOT_EQUAL, a, b, a != b, 0);
        check_all_forms(FUNCTION_NOT, a, b, a == 0, 0);
        check_all_forms(FUNCTION_AND, a, b, a != 0 && b != 0, 0);
        check_all_forms(FUNCTION_OR, a, b, a != 0 || b != 0, 0);
        check_all_forms(FUNCTION_XOR, a, b, (a != 0) != (b != 0), 0);
        check_all_forms(FUNCTION_MIN, a, b, fmin(a, b), 0);
        check_all_forms(FUNCTION_MAX, a, b, fmax(a, b), 0);
        if (b == 0)
            continue;
        check_all_forms(FUNCTION_REMAINDER, a, b, fmod(a, b), 0);
        check_all_forms(FUNCTION_MODULO, a, b, fmod(fmod(a, b) + b, b), 0);
    }
}

static void usual_powers_and_choices_take_the_fewest_operations(void **state)
{
    (void)state;
    expr_graph room = {0}, *graph = &room;
    const expr x = expr_leaf(graph, LEAF_STATE, 0), y = expr_leaf(graph, LEAF_STATE, 1);
    const expr square = expr_multiply(graph, x, x), rate = expr_number(graph, 0.3);
    assert_int_equal(expr_apply(graph, FUNCTION_POWER, x, expr_number(graph, -4)),
                     expr_divide(graph, EXPR_ONE, expr_multiply(graph, square, square)));
    assert_int_equal(expr_apply(graph, FUNCTION_POWER, x, expr_number(graph, 1.5)),
                     expr_multiply(graph, x, expr_unary(graph, OP_SQRT, x)));
    const expr exponent = expr_multiply(graph, rate, expr_unary(graph, OP_LOG, x));
    assert_int_equal(expr_apply(graph, FUNCTION_POWER, x, rate),
                     expr_unary(graph, OP_EXP, exponent));
    const expr both = expr_apply(graph, FUNCTION_AND, expr_apply(graph, FUNCTION_LESS, x, y),
                                 expr_apply(graph, FUNCTION_GREATER_OR_EQUAL, x, rate));
    assert_int_equal(expr_choose(graph, both, square, y),
                     expr_if_less(graph, x, y, expr_if_less(graph, x, rate, y, square), y));
    expr_graph_free(graph);
}

static void long_conditions_stay_small_and_true(void **state)
{
    (void)state;
    enum { TERMS = 500 };
    static const expr_function joints[] = {FUNCTION_AND, FUNCTION_OR, FUNCTION_XOR, FUNCTION_XOR};
    expr_graph graph = {0};
    uint64_t seed = 2;
    double values[TERMS];
    expr condition = EXPR_ONE;
    bool expected = true;
    for (int i = 0; i < TERMS; i++) {
        values[i] = (double)(test_bits(&seed) % 2);
        const expr_function joint = joints[test_bits(&seed) % COUNT_OF(joints)];
        const bool term = values[i] == 1;
        expected = joint == FUNCTION_AND  ? expected && term
                   : joint == FUNCTION_OR ? expected || term
                                          : expected != term;
        const expr leaf = expr_leaf(&graph, LEAF_STATE, i);
        condition = expr_apply(&graph, joint, condition,
                               expr_apply(&graph, FUNCTION_EQUAL, leaf, EXPR_ONE));
        assert_near(expr_evaluate(&graph, condition, value_of, values), expected, 0);
    }
    assert_in_range(graph.count, TERMS, 30 * TERMS);
    expr_graph_free(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_of_one_argument_match_the_c_library),
        cmocka_unit_test(powers_match_the_c_library_at_zero_and_below),
        cmocka_unit_test(odd_roots_of_negative_numbers_exist),
        cmocka_unit_test(calls_on_literals_fold_exactly_where_they_can),
        cmocka_unit_test(comparisons_logic_and_remainders_are_exact),
        cmocka_unit_test(usual_powers_and_choices_take_the_fewest_operations),
        cmocka_unit_test(long_conditions_stay_small_and_true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
