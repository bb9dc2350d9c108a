/* The tissue solver, through the public API, with cells whose behaviour is known exactly. */
#include "support/toy_cell.h"

#include "base/number.h"

/* For sums of a few thousand rounded terms of about 100 mV. */
static const double rounding_mV = 1e-10;

static double rise_mV(const myo_run *run, const char *probe)
{
    return toy_value(run, probe, "V_mV") - TOY_REST_mV;
}

static void overlapping_stimuli_add_and_last_a_counted_number_of_steps(void **state)
{
    (void)state;
    myo_run *run = toy_run("kind: tissue\nduration: 10 ms\n"
                           "tissue: {nodes: [3], diffusion: 0 mm^2/ms}\n"
                           "stimuli:\n"
                           "- {nodes: {x: [0, 1]}, start: 0.15 ms, strength: 10 A/F}\n"
                           "- {nodes: {x: 1}, duration: 0.3 ms, strength: 2 A/F, period: 1 ms}\n"
                           "- {nodes: {x: [1, 2]}, strength: -4 A/F, period: 0.5 ms, count: 3}\n"
                           "probes: {a: {node: [0]}, b: {node: [1]}, c: {node: [2]}}\n");
    assert_near(rise_mV(run, "a"), 10 * 0.5, rounding_mV);
    assert_near(rise_mV(run, "b"), 10 * 0.5 + 10 * 2 * 0.3 - 3 * 4 * 0.5, rounding_mV);
    assert_near(rise_mV(run, "c"), -3 * 4 * 0.5, rounding_mV);
    myo_run_close(run);
}

static void a_stimulus_acts_first_in_the_step_that_begins_at_its_start(void **state)
{
    (void)state;
    myo_run *run = toy_open("kind: cell\nduration: 2 ms\nstimuli: [{start: 1 ms}]\n");
    myo_error error;
    assert_ok(myo_run_advance(run, 1, &error));
    assert_near(rise_mV(run, "cell"), 0, 0);
    assert_ok(myo_run_advance(run, 0.05, &error));
    assert_near(rise_mV(run, "cell"), 80 * 0.05, rounding_mV);
    myo_run_close(run);
}

static double nodes_covered(const char *walls, const char *place)
{
    char yaml[256];
    portable_snprintf(yaml, sizeof yaml,
                      "kind: tissue\nduration: 1 ms\nstimuli: [{%s, strength: 200 A/F}]\n"
                      "tissue: {nodes: [9, 9], spacing: 0.1 mm, diffusion: 0 mm^2/ms, walls: %s}\n",
                      place, walls);
    myo_run *run = toy_run(yaml);
    const double count = toy_summary_number(run, "nodes_activated");
    myo_run_close(run);
    return count;
}

static void shapes_in_mm_cover_the_nodes_inside_and_on_their_surface(void **state)
{
    (void)state;
    assert_near(nodes_covered("faces", "box: {x: [0 mm, 0.3 mm]}"), 3 * 9, 0);
    assert_near(nodes_covered("nodes", "box: {x: [0 mm, 0.3 mm]}"), 4 * 9, 0);
    assert_near(nodes_covered("nodes", "box: {x: [0.7 mm, 800 um], y: [0.3 mm, 0.3 mm]}"), 2, 0);
    /* Gauss's circle problem: 29 lattice points lie within 3 of the origin, 11 in one quadrant. */
    assert_near(nodes_covered("faces", "sphere: {centre: [.45 mm, .45 mm], radius: .3 mm}"), 29, 0);
    assert_near(nodes_covered("nodes", "sphere: {centre: [0 mm, 0 mm], radius: 0.3 mm}"), 11, 0);
    assert_near(nodes_covered("faces", "start: 0 ms"), 81, 0);
}

static void a_point_charge_spreads_as_an_anisotropic_gaussian(void **state)
{
    (void)state;
    myo_run *run =
        toy_run("kind: tissue\nduration: 4 ms\ndt: 0.01 ms\n"
                "tissue: {nodes: [61, 121], spacing: 0.1 mm, fibres: [0, -2, 0],\n"
                "         diffusion: {along: 0.2 mm^2/ms, across: 0.05 mm^2/ms}}\n"
                "stimuli: [{nodes: {x: 30, y: 60}, duration: 10 us, strength: 1e4 A/F}]\n"
                "probes: {across: {node: [40, 60]}, along: {node: [30, 70]}}\n");
    const double peak_mV = 100 * 0.1 * 0.1 / (4 * M_PI * 4 * sqrt(0.2 * 0.05));
    /* The grid's error is of the order of h^2 / (4 D t), which is about 1 %. */
    assert_near(rise_mV(run, "along") / peak_mV, exp(-1 / (4 * 0.2 * 4)), 0.005);
    assert_near(rise_mV(run, "across") / peak_mV, exp(-1 / (4 * 0.05 * 4)), 0.005);
    myo_run_close(run);
}

