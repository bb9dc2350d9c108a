/* Prepacing, and diffusion tuned to a velocity. */
#include "base/number.h"
#include "support/batch_rig.h"
#include "tissue/tissue.h"
#include "tissue/tuning.h"

#define SHORT_BEATS "cell: {model: luo-rudy-1991, scale: {Isi: 0}}\n"

static batch_rig rig, other;

static myo_status prepace(batch_rig *target, const char *study, cells_request request,
                          myo_error *error)
{
    prepacing pacing;
    TRY(batch_open(target, study, request, error));
    TRY(prepacing_read(doc_find(document_root(target->doc), "prepace"), &pacing, error));
    return prepace_cells(&pacing, target->cell, &target->request, target->batch, target->V_mV,
                         error);
}

static void prepaced_cells_are_a_cell_that_was_paced(void **state)
{
    (void)state;
    myo_error error;
    const char *study = "cell: {model: ten-tusscher-2006}\nprepace: {period: 400 ms, beats: 2}";
    const machine two = {2, isa_best()};
    cells_request request = {.count = 35, .dt_ms = 0.1, .most_substeps = 5, .machine = two};
    assert_ok(prepace(&rig, study, request, &error));
    request.count = 1;
    assert_ok(batch_open(&other, study, request, &error));
    batch_beat(&other, 400);
    batch_beat(&other, 400);
    assert_true(rig.batch->model->hash(rig.batch, 0) == other.batch->model->hash(other.batch, 0));
    other.step = 0;
    batch_beat(&rig, 20);
    batch_beat(&other, 20);
    for (int cell = 0; cell < 35; cell++)
        assert_true(rig.V_mV[cell] == other.V_mV[0]);
    batch_close(&rig);
    batch_close(&other);
}

static void along_a_gradient_each_cell_gets_a_state_like_its_own(void **state)
{
    (void)state;
    myo_error error;
    const char *study = "cell: {model: luo-rudy-1991, scale: {Isi: 0}, set: {Ko: {gradient: x, "
                        "from: 3 mM, to: 7 mM}}}\nprepace: {period: 100 ms, beats: 1}";
    for (int count = 20; count <= BATCH_CELLS; count *= 10) {
        const cells_request request = {.count = count, .dt_ms = 0.05};
        assert_ok(prepace(&rig, study, request, &error));
        assert_ok(batch_open(&other, study, request, &error));
        batch_beat(&other, 100);
        /* Few cells each have their own delegate. The rest potential spans about 20 mV. */
        const double span_mV = other.V_mV[count - 1] - other.V_mV[0];
        assert_true(span_mV > 10);
        for (int cell = 0; cell < count; cell++)
            assert_near(rig.V_mV[cell], other.V_mV[cell], count == 20 ? 0 : span_mV / 40);
        /* The rest potential follows the cell's own potassium, and not its delegate's. */
        batch_advance(&rig, 20, 0);
        for (int cell = 1; cell < count; cell++)
            assert_true(rig.V_mV[cell] > rig.V_mV[cell - 1]);
        batch_close(&rig);
        batch_close(&other);
    }
}

static void prepaced_dyad_cells_start_alike_on_any_team_and_then_part(void **state)
{
    (void)state;
    myo_error error;
    const char *study =
        "cell: {model: dyad, dyads: [16, 4, 4]}\nprepace: {period: 20 ms, beats: 1}";
    cells_request request = {.count = 2, .dt_ms = 0.05, .steps = 400, .machine = {1, isa_best()}};
    assert_ok(prepace(&rig, study, request, &error));
    request.machine.threads = 2;
    assert_ok(prepace(&other, study, request, &error));
    assert_true(rig.batch->model->hash(rig.batch, 1) == other.batch->model->hash(other.batch, 1));
    assert_true(rig.V_mV[0] > 0 && rig.V_mV[0] == rig.V_mV[1]);
    batch_advance(&rig, 5, 0);
    assert_true(rig.V_mV[0] != rig.V_mV[1]);
    batch_close(&rig);
    batch_close(&other);
}

