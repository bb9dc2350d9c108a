/* The one run loop. */
#include "study/run.h"

#include <math.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/number.h"
#include "study/results.h"
#include "study/study.h"

/* How long the solver runs undisturbed, and the times between reports and between flushes. */
static const double burst_seconds = 0.02, progress_seconds = 0.1, flush_seconds = 0.5;

/* Fails unless the run has a state. */
static myo_status check_started(const myo_run *run, myo_error *error)
{
    if (run->stage == RUN_OPEN || run->stage == RUN_UNUSABLE)
        return FAIL(error, MYO_BAD_INPUT, "the run %s",
                    run->stage == RUN_OPEN ? "has not been started" : "failed to start");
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
