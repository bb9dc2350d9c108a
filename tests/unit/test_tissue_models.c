/* What tissue does for a cell model that is loaded, paces itself, adapts or has slow variables. */
#include "support/toy_cell.h"

#include "base/number.h"
#include "support/scratch.h"

static const cell_model rich_model;

/* What the model has been told. */
static struct {
    cell_model_use use;
    cells_request request;
    int loaded, whole_samples, calls_with_stimulus;
} seen;

static myo_status load(const cell_model *self, doc_node *cell, const cell_model_use *use,
                       const cell_model **out, myo_error *error)
{
    (void)self, (void)cell, (void)error;
    seen.use = *use;
    seen.loaded++;
    *out = &rich_model;
    return MYO_OK;
}

static void unload(const cell_model *loaded)
{
    seen.loaded -= loaded == &rich_model;
}

static myo_status configure(doc_node *cell, const cells_request *request, cells **out,
                            myo_error *error)
{
    static const cell_variable variables[] = {{"Q", "Q_mV", "mV", "charge"},
                                              {"slow", "slow", "", "the step plus the charge"}};
    seen.request = *request;
    TRY(toy_configure(cell, request, out, error));
    (*out)->model = &rich_model;
    (*out)->variables = variables;
    (*out)->variable_count = 2;
    (*out)->forces_double = true;
    return MYO_OK;
}

static void advance(cells *batch, const team_member *self, int64_t step, int64_t first,
                    int64_t count, double *V_mV, const double *stimulus)
{
    seen.calls_with_stimulus += stimulus != NULL;
    toy_advance(batch, self, step, first, count, V_mV, stimulus);
}

static void sample(const cells *batch, int64_t cell, int64_t step, double V_mV, int count,
                   double *values)
{
    toy_sample(batch, cell, step, V_mV, count, values);
    if (count > 1) {
        values[1] = (double)step + values[0];
        seen.whole_samples++;
    }
}

static const cell_model rich_model = {"rich",
                                      "for tests",
                                      0.01,
                                      .own_stimuli = "[{start: 1 ms, strength: 20 A/F}]",
                                      .can_adapt = true,
                                      .load = load,
                                      .unload = unload,
                                      .configure = configure,
                                      .start = toy_start,
                                      .advance = advance,
                                      .watch = toy_watch,
                                      .sample = sample,
                                      .find_fault = toy_find_fault,
                                      .hash = toy_hash,
                                      .close = toy_close};

#define CELL "kind: cell\nduration: 10 ms\n"

static myo_study *rich_study(const char *yaml)
{
    static const cell_model *const models[] = {&rich_model, NULL};
    memset(&seen, 0, sizeof seen);
    myo_study *study = toy_study(yaml);
    study_use_models(study, models);
    study_machine(study)->threads = 1;
    return study;
}

static myo_run *rich_open(const char *yaml)
{
    return toy_open_study(rich_study(yaml));
}

static void a_model_is_paced_by_its_own_stimulus_unless_the_study_has_the_key(void **state)
{
    (void)state;
    myo_error error;
    myo_run *run = rich_open(CELL);
    assert_true(seen.use.wants_dt && !seen.use.has_stimuli && !myo_run_warning(run, 0));
    assert_ok(myo_run_advance(run, INFINITY, &error));
    assert_near(toy_value(run, "cell", "Q_mV"), 20 * 0.5, 1e-12);
    assert_int_equal(seen.calls_with_stimulus, 50);
    json_t *summary = toy_summary(run);
    assert_string_equal(json_string_value(json_object_get(summary, "precision")), "double");
    json_decref(summary);
    myo_run_close(run);
    assert_int_equal(seen.loaded, 0);

    run = rich_open(CELL "stimuli: []\ndt: 0.02 ms\n");
    assert_true(!seen.use.wants_dt && seen.use.has_stimuli && seen.request.first_stimulus_step < 0);
    myo_run_close(run);
    run = rich_open("kind: tissue\nduration: 10 ms\ntissue: {nodes: 4}\n");
    assert_contains(myo_run_warning(run, 0), "paces every node");
    myo_run_close(run);
}

static void assert_steps(const char *yaml, double dt_ms, int most_substeps)
{
    myo_run_close(rich_open(yaml));
    assert_near(seen.request.dt_ms, dt_ms, 0);
    assert_int_equal(seen.request.most_substeps, most_substeps);
}

static void an_adaptive_step_lies_between_the_shortest_and_dt(void **state)
{
    (void)state;
    assert_steps(CELL, 0.01, 1);
    assert_steps(CELL "adaptive: false\n", 0.01, 1);
    assert_steps(CELL "adaptive: true\n", 0.1, 10);
    assert_steps(CELL "adaptive: {shortest: 1 us}\n", 0.1, 100);
    assert_steps(CELL "adaptive: {shortest: 0.03 ms}\n", 0.1, 3);
    assert_steps(CELL "adaptive: {}\ndt: 0.07 ms\n", 0.07, 7);
}

static void a_refused_study_unloads_its_model(void **state)
{
    (void)state;
    const char *const studies[] = {CELL "adaptive: true\ndt: 0.01 ms\n",
                                   CELL "adaptive: {shortest: 0.9 us}\n"};
    for (int i = 0; i < COUNT_OF(studies); i++) {
        myo_study *study = rich_study(studies[i]);
        myo_run *run;
        myo_error error;
        assert_int_equal(myo_run_open_study(study, &run, &error), MYO_BAD_INPUT);
        assert_contains(error.message, "must be 2 to 100 times the shortest");
        assert_int_equal(seen.loaded, 0);
        myo_study_close(study);
    }
}

static void slow_variables_are_sampled_only_for_those_who_read_them(void **state)
{
    myo_error error;
    myo_study *study = rich_study("kind: tissue\nduration: 10 ms\ntissue: {nodes: [50, 50]}\n"
                                  "record: {every: 0.25 ms}\n");
    study_machine(study)->steps_per_pass = 7;
    myo_run *run = toy_open_study(study);
    assert_ok(myo_run_start(run, scratch_path(*state, "out").text, &error));
    assert_ok(myo_run_advance(run, 3.33, &error));
    assert_near(toy_value(run, "centre", "slow"), 333 + 10, 1e-12);
    /* At 0 ms, 33 times for the report, 7 times more for the trace, and once just now. */
    assert_int_equal(seen.whole_samples, 1 + 33 + 7 + 1);
    myo_run_close(run);

    const char *trace = scratch_read(*state, "out/traces/centre.csv");
    assert_contains(trace, "\n0.25,-80,0,25\n0.5,-80,0,50\n0.75,-80,0,75\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_paced_by_its_own_stimulus_unless_the_study_has_the_key),
        cmocka_unit_test(an_adaptive_step_lies_between_the_shortest_and_dt),
        cmocka_unit_test(a_refused_study_unloads_its_model),
        scratch_test(slow_variables_are_sampled_only_for_those_who_read_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
