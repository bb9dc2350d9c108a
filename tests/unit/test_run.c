/* The life of a run, its folder, and calls that come in the wrong order or with NULL. */
#include "support/scratch.h"
#include "support/toy_cell.h"

#define assert_refused(call, part)                                                                 \
    do {                                                                                           \
        assert_int_equal(call, MYO_BAD_INPUT);                                                     \
        assert_contains(error.message, part);                                                      \
    } while (0)

static const char cell[] = "kind: cell\nduration: 100 ms\nrecord: {every: 0.05 ms}\n"
                           "stimuli: [{start: 0.1 ms, duration: 0.05 ms}]\n";

static void a_trace_has_a_row_for_each_sample_from_time_zero(void **state)
{
    myo_error error;
    myo_run *run = toy_open(cell);
    assert_ok(myo_run_start(run, scratch_path(*state, "a/b").text, &error));
    assert_ok(myo_run_advance(run, INFINITY, &error));
    assert_ok(myo_run_finish(run, &error));
    const char *trace = scratch_read(*state, "a/b/traces/cell.csv");
    assert_ptr_equal(strstr(trace, "t_ms,V_mV,Q_mV\n0,-80,0\n0.05,-80,0\n0.1,-80,0\n0.15,-76,4\n"),
                     trace);
    assert_int_equal(count_parts(trace, "\n"), 1 + 2001);
    assert_string_equal(scratch_read(*state, "a/b/study.yaml"), myo_run_resolved_study(run));
    assert_contains(scratch_read(*state, "a/b/summary.json"), "\"status\": \"complete\"");
    assert_contains(scratch_read(*state, "a/b/report.html"), "toy.yaml");
    myo_run_close(run);
}

static void a_folder_in_use_or_with_results_is_refused_and_left_alone(void **state)
{
    myo_error error;
    const file_path folder = scratch_path(*state, "out");
    myo_run *first = toy_open(cell), *second = toy_open("kind: cell\nduration: 1 ms\n");
    assert_ok(myo_run_start(first, folder.text, &error));
    assert_refused(myo_run_start(second, folder.text, &error), "in use by another run");
    assert_ok(myo_run_finish(first, &error));
    assert_refused(myo_run_start(second, folder.text, &error), "not empty");
    assert_refused(myo_run_start(second, scratch_path(*state, "out/study.yaml").text, &error),
                   "study.yaml");
    assert_refused(myo_run_start(second, "", &error), "empty");
    assert_string_equal(scratch_read(*state, "out/study.yaml"), myo_run_resolved_study(first));
    assert_ok(myo_run_start(second, scratch_path(*state, "other").text, &error));
    myo_run_close(first);
    myo_run_close(second);
}

static void a_run_too_large_for_memory_opens_but_does_not_start(void **state)
{
    myo_error error;
    myo_run *run =
        toy_open("kind: tissue\nduration: 1 ms\ntissue:\n  nodes: [10000, 10000, 10000]\n"
                 "stimuli: [{sphere: {centre: [1 m, 1 m, 1 m], radius: 1 m}}]\n");
    assert_true(myo_run_memory_bytes(run) > 8e12);
    assert_refused(myo_run_start(run, scratch_path(*state, "out").text, &error),
                   "toy.yaml:4: tissue.nodes makes a run that needs ");
    assert_contains(error.message, " TB of memory");
    assert_null(scratch_read(*state, "out"));
    myo_run_close(run);
}

static void an_interrupted_run_can_go_on_and_closing_keeps_its_rows(void **state)
{
    myo_error error;
    myo_run *run = toy_open(cell);
    assert_ok(myo_run_start(run, scratch_path(*state, "out").text, &error));
    myo_run_interrupt(run);
    assert_int_equal(myo_run_advance(run, 1, &error), MYO_INTERRUPTED);
    assert_ok(myo_run_advance(run, 1.01, &error));
    assert_near(toy_value(run, "cell", "t_ms"), 1, 0);
    myo_run_close(run);
    assert_int_equal(count_parts(scratch_read(*state, "out/traces/cell.csv"), "\n"), 1 + 21);
}

static void interrupt_at_the_second_report(const myo_run *run, void *context)
{
    static int reports;
    assert_true(myo_run_time_ms(run) > 0);
    if (++reports == 2)
        myo_run_interrupt(context);
}

