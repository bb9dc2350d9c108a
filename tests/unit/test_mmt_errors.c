/* What the .mmt reader refuses, and what it then says. */
#include "model/readers.h"
#include "support/scratch.h"

/* Frees the source, which follows a first line of [[model]]. */
static void check_refused(text *source, const char *message)
{
    text whole = {0};
    text_printf(&whole, "[[model]]\n%s", text_string(source));
    ode_model model = {0};
    myo_error error = {"no error"};
    const myo_status status = mmt_parse(text_string(&whole), "m", &model, &error);
    model_free(&model);
    text_free(&whole);
    text_free(source);
    assert_contains(error.message, message);
    assert_int_equal(status, MYO_BAD_INPUT);
}

static const char *const mistakes[][2] = {
    {"[c]\nalpha = 1\nx = (1 +\n alpah)", "m:5: alpah is not defined; did you mean alpha?"},
    {"[c]\nx = gNa\n[ina]\ngNa = 1", "m:3: gNa is not defined here; did you mean ina.gNa?"},
    {"[c]\nuse ina.gna\n[ina]\ngNa = 1", "m:3: ina.gna is not defined; did you mean ina.gNa?"},
    {"[c]\na = 1\n  inner = 2\nb = inner", "m:5: inner is not defined"},
    {"[c]\na = 1\n  b = 2\nd = c.a.b", "m:5: c.a.b is nested"},
    {"[c]\nuse d.y as q\n[d]\ny = c.q", "m:5: c.q is not defined"},
    {"[c]\nuse d.y\ny = 1\n[d]\ny = 2", "m:3: c.y is both a variable and an alias"},
    {"[c]\nx = 1\nx = 2", "m:4: c.x is declared twice; the first time is on line 3"},
    {"[c]\n[c]", "m:3: c is declared twice"},
    {"[c]\nx = 0 bind pace\ny = 0 bind pace", "m:4: pace is declared twice"},
    {"[c]\na = b\nb = a", "m:3: the definitions form a cycle: c.a -> c.b -> c.a"},
    {"[c]\ndot(x) = 1", "m:3: the state c.x has no initial value"},
    {"c.x = 1\n[c]\nx = 1", "m:2: c.x has an initial value, but is not a state"},
    {"c.x = 1\nc.x = 2\n[c]\ndot(x) = 1", "m:3: c.x has an initial value already"},
    {"c.x = c.t\n[c]\ndot(x) = 1\nt = 0 bind time", "m:4: the initial value of c.x depends"},
    {"c.x = 1\n[c]\ndot(x) = 1 bind pace", "m:4: c.x is a state, and cannot be bound"},
    {"[c]\nx = 1\ny = dot(x)", "m:4: c.y uses the derivative of c.x, which is not a state"},
    {"[c]\nx = 1\n  dot(y) = 1", "m:4: the state y is indented"},
    {"[c]\nx = 1\n    y = 1\n  z = 1", "m:5: the indentation matches no line above"},
    {"[c]\nx = (1 + 2\ny = 3", "m:3: a bracket that opens on this line is not closed"},
    {"[c]\nx = 1 + 2)", "m:3: expected an operator, but found \")\""},
    {"[c]\nx = 1 +\n 2", "m:4: expected a variable"},
    {"[c]\nx = 1 +\n", "m:3: expected a number, a name or \"(\", but the line ends"},
    {"[c]\nx = 0x10", "m:3: expected an operator, but found \"x10\""},
    {"[c]\nx = 2 \u2212 1", "m:3: expected an operator, but found \"\u2212\""},
    {"[c]\nx = 1e999", "m:3: the number 1e999 is too large"},
    {"[c]\nx = if(1 = 1, 2, 3)", "m:3: an expression cannot hold \"=\""},
    {"[c]\nx = if(1 < 2 < 3, 2, 3)", "m:3: comparisons cannot be chained"},
    {"[c]\nx = if(not 1 < 2, 2, 3)", "m:3: put the condition after \"not\" in brackets"},
    {"[c]\nx = sqr(2)", "m:3: there is no function sqr; did you mean sqrt?"},
    {"[c]\nx = piecewise(1 < 2, 3)", "m:3: the function piecewise does not take 2 arguments"},
    {"[c]\nx = piecewise()", "m:3: the function piecewise does not take 0 arguments"},
    {"[c]\nx = 1 [mX]", "m:3: there is no unit mX"},
    {"[c]\nx = 1 in [m (0)]", "m:3: the multiplier of a unit must be a positive number"},
    {"[c]\nx = 1 in [m]\n  in [s]", "m:4: c.x has a unit already"},
    {"[c]\nnan = 1", "m:3: \"nan\" is a keyword"},
    {"f(x) = f(x)", "m:2: f cannot be called here"},
    {"f(x) = g(x)\ng(x) = f(x)", "m:2: g cannot be called here"},
    {"f(x) = y", "m:2: y is not a parameter of the function f"},
    {"exp(x) = x", "m:2: the function exp is built in"},
    {"desc: \"\"\"\nwords", "m:2: the text that begins with \"\"\" does not end"},
    {"myoscale_dt: 0 ms", "m:2: myoscale_dt is \"0 ms\"; it must be positive"},
    {"myoscale_dt: 1 mV", "m:2: myoscale_dt is \"1 mV\"; "},
    {"[[protocol]]\n[[model]]", "m:3: the sections are"},
    {"[[protocol]]\n1 10 2\n", "m:3: expected the period, but the line ends"},
    {"[[protocol]]\n1 10 2 1 0", "m:3: the duration is longer than the period"},
    {"[[protocol]]\n1 10 2 0 3", "m:3: a pulse that repeats needs a period"},
    {"[[protocol]]\n1 10 2 5 1e300", "m:3: the count must be a whole number"},
    {"[[protocol]]\n1 10 2 5 0\n1 next 1 0 0", "m:4: \"next\" cannot follow"},
    {"[[protocol]]\n1 10 2 0 0\n1 5 1 0 0", "m:4: each row must start later"},
    {"[[protocol]]\n1 0 2 10 0\n1 5 1 13 0", "m:4: the pulse at 31 overlaps"},
};

