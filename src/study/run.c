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

/* Ranks meet after each burst, which costs more the more they are. */
static const double ranks_burst_seconds = 0.1;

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
    return ranks_settle(run->ranks, checkpoint_write(run, error), error);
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

/* The callback may read the run, which all ranks must do together. */
static void report_progress(myo_run *run)
{
    if (!run->progress_is_due)
        return;
    if (run->on_progress)
        run->on_progress(run, run->progress_context);
    run->reported_at = clock_seconds();
    run->progress_is_due = false;
}

static bool writes_checkpoints(const myo_run *run)
{
    return run->checkpoints.are_wanted && folder_path(&run->folder);
}

/* What clocks and signals decide. Ranks differ in those, so all go by the greatest of each. */
enum {
    BURST_SECONDS,
    FLUSH_IS_DUE,
    CHECKPOINT_IS_DUE,
    CHECKPOINT_IS_REQUESTED,
    PROGRESS_IS_DUE,
    DECISIONS
};

static myo_status keep_files_current(myo_run *run, const double decided[DECISIONS],
                                     myo_error *error)
{
    if (decided[FLUSH_IS_DUE] > 0) {
        const double began = clock_seconds();
        TRY(run_flush(run, error));
        run->flushed_at = clock_seconds();
        run->stepping_seconds += run->flushed_at - began;
    }
    const bool is_requested = decided[CHECKPOINT_IS_REQUESTED] > 0;
    if (is_requested && !run->checkpoints.are_wanted)
        doc_warn(doc_find(document_root(run->document), "checkpoint"),
                 "is false, so none was written on request");
    if (writes_checkpoints(run) && (is_requested || decided[CHECKPOINT_IS_DUE] > 0))
        return checkpoint_write(run, error);
    return MYO_OK;
}

/* Takes about as many steps as fit in a burst, at the pace of the last one. */
static myo_status take_burst(myo_run *run, int64_t end, myo_error *error)
{
    const int64_t from = run->solver->step,
                  steps = lesser(end - from, greater(run->burst_steps, run->solver->least_burst));
    const double began = clock_seconds();
    const myo_status status = run->kind->advance(run->solver, steps, error);
    const double ended = clock_seconds();
    run->stepping_seconds += ended - began;
    TRY(status);
    double decided[DECISIONS] = {ended - began, ended - run->flushed_at >= flush_seconds,
                                 checkpoint_is_due(run),
                                 atomic_exchange(&run->checkpoint_is_requested, false),
                                 ended - run->reported_at >= progress_seconds};
    TRY(ranks_combine_reals(run->ranks, RANKS_GREATEST, decided, DECISIONS, error));
    run->progress_is_due = decided[PROGRESS_IS_DUE] > 0;
    const double fitting = (run->ranks ? ranks_burst_seconds : burst_seconds) /
                           decided[BURST_SECONDS] * (double)(run->solver->step - from);
    run->burst_steps = (int64_t)fmax(1, fmin(fitting, 4 * (double)steps));
    return keep_files_current(run, decided, error);
}

static myo_status check_interruption(myo_run *run, myo_error *error)
{
    const myo_status status =
        atomic_exchange(&run->interrupted, false)
            ? FAIL(error, MYO_INTERRUPTED, "interrupted at %s %s",
                   number_exact(myo_run_time_ms(run)).text, myo_run_time_unit(run))
            : MYO_OK;
    return ranks_settle(run->ranks, status, error);
}

static myo_status advance_to(myo_run *run, int64_t end, myo_error *error)
{
    const int64_t every = writes_checkpoints(run) ? run->checkpoints.every : 0;
    while (run->failure == MYO_OK && run->solver->step < lesser(end, run->solver->time.steps)) {
        TRY(check_interruption(run, error));
        const int64_t pause = timeline_next_multiple(run->solver->step, every);
        run->failure =
            ranks_settle(run->ranks, take_burst(run, lesser(end, pause), &run->cause), &run->cause);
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
    return ranks_settle(run->ranks, run->kind->probe(run->solver, probe, column, value, error),
                        error);
}

myo_status myo_run_summary(const myo_run *run, char **json, myo_error *error)
{
    REQUIRE(json, error);
    *json = NULL;
    REQUIRE(run, error);
    TRY(check_started(run, error));
    text out = {0};
    myo_status status = ranks_settle(run->ranks, results_summary(run, &out, error), error);
    if (status == MYO_OK)
        status = text_release(&out, json, error);
    text_free(&out);
    return status;
}

/* The first failure of several attempts. */
typedef struct {
    myo_status status;
    myo_error cause, latest;
} attempts;

static void note_attempt(const myo_run *run, attempts *so_far, myo_status mine)
{
    const myo_status status = ranks_settle(run->ranks, mine, &so_far->latest);
    if (so_far->status == MYO_OK && status != MYO_OK) {
        so_far->status = status;
        so_far->cause = so_far->latest;
    }
}

/* Tries every file, the most valuable first, and returns the first failure. */
static myo_status write_results(myo_run *run, myo_error *error)
{
    attempts all = {MYO_OK};
    if (run->failure == MYO_OK && writes_checkpoints(run))
        note_attempt(run, &all, checkpoint_write(run, &all.latest));
    const double began = clock_seconds();
    note_attempt(run, &all, run_catch_up(run, &all.latest));
    note_attempt(run, &all, run_flush(run, &all.latest));
    note_attempt(run, &all, run->kind->finish(run->solver, folder_path(&run->folder), &all.latest));
    run->stepping_seconds += clock_seconds() - began;
    if (all.status != MYO_OK && run->failure == MYO_OK) {
        run->failure = all.status;
        run->cause = all.cause;
    }
    note_attempt(run, &all, results_write_summary(run, &all.latest));
    note_attempt(run, &all, results_write_report(run, &all.latest));
    return all.status == MYO_OK ? MYO_OK : FAIL(error, all.status, "%s", all.cause.message);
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
