/* Units, connections, equations and annotations. */
#include "support/cellml_rig.h"

#define IN "public_interface='in'"
#define ANNOTATE(id, verb, term)                                                                   \
    "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Description r:about='#" id    \
    "'><" verb " xmlns='http://biomodels.net/biology-qualifiers/' r:resource='"                    \
    "https://chaste.comlab.ox.ac.uk/cellml/ns/oxford-metadata#" term "'/></r:Description></r:RDF>"

/* a.x is 3 in one unit, and b.y is its value in another. */
static const char *conversion(scratch *place, const char *units, const char *from, const char *to)
{
    text_free(&place->content);
    text_printf(&place->content,
                MODEL_1("%s" COMPONENT("a", VALUED("x", "%s", "3")) COMPONENT(
                    "b", VARIABLE("x", "%s") PLAIN("y") EQUATION(CI("y"), CI("x")))
                            CONNECT_1("a", "b", MAP("x", "x"))),
                units, from, to);
    return text_string(&place->content);
}

static void connections_convert_between_units(void **state)
{
    static const struct {
        const char *units, *from, *to;
        double value;
    } cases[] = {
        {MV, "volt", "mV", 3000},
        {MV MV, "mV", "volt", 0.003},
        {UNITS("u", "units='metre' prefix='centi' exponent='3'"), "liter", "u", 3000},
        {UNITS("u", "units='second' exponent='-1' multiplier='50'"), "u", "hertz", 150},
        {UNITS("u", "units='dimensionless' multiplier='0.01'"), "u", "radian", 0.03},
        {UNITS("u", "units='v' exponent='2'") UNITS("v", "units='gram' exponent='0.5'"), "u",
         "kilogram", 0.003},
        {"<units name='u'><unit units='newton'/><unit units='meter'/></units>", "u", "joule", 3},
        {"<units name='cell' base_units='yes'/>" UNITS("u", "units='cell' prefix='kilo'"), "u",
         "cell", 3000},
        {"", "celsius", "kelvin", 276.15},
        {UNITS("u", "units='kelvin' prefix='kilo'"), "u", "celsius", 2726.85},
        {UNITS("u", "units='celsius' exponent='-1'") UNITS("v", "units='kelvin' exponent='-1'"),
         "u", "v", 3},
        {UNITS("u", "units='celsius' multiplier='1.8' offset='32'"), "u", "u", 3},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ode_model model =
            model_of(*state, conversion(*state, cases[i].units, cases[i].from, cases[i].to));
        assert_close(value_of(&model, "b.y"), cases[i].value);
        assert_int_equal(model.variable_count, 2);
        model_free(&model);
    }
}

