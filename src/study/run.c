/* The one run loop. */
#include "study/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "ionic/ionic.h"
#include "study/catalogue.h"
#include "study/results.h"
#include "study/study.h"

/* How long the solver runs undisturbed, and the times between reports and between flushes. */
static const double burst_seconds = 0.02, progress_seconds = 0.1, flush_seconds = 0.5;
/* For the report and the threads, whatever the study. */
static const double overhead_memory_bytes = 8e6, overhead_output_bytes = 5e5;

static myo_status write_resolved_study(myo_run *run, myo_error *error)
{
    text resolved = {0};
    myo_status status = document_write(run->document, &resolved, error);
    if (status == MYO_OK)
        status = text_release(&resolved, &run->resolved_study, error);
    text_free(&resolved);
    return status;
}

static int count_warnings(const myo_run *run)
{
    int count = 0;
    while (myo_run_warning(run, count))
        count++;
    return count;
}

static myo_status read_study(myo_run *run, const myo_study *study, myo_error *error)
{
    TRY(study_copy_document(study, &run->document, error));
    /* A resumed study was resolved before. It gains no defaults from a later version, so that it
     * goes on matching the checkpoint. */
    run->is_resumed = study->resumed_folder != NULL;
    if (run->is_resumed) {
        TRY(checkpoint_open(run, study->resumed_folder, error));
        TRY(write_resolved_study(run, error));
    }
    const solver_request request = {document_root(run->document), study->machine, study->models,
                                    &ionic_file_model};
    TRY(catalogue_solver(request.root, &run->kind, error));
    TRY(run->kind->open(&request, &run->solver, error));
    TRY(checkpoint_read_keys(run, error));
    run->warnings.of_study = count_warnings(run);
    return run->is_resumed ? MYO_OK : write_resolved_study(run, error);
}

myo_status myo_run_open_study(const myo_study *study, myo_run **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(study, error);
    myo_run *run = calloc(1, sizeof *run);
    if (!run)
        return FAIL_NO_MEMORY(error);
    run->isa = study->machine.isa;
    run->burst_steps = 1;
    run->checkpoints.saved_step = -1;
    const myo_status status = read_study(run, study, error);
    if (status == MYO_OK)
        *out = run;
    else
        myo_run_close(run);
    return status;
}

myo_status myo_run_open(const char *path, myo_run **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    myo_study *study;
    TRY(myo_study_load(path, &study, error));
    const myo_status status = myo_run_open_study(study, out, error);
    myo_study_close(study);
    return status;
}

const char *myo_run_resolved_study(const myo_run *run)
{
    return run ? run->resolved_study : NULL;
}

const char *myo_run_warning(const myo_run *run, int index)
{
    if (!run || index < 0)
        return NULL;
    const run_warnings *said = &run->warnings;
    if (index >= said->carried_count)
        return document_warning(run->document, index - said->carried_count + said->replaced_count);
    const char *warning = said->carried.bytes;
    while (index-- > 0)
        warning += strlen(warning) + 1;
    return warning;
}

const char *myo_run_description(const myo_run *run)
{
    return run ? run->solver->description : NULL;
}

const char *myo_run_findings(const myo_run *run)
{
    return run ? run->solver->found : NULL;
}

static uint64_t whole_bytes(double bytes)
{
    return bytes < 0x1p64 ? (uint64_t)bytes : UINT64_MAX;
}

uint64_t myo_run_memory_bytes(const myo_run *run)
{
    return run ? whole_bytes(run->solver->memory_bytes + overhead_memory_bytes) : 0;
}

uint64_t myo_run_output_bytes(const myo_run *run)
{
    return run ? whole_bytes(run->solver->output_bytes + checkpoint_output_bytes(run) +
                             overhead_output_bytes)
               : 0;
}

double myo_run_duration_ms(const myo_run *run)
{
    return run ? timeline_ms(&run->solver->time, run->solver->time.steps) : 0;
}

double myo_run_time_ms(const myo_run *run)
{
    return run ? timeline_ms(&run->solver->time, run->solver->step) : 0;
}

static myo_status check_memory(const myo_run *run, myo_error *error)
{
    const uint64_t available = memory_available_bytes();
    if (myo_run_memory_bytes(run) <= available)
        return MYO_OK;
    return DOC_FAIL(run->solver->size_key, error,
                    "makes a run that needs %s of memory, and %s is available (%s)",
                    number_bytes(run->solver->memory_bytes + overhead_memory_bytes).text,
                    number_bytes((double)available).text, run->solver->description);
}

/* Fails unless the run has a state. */
static myo_status check_started(const myo_run *run, myo_error *error)
{
    if (run->stage == RUN_OPEN || run->stage == RUN_UNUSABLE)
        return FAIL(error, MYO_BAD_INPUT, "the run %s",
                    run->stage == RUN_OPEN ? "has not been started" : "failed to start");
    return MYO_OK;
}

