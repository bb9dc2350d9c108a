/* Ticks, their labels, and colour maps. */
#include "report/colours.h"
#include "report/scale.h"
#include "support/testing.h"

static const report_axis free_axis = {"x"};

static void an_action_potential_gets_round_limits(void **state)
{
    (void)state;
    const scale ruler = scale_fit(&free_axis, (span){-87.5, 48}, 5, true);
    assert_near(ruler.low, -100, 0);
    assert_near(ruler.high, 50, 0);
    assert_int_equal(ruler.count, 4);
    assert_string_equal(scale_label(&ruler, 0).text, "−100");
    assert_string_equal(scale_label(&ruler, 2).text, "0");
}

static void a_drift_at_rest_is_not_magnified(void **state)
{
    (void)state;
    const report_axis voltage = {"V", "mV", .least_span = 10};
    assert_near(scale_fit(&voltage, (span){-87.5, -87.4}, 5, false).high, -77.5, 0);
    assert_near(scale_fit(&voltage, SPAN_EMPTY, 5, false).high, 1, 0);
}

static void counts_get_whole_ticks(void **state)
{
    (void)state;
    const scale ruler = scale_fit(&(report_axis){"n", NULL, 0.5, 3.5, true}, SPAN_EMPTY, 10, true);
    assert_int_equal(ruler.count, 3);
    assert_string_equal(scale_label(&ruler, 0).text, "1");
}

static void any_data_get_a_few_distinct_ticks_that_cover_them(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 20000; trial++) {
        const double size = pow(10, test_uniform(&seed, -1, 1) * (trial % 4 ? 8 : 149));
        const double low = size * test_uniform(&seed, -1, 1);
        const double high = low + size * pow(10, test_uniform(&seed, -18, 0));
        const scale ruler = scale_fit(&free_axis, (span){low, high}, 5, trial % 3);
        assert_true(ruler.low <= low && ruler.high >= high && ruler.low < ruler.high);
        assert_in_range(ruler.count, 2, 8);
        for (int i = 1; i < ruler.count; i++)
            assert_string_not_equal(scale_label(&ruler, i - 1).text, scale_label(&ruler, i).text);
    }
}

static void numbers_are_set_as_in_print(void **state)
{
    (void)state;
    assert_string_equal(report_number(-87.46, 1).text, "−87.5");
    assert_string_equal(report_number(-0.004, 2).text, "0.00");
    assert_string_equal(report_number(NAN, 2).text, "–");
    assert_string_equal(report_number(-1.5e300, 2).text, "−1.5e+300");
    assert_int_equal(report_decimals(0.0862, 3), 4);
    assert_int_equal(report_decimals(-312, 2), 0);
}

static double linear_light(uint8_t level)
{
    const double x = level / 255.0;
    return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
}

/* CIE 1976 lightness, which owes nothing to the space that the maps are made in. */
static double lightness(srgb colour)
{
    const double y = 0.2126 * linear_light(colour.red) + 0.7152 * linear_light(colour.green) +
                     0.0722 * linear_light(colour.blue);
    return y > 0.008856 ? 116 * cbrt(y) - 16 : 903.3 * y;
}

static void colour_maps_brighten_evenly(void **state)
{
    (void)state;
    const report_colours maps[] = {REPORT_BLUE_TO_YELLOW, REPORT_BLACK_TO_FIRE};
    for (int m = 0; m < COUNT_OF(maps); m++) {
        const double range = lightness(colour_at(maps[m], 1)) - lightness(colour_at(maps[m], 0));
        assert_true(range > 70);
        /* The two measures of lightness part most near black, where CIE's turns linear. */
        for (int i = 0; i < 10; i++)
            assert_near(lightness(colour_at(maps[m], (i + 1) / 10.0)) -
                            lightness(colour_at(maps[m], i / 10.0)),
                        range / 10, (i == 0 ? 0.35 : 0.15) * range / 10);
    }
}

static void a_few_stragglers_do_not_set_a_scale(void **state)
{
    (void)state;
    float values[1000];
    for (int i = 0; i < 1000; i++)
        values[i] = i == 7 ? NAN : (float)i / 10;
    assert_near(span_of_most(values, 1000).high, 99.9, 1e-4);
    values[3] = values[4] = 900;
    assert_near(span_of_most(values, 1000).high, 100, 1.5);
    for (int i = 10; i < 30; i++)
        values[i] = 900;
    assert_near(span_of_most(values, 1000).high, 900, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_stragglers_do_not_set_a_scale),
        cmocka_unit_test(an_action_potential_gets_round_limits),
        cmocka_unit_test(a_drift_at_rest_is_not_magnified),
        cmocka_unit_test(counts_get_whole_ticks),
        cmocka_unit_test(any_data_get_a_few_distinct_ticks_that_cover_them),
        cmocka_unit_test(numbers_are_set_as_in_print),
        cmocka_unit_test(colour_maps_brighten_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