static void progress_is_reported_during_an_endless_run(void **state)
{
    (void)state;
    myo_run *run = toy_open("kind: cell\nduration: 1e7 s\n");
    myo_run_on_progress(run, interrupt_at_the_second_report, run);
    assert_int_equal(myo_run_advance(run, INFINITY, NULL), MYO_INTERRUPTED);
    myo_run_close(run);
}

static void tissue_with_no_probe_and_no_step_still_has_its_results(void **state)
{
    myo_error error;
    myo_run *run = toy_open("kind: tissue\nduration: 1 ms\ntissue: {nodes: 1}\nprobes: {}\n");
    assert_ok(myo_run_start(run, scratch_path(*state, "out").text, &error));
    assert_ok(myo_run_finish(run, &error));
    assert_contains(scratch_read(*state, "out/summary.json"), "\"status\": \"interrupted\"");
    assert_contains(scratch_read(*state, "out/report.html"), "interrupted at 0 ms");
    myo_run_close(run);
}

static void fields_that_took_no_step_have_results_and_a_warning(void **state)
{
    myo_error error;
    myo_run *run =
        toy_open("{kind: fdtd, duration: 1 ns, spacing: 2 mm, cells: [4, 4, 4], walls: "
                 "conducting, frequencies: 1 GHz, power: 1 W, objects: [{material: fat}],"
                 " sources: [{node: [2, 2, 2], voltage: 1 V}],"
                 " probes: {a: {node: [1, 1, 1]}}}");
    assert_ok(myo_run_start(run, scratch_path(*state, "out").text, &error));
    assert_ok(myo_run_finish(run, &error));
    assert_contains(scratch_read(*state, "out/summary.json"), "duration was not reached");
    assert_contains(scratch_read(*state, "out/summary.json"), "\"absorbed_W\": null");
    myo_run_close(run);
}

static void calls_out_of_order_are_refused(void **state)
{
    (void)state;
    myo_error error;
    myo_run *run = toy_open(cell);
    double value;
    char *json;
    assert_refused(myo_run_probe(run, "cell", "V_mV", &value, &error), "not been started");
    assert_refused(myo_run_summary(run, &json, &error), "not been started");
    assert_refused(myo_run_finish(run, &error), "not been started");
    assert_refused(myo_run_advance(run, NAN, &error), "cannot advance by");
    assert_refused(myo_run_advance(run, -1, &error), "cannot advance by");
    assert_ok(myo_run_advance(run, 0, &error));
    assert_refused(myo_run_start(run, NULL, &error), "only once");
    assert_refused(myo_run_probe(run, "cel", "V_mV", &value, &error), "did you mean cell?");
    assert_refused(myo_run_probe(run, "cell", "V", &value, &error), "the nearest is V_mV");
    assert_ok(myo_run_finish(run, &error));
    assert_refused(myo_run_advance(run, 1, &error), "finished");
    assert_near(toy_value(run, "cell", "V_mV"), TOY_REST_mV, 0);
    myo_run_close(run);
}

static void null_arguments_are_refused_or_ignored(void **state)
{
    (void)state;
    myo_error error;
    myo_study *study;
    myo_run *run;
    char *made;
    assert_refused(myo_study_load(NULL, &study, &error), "myo_study_load: path is NULL");
    assert_refused(myo_study_parse("kind: cell", "name", NULL, &error), "out is NULL");
    assert_refused(myo_study_set(NULL, "dt", "1 ms", &error), "study is NULL");
    assert_refused(myo_study_use_threads(NULL, 1, &error), "study is NULL");
    assert_refused(myo_run_open(NULL, &run, &error), "path is NULL");
    assert_refused(myo_run_open_study(NULL, &run, &error), "study is NULL");
    assert_refused(myo_run_start(NULL, NULL, &error), "run is NULL");
    assert_refused(myo_run_summary(NULL, &made, &error), "run is NULL");
    assert_refused(myo_model_describe(NULL, &made, &error), "name is NULL");
    assert_int_equal(myo_run_advance(NULL, 1, NULL), MYO_BAD_INPUT);
    assert_true(!study && !run && !made);
    assert_true(!myo_run_warning(NULL, 0) && !myo_model_name(-1) && !myo_isa_name(-1));
    myo_run_interrupt(NULL);
    myo_run_close(NULL);
    myo_study_close(NULL);
}