static void substeps_spread_a_gaussian_along_oblique_fibres_at_an_unstable_dt(void **state)
{
    (void)state;
    myo_run *run = toy_run("kind: tissue\nduration: 8 ms\ndt: 0.1 ms\ndiffusion_substeps: 10\n"
                           "tissue: {nodes: [121, 121], spacing: 0.1 mm, fibres: [3, -4, 0],\n"
                           "         diffusion: {along: 0.2 mm^2/ms, across: 0.05 mm^2/ms}}\n"
                           "stimuli: [{nodes: {x: 60, y: 60}, voltage: 20 mV}]\n"
                           "probes: {across: {node: [68, 66]}, along: {node: [66, 52]}}\n");
    const double peak_mV = 100 * 0.1 * 0.1 / (4 * M_PI * 8 * sqrt(0.2 * 0.05));
    /* The grid's error is of the order of h^2 / (4 D t), which is 0.6 % across the fibres. */
    assert_near(rise_mV(run, "along") / peak_mV, exp(-1 / (4 * 0.2 * 8)), 0.012);
    assert_near(rise_mV(run, "across") / peak_mV, exp(-1 / (4 * 0.05 * 8)), 0.012);
    myo_run_close(run);
}

/* Node 0 climbs 10 mV/ms from 1 to 3 ms, and sinks as fast until 5 ms. Returns how long node 1 was
 * then stimulated before the end at 10 ms. */
static double triggered_ms(const char *trigger, const char *warning)
{
    char yaml[512];
    portable_snprintf(yaml, sizeof yaml,
                      "kind: tissue\nduration: 10 ms\ntissue: {nodes: 2, diffusion: 0 mm^2/ms}\n"
                      "probes: {b: {node: 1}, a: {node: 0}}\nstimuli:\n"
                      "- {nodes: {x: 1}, duration: 1 s, strength: 1 A/F, trigger: {probe: a, %s}}\n"
                      "- {nodes: {x: 0}, start: 1 ms, duration: 2 ms, strength: 10 A/F}\n"
                      "- {nodes: {x: 0}, start: 3 ms, duration: 2 ms, strength: -10 A/F}\n",
                      trigger);
    myo_run *run = toy_run(yaml);
    if (warning) /* the first is about the negative strength */
        assert_contains(myo_run_warning(run, 1), warning);
    assert_null(myo_run_warning(run, warning ? 2 : 1));
    const double ms = rise_mV(run, "b");
    myo_run_close(run);
    return ms;
}

static void a_trigger_needs_a_crossing_and_acts_at_the_next_check_or_after_its_delay(void **state)
{
    (void)state;
    assert_near(triggered_ms("rises_above: -68.2 mV", NULL), 10 - 2.5, rounding_mV);
    assert_near(triggered_ms("rises_above: -68.2 mV, delay: 1 ms", NULL), 10 - 3.2, rounding_mV);
    assert_near(triggered_ms("falls_below: -68.2 mV, delay: 1 ms", NULL), 10 - 4.85, rounding_mV);
    assert_near(triggered_ms("falls_below: -50 mV", "never fired"), 0, 0);
    assert_near(triggered_ms("rises_above: -90 mV", "never fired"), 0, 0);
    assert_near(triggered_ms("rises_above: -70 mV, delay: 9 ms", "the run ended before"), 0, 0);
}

static void a_voltage_is_set_at_each_pulse_and_then_let_go(void **state)
{
    (void)state;
    myo_run *run = toy_run("kind: cell\nduration: 3 ms\ncell: {leak: 2}\n"
                           "record: {activation_level: -35 mV}\n"
                           "stimuli: [{start: 0.5 ms, period: 2 ms, voltage: 20 mV}]\n");
    assert_near(rise_mV(run, "cell"), 100 * pow(1 - 2 * 0.05, 10), rounding_mV);
    json_t *summary = toy_summary(run);
    const json_t *cell = json_object_get(json_object_get(summary, "probes"), "cell");
    assert_near(json_number_value(json_object_get(cell, "activation_ms")), 0.525, 1e-12);
    assert_int_equal(json_array_size(json_object_get(cell, "beats")), 2);
    json_decref(summary);
    myo_run_close(run);
}

