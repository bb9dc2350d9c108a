/* Beats of piecewise linear waveforms, whose measurements follow from their corners. */
#include "support/testing.h"

#include "measure/beats.h"

#define DT_MS 0.05
#define WAVE(...) ((waveform){{__VA_ARGS__}})
#define STIMULI(...) ((pacing){{__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})
/* From -80 mV up to 40 mV in 2 ms, and back in 240 ms: APD50 is 121 ms and APD90 is 217 ms. */
#define ACTION_POTENTIAL(t)                                                                        \
    {t, -80}, {(t) + 2, 40},                                                                       \
    {                                                                                              \
        (t) + 242, -80                                                                             \
    }

typedef struct {
    double t_ms, V_mV;
} corner;

/* The corners that are not used are zero. */
typedef struct {
    corner corners[16];
} waveform;

typedef struct {
    double onset_ms[4];
    size_t count;
} pacing;

static const double rounding = 1e-9;
static const pacing no_stimuli;

/* The one variable is V + 100 mV. */
static const beat_measure measures[] = {{"", 0, BEAT_AT_START},        {"", 0, BEAT_AT_END},
                                        {"", 0, BEAT_MAXIMUM},         {"", 0, BEAT_MINIMUM},
                                        {"", 0, BEAT_TIME_OF_MAXIMUM}, {"", 0, BEAT_INTEGRAL}};

static cell_sample sample_of(const corner *wave, int step)
{
    const double t_ms = step / (1 / DT_MS);
    while (wave[1].t_ms < t_ms)
        wave++;
    const double V_mV = wave->V_mV + (wave[1].V_mV - wave->V_mV) * (t_ms - wave->t_ms) /
                                         (wave[1].t_ms - wave->t_ms);
    return (cell_sample){t_ms, {V_mV, V_mV + 100}};
}

/* The beats last until the next call. */
static const beat *measure(waveform shape, pacing stimuli, int expected_count)
{
    static beat_tracker tracker;
    beats_free(&tracker);
    const corner *wave = shape.corners;
    double end_ms = 0;
    for (int i = 0; i < COUNT_OF(shape.corners); i++)
        end_ms = fmax(end_ms, wave[i].t_ms);
    myo_error error;
    cell_sample previous = sample_of(wave, 0);
    const window_rules rules = {measures, COUNT_OF(measures), DT_MS};
    assert_ok(beats_start(&tracker, rules, &previous, &error));
    for (int step = 1; previous.t_ms < end_ms; step++) {
        for (size_t i = 0; i < stimuli.count; i++)
            if (stimuli.onset_ms[i] == previous.t_ms)
                beats_stimulate(&tracker, &previous, previous.t_ms + 0.5);
        const cell_sample now = sample_of(wave, step);
        beats_add(&tracker, &previous, &now);
        previous = now;
    }
    const beat *list;
    int64_t count;
    assert_ok(beats_list(&tracker, &list, &count, &error));
    assert_int_equal(count, expected_count);
    return list;
}

static void assert_action_potential(const beat *found, double start_ms, double t_up_ms,
                                    bool stimulated)
{
    assert_true(found->fired);
    assert_int_equal(found->stimulated, stimulated);
    assert_near(found->start_ms, start_ms, rounding);
    assert_near(found->V_rest_mV, -80, rounding);
    assert_near(found->V_peak_mV, 40, rounding);
    assert_near(found->t_up_ms, t_up_ms, rounding);
    assert_near(found->APD50_ms, 121, rounding);
    assert_near(found->APD90_ms, 217, rounding);
    assert_near(found->dVdt_max_V_per_s, 60, rounding);
}

static void assert_no_capture(const beat *found)
{
    assert_true(found->stimulated && !found->fired);
    assert_true(isnan(found->t_up_ms) && isnan(found->APD50_ms) && isnan(found->APD90_ms));
}

