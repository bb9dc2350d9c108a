/* What the benchmarks of ordinary tissue share: a wave from a corner, run in several ways. The slow
 * ways run only the part of the tissue that the wave crosses in a window of time. */
#ifndef BENCH_WAVE_H
#define BENCH_WAVE_H

#include "contest.h"

/* Every window must divide into so many equal runs of steps. */
enum { WAVE_ROUNDS = 5 };

enum {
    WAVE_TUNED,
    WAVE_PLAIN,
    WAVE_OTHER_THREADS,
    WAVE_PART,
    WAVE_DOUBLE,
    WAVE_INTERPRETED,
    WAVE_ENTRIES
};

typedef struct {
    const char *name, *study;
    const char *whole, *part; /* in words */
    double whole_ms, part_ms;
    plain_problem plain; /* the part; the wave stays clear of the walls that cut it out */

    /* A benchmark's own contestants take turns with the others. They follow the first WAVE_ENTRIES
     * of `entries`, which wave_measure fills. */
    contestant *entries;
    int count;

    /* Checks what is the benchmark's own, and adds its rows. */
    myo_status (*conclude)(const contestant *entries, bench_results *out, myo_error *error);
} wave_benchmark;

myo_status wave_measure(const wave_benchmark *wave, int threads, bench_results *out,
                        myo_error *error);

/* The entry that ran the whole on one thread. */
const contestant *wave_on_one_thread(const contestant *entries);

/* Fails unless the nodes that both have were activated at the same times, within a fraction
 * `tolerance`, for as long as both ran. */
myo_status wave_check_times(const char *what, const contestant *found, const contestant *expected,
                            double tolerance, myo_error *error);

#endif
