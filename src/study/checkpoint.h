/* A run's checkpoints: when they are written, and what the run loop adds to the solver's state. */
#ifndef STUDY_CHECKPOINT_H
#define STUDY_CHECKPOINT_H

#include "solver/solver.h"
#include "study/identity.h"

#define CHECKPOINT_NAME "checkpoint.h5"

typedef struct {
    bool are_wanted;
    int64_t every;        /* steps, or 0 */
    double every_seconds; /* of wall time, or 0 */
    study_files files;
    archive *source;    /* to resume or to start from, until the run has started */
    int64_t saved_step; /* of the folder's checkpoint; -1 if it has none */
    double saved_at;    /* by clock_seconds */
    double seconds;     /* spent on writing them */
} checkpoints;

/* Reads the key `checkpoint` and, unless the run resumes, opens what `start_from` names. */
myo_status checkpoint_read_keys(myo_run *run, myo_error *error);

void checkpoint_describe_keys(text *out);

/* Starts a study that has `start_from`, without a folder, as only that shows whether the two fit.
 */
myo_status checkpoint_try_start(myo_run *run, myo_error *error);

/* The room that they take in the folder, at most. */
double checkpoint_output_bytes(const myo_run *run);

bool checkpoint_is_due(const myo_run *run);

/* Replaces the folder's checkpoint, unless that is of the present step. */
myo_status checkpoint_write(myo_run *run, myo_error *error);

/* Before the study is read: takes the folder, and opens its checkpoint, which must be this study's.
 */
myo_status checkpoint_open(myo_run *run, const char *folder, myo_error *error);

/* Reads the state, and takes the folder back to the checkpoint's time. The folder of a complete run
 * is released untouched instead. */
myo_status checkpoint_resume(myo_run *run, myo_error *error);

#endif