static myo_status check_can_start(const myo_run *run, myo_error *error)
{
    if (run->stage != RUN_OPEN)
        return FAIL(error, MYO_BAD_INPUT, "a run can be started only once");
    return check_memory(run, error);
}

static void note_started(myo_run *run, double began)
{
    archive_close(run->checkpoints.source);
    run->checkpoints.source = NULL;
    run->stage = RUN_STARTED;
    run->flushed_at = run->reported_at = run->checkpoints.saved_at = clock_seconds();
    run->setup_seconds += run->flushed_at - began;
}

myo_status myo_run_start(myo_run *run, const char *folder, myo_error *error)
{
    REQUIRE(run, error);
    if (run->is_resumed)
        return FAIL(error, MYO_BAD_INPUT, "the run is from a checkpoint; call myo_run_resume");
    const double began = clock_seconds();
    TRY(check_can_start(run, error));
    if (folder)
        TRY(folder_claim(&run->folder, folder, run->resolved_study, error));
    run->stage = RUN_UNUSABLE;
    archive *from = run->checkpoints.source;
    myo_status status =
        folder ? study_files_find(run->document, &run->checkpoints.files, error) : MYO_OK;
    if (status == MYO_OK)
        status = from ? run->kind->start_from(run->solver, from, error)
                      : run->kind->start(run->solver, error);
    if (status != MYO_OK) {
        folder_abandon(&run->folder);
        return status;
    }
    if (folder)
        TRY(run->kind->record_to(run->solver, folder, error));
    run->warnings.of_start = count_warnings(run) - run->warnings.of_study;
    note_started(run, began);
    return MYO_OK;
}

myo_status myo_run_resume(myo_run *run, myo_error *error)
{
    REQUIRE(run, error);
    if (!run->is_resumed)
        return FAIL(error, MYO_BAD_INPUT, "the run is not from a checkpoint; call myo_run_start");
    const double began = clock_seconds();
    TRY(check_can_start(run, error));
    run->stage = RUN_UNUSABLE;
    TRY(study_files_find(run->document, &run->checkpoints.files, error));
    TRY(checkpoint_resume(run, error));
    note_started(run, began);
    return MYO_OK;
}

int myo_run_was_complete(const myo_run *run)
{
    return run && run->was_complete;
}

double myo_run_checkpoint_ms(const myo_run *run)
{
    const int64_t step = run ? run->checkpoints.saved_step : -1;
    return step < 0 ? -1 : timeline_ms(&run->solver->time, step);
}

myo_status myo_run_checkpoint(myo_run *run, myo_error *error)
{
    REQUIRE(run, error);
    TRY(check_started(run, error));
    if (!folder_path(&run->folder))
        return FAIL(error, MYO_BAD_INPUT, "the run has no folder to write a checkpoint in");
    if (run->failure != MYO_OK)
        return FAIL(error, run->failure, "%s", run->cause.message);
    return checkpoint_write(run, error);
}

void myo_run_request_checkpoint(myo_run *run)
{
    if (run)
        atomic_store(&run->checkpoint_is_requested, true);
}

void myo_run_on_progress(myo_run *run, myo_progress *callback, void *context)
{
    if (run) {
        run->on_progress = callback;
        run->progress_context = context;
    }
}

void myo_run_interrupt(myo_run *run)
{
    if (run)
        atomic_store(&run->interrupted, true);
}

/* Takes about as many steps as fit in a burst, at the pace of the last one. */
static myo_status take_burst(myo_run *run, int64_t end, myo_error *error)
{
    const int64_t from = run->solver->step;
    const int64_t steps = end - from < run->burst_steps ? end - from : run->burst_steps;
    const double began = clock_seconds();
    myo_status status = run->kind->advance(run->solver, steps, error);
    const double ended = clock_seconds();
    const double fitting = burst_seconds / (ended - began) * (double)(run->solver->step - from);
    run->burst_steps = (int64_t)fmax(1, fmin(fitting, 4 * (double)steps));
    run->stepping_seconds += ended - began;
    if (status == MYO_OK && ended - run->flushed_at >= flush_seconds) {
        status = run->kind->flush(run->solver, error);
        run->flushed_at = clock_seconds();
        run->stepping_seconds += run->flushed_at - ended;
    }
    return status;
}

static void report_progress(myo_run *run)
{
    if (run->on_progress && clock_seconds() - run->reported_at >= progress_seconds) {
        run->on_progress(run, run->progress_context);
        run->reported_at = clock_seconds();
    }
}

static bool writes_checkpoints(const myo_run *run)
{
    return run->checkpoints.are_wanted && folder_path(&run->folder);
}