static void prepacing_does_not_use_the_random_numbers_of_the_run(void **state)
{
    (void)state;
    myo_error error;
    const char *study =
        "cell: {model: dyad, dyads: [16, 1, 1]}\nprepace: {period: 20 ms, beats: 1}";
    const cells_request request = {.count = 1, .dt_ms = 0.05, .steps = 400};
    assert_ok(prepace(&rig, study, request, &error));
    assert_ok(batch_open(&other, study, request, &error));
    batch_beat(&other, 20);
    assert_true(rig.V_mV[0] > 0 && other.V_mV[0] > 0 && rig.V_mV[0] != other.V_mV[0]);
    batch_close(&rig);
    batch_close(&other);
}

static void odd_prepacing_is_warned_of_or_refused(void **state)
{
    (void)state;
    static const struct {
        const char *study, *message;
        myo_status status;
    } cases[] = {
        {SHORT_BEATS "prepace: {period: 200 ms, beats: 4}", NULL},
        {SHORT_BEATS "prepace: false", NULL},
        {SHORT_BEATS "prepace: {period: 50 ms, beats: 1, strength: 5 A/F}", "did not fire"},
        {SHORT_BEATS "prepace: {period: 20 ms, beats: 1}", "begins within a beat"},
        {"cell: {model: luo-rudy-1991}\nprepace: {period: 450 ms, beats: 2}", "unsteady"},
        {SHORT_BEATS "prepace: {period: 20 ms, strength: 1e30 A/F}", "after beat 1", MYO_DIVERGED},
        {SHORT_BEATS "prepace: true", "rig.yaml:2: prepace must be false or a map", MYO_BAD_INPUT},
        {SHORT_BEATS "prepace: {beats: 0}", "prepace.beats", MYO_BAD_INPUT},
        {SHORT_BEATS "prepace: {period: 2 ms, duration: 2 ms}", "shorter than", MYO_BAD_INPUT}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        myo_error error;
        const cells_request request = {.count = 1, .dt_ms = 0.025};
        assert_int_equal(prepace(&rig, cases[i].study, request, &error), cases[i].status);
        const char *said = cases[i].status ? error.message : document_warning(rig.doc, 0);
        if (cases[i].message)
            assert_contains(said, cases[i].message);
        else
            assert_null(said);
        batch_close(&rig);
    }
}

static myo_status tune(const char *study, cells_request request, double cm_per_s, double spacing_mm,
                       double *D_mm2_per_ms, myo_error *error)
{
    prepacing pacing;
    request.count += !request.count;
    myo_status status = batch_open(&rig, study, request, error);
    if (status == MYO_OK)
        status = prepacing_read(doc_find(document_root(rig.doc), "prepace"), &pacing, error);
    const tuning_request wish = {rig.cell, cm_per_s,          spacing_mm, rig.cell, &rig.request,
                                 &pacing,  rig.request.dt_ms, 1,          {0, -70}};
    if (status == MYO_OK)
        status = tuning_find(&wish, D_mm2_per_ms, error);
    batch_close(&rig);
    return status;
}

/* On a strip, after a pulse of current, from the voltages at two probes 20 mm apart. */
static double velocity_cm_per_s(const char *keys, double D_mm2_per_ms)
{
    myo_error error;
    char yaml[512];
    portable_snprintf(yaml, sizeof yaml,
                      "%s\nkind: tissue\nduration: 200 ms\n"
                      "tissue: {nodes: [140, 2], spacing: 0.25 mm, diffusion: %.17g mm^2/ms}\n"
                      "stimuli: [{duration: 2 ms, strength: 50 A/F, nodes: {x: [0, 5]}}]\n"
                      "probes: {a: {node: [40, 0]}, b: {node: [120, 0]}}",
                      keys, D_mm2_per_ms);
    document *doc;
    solver *run;
    assert_ok(document_parse(yaml, "strip.yaml", &doc, &error));
    const solver_request request = {document_root(doc), {1, isa_best()}, catalogue_models()};
    assert_ok(tissue_solver.open(&request, &run, &error));
    assert_ok(tissue_solver.start(run, &error));
    double arrival_ms[2];
    for (int i = 0; i < 2; i++) {
        double V_mV = -80;
        while (V_mV < 0 && run->step < run->time.steps) {
            assert_ok(tissue_solver.advance(run, 1, &error));
            assert_ok(tissue_solver.probe(run, i ? "b" : "a", "V_mV", &V_mV, &error));
        }
        arrival_ms[i] = timeline_ms(&run->time, run->step);
    }
    tissue_solver.close(run);
    document_free(doc);
    return 100 * 20 / (arrival_ms[1] - arrival_ms[0]);
}