static void a_paced_beat_is_measured_from_its_stimulus_to_the_next(void **state)
{
    (void)state;
    const beat *beats = measure(WAVE({0, -80}, ACTION_POTENTIAL(53), {300, -80}, {310, -90},
                                     {320, -80}, ACTION_POTENTIAL(350), {600, -80}),
                                STIMULI(50, 50, 350), 2);
    assert_action_potential(&beats[0], 50, 4, true);
    assert_action_potential(&beats[1], 350, 1, true);
    const double expected[] = {20, 20, 140, 10, 5, 20 * 300 + 242 * 120 / 2.0 - 20 * 10 / 2.0};
    for (int i = 0; i < COUNT_OF(expected); i++)
        assert_near(beats[0].measures[i], expected[i], 1e-7);
}

static void a_beat_that_arrives_unstimulated_opens_at_the_foot_of_its_upstroke(void **state)
{
    (void)state;
    const beat *beats = measure(
        WAVE({0, -80}, ACTION_POTENTIAL(70), ACTION_POTENTIAL(330), {600, -80}), no_stimuli, 2);
    assert_action_potential(&beats[0], 70, 1, false);
    assert_action_potential(&beats[1], 330, 1, false);
    assert_near(beats[0].measures[1], 20, rounding);
}

static void a_triggered_beat_takes_nothing_from_the_paced_beat_before_it(void **state)
{
    (void)state;
    const beat *beats = measure(WAVE({0, -80}, ACTION_POTENTIAL(10), {400, -80}, {440, -60},
                                     {441, 60}, {581, -80}, {600, -80}),
                                STIMULI(10), 2);
    assert_action_potential(&beats[0], 10, 1, true);
    assert_near(beats[0].measures[1], 20, rounding);
    assert_false(beats[1].stimulated);
    assert_near(beats[1].start_ms, 400, rounding);
    assert_near(beats[1].t_up_ms, 40 + 50.0 / 120, rounding);
    assert_near(beats[1].APD90_ms, 1 - 50.0 / 120 + 126, rounding);
}

static void afterdepolarisations_are_not_beats(void **state)
{
    (void)state;
    const beat *beats = measure(WAVE({0, -80}, {2, 40}, {200, -40}, {250, 15}, {345, -80},
                                     {400, -80}, {450, -45}, {500, -80}),
                                STIMULI(0), 1);
    assert_near(beats[0].APD90_ms, 333 - 1, rounding);
}

static void a_stimulus_that_does_not_capture_is_not_credited_with_a_later_beat(void **state)
{
    (void)state;
    const beat *beats = measure(
        WAVE({0, -80}, {10, -80}, {10.5, -60}, {15, -80}, ACTION_POTENTIAL(100), {400, -80}),
        STIMULI(10), 2);
    assert_no_capture(&beats[0]);
    assert_near(beats[0].V_peak_mV, -60, rounding);
    assert_action_potential(&beats[1], 100, 1, false);
}

static void a_stimulus_inside_an_action_potential_leaves_no_duration_on_either_side(void **state)
{
    (void)state;
    const beat *beats =
        measure(WAVE({0, -80}, {2, 40}, {142, -30}, {142.5, 10}, {200, -80}), STIMULI(0, 142), 2);
    assert_near(beats[0].APD50_ms, 121, rounding);
    assert_true(isnan(beats[0].APD90_ms));
    assert_no_capture(&beats[1]);
}

static void a_beat_cut_off_in_its_upstroke_has_no_peak_and_no_upstroke_time(void **state)
{
    (void)state;
    const beat *beats = measure(WAVE({0, -80}, {1.5, 10}), STIMULI(0), 1);
    assert_true(beats[0].fired && isnan(beats[0].V_peak_mV) && isnan(beats[0].t_up_ms));
}

