#include "base/units.h"

#include <stdio.h>

#include "support/testing.h"

static double converted(const char *quantity, const char *unit)
{
    myo_error error;
    double value = NAN;
    if (units_read(quantity, unit, &value, &error) != MYO_OK)
        fail_msg("%s: %s", quantity, error.message);
    return value;
}

static void quantities_convert_to_the_very_double_that_si_gives(void **state)
{
    (void)state;
    static const struct {
        const char *quantity, *unit;
        double value;
    } cases[] = {
        {"500 um", "mm", 0.5},
        {"0.05cm", "mm", 0.5},
        {"500 \u00b5m", "mm", 0.5},
        {"500\u03bcm", "mm", 0.5},
        {"500 microns", "mm", 0.5},
        {".5 millimetres", "mm", 0.5},
        {"+5.E-4 m", "mm", 0.5},
        {"1.5 min", "ms", 90000},
        {"120 /min", "Hz", 2},
        {"2 sec", "ms", 2000},
        {"3 msec", "ms", 3},
        {"0.5 /ms", "1/s", 500},
        {"0.5 1/ms", "1/s", 500},
        {"0.5/ms", "kHz", 0.5},
        {"1/ms", "1/ms", 1},
        {"2 per ms", "1/ms", 2},
        {"7 ms^-1", "1/s", 7000},
        {"7 ms⁻¹", "1/s", 7000},
        {"7 ms^(-1)", "1/s", 7000},
        {"3 1/(uM*s)", "1/mM/ms", 3},
        {"3 uM-1 s-1", "1/mM/ms", 3},
        {"3 /(µM·ms)", "1/mM/ms", 3000},
        {"0.002 cm2/ms", "mm^2/ms", 0.2},
        {"2 cm²/s", "mm^2/ms", 0.2},
        {"2e5 um**2 / ms", "mm^2/ms", 0.2},
        {"80 pA/pF", "A/F", 80},
        {"80 mV/ms", "A/F", 80},
        {"0.3 nS/pF", "mS/uF", 0.3},
        {"0.01 F/m^2", "uF/cm^2", 1},
        {"1.8 mmol/l", "uM", 1800},
        {"1.8 mol/m^3", "mM", 1.8},
        {"38 pL", "um^3", 38000},
        {"4 1/MOhm", "uS", 4},
        {"150 Ω cm", "Ohm*m", 1.5},
        {"2 mA s", "C", 0.002},
        {"2 W/kg", "J/g/s", 0.002},
        {"2 kPa", "J/L", 2},
        {"\u221210 mV", "V", -0.01},
        {"1e\u22123 s", "ms", 1},
        {"37 °C", "K", 37 + 273.15},
        {"50 %", NULL, 0.5},
        {"1e-3", NULL, 0.001},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_near(converted(cases[i].quantity, cases[i].unit), cases[i].value, 0,
                   cases[i].quantity, __FILE__, __LINE__);
}

static void moving_the_point_with_the_prefix_changes_no_bit(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        const int whole = (int)(test_bits(&seed) % 1000), part = (int)(test_bits(&seed) % 1000);
        char mm[40], um[40], m[40];
        (void)snprintf(mm, sizeof mm, "%d.%03d mm", whole, part);
        (void)snprintf(um, sizeof um, "%d%03d um", whole, part);
        (void)snprintf(m, sizeof m, "0.%03d%03d m", whole, part);
        /* IEEE division of two exact integers is correctly rounded, as the reader must be. */
        const double expected = (1000.0 * whole + part) / 10000;
        assert_near(converted(mm, "cm"), expected, 0);
        assert_near(converted(um, "cm"), expected, 0);
        assert_near(converted(m, "cm"), expected, 0);
    }
}

static void minus_zero_is_zero(void **state)
{
    (void)state;
    assert_false(signbit(converted("-0.0 mV", "mV")));
}