static double nodes_in_corner_cube(const char *walls, double spacing_mm)
{
    char yaml[320];
    portable_snprintf(
        yaml, sizeof yaml,
        "kind: tissue\nduration: 0.05 ms\nstimuli:\n"
        "- {voltage: 9 mV, box: {x: [0 mm, 1.5 mm], y: [0 mm, 1.5 mm], z: [0 mm, 1.5 mm]}}\n"
        "tissue: {nodes: [17, 17, 17], spacing: %g mm, diffusion: 0 mm^2/ms, walls: %s}\n",
        spacing_mm, walls);
    myo_run *run = toy_run(yaml);
    const double count = toy_summary_number(run, "nodes_activated");
    myo_run_close(run);
    return count;
}

static void the_cube_of_the_niederer_benchmark_holds_the_nodes_within_it(void **state)
{
    (void)state;
    assert_near(nodes_in_corner_cube("faces", 0.5), 3 * 3 * 3, 0);
    assert_near(nodes_in_corner_cube("faces", 0.2), 8 * 8 * 8, 0);
    assert_near(nodes_in_corner_cube("faces", 0.1), 15 * 15 * 15, 0);
    assert_near(nodes_in_corner_cube("nodes", 0.1), 16 * 16 * 16, 0);
}

static double front_speed_cm_per_s(const char *nodes, const char *place)
{
    char yaml[320];
    portable_snprintf(yaml, sizeof yaml,
                      "kind: tissue\nduration: 30 ms\ndt: 0.005 ms\ncell: {rate: 2}\n"
                      "tissue: {nodes: %s, spacing: 0.1 mm}\n"
                      "stimuli: [{nodes: %s, strength: 200 A/F}]\n",
                      nodes, place);
    myo_run *run = toy_run(yaml);
    const double speed = toy_summary_number(run, "conduction_velocity_cm_per_s");
    myo_run_close(run);
    return speed;
}

static void a_bistable_front_has_its_analytic_speed_along_every_axis(void **state)
{
    (void)state;
    const double exact = 100 * sqrt(0.2 * 2 / 2) * (1 - 2 * 0.1);
    const double along_x = front_speed_cm_per_s("[120]", "{x: [0, 9]}");
    /* The front is 4.5 spacings thick and takes 250 steps to pass, which leaves under 1 %. */
    assert_near(along_x, exact, 0.01 * exact);
    assert_near(front_speed_cm_per_s("[2, 120]", "{y: [110, 119]}"), along_x, 1e-4 * exact);
    assert_near(front_speed_cm_per_s("[3, 2, 120]", "{z: [0, 9]}"), along_x, 1e-4 * exact);
    assert_near(front_speed_cm_per_s("[240]", "{x: [110, 129]}"), along_x, 1e-4 * exact);
    assert_true(isnan(front_speed_cm_per_s("[120]", "{}")));
}

static const char wave[] = "kind: tissue\nduration: 6 ms\ncell: {rate: 5, cost_us: 9, grain: 2}\n"
                           "tissue: {nodes: [7, 5, 1]}\n"
                           "stimuli: [{nodes: {x: [0, 1], y: [0, 2]}, period: 2.5 ms}]\n"
                           "probes: {a: {node: [0, 0]}, b: {node: [6, 4]}, c: {node: [3, 2]}}\n";

/* Closes the run. */
static json_t *outcome_of(myo_run *run)
{
    json_t *summary = toy_summary(run);
    json_t *outcome = json_pack("[OOO]", json_object_get(summary, "state_hash"),
                                json_object_get(summary, "probes"),
                                json_object_get(summary, "conduction_velocity_cm_per_s"));
    json_decref(summary);
    myo_run_close(run);
    assert_non_null(outcome);
    return outcome;
}

static void assert_same_outcome(const json_t *expected, myo_run *run, bool same)
{
    json_t *found = outcome_of(run);
    assert_int_equal(json_equal(found, expected), same);
    json_decref(found);
}

static void the_result_does_not_depend_on_threads_or_sharing(void **state)
{
    (void)state;
    myo_error error;
    json_t *expected = outcome_of(toy_run(wave));
    for (int threads = 1; threads <= 4; threads++)
        for (int sharing = SHARING_AUTOMATIC; sharing <= SHARING_WITHIN_CELLS; sharing++) {
            myo_study *study = toy_study(wave);
            study_machine(study)->threads = threads;
            study_machine(study)->sharing = (thread_sharing)sharing;
            myo_run *run = toy_open_study(study);
            assert_ok(myo_run_advance(run, INFINITY, &error));
            assert_near(toy_summary_number(run, "threads"), threads, 0);
            assert_same_outcome(expected, run, true);
        }
    json_decref(expected);
}