static void a_dome_above_the_spike_is_the_peak(void **state)
{
    (void)state;
    const beat *beats =
        measure(WAVE({0, -80}, {1, 20}, {10, -40}, {60, 40}, {180, -80}), STIMULI(0), 1);
    assert_near(beats[0].t_up_ms, 0.6, rounding);
    assert_near(beats[0].APD50_ms, 120 - 0.6, rounding);
}

static void a_rise_of_many_thousand_steps_is_timed_as_well_as_a_short_one(void **state)
{
    (void)state;
    const beat *slow = measure(WAVE({0, -80}, {1200, 40}, {1440, -80}), no_stimuli, 1);
    assert_near(slow->t_up_ms, 600, 1e-6);
    const beat *dome = measure(
        WAVE({0, -80}, {0.5, -40}, {0.6, -30}, {1, 20}, {500, 40}, {740, -80}), STIMULI(0), 1);
    assert_near(dome->t_up_ms, 0.6 + 0.4 * 10 / 50, rounding);
}

static void pulses_that_overlap_or_touch_start_one_beat(void **state)
{
    (void)state;
    const beat *one = measure(WAVE({0, -80}, ACTION_POTENTIAL(10)), STIMULI(10, 10.25, 10.75), 1);
    assert_true(one->stimulated && one->fired);
    assert_near(one->V_rest_mV, -80, rounding);
    assert_near(one->APD50_ms, 121, rounding);
    assert_near(one->APD90_ms, 217, rounding);
}

static void a_voltage_without_a_unit_has_the_beats_of_one_in_millivolts(void **state)
{
    (void)state;
    const beat *beats = measure(WAVE({0, 0}, {2, 1.46}, {242, 0}, {300, 0}, {300.5, 0.2}, {305, 0},
                                     {400, 0}, {402, 0.95}, {642, 0}),
                                STIMULI(0, 300), 3);
    assert_true(beats[0].fired && beats[2].fired && !beats[2].stimulated);
    assert_no_capture(&beats[1]);
    assert_near(beats[0].APD90_ms, 217, rounding);
    assert_near(beats[2].APD90_ms, 217, rounding);
    assert_near(beats[2].cycle_length_ms, 400, rounding);
}

static void a_voltage_that_is_counted_from_rest_fires_by_its_own_thresholds(void **state)
{
    (void)state;
    const beat *beats = measure(WAVE({0, 0}, {1, 10}, {5, 0}, {50, 0}, {51, 100}, {54, -10},
                                     {64, 0}, {80, 0}, {81, 100}, {84, -10}),
                                STIMULI(0, 50), 3);
    assert_no_capture(&beats[0]);
    assert_near(beats[1].APD90_ms, 0.5 + 3 * 90.0 / 110, rounding);
    assert_near(beats[2].cycle_length_ms, 30, rounding);
}

static void a_cell_that_starts_on_its_plateau_near_zero_has_not_fired(void **state)
{
    (void)state;
    const beat *beats = measure(
        WAVE({0, 0}, {5, 2}, {10, 0}, {15, 8}, {100, -80}, ACTION_POTENTIAL(200)), no_stimuli, 1);
    assert_action_potential(beats, 200, 1, false);
    assert_true(isnan(beats->cycle_length_ms));
}

static void a_pacemaker_has_a_beat_for_each_cycle_from_its_lowest_voltage(void **state)
{
    (void)state;
    /* Diastole climbs from -60 to -40 mV in 200 ms, and the upstroke has 2.2 mV/ms. */
    const beat *beats =
        measure(WAVE({0, -50}, {100, -40}, {125, 15}, {225, -60}, {425, -40}, {450, 15}, {550, -60},
                     {750, -40}, {775, 15}, {875, -60}, {1000, -47.5}),
                no_stimuli, 3);
    assert_near(beats[2].cycle_length_ms, 325, 1e-6);
    assert_near(beats[2].V_rest_mV, -60, rounding);
    assert_near(beats[2].APD90_ms, 37.5 / 2.2 + 90, 1e-6);
}