static void a_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        text source = {0};
        text_add(&source, mistakes[i][0]);
        check_refused(&source, mistakes[i][1]);
    }
}

static void input_past_a_limit_is_refused(void **state)
{
    (void)state;
    /* In the repeated part, @ stands for a count. */
    static const struct {
        const char *head, *repeated, *tail;
        int times;
        const char *message;
    } cases[] = {
        {"[c]\nx = ", "-", "1", 100000, "nested more than 200 deep"},
        {"[c]\nx", "x", " = 1", MODEL_MAX_NAME, "longer than 200 bytes"},
        {"[c]\n", "x@ = 1\n", "", MODEL_MAX_VARIABLES + 1, "a model may have 20,000"},
        {"", "c.x@ = 1\n", "", MODEL_MAX_STATES + 1, "a model may have 400"},
        {"", "f@() = 1\n", "", 201, "a model may have 200 functions"},
        {"f(", "x@, ", "y) = 1", 32, "a function may have 32 parameters"},
        {"[c]\nx = piecewise(", "1, ", "1)", 10000, "a call may have 10,000 arguments"},
        {"[c]\nx = 1", " label a@", "", 5, "may have 4 labels"},
        {"[[protocol]]\n", "1 @ 1 0 0\n", "", MODEL_MAX_PULSES + 1, "may have 1,000 rows"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        text source = {0};
        text_add(&source, cases[i].head);
        const char *part = cases[i].repeated;
        const int before = (int)strcspn(part, "@");
        for (int k = 0; k < cases[i].times; k++) {
            text_add_bytes(&source, part, (size_t)before);
            if (part[before])
                text_printf(&source, "%d%s", k, part + before + 1);
        }
        text_add(&source, cases[i].tail);
        check_refused(&source, cases[i].message);
    }
}

static void functions_that_double_at_each_level_are_refused(void **state)
{
    (void)state;
    text source = {0};
    /* The comment uses up the allowance sooner. */
    text_printf(&source, "f0(x) = (x #%1000s\n)\n", "");
    for (int i = 1; i < 60; i++)
        text_printf(&source, "f%d(x) = f%d(f%d(x))\n", i, i - 1, i - 1);
    check_refused(&source, "too large, with its functions written out");
}

static void what_is_no_model_file_is_refused(void **state)
{
    const scratch *place = *state;
    myo_error error;
    assert_ok(file_write(scratch_path(place, "empty").text, "", 0, &error));
    assert_ok(file_write(scratch_path(place, "xml").text, "<model/>", 8, &error));
    static const char *const cases[][2] = {{"empty", ":1: expected [[model]], but the file ends"},
                                           {"xml", ":1: expected [[model]], but found \"<\""},
                                           {"absent", "cannot read"},
                                           {".", "is a folder"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ode_model model = {0};
        assert_int_equal(mmt_read(scratch_path(place, cases[i][0]).text, &model, &error),
                         MYO_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
        model_free(&model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(functions_that_double_at_each_level_are_refused),
        scratch_test(what_is_no_model_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
