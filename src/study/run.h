/* What lies behind a myo_run. */
#ifndef STUDY_RUN_H
#define STUDY_RUN_H

#include <stdatomic.h>

#include "solver/solver.h"
#include "study/checkpoint.h"
#include "study/folder.h"

typedef enum {
    RUN_OPEN,
    RUN_STARTED,
    RUN_FINISHED,
    RUN_UNUSABLE /* starting failed halfway */
} run_stage;

/* A resumed run has the warnings of its checkpoint, in place of the first ones of its document. */
typedef struct {
    int of_study, of_start; /* how many came from reading the study, and then from starting */
    text carried;           /* each ends with a zero */
    int carried_count, replaced_count;
} run_warnings;

struct myo_run {
    document *document; /* the run's own copy of the study, with the defaults added */
    char *resolved_study;
    const solver_kind *kind;
    solver *solver;
    lane_isa isa;
    int threads, foreseen_ranks; /* as the study has them */
    myo_ranks *ranks;
    device_set *devices; /* NULL if the processor does all the work */
    results_folder folder;
    checkpoints checkpoints;
    run_warnings warnings;
    bool is_resumed, was_complete;
    char *title; /* that a resumed run had before */

    run_stage stage;
    myo_status failure; /* what ended the run for good, or MYO_OK */
    myo_error cause;
    atomic_bool interrupted, checkpoint_is_requested;

    myo_progress *on_progress;
    bool progress_is_due;
    void *progress_context;
    int64_t burst_steps;            /* to take between two looks at the clock */
    double flushed_at, reported_at; /* by clock_seconds */
    double setup_seconds, stepping_seconds;
};

static inline myo_status run_catch_up(const myo_run *run, myo_error *error)
{
    return run->kind->catch_up ? run->kind->catch_up(run->solver, error) : MYO_OK;
}

static inline myo_status run_flush(const myo_run *run, myo_error *error)
{
    return run->kind->flush ? run->kind->flush(run->solver, error) : MYO_OK;
}

#endif
