#include "support/cellml_rig.h"

#define X CI("x")
#define PIECE(value, condition) "<piece>" value condition "</piece>"
#define SEPARATED(type, first, second) "<cn type='" type "'>" first "<sep/>" second "</cn>"

/* y is the expression, and x is 0.5. */
static const char *file_with(scratch *place, const char *maths)
{
    text_free(&place->content);
    text_printf(
        &place->content,
        MODEL_1(COMPONENT("c", CONSTANT("x", "0.5") PLAIN("t") PLAIN("y") EQUATION(CI("y"), "%s"))),
        maths);
    return text_string(&place->content);
}

static double evaluate(scratch *place, const char *maths)
{
    ode_model model = model_of(place, file_with(place, maths));
    const double value = value_of(&model, "c.y");
    model_free(&model);
    return value;
}

static void numbers_and_operators_have_their_values(void **state)
{
    static const struct {
        const char *maths;
        double value;
    } cases[] = {
        {CN("\n -1.5E+2\t"), -150},
        {"<cn type='integer' base='10' cellml:units='volt'>7</cn>", 7},
        {SEPARATED("rational", "3", "4"), 0.75},
        {SEPARATED("e-notation", "2e1", "2"), 2000},
        {"<ci> x\r\n</ci>", 0.5},
        {"<pi/>", M_PI},
        {"<exponentiale/>", M_E},
        {APPLY("minus", "<true/><false/>"), 1},
        {APPLY("lt", CN("1e300") "<infinity/>"), 1},
        {APPLY("plus", X), 0.5},
        {APPLY("minus", X), -0.5},
        {APPLY("plus", X CN("2") CN("4")), 6.5},
        {APPLY("times", X CN("3") CN("4")), 6},
        {APPLY("divide", X CN("4")), 0.125},
        {APPLY("power", X CN("-3")), 8},
        {APPLY("root", CN("9")), 3},
        {APPLY("root", "<degree>" CN("3") "</degree>" CN("8")), 2},
        {APPLY("log", CN("1000")), 3},
        {APPLY("log", "<logbase>" CN("2") "</logbase>" X), -1},
        {APPLY("rem", CN("-7") CN("4")), -3},
        {APPLY("quotient", CN("-7") CN("4")), -1},
        {APPLY("quotient", CN("7") CN("4")), 1},
        {APPLY("factorial", CN("5")), 120},
        {APPLY("min", CN("3") X CN("2")), 0.5},
        {APPLY("max", X CN("3") CN("2")), 3},
        {APPLY("and", "<true/><true/><false/>"), 0},
        {APPLY("or", "<false/><false/><true/>"), 1},
        {APPLY("xor", "<true/><true/><true/>"), 1},
        {APPLY("not", "<false/>"), 1},
        {APPLY("eq", X X X), 1},
        {APPLY("neq", X X), 0},
        {APPLY("leq", X X CN("1")), 1},
        {APPLY("geq", X X CN("1")), 0},
        {APPLY("gt", CN("3") CN("2") CN("1.5")), 1},
        {APPLY("lt", CN("2") CN("1") CN("3")), 0},
        {"<apply>" X "</apply>", 0.5},
        {"<semantics>" X "<annotation>half</annotation></semantics>", 0.5},
        {"<piecewise>" PIECE(CN("1"), APPLY("lt", X CN("0"))) PIECE(CN("2"), APPLY("lt", X CN("1")))
             PIECE(CN("3"), "<true/>") "</piecewise>",
         2},
        {"<piecewise><otherwise>" X "</otherwise>" PIECE(CN("1"), "<false/>") "</piecewise>", 0.5},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_close(evaluate(*state, cases[i].maths), cases[i].value);
}

static void e_notation_rounds_as_a_plain_number_does(void **state)
{
    assert_true(evaluate(*state, SEPARATED("e-notation", " 1.1 ", " -5 ")) == 1.1e-5);
    assert_true(evaluate(*state, SEPARATED("e-notation", "8.7", "-7")) == 8.7e-7);
}

static void a_piecewise_with_no_true_piece_is_not_a_number(void **state)
{
    assert_true(isnan(evaluate(*state, "<piecewise>" PIECE(X, "<false/>") "</piecewise>")));
    assert_true(isnan(evaluate(*state, "<notanumber/>")));
}

static void functions_agree_with_the_c_library(void **state)
{
    const struct {
        const char *name;
        double at, value;
    } cases[] = {
        {"exp", 0.5, exp(0.5)},       {"ln", 0.5, log(0.5)},        {"abs", -2.5, 2.5},
        {"floor", -2.5, -3},          {"ceiling", -2.5, -2},        {"sin", 0.5, sin(0.5)},
        {"cos", 0.5, cos(0.5)},       {"tan", 0.5, tan(0.5)},       {"csc", 0.5, 1 / sin(0.5)},
        {"sec", 0.5, 1 / cos(0.5)},   {"cot", 0.5, 1 / tan(0.5)},   {"sinh", 0.5, sinh(0.5)},
        {"cosh", 0.5, cosh(0.5)},     {"tanh", 0.5, tanh(0.5)},     {"csch", 0.5, 1 / sinh(0.5)},
        {"sech", 0.5, 1 / cosh(0.5)}, {"coth", 0.5, 1 / tanh(0.5)}, {"arcsin", 0.5, asin(0.5)},
        {"arccos", 0.5, acos(0.5)},   {"arctan", 0.5, atan(0.5)},   {"arccsc", 2, asin(0.5)},
        {"arcsec", 2, acos(0.5)},     {"arccot", 2, atan(0.5)},     {"arcsinh", 0.5, asinh(0.5)},
        {"arccosh", 2, acosh(2)},     {"arctanh", 0.5, atanh(0.5)}, {"arccsch", 2, asinh(0.5)},
        {"arcsech", 0.5, acosh(2)},   {"arccoth", 2, atanh(0.5)}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char maths[100];
        portable_snprintf(maths, sizeof maths, APPLY("%s", CN("%g")), cases[i].name, cases[i].at);
        assert_close(evaluate(*state, maths), cases[i].value);
    }
}

static void bad_maths_is_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        {CI("z"), "no variable 'z'"},
        {CN("1,5"), "'1,5' is not a finite number"},
        {CN("0x10"), "'0x10' is not"},
        {CN("1e999"), "'1e999' is not"},
        {CN(""), "'' is not"},
        {CN("1<sep/>2"), "'1...' is not"},
        {CN("1<pi/>"), "<pi> is not supported"},
        {SEPARATED("rational", "1", "0"), "not a finite number"},
        {"<cn base='2'>10</cn>", "base 2"},
        {"<cn cellml:units='furlong'>1</cn>", "units furlong are not defined"},
        {APPLY("int", X), "<int> is not supported"},
        {"<matrix/>", "<matrix> is not supported"},
        {"<apply/>", "<apply> is empty"},
        {APPLY("plus", ""), "<plus> cannot take 0 operands"},
        {APPLY("divide", X), "<divide> cannot take 1 operand"},
        {APPLY("minus", X X X), "<minus> cannot take 3 operands"},
        {APPLY("exp", "<degree>" X "</degree>" X), "<degree> is not supported"},
        {APPLY("root", "<degree/>" X), "<degree> needs one expression"},
        {APPLY("factorial", X), "<factorial>"},
        {"<piecewise/>", "<piecewise> is empty"},
        {"<piecewise>" X "</piecewise>", "not this <ci>"},
        {"<piecewise>" PIECE(X, "") "</piecewise>", "a value and a condition"},
        {APPLY("diff", X), "needs a <bvar>"},
        {APPLY("diff", "<bvar>" CI("t") "<degree>" CN("2") "</degree></bvar>" X), "only first"},
        {APPLY("diff", "<bvar>" CI("t") "</bvar>" DIFF("x", "t")), "only first"},
        {APPLY("exp", DIFF("x", "t")), "c.x, which is not a state"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, file_with(*state, cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(numbers_and_operators_have_their_values),
                                       scratch_test(e_notation_rounds_as_a_plain_number_does),
                                       scratch_test(a_piecewise_with_no_true_piece_is_not_a_number),
                                       scratch_test(functions_agree_with_the_c_library),
                                       scratch_test(bad_maths_is_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