static myo_status checkpoint_if_due(myo_run *run, myo_error *error)
{
    const bool is_requested = atomic_exchange(&run->checkpoint_is_requested, false);
    if (is_requested && !run->checkpoints.are_wanted)
        doc_warn(doc_find(document_root(run->document), "checkpoint"),
                 "is false, so none was written on request");
    if (writes_checkpoints(run) && (is_requested || checkpoint_is_due(run)))
        return checkpoint_write(run, error);
    return MYO_OK;
}

static myo_status advance_to(myo_run *run, int64_t end, myo_error *error)
{
    const int64_t every = writes_checkpoints(run) ? run->checkpoints.every : 0;
    while (run->failure == MYO_OK && run->solver->step < end) {
        if (atomic_exchange(&run->interrupted, false))
            return FAIL(error, MYO_INTERRUPTED, "interrupted at %s ms",
                        number_exact(myo_run_time_ms(run)).text);
        const int64_t pause = timeline_next_multiple(run->solver->step, every);
        run->failure = take_burst(run, lesser(end, pause), &run->cause);
        if (run->failure == MYO_OK)
            run->failure = checkpoint_if_due(run, &run->cause);
        report_progress(run);
    }
    return run->failure == MYO_OK ? MYO_OK : FAIL(error, run->failure, "%s", run->cause.message);
}

myo_status myo_run_advance(myo_run *run, double duration_ms, myo_error *error)
{
    REQUIRE(run, error);
    if (!(duration_ms >= 0))
        return FAIL(error, MYO_BAD_INPUT, "a run cannot advance by %g ms", duration_ms);
    if (run->stage == RUN_FINISHED)
        return FAIL(error, MYO_BAD_INPUT, "the run is finished, and cannot advance");
    if (run->stage == RUN_OPEN)
        TRY(run->is_resumed ? myo_run_resume(run, error) : myo_run_start(run, NULL, error));
    TRY(check_started(run, error));
    const solver *at = run->solver;
    /* Rounding down to no step would leave a caller's loop spinning. */
    const double asked = duration_ms > 0 ? fmax(duration_ms / at->time.dt_ms, 1) : 0;
    const double steps = fmin(asked, (double)(at->time.steps - at->step));
    return advance_to(run, at->step + llround(steps), error);
}

myo_status myo_run_probe(const myo_run *run, const char *probe, const char *column, double *value,
                         myo_error *error)
{
    REQUIRE(run, error);
    REQUIRE(probe, error);
    REQUIRE(column, error);
    REQUIRE(value, error);
    TRY(check_started(run, error));
    return run->kind->probe(run->solver, probe, column, value, error);
}

myo_status myo_run_summary(const myo_run *run, char **json, myo_error *error)
{
    REQUIRE(json, error);
    *json = NULL;
    REQUIRE(run, error);
    TRY(check_started(run, error));
    text out = {0};
    myo_status status = results_summary(run, &out, error);
    if (status == MYO_OK)
        status = text_release(&out, json, error);
    text_free(&out);
    return status;
}

/* Tries every file, the most valuable first, and returns the first failure. */
static myo_status write_results(myo_run *run, myo_error *error)
{
    myo_error cause;
    myo_status status = MYO_OK;
    if (run->failure == MYO_OK && writes_checkpoints(run))
        status = checkpoint_write(run, &cause);
    const double began = clock_seconds();
    const myo_status flushed = run->kind->flush(run->solver, status == MYO_OK ? &cause : NULL);
    status = status == MYO_OK ? flushed : status;
    const myo_status finished =
        run->kind->finish(run->solver, folder_path(&run->folder), status == MYO_OK ? &cause : NULL);
    status = status == MYO_OK ? finished : status;
    run->stepping_seconds += clock_seconds() - began;
    if (status != MYO_OK && run->failure == MYO_OK) {
        run->failure = status;
        run->cause = cause;
    }
    const myo_status summarised = results_write_summary(run, status == MYO_OK ? &cause : NULL);
    status = status == MYO_OK ? summarised : status;
    const myo_status reported = results_write_report(run, status == MYO_OK ? &cause : NULL);
    status = status == MYO_OK ? reported : status;
    return status == MYO_OK ? MYO_OK : FAIL(error, status, "%s", cause.message);
}

myo_status myo_run_finish(myo_run *run, myo_error *error)
{
    REQUIRE(run, error);
    TRY(check_started(run, error));
    run->stage = RUN_FINISHED;
    const myo_status status = folder_path(&run->folder) ? write_results(run, error) : MYO_OK;
    folder_release(&run->folder);
    return status;
}

void myo_run_close(myo_run *run)
{
    if (!run)
        return;
    if (run->stage == RUN_STARTED)
        (void)run->kind->flush(run->solver, NULL);
    if (run->solver)
        run->kind->close(run->solver);
    folder_release(&run->folder);
    archive_close(run->checkpoints.source);
    free(run->checkpoints.files.list);
    text_free(&run->warnings.carried);
    free(run->title);
    document_free(run->document);
    free(run->resolved_study);
    free(run);
}