static void a_bad_quantity_is_refused_with_what_would_work(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"0.5", "mm", "it needs a unit, as in 0.5 mm"},
        {"0", "ms", "it needs a unit"},
        {"0.5 mV", "mm", "mV is the wrong unit; use one that converts to mm"},
        {"37 C", "K", "wrong unit"},
        {"5 mS", "ms", "did you mean ms?"},
        {"5 MV", "mV", "did you mean mV?"},
        {"5 Mm", "um", "not a known unit"},
        {"5 furlongs", "mm", "furlongs is not a known unit; use one such as mm"},
        {"5 mm^", "mm", "not a known unit"},
        {"5 mm/", "mm", "not a known unit"},
        {"5 (mm", "mm", "not a known unit"},
        {"5 mm)", "mm", "not a known unit"},
        {"5 ((((((((((m^9)^9)^9)^9)^9)^9)^9)^9)^9)^9)^9", "mm", "not a known unit"},
        {"1 000 ms", "ms", "not a known unit"},
        {"0,5 mm", "mm", "no comma"},
        {"1.000.000 ms", "ms", "without separators"},
        {"1_000 ms", "ms", "without separators"},
        {"2 ms", NULL, "plain number"},
        {"1/2", NULL, "plain number"},
        {"0x10", NULL, "plain number"},
        {"mm", "mm", "must be a number"},
        {"", "mm", "must be a number"},
        {".nan", NULL, "finite"},
        {"-Infinity ms", "ms", "finite"},
        {"1e308 s", "ms", "too large"},
        {"1e99999999999999999999 ms", "ms", "too large"},
        {"1e-400 ms", "ms", "too close to zero"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        myo_error error = {""};
        double value;
        assert_int_equal(units_read(cases[i][0], cases[i][1], &value, &error), MYO_BAD_INPUT);
        assert_contains(error.message, cases[i][2]);
    }
}

static void whole_numbers_are_exact_or_refused(void **state)
{
    (void)state;
    myo_error error;
    int64_t value;
    assert_ok(units_read_integer("1e3", &value, &error));
    assert_int_equal(value, 1000);
    assert_ok(units_read_integer("010", &value, &error));
    assert_int_equal(value, 10);
    assert_ok(units_read_integer("-4.0", &value, &error));
    assert_int_equal(value, -4);
    assert_ok(units_read_integer("9223372036854775807", &value, &error));
    assert_int_equal(value, INT64_MAX);
    static const char *const refused[] = {"9223372036854775808", "1e17", "2.5", "3 mm", "1,000"};
    for (int i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(units_read_integer(refused[i], &value, &error), MYO_BAD_INPUT);
}

static void any_text_gives_a_finite_number_or_a_refusal(void **state)
{
    (void)state;
    static const char *const pieces[] = {"1", "9", ".", "e", "-", " ", "m", "s",
                                         "/", "(", ")", "^", "µ", "²", "%", "\xe2"};
    uint64_t seed = 2;
    for (int trial = 0; trial < 20000; trial++) {
        char quantity[64] = "1";
        for (uint64_t count = test_bits(&seed) % 12, length = 1; count > 0; count--)
            length += (uint64_t)snprintf(quantity + length, sizeof quantity - length, "%s",
                                         pieces[test_bits(&seed) % 16]);
        double value = NAN;
        const myo_status status = units_read(quantity, "mm", &value, NULL);
        assert_int_equal(status, isfinite(value) ? MYO_OK : MYO_BAD_INPUT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_convert_to_the_very_double_that_si_gives),
        cmocka_unit_test(moving_the_point_with_the_prefix_changes_no_bit),
        cmocka_unit_test(minus_zero_is_zero),
        cmocka_unit_test(a_bad_quantity_is_refused_with_what_would_work),
        cmocka_unit_test(whole_numbers_are_exact_or_refused),
        cmocka_unit_test(any_text_gives_a_finite_number_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
