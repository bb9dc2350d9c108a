/* A thousand full cells, far more than any cache holds, over 2 ms of the plateau. To reach the
 * plateau would take minutes, so every cell starts as a copy of one that was taken there alone;
 * from then on each draws its own random numbers. */
#include "contest.h"

#define PLATEAU_MS 100.0 /* after the stimulus */
#define WINDOW_MS 2.0

static const char paced[] = "{kind: cell, duration: 500 ms, stimuli: [{start: 0 ms}]}";
static const char single[] = "{kind: cell, duration: 500 ms, stimuli: []}";
static const char thousand[] =
    "{kind: tissue, duration: 500 ms, stimuli: [], tissue: {nodes: [10, 10, 10]},"
    " probes: {cell: {node: [5, 5, 5]}}}";
static const char part[] =
    "{kind: tissue, duration: 500 ms, stimuli: [], tissue: {nodes: [4, 4, 4]},"
    " probes: {cell: {node: [2, 2, 2]}}}";

enum { ONE_THREAD, OVER_CELLS, OVER_DYADS, PLAIN, SINGLE, ENTRIES };

/* Each tolerance is a small part of the change over the window, and far above a cell's noise. */
static myo_status judge(const contestant *entries, myo_run *origin, myo_error *error)
{
    double expected_uM, found_uM;
    TRY(myo_run_advance(origin, WINDOW_MS, error));
    TRY(myo_run_probe(origin, "cell", "Cai_uM", &expected_uM, error));
    for (int i = 0; i < ENTRIES; i++) {
        if (!entries[i].study)
            continue;
        TRY(contest_check_voltages(&entries[i], origin, 0.1, error));
        TRY(myo_run_probe(entries[i].run, "cell", "Cai_uM", &found_uM, error));
        TRY(contest_check_near("the calcium", found_uM, expected_uM, 0.001, error));
    }
    TRY(contest_check_same(&entries[ONE_THREAD], &entries[OVER_CELLS], error));
    return contest_check_same(&entries[ONE_THREAD], &entries[OVER_DYADS], error);
}

static void add_rows(const contestant *entries, bench_results *out)
{
    const char *name = bench_dyad_tissue.name, *whole = "1,000 full cells, 2 ms of the plateau";
    const contestant *one = &entries[ONE_THREAD], *many = &entries[OVER_CELLS];
    contest_add_row(name, whole, many->study ? many : one,
                    "scalar double, 64 cells, as many threads", &entries[PLAIN], out);
    contest_add_row(name, "threads over cells", many, "one thread", one, out);
    contest_add_row(name, "threads over each cell's dyads", &entries[OVER_DYADS], "one thread", one,
                    out);
    contest_add_row(name, whole, one, "a single cell in the same window", &entries[SINGLE], out);
}

static myo_status compare(const contest *all, contestant *origin, bench_results *out,
                          myo_error *error)
{
    TRY(myo_run_advance(origin->run, PLATEAU_MS, error));
    TRY(contest_hold(all, error));
    TRY(judge(all->entries, origin->run, error));
    add_rows(all->entries, out);
    return MYO_OK;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const lane_isa isa = isa_best();
    threads = threads > 0 ? threads : myo_default_threads();
    const char *shared = threads > 1 ? thousand : NULL;
    contestant origin = {paced, {1, isa}};
    contestant entries[ENTRIES] = {
        [ONE_THREAD] = {thousand, {1, isa}},
        [OVER_CELLS] = {shared, {threads, isa}},
        [OVER_DYADS] = {shared, {threads, isa, .sharing = SHARING_WITHIN_CELLS}},
        [PLAIN] = {part, {threads, isa, VARIANT_PLAIN}},
        [SINGLE] = {single, {1, isa}, .whole_runs_per_round = 8},
    };
    myo_status status = contestant_start(&origin, NULL, error);
    const contest all = {entries, ENTRIES, .rounds = 20, WINDOW_MS, origin.run};
    if (status == MYO_OK)
        status = compare(&all, &origin, out, error);
    contest_close(&all);
    myo_run_close(origin.run);
    return status;
}

const benchmark bench_dyad_tissue = {"dyad-tissue", measure,
                                     .measure_device = device_measure_dyads};
