/* Times several ways of running a study. They take turns, so that a busy spell on the machine
 * slows them all alike. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "bench.h"
#include "plain_tissue.h"
#include "study/run.h"
#include "tissue/state.h"

typedef struct {
    const char *key, *value;
} study_setting;

typedef struct {
    const char *study; /* YAML; NULL for one that does not take part */
    machine machine;
    const char *precision;
    int whole_runs_per_round;      /* for quick ones; with 0, one run is spread over the rounds */
    const study_setting *settings; /* changes to the study, up to a NULL key; or NULL */
    double lead_ms;                /* taken before the window, and not timed */
    double window_ms;              /* 0 for that of the contest */
    plain_tissue *plain;           /* in place of a study; its owner opens and closes it */
    const char *device;            /* NULL for the processor */

    /* Filled by contest_hold. The run is the latest, and has reached the end of the window. */
    myo_run *run;
    double seconds, simulated_ms;
    double work; /* in dyad-steps, or in node-steps for a model that has no dyads */
} contestant;

typedef struct {
    contestant *entries;
    int count, rounds;
    double window_ms;
    const myo_run *origin; /* a single cell whose present state every cell starts from, or NULL */
} contest;

static inline tissue_state *tissue_of(const myo_run *run)
{
    return (tissue_state *)run->solver;
}

/* A benchmark's first row uses the user's number of threads, or one. This is the number that it is
 * compared with; `threads` is 0 unless the user gave one. */
static inline int contest_other_threads(int threads)
{
    return threads == 0 ? myo_default_threads() : 1;
}

/* Opens and starts a contestant's run, and takes it to the start of the window. */
myo_status contestant_start(contestant *entry, const myo_run *origin, myo_error *error);

/* Adds to its time and its work. */
myo_status contestant_advance(contestant *entry, double duration_ms, myo_error *error);

/* Call contest_close whether or not this succeeds. */
myo_status contest_hold(const contest *all, myo_error *error);
void contest_close(const contest *all);

/* Adds the row that sets one contestant against another, unless either took no part. */
void contest_add_row(const char *name, const char *workload, const contestant *measured,
                     const char *baseline_name, const contestant *baseline, bench_results *out);

/* The same in simulated time, for two that take different steps. */
void contest_add_time_row(const char *name, const char *workload, const contestant *measured,
                          const char *baseline_name, const contestant *baseline,
                          bench_results *out);

/* A number in the run's summary, by a path such as "probes.cell.beats.0.APD90_ms"; NaN if none. */
myo_status contestant_figure(const contestant *entry, const char *path, double *out,
                             myo_error *error);

/* Fails unless both ended in the same state to the last bit, or either took no part. */
myo_status contest_check_same(const contestant *a, const contestant *b, myo_error *error);

/* Fails unless every node has the voltage of a single cell's run, within `tolerance_mV`. */
myo_status contest_check_voltages(const contestant *entry, const myo_run *single,
                                  double tolerance_mV, myo_error *error);

/* Fails unless a figure is within `tolerance` of what it should be. */
myo_status contest_check_near(const char *what, double found, double expected, double tolerance,
                              myo_error *error);

#endif
