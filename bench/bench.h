/* The benchmarks. Each times the code that `run` runs against a baseline, in the same process and
 * in alternation, and checks its own answers. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "cells/cells.h"

enum { BENCH_MAX_ROWS = 64 };

typedef struct {
    const char *name, *unit;
    char workload[120], baseline[120];
    int threads;
    double rate, baseline_rate;
    bool in_millions; /* how a table shows them */

    /* Where the time of the measured side went. */
    const char *sections[CELLS_MAX_SECTIONS];
    double shares[CELLS_MAX_SECTIONS];
    int section_count;
} bench_row;

typedef struct {
    bench_row rows[BENCH_MAX_ROWS];
    int count;
} bench_results;

typedef struct {
    const char *name;

    /* Adds its rows. `threads` is 0 unless the user gave a number. */
    myo_status (*measure)(int threads, bench_results *out, myo_error *error);

    /* In place of that, for one that needs an MPI job. It is collective. */
    myo_status (*measure_ranks)(myo_ranks *ranks, int threads, bench_results *out,
                                myo_error *error);

    /* The same on one device; NULL if the benchmark has no such form. */
    myo_status (*measure_device)(const char *name, int threads, bench_results *out,
                                 myo_error *error);
} benchmark;

myo_status device_measure_dyads(const char *name, int threads, bench_results *out,
                                myo_error *error);
myo_status device_measure_sheet(const char *name, int threads, bench_results *out,
                                myo_error *error);
myo_status device_measure_slab(const char *name, int threads, bench_results *out, myo_error *error);
myo_status device_measure_heart(const char *name, int threads, bench_results *out,
                                myo_error *error);

extern const benchmark bench_dyad, bench_dyad_tissue, bench_sheet, bench_slab, bench_heart,
    bench_mixed, bench_sparks, bench_markov, bench_fdtd, bench_gemm, bench_scaling;

#endif