static void a_device_that_a_kind_cannot_use_is_told_from_a_mistyped_one(void **state)
{
    (void)state;
    myo_error error;
    myo_study *study = toy_study(cell);
    assert_ok(myo_study_use_device(study, "cpu", &error));
    myo_run *run;
    assert_ok(myo_study_use_device(study, "cuda:99", &error));
    assert_int_equal(myo_run_open_study(study, &run, &error), MYO_UNAVAILABLE);
    assert_refused(myo_study_use_device(study, "cpu+", &error), "unknown");
    assert_refused(myo_study_use_threads(study, 1025, &error), "from 1 to 1024");
    myo_study_close(study);
}

static void a_time_shorter_than_a_step_advances_one_step(void **state)
{
    (void)state;
    myo_error error;
    myo_run *run = toy_open(cell);
    assert_ok(myo_run_advance(run, 0, &error));
    assert_near(myo_run_time_ms(run), 0, 0);
    assert_ok(myo_run_advance(run, 0.01, &error));
    assert_near(myo_run_time_ms(run), 0.05, 0);
    myo_run_close(run);
}

static myo_run *toy_reopen(const char *folder)
{
    static const cell_model *const models[] = {&toy_model, NULL};
    myo_error error;
    myo_study *study;
    assert_ok(myo_study_load_checkpoint(folder, &study, &error));
    assert_refused(myo_study_set(study, "seed", "2", &error), "only duration can");
    study_use_models(study, models);
    return toy_open_study(study);
}

static void a_run_that_was_dropped_resumes_from_the_checkpoint_that_it_asked_for(void **state)
{
    myo_error error;
    const file_path folder = scratch_path(*state, "out");
    myo_run *run = toy_open(cell);
    assert_refused(myo_run_resume(run, &error), "call myo_run_start");
    assert_refused(myo_run_checkpoint(run, &error), "has not been started");
    assert_ok(myo_run_start(run, folder.text, &error));
    assert_ok(myo_run_advance(run, 30, &error));
    assert_near(myo_run_checkpoint_ms(run), -1, 0);
    assert_ok(myo_run_checkpoint(run, &error));
    assert_ok(myo_run_advance(run, 30, &error));
    myo_run_close(run);

    for (int was_complete = 0; was_complete <= 1; was_complete++) {
        run = toy_reopen(folder.text);
        assert_refused(myo_run_start(run, NULL, &error), "call myo_run_resume");
        assert_ok(myo_run_resume(run, &error));
        assert_int_equal(myo_run_was_complete(run), was_complete);
        assert_near(myo_run_time_ms(run), was_complete ? 100 : 30, 0);
        assert_ok(myo_run_advance(run, INFINITY, &error));
        assert_near(toy_value(run, "cell", "Q_mV"), 4, 1e-12);
        assert_ok(myo_run_finish(run, &error));
        myo_run_close(run);
        assert_int_equal(count_parts(scratch_read(*state, "out/traces/cell.csv"), "\n"), 1 + 2001);
    }
}

static void a_request_for_a_checkpoint_that_the_study_forbids_gets_a_warning(void **state)
{
    myo_error error;
    myo_run *run = toy_open("kind: cell\nduration: 1 ms\nstimuli: []\ncheckpoint: false\n");
    assert_ok(myo_run_start(run, scratch_path(*state, "out").text, &error));
    myo_run_request_checkpoint(run);
    assert_ok(myo_run_advance(run, INFINITY, &error));
    assert_ok(myo_run_finish(run, &error));
    assert_contains(myo_run_warning(run, 0), "checkpoint is false");
    assert_null(scratch_read(*state, "out/checkpoint.h5"));
    myo_run_close(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_shorter_than_a_step_advances_one_step),
        scratch_test(a_trace_has_a_row_for_each_sample_from_time_zero),
        scratch_test(a_folder_in_use_or_with_results_is_refused_and_left_alone),
        scratch_test(a_run_too_large_for_memory_opens_but_does_not_start),
        scratch_test(an_interrupted_run_can_go_on_and_closing_keeps_its_rows),
        scratch_test(a_run_that_was_dropped_resumes_from_the_checkpoint_that_it_asked_for),
        scratch_test(a_request_for_a_checkpoint_that_the_study_forbids_gets_a_warning),
        cmocka_unit_test(progress_is_reported_during_an_endless_run),
        scratch_test(tissue_with_no_probe_and_no_step_still_has_its_results),
        scratch_test(fields_that_took_no_step_have_results_and_a_warning),
        cmocka_unit_test(calls_out_of_order_are_refused),
        cmocka_unit_test(null_arguments_are_refused_or_ignored),
        cmocka_unit_test(a_device_that_a_kind_cannot_use_is_told_from_a_mistyped_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