static void the_result_does_not_depend_on_how_calls_cut_the_time(void **state)
{
    (void)state;
    myo_error error;
    json_t *expected = outcome_of(toy_run(wave));
    uint64_t seed = 1;
    for (int trial = 0; trial < 5; trial++) {
        myo_run *run = toy_open(wave);
        while (myo_run_time_ms(run) < myo_run_duration_ms(run)) {
            assert_ok(myo_run_advance(run, test_uniform(&seed, 0, 0.06 + 0.2 * trial), &error));
            json_decref(toy_summary(run));
        }
        assert_same_outcome(expected, run, true);
    }
    json_decref(expected);
}

static void the_hash_covers_the_voltage_of_the_last_node(void **state)
{
    (void)state;
    json_t *expected = outcome_of(toy_run("kind: tissue\nduration: 1 ms\nprobes: {}\n"
                                          "tissue: {nodes: [4], diffusion: 0 mm^2/ms}\n"
                                          "stimuli: [{nodes: {x: 3}}]\n"));
    assert_same_outcome(expected,
                        toy_run("kind: tissue\nduration: 1 ms\nprobes: {}\ncell: {leak: 1e-9}\n"
                                "tissue: {nodes: [4], diffusion: 0 mm^2/ms}\n"
                                "stimuli: [{nodes: {x: 3}}]\n"),
                        false);
    json_decref(expected);
}

static void assert_diverges(const char *cell, int threads, const char *message, double reached_ms)
{
    myo_error error;
    myo_study *study = toy_study("kind: tissue\nduration: 1 ms\ntissue: {nodes: [4, 3]}\n"
                                 "stimuli: [{}]\nprobes: {corner: {node: [1, 0]}}\n");
    assert_ok(myo_study_set(study, "cell", cell, &error));
    *study_machine(study) = (machine){threads, isa_best(), .sharing = SHARING_OVER_CELLS};
    myo_run *run = toy_open_study(study);
    for (int call = 0; call < 2; call++) {
        assert_int_equal(myo_run_advance(run, INFINITY, &error), MYO_DIVERGED);
        assert_contains(error.message, message);
        assert_contains(error.message, "smaller dt");
        assert_near(myo_run_time_ms(run), reached_ms, 0);
    }
    assert_true(isfinite(toy_value(run, "corner", "Q_mV")));
    json_t *summary = toy_summary(run);
    assert_string_equal(json_string_value(json_object_get(summary, "status")), "diverged");
    json_decref(summary);
    myo_run_close(run);
}

static void divergence_names_the_lowest_node_the_variable_and_the_time(void **state)
{
    (void)state;
    for (int threads = 1; threads <= 3; threads++) {
        assert_diverges("{breaks_at_step: 5, breaks_from_cell: 6}", threads,
                        "the charge stopped being finite in node (2, 1, 0) at 0.35 ms", 0.3);
        assert_diverges("{breaks_at_step: 5, breaks_from_cell: 1}", threads,
                        "the charge stopped being finite in node (1, 0, 0) at 0.3 ms", 0.25);
        assert_diverges("{leak: -1e300}", threads,
                        "V stopped being finite in node (0, 0, 0) at 0.15 ms", 0.1);
    }
}

static void a_fault_in_the_last_step_is_found_though_it_never_reaches_the_voltage(void **state)
{
    (void)state;
    assert_diverges("{breaks_at_step: 19, breaks_from_cell: 11}", 1, "node (3, 2, 0) at 1 ms", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_stimuli_add_and_last_a_counted_number_of_steps),
        cmocka_unit_test(a_stimulus_acts_first_in_the_step_that_begins_at_its_start),
        cmocka_unit_test(shapes_in_mm_cover_the_nodes_inside_and_on_their_surface),
        cmocka_unit_test(a_point_charge_spreads_as_an_anisotropic_gaussian),
        cmocka_unit_test(substeps_spread_a_gaussian_along_oblique_fibres_at_an_unstable_dt),
        cmocka_unit_test(a_trigger_needs_a_crossing_and_acts_at_the_next_check_or_after_its_delay),
        cmocka_unit_test(a_voltage_is_set_at_each_pulse_and_then_let_go),
        cmocka_unit_test(the_cube_of_the_niederer_benchmark_holds_the_nodes_within_it),
        cmocka_unit_test(a_bistable_front_has_its_analytic_speed_along_every_axis),
        cmocka_unit_test(the_result_does_not_depend_on_threads_or_sharing),
        cmocka_unit_test(the_result_does_not_depend_on_how_calls_cut_the_time),
        cmocka_unit_test(the_hash_covers_the_voltage_of_the_last_node),
        cmocka_unit_test(divergence_names_the_lowest_node_the_variable_and_the_time),
        cmocka_unit_test(a_fault_in_the_last_step_is_found_though_it_never_reaches_the_voltage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
