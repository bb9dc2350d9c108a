/* Times several ways of running a study. They take turns, so that a busy spell on the machine
 * slows them all alike. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "bench.h"

typedef struct {
    const char *study; /* YAML; NULL for one that does not take part */
    machine machine;
    const char *precision;
    int whole_runs_per_round; /* for quick ones; with 0, one run is spread over the rounds */

    /* Filled by contest_hold. The run is the latest, and has reached the end of the window. */
    myo_run *run;
    double seconds, dyad_steps;
} contestant;

typedef struct {
    contestant *entries;
    int count, rounds;
    double window_ms;
    const myo_run *origin; /* a single cell whose present state every cell starts from, or NULL */
} contest;

/* Opens and starts a contestant's run. */
myo_status contestant_start(contestant *entry, const myo_run *origin, myo_error *error);

/* Call contest_close whether or not this succeeds. */
myo_status contest_hold(const contest *all, myo_error *error);
void contest_close(const contest *all);

/* Adds the row that sets one contestant against another, unless either took no part. */
void contest_add_row(const char *name, const char *workload, const contestant *measured,
                     const char *baseline_name, const contestant *baseline, bench_results *out);

/* Fails unless both ended in the same state to the last bit, or either took no part. */
myo_status contest_check_same(const contestant *a, const contestant *b, myo_error *error);

/* Fails unless every node has the voltage of a single cell's run, within `tolerance_mV`. */
myo_status contest_check_voltages(const contestant *entry, const myo_run *single,
                                  double tolerance_mV, myo_error *error);

/* Fails unless a figure is within `tolerance` of what it should be. */
myo_status contest_check_near(const char *what, double found, double expected, double tolerance,
                              myo_error *error);

#endif
