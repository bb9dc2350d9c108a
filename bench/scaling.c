/* How tissue scales over the ranks of an MPI job. In weak scaling each rank has a block of its own,
 * and the same blocks without their connection, side by side, are 100 %. In strong scaling all
 * share one block, and N times one rank alone is 100 %. */
#include "base/number.h"
#include "base/ranks.h"
#include "contest.h"

enum { CONNECTED, APART, SHARED, ALONE, ENTRIES };

/* A rank that sits a turn out sleeps, and is slow to get going again, so those turns are long. */
enum { WEAK_ROUNDS = 10, STRONG_ROUNDS = 2 };

/* The wave is the same in every plane, so all blocks have the same work. */
typedef struct {
    const char *words, *study;
    int size[3];
    double window_ms, tolerance_mV;
    int repeats;
} block;

static const block blocks[] = {
    {"8 x 8 x 4 full cells",
     "{kind: tissue, duration: 8 ms, cell: {start: standard}, stimuli: [{nodes: {x: [0, 1]}}],"
     " tissue: {nodes: [1]}, probes: {corner: {node: [0, 0, 0]}}}",
     {8, 8, 4},
     .window_ms = 8,
     .tolerance_mV = 0.5,
     .repeats = 1},
    {"101 x 36 x 16 ten Tusscher cells",
     "{kind: tissue, duration: 60 ms, dt: 0.02 ms, cell: {model: ten-tusscher-2006},"
     " tissue: {spacing: 0.2 mm, diffusion: {along: 0.095298 mm^2/ms, across: 0.012576 mm^2/ms}},"
     " stimuli: [{nodes: {x: [0, 6], y: [0, 6]}, duration: 2 ms, strength: 35.714 A/F}],"
     " probes: {corner: {node: [0, 0, 0]}}}",
     {101, 36, 16},
     .window_ms = 60,
     .tolerance_mV = 1e-3,
     .repeats = 4}};

/* Of two entries. All ranks begin each turn together. */
static myo_status take_turns(const block *work, myo_ranks *ranks, contestant *pair, int rounds,
                             myo_error *error)
{
    for (int i = 0; i < 2; i++)
        TRY(ranks_agree(ranks, pair[i].study ? contestant_start(&pair[i], NULL, error) : MYO_OK,
                        error));
    for (int turn = 0; turn < 2 * rounds; turn++) {
        contestant *entry = &pair[turn % 2];
        const myo_status status =
            entry->study ? contestant_advance(entry, work->window_ms / rounds, error) : MYO_OK;
        TRY(ranks_agree(ranks, status, error));
    }
    return MYO_OK;
}

static myo_status judge(const block *work, myo_ranks *ranks, const contestant *entries,
                        myo_error *error)
{
    double connected_mV, apart_mV;
    TRY(myo_run_probe(entries[CONNECTED].run, "corner", "V_mV", &connected_mV, error));
    TRY(myo_run_probe(entries[APART].run, "corner", "V_mV", &apart_mV, error));
    TRY(contest_check_same(&entries[SHARED], &entries[APART], error));
    return ranks_agree(
        ranks, contest_check_near("a voltage", connected_mV, apart_mV, work->tolerance_mV, error),
        error);
}

static myo_status add_rows(const block *work, myo_ranks *ranks, const contestant *entries,
                           bench_results *out, myo_error *error)
{
    const int count = ranks_count(ranks);
    /* The copies are done when the last one is. */
    double seconds[] = {entries[APART].seconds, entries[ALONE].seconds};
    TRY(ranks_combine_reals(ranks, RANKS_GREATEST, seconds, COUNT_OF(seconds), error));
    char workload[2][80], baseline[2][80];
    portable_snprintf(workload[0], sizeof workload[0], "weak: %s on each of %d ranks", work->words,
                      count);
    portable_snprintf(baseline[0], sizeof baseline[0], "%d unconnected copies side by side", count);
    portable_snprintf(workload[1], sizeof workload[1], "strong: %s over %d ranks", work->words,
                      count);
    portable_snprintf(baseline[1], sizeof baseline[1], "%d times one rank alone", count);
    for (int is_strong = 0; is_strong < 2; is_strong++) {
        contest_add_row(bench_scaling.name, workload[is_strong],
                        &entries[is_strong ? SHARED : CONNECTED], baseline[is_strong],
                        &entries[APART], out);
        out->rows[out->count - 1].baseline_rate = count * entries[APART].work / seconds[is_strong];
    }
    return MYO_OK;
}

static myo_status scale_block(const block *work, myo_ranks *ranks, int threads, bench_results *out,
                              myo_error *error)
{
    char sizes[2][64];
    for (int i = 0; i < 2; i++)
        portable_snprintf(sizes[i], sizeof sizes[i], "[%d, %d, %d]", work->size[0], work->size[1],
                          work->size[2] * (i ? ranks_count(ranks) : 1));
    const study_setting one[] = {{"tissue.nodes", sizes[0]}, {NULL}},
                        all[] = {{"tissue.nodes", sizes[1]}, {NULL}};
    const machine alone = {.threads = threads, .isa = isa_best()};
    const machine together = {.threads = threads, .isa = isa_best(), .ranks = ranks};
    contestant entries[ENTRIES] = {
        [CONNECTED] = {work->study, together, .settings = all},
        [APART] = {work->study, alone, .settings = one},
        [SHARED] = {work->study, together, .settings = one},
        [ALONE] = {ranks_is_first(ranks) ? work->study : NULL, alone, .settings = one}};
    myo_status status = MYO_OK;
    for (int repeat = 0; status == MYO_OK && repeat < work->repeats; repeat++)
        status = take_turns(work, ranks, &entries[CONNECTED], WEAK_ROUNDS, error);
    for (int repeat = 0; status == MYO_OK && repeat < work->repeats; repeat++)
        status = take_turns(work, ranks, &entries[SHARED], STRONG_ROUNDS, error);
    if (status == MYO_OK)
        status = judge(work, ranks, entries, error);
    if (status == MYO_OK)
        status = add_rows(work, ranks, entries, out, error);
    status = ranks_settle(ranks, status, error);
    contest_close(&(contest){entries, ENTRIES});
    return status;
}

static myo_status measure(myo_ranks *ranks, int threads, bench_results *out, myo_error *error)
{
    for (int i = 0; i < COUNT_OF(blocks); i++)
        TRY(scale_block(&blocks[i], ranks, threads > 0 ? threads : 1, out, error));
    return MYO_OK;
}

const benchmark bench_scaling = {"scaling", .measure_ranks = measure};