static void a_slow_diastole_belongs_to_its_beat_and_a_drift_at_rest_does_not(void **state)
{
    (void)state;
    /* Both climb at under 0.02 mV/ms: the first by 10 mV, the second by 2 mV. */
    const beat *beats = measure(WAVE({0, -70}, {100, -80}, {1100, -70}, {1109, 20}, {1209, -80},
                                     {2209, -78}, {2210, 22}, {2310, -78}),
                                no_stimuli, 2);
    assert_near(beats[0].start_ms, 100, rounding);
    assert_near(beats[0].V_rest_mV, -80, rounding);
    assert_near(beats[0].APD90_ms, 5 + 90, 1e-6);
    assert_near(beats[1].start_ms, 2209, rounding);
}

static void a_steep_beat_of_reentry_counts_though_it_peaks_low(void **state)
{
    (void)state;
    /* The slow hump after it is as high, and is a DAD. */
    const beat *beats =
        measure(WAVE({0, -80}, {10, -80}, {11, -15}, {51, -80}, {100, -80}, {200, -15}, {300, -80}),
                no_stimuli, 1);
    assert_near(beats->APD90_ms, 0.5 + 36, rounding);
}

static void a_stimulus_on_the_tail_of_a_beat_can_start_the_next(void **state)
{
    (void)state;
    const beat *beats =
        measure(WAVE({0, -80}, {2, 40}, {152, -40}, {153, 20}, {253, -80}), STIMULI(0, 152), 2);
    assert_true(beats[0].fired && isnan(beats[0].APD90_ms));
    assert_near(beats[1].V_rest_mV, -40, rounding);
    assert_near(beats[1].APD90_ms, 0.5 + 54, rounding);
}

static void a_pacemaker_with_a_shallow_diastole_keeps_its_cycles(void **state)
{
    (void)state;
    const beat *beats = measure(
        WAVE({0, 5}, {100, -45}, {200, 5}, {300, -45}, {400, 5}, {500, -45}), no_stimuli, 2);
    assert_near(beats[1].cycle_length_ms, 200, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pacemaker_with_a_shallow_diastole_keeps_its_cycles),
        cmocka_unit_test(a_slow_diastole_belongs_to_its_beat_and_a_drift_at_rest_does_not),
        cmocka_unit_test(a_steep_beat_of_reentry_counts_though_it_peaks_low),
        cmocka_unit_test(a_stimulus_on_the_tail_of_a_beat_can_start_the_next),
        cmocka_unit_test(a_voltage_without_a_unit_has_the_beats_of_one_in_millivolts),
        cmocka_unit_test(a_voltage_that_is_counted_from_rest_fires_by_its_own_thresholds),
        cmocka_unit_test(a_cell_that_starts_on_its_plateau_near_zero_has_not_fired),
        cmocka_unit_test(a_pacemaker_has_a_beat_for_each_cycle_from_its_lowest_voltage),
        cmocka_unit_test(a_paced_beat_is_measured_from_its_stimulus_to_the_next),
        cmocka_unit_test(a_beat_that_arrives_unstimulated_opens_at_the_foot_of_its_upstroke),
        cmocka_unit_test(a_triggered_beat_takes_nothing_from_the_paced_beat_before_it),
        cmocka_unit_test(afterdepolarisations_are_not_beats),
        cmocka_unit_test(a_stimulus_that_does_not_capture_is_not_credited_with_a_later_beat),
        cmocka_unit_test(a_stimulus_inside_an_action_potential_leaves_no_duration_on_either_side),
        cmocka_unit_test(a_beat_cut_off_in_its_upstroke_has_no_peak_and_no_upstroke_time),
        cmocka_unit_test(pulses_that_overlap_or_touch_start_one_beat),
        cmocka_unit_test(a_dome_above_the_spike_is_the_peak),
        cmocka_unit_test(a_rise_of_many_thousand_steps_is_timed_as_well_as_a_short_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
