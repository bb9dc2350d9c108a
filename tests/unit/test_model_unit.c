#include "model/model_unit.h"
#include "support/testing.h"

static double factor_between(const char *from, const char *to)
{
    return model_unit_factor(model_unit_named(from), model_unit_named(to));
}

static void factors_are_exact_powers_of_ten(void **state)
{
    (void)state;
    assert_true(factor_between("V", "mV") == 1000);
    assert_true(factor_between("uM", "mol/m^3") == 0.001);
    assert_true(factor_between("pA/pF", "mV/ms") == 1);
    assert_true(factor_between("uF/cm^2", "F/m^2") == 0.01);
    assert_true(factor_between("min", "s") == 60);
    const model_unit root = model_unit_times(model_unit_named(""), model_unit_named("uM"), 1.0 / 3);
    assert_true(model_unit_factor(model_unit_times(root, root, 2), model_unit_named("nM")) == 1000);
}

static void unlike_or_unstated_units_have_no_factor(void **state)
{
    (void)state;
    assert_true(factor_between("mV", "ms") == 0);
    assert_true(factor_between("furlong", "") == 0);
    assert_true(factor_between("furlong", "furlong") == 0);
    assert_true(model_unit_times(model_unit_named("mV"), (model_unit){0}, -1).factor == 0);
    assert_true(model_unit_times((model_unit){0}, model_unit_named("mV"), 1).factor == 0);
}

static void usual_units_get_their_usual_names(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"", ""},          {"mol/m^3", "mM"},     {"pA/pF", "A/F"}, {"kHz", "1/ms"},
        {"mJ/C", "mV"},    {"cA/m^2", "uA/cm^2"}, {"kV^-1", NULL},  {"pA/mV", "nS"},
        {"mV^-1", "1/mV"}, {"furlong", NULL}};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        number_text name;
        assert_int_equal(model_unit_name(model_unit_named(pairs[i][0]), &name),
                         pairs[i][1] != NULL);
        assert_string_equal(name.text, pairs[i][1] ? pairs[i][1] : "");
    }
}

static void a_name_reads_back_as_its_unit(void **state)
{
    (void)state;
    static const char *const parts[] = {"mV", "ms", "mM", "pA", "uF", "cm", "K", "nS", ""};
    uint64_t seed = 1;
    int named = 0;
    for (int trial = 0; trial < 40; trial++) {
        const model_unit top = model_unit_named(parts[test_bits(&seed) % COUNT_OF(parts)]);
        const model_unit bottom = model_unit_named(parts[test_bits(&seed) % COUNT_OF(parts)]);
        const model_unit unit = model_unit_times(top, bottom, -1);
        number_text name;
        if (!model_unit_name(unit, &name))
            continue;
        named++;
        assert_true(model_unit_factor(unit, model_unit_named(name.text)) == 1);
    }
    assert_true(named >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(factors_are_exact_powers_of_ten),
                                       cmocka_unit_test(unlike_or_unstated_units_have_no_factor),
                                       cmocka_unit_test(usual_units_get_their_usual_names),
                                       cmocka_unit_test(a_name_reads_back_as_its_unit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