static void bad_units_are_refused_by_name(void **state)
{
    static const char *const cases[][4] = {
        {"", "volt", "second", "a.x in volt cannot be converted to b.x in second"},
        {"", "candela", "dimensionless", "cannot be converted"},
        {"<units name='u'/><units name='v'/>", "u", "v", "cannot be converted"},
        {UNITS("u", "units='kelvin' offset='32'"), "u", "kelvin", "cannot be converted"},
        {"", "furlong", "metre", "units furlong are not defined"},
        {UNITS("u", "units='v'") UNITS("v", "units='u'"), "u", "u", "u are defined in terms of"},
        {UNITS("u", "units='volt' prefix='mili'"), "u", "u", "'mili' is not a valid prefix"},
        {UNITS("u", "units='volt' exponent='two'"), "u", "u", "'two' is not a valid exponent"},
        {UNITS("u", "units='volt' multiplier='0'"), "u", "u", "zero or out of range"},
        {UNITS("u", "units='volt' prefix='400'"), "u", "u", "zero or out of range"},
        {UNITS("u", "units='volt'") UNITS("u", "units='ohm'"), "u", "u", "u are defined twice"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, conversion(*state, cases[i][0], cases[i][1], cases[i][2]),
                       cases[i][3]);
}

static void units_of_a_component_hide_those_of_the_model(void **state)
{
    ode_model model = model_of(
        *state, MODEL_1(MV COMPONENT("a", UNITS("mV", "units='volt'") VALUED("x", "mV", "1"))
                            COMPONENT("b", VALUED("x", "mV", "1") VALUED("T", "celsius", "37"))));
    assert_true(model_unit_factor(variable_of(&model, "a.x")->unit, model_unit_named("mV")) ==
                1000);
    assert_true(model_unit_factor(variable_of(&model, "b.x")->unit, model_unit_named("mV")) == 1);
    assert_true(variable_of(&model, "b.T")->unit.factor == 0);
    assert_true(expr_at(&model.graph, variable_of(&model, "b.T")->definition).number == 37);
    model_free(&model);
}

static void rates_are_per_the_unit_of_the_one_time(void **state)
{
    /* clang-format off */
    ode_model model = model_of(*state, MODEL_2(MS MV
        COMPONENT("slow", VARIABLE("t", "second") VARIABLE("V", "volt") PLAIN("now")
            EQUATION(DIFF("V", "t"), CN("5"))
            EQUATION(CI("now"), CI("t")))
        COMPONENT("clock", VALUED("t", "ms", "0"))
        COMPONENT("user", VARIABLE("t", "second") VALUED("V", "mV", "-80") PLAIN("slope")
            EQUATION(CI("slope"), DIFF("V", "t")))
        CONNECT_2("clock", "slow", MAP("t", "t"))
        CONNECT_2("user", "slow", MAP("t", "t") MAP("V", "V"))));
    /* clang-format on */
    assert_int_equal(variable_of(&model, "clock.t")->kind, VARIABLE_TIME);
    assert_close(value_of(&model, "slow.now"), 0.002);
    assert_close(value_of(&model, "slow.V"), -0.08);
    assert_close(rate_of(&model, "slow.V"), 0.005);
    assert_close(value_of(&model, "user.slope"), 5000);
    assert_string_equal(model.title, "m");
    model_free(&model);
}

static void an_equation_may_be_written_either_way_round(void **state)
{
    /* clang-format off */
    ode_model model = model_of(*state, MODEL_2(COMPONENT("c",
        PLAIN("t") PLAIN("a") PLAIN("b") PLAIN("d")
        CONSTANT("k", "3") CONSTANT("x", "1") CONSTANT("y", "7")
        EQUATION(APPLY("times", CI("k") CN("2")), CI("a"))
        EQUATION(CI("k"), CI("b"))
        EQUATION(CI("a"), DIFF("x", "t"))
        EQUATION(CI("y"), CI("d"))
        EQUATION(CN("4"), DIFF("y", "t")))));
    /* clang-format on */
    assert_close(value_of(&model, "c.b"), 3);
    assert_close(value_of(&model, "c.d"), 7);
    assert_close(rate_of(&model, "c.x"), 6);
    assert_close(rate_of(&model, "c.y"), 4);
    model_free(&model);
}

static void an_initial_value_may_name_a_constant(void **state)
{
    ode_model model = model_of(
        *state, MODEL_1(MV COMPONENT(
                    "c", PLAIN("t") VALUED("V", "mV", "rest") VALUED("rest", "volt", "base")
                             VALUED("base", "volt", "-0.08") EQUATION(DIFF("V", "t"), CN("0")))));
    assert_close(value_of(&model, "c.V"), -80);
    model_free(&model);
}

static void slips_with_one_meaning_are_accepted(void **state)
{
    /* clang-format off */
    ode_model model = model_of(*state, MODEL_1(
        "<documentation xmlns='urn:notes'><component/><reaction/></documentation>"
        COMPONENT("b",
            DECLARE("k", "volt", IN " initial_value='9'") VARIABLE("unused", "volt")
            VALUED("both", "second", " 1 ") CONSTANT("same", "4")
            "<math><semantics>"
                APPLY("eq", CI("both") APPLY("exp", CI("k"))) "<annotation/>"
            "</semantics></math>")
        COMPONENT("a", VALUED("k", "volt", "2") CONSTANT("same", "4.0"))
        CONNECT_1("a", "b", MAP("k", "k") MAP("k", "k") MAP("same", "same"))));
    /* clang-format on */
    assert_close(value_of(&model, "a.k"), 2);
    assert_close(value_of(&model, "b.both"), exp(2));
    assert_int_equal(variable_of(&model, "b.unused")->kind, VARIABLE_UNDEFINED);
    model_free(&model);
}

static void annotations_of_any_alias_reach_the_variable(void **state)
{
    /* clang-format off */
    ode_model model = model_of(*state, MODEL_1(
        COMPONENT("a", VALUED("V", "volt", "0")
            DECLARE("w", "volt", "id='membrane_voltage'")
            DECLARE("i", "ampere", "id='membrane_stimulus_current'")
            DECLARE("z", "volt", "id='zeta'"))
        COMPONENT("b", DECLARE("U", "volt", "cmeta:id='u'") ANNOTATE("u", "is", "other"))
        CONNECT_1("a", "b", MAP("V", "U"))
        ANNOTATE("u", "is", "membrane_voltage")
        ANNOTATE("zeta", "isVersionOf", "time")));
    /* clang-format on */
    assert_int_equal(model_find_term(&model, "membrane_voltage"), model_find(&model, "a.V"));
    assert_int_equal(model_find_term(&model, "other"), model_find(&model, "a.V"));
    assert_string_equal(variable_of(&model, "a.i")->terms[0], "membrane_stimulus_current");
    assert_null(variable_of(&model, "a.w")->terms[0]);
    assert_null(variable_of(&model, "a.z")->terms[0]);
    model_free(&model);
}

static void bad_models_are_refused_by_name(void **state)
{
#define ONE(body) MODEL_1(COMPONENT("c", body))
#define TWO(a, b) MODEL_1(COMPONENT("a", a) COMPONENT("b", b) CONNECT_1("a", "b", MAP("x", "x")))
#define X_IS(value) EQUATION(CI("x"), value)
#define STATE(name, time) CONSTANT(name, "1") PLAIN(time) EQUATION(DIFF(name, time), CN("1"))
    static const char *const cases[][2] = {
        {ONE(PLAIN("x") PLAIN("x")), "c.x is declared twice"},
        {ONE(PLAIN("x") X_IS(CN("1")) X_IS(CN("2"))), "c.x is defined twice"},
        {TWO(PLAIN("x") X_IS(CN("1")), PLAIN("x") X_IS(CN("1"))), "b.x is defined twice"},
        {TWO(CONSTANT("x", "1"), CONSTANT("x", "2")), "b.x is defined twice"},
        {TWO(PLAIN("x"), ""), "component b has no variable 'x'"},
        {ONE(PLAIN("x") PLAIN("y") X_IS(CI("y"))), "c.y, which has no value"},
        {ONE(PLAIN("x") X_IS(APPLY("exp", CI("x")))), "cycle: c.x"},
        {ONE(PLAIN("x") PLAIN("t") EQUATION(DIFF("x", "t"), CN("1"))), "c.x has no initial value"},
        {ONE(STATE("x", "t") STATE("y", "s")), "c.s is a second independent variable"},
        {ONE(STATE("x", "t") EQUATION(CI("t"), CN("1"))), "c.t is the independent variable"},
        {ONE(STATE("x", "t") CONSTANT("k", "x")), "initial value of c.k changes with time"},
        {ONE(CONSTANT("x", "1.2.3")), "'1.2.3' of c.x is neither"},
        {ONE(PLAIN("x") EQUATION(APPLY("exp", CI("x")), CN("2"))), "implicit equations"},
        {ONE(PLAIN("x") MATH(APPLY("lt", CI("x") CN("2")))), "not an equation"},
        {ONE("<reaction/>"), "<reaction> is not supported in component c"},
        {MODEL_2(COMPONENT("c", "<reset/>")), "<reset> is not supported in component c"},
        {ONE("<variable name='x'/>"), "x needs the attribute units"},
        {ONE(PLAIN("x;y")), "'x;y' is not a name"},
        {MODEL_1(COMPONENT("c", "") COMPONENT("c", "")), "component c is defined twice"},
        {MODEL_2(COMPONENT("c", "") CONNECT_2("c", "d", "")), "no component d"},
        {MODEL_1("<componnet/>"), "<componnet> is not supported"},
        {"\n<sbml/>", "<sbml> is not a <model>"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(connections_convert_between_units),
                                       scratch_test(bad_units_are_refused_by_name),
                                       scratch_test(units_of_a_component_hide_those_of_the_model),
                                       scratch_test(rates_are_per_the_unit_of_the_one_time),
                                       scratch_test(an_equation_may_be_written_either_way_round),
                                       scratch_test(an_initial_value_may_name_a_constant),
                                       scratch_test(slips_with_one_meaning_are_accepted),
                                       scratch_test(annotations_of_any_alias_reach_the_variable),
                                       scratch_test(bad_models_are_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