static void a_tuned_wave_has_the_wanted_velocity(void **state)
{
    (void)state;
    static const struct {
        const char *keys;
        cells_request request;
        double cm_per_s;
    } cases[] = {{"cell: {model: luo-rudy-1991}\ndt: 0.02 ms", {.dt_ms = 0.02}, 55},
                 {"cell: {model: ten-tusscher-2006}\ndt: 0.02 ms", {.dt_ms = 0.02}, 20},
                 {"cell: {model: luo-rudy-1991}\nadaptive: true", {.dt_ms = 0.1, 10}, 55},
                 {"cell: {model: dyad, dyads: [8, 1, 1]}", {.dt_ms = 0.05}, 55}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        myo_error error;
        double D;
        assert_ok(tune(cases[i].keys, cases[i].request, cases[i].cm_per_s, 0.25, &D, &error));
        /* Beyond the tuning's own error: times are whole steps, and cells that wait for the wave
         * drift from their first state. */
        assert_near(velocity_cm_per_s(cases[i].keys, D) / cases[i].cm_per_s, 1, 0.01);
    }
}

static void tuning_takes_the_mean_of_a_field_and_the_prepaced_state(void **state)
{
    (void)state;
    myo_error error;
    double plain, field, paced, rested;
    cells_request request = {.dt_ms = 0.025};
    assert_ok(tune(SHORT_BEATS, request, 50, 0.25, &plain, &error));
    assert_ok(
        tune(SHORT_BEATS "prepace: {period: 75 ms, beats: 1}", request, 50, 0.25, &paced, &error));
    request.first_stimulus_step = 8000;
    assert_ok(
        tune(SHORT_BEATS "prepace: {period: 75 ms, beats: 1}", request, 50, 0.25, &rested, &error));
    request.first_stimulus_step = 0;
    request.count = 9;
    assert_ok(tune("cell: {model: luo-rudy-1991, scale: {Isi: 0, INa: {gradient: x, from: 0.5, to: "
                   "1.5}}}",
                   request, 50, 0.25, &field, &error));
    assert_near(field / plain, 1, 0.004);
    assert_true(paced > 1.03 * plain); /* the sodium channels have not all recovered */
    assert_near(rested / plain, 1, 0.01);
}

static void velocities_that_the_grid_cannot_reach_are_refused(void **state)
{
    (void)state;
    myo_error error;
    double D;
    const cells_request request = {.dt_ms = 0.05};
    assert_int_equal(tune(SHORT_BEATS, request, 300, 0.25, &D, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "diffusion is stable only up to");
    assert_int_equal(tune(SHORT_BEATS, request, 5, 1, &D, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "is blocked; use a finer spacing");
    assert_int_equal(tune("cell: {model: luo-rudy-1991, scale: {INa: 0, Isi: 0}}", request, 55,
                          0.25, &D, &error),
                     MYO_BAD_INPUT);
    assert_contains(error.message, "no wave came near that");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prepaced_cells_are_a_cell_that_was_paced),
        cmocka_unit_test(along_a_gradient_each_cell_gets_a_state_like_its_own),
        cmocka_unit_test(prepaced_dyad_cells_start_alike_on_any_team_and_then_part),
        cmocka_unit_test(prepacing_does_not_use_the_random_numbers_of_the_run),
        cmocka_unit_test(odd_prepacing_is_warned_of_or_refused),
        cmocka_unit_test(a_tuned_wave_has_the_wanted_velocity),
        cmocka_unit_test(tuning_takes_the_mean_of_a_field_and_the_prepaced_state),
        cmocka_unit_test(velocities_that_the_grid_cannot_reach_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
