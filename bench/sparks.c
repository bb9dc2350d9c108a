/* The uniform scheme on the block of Chai et al. (2015), against plain sweeps and the memory; the
 * fast scheme against it; and ranks. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/pages.h"
#include "contest.h"
#include "plain_sparks.h"
#include "sparks/state.h"

enum { ROUNDS = 5, ROUND_OF_STEPS = 16, PAPER_BYTES = 176, TRIAD_LENGTH = 24000008 };

/* The source is far from the plane, so that the plain version can be held to the same answer. */
static const char block_study[] =
    "{kind: sparks, scheme: uniform, duration: 1 ms, voxel: 3 nm, voxels: [142, 400, 112],"
    " planes: [{layer: 80, ryrs: {x: [4, 10], y: [17, 23]}}], trigger: {ryrs: all},"
    " source: {voxel: [3, 3, 3], current: 0.01 pA}, probes: {near: {voxel: [1, 5, 4]}}}";

static const char spark_study[] =
    "{kind: sparks, duration: 1 ms, voxels: [103, 103, 125],"
    " planes: [{layer: 63, ryrs: {x: [48, 54], y: [48, 54]}}],"
    " force_open: {ryrs: {x: [49, 53], y: [49, 53]}}, probes: {near: {voxel: [51, 51, 65]}}}";

static const spark_plan *plan_of(const contestant *entry)
{
    return &((const spark_state *)entry->run->solver)->plan;
}

static double voxels_of(const contestant *entry)
{
    const int64_t *voxels = plan_of(entry)->box.voxels;
    return (double)(voxels[0] * voxels[1] * voxels[2]);
}

static myo_status take_steps(contestant *entry, int64_t steps, myo_error *error)
{
    const double began = clock_seconds();
    TRY(myo_run_advance(entry->run, timeline_ms(&plan_of(entry)->time, steps), error));
    entry->seconds += clock_seconds() - began;
    entry->work += (double)steps * voxels_of(entry);
    return MYO_OK;
}

static void add_row(const char *workload, const contestant *entry, const char *baseline,
                    double baseline_rate, bench_results *out)
{
    if (out->count == BENCH_MAX_ROWS)
        return;
    bench_row *row = &out->rows[out->count++];
    *row = (bench_row){bench_sparks.name,
                       "voxel-steps/s",
                       .threads = entry->run->solver->threads,
                       .rate = entry->work / entry->seconds,
                       .baseline_rate = baseline_rate,
                       .in_millions = true};
    portable_snprintf(row->workload, sizeof row->workload, "%s (%s, double)", workload,
                      isa_name(isa_best()));
    portable_snprintf(row->baseline, sizeof row->baseline, "%s", baseline);
}

static myo_status check_alike(const contestant *pair, const char *place, const char *column,
                              double share, myo_error *error)
{
    double values[2];
    for (int i = 0; i < 2; i++)
        TRY(myo_run_probe(pair[i].run, place, column, &values[i], error));
    return contest_check_near(column, values[0], values[1], share * values[1], error);
}

/* Its arrays, and then the triad's, are one block of memory to free. */
static double *open_plain(const spark_plan *plan, plain_sparks *box)
{
    *box = (plain_sparks){plan, {1}};
    for (int axis = 0; axis < 3; axis++)
        box->strides[axis + 1] = box->strides[axis] * (plan->box.voxels[axis] + 2);
    const int64_t length = box->strides[3],
                  count = (SPECIES + 1) * length + 3 * (int64_t)TRIAD_LENGTH;
    double *memory = pages_allocate(sizeof(double) * (size_t)count);
    for (int of = 0; memory && of <= SPECIES; of++) {
        const double rest = of == SPECIES_S ? plan->p.s0
                            : of == SPECIES_C || of == SPECIES
                                ? plan->p.c0
                                : buffer_at_rest(&plan->p.buffers[of - SPECIES_ATP], plan->p.c0);
        *(of < SPECIES ? &box->fields[of] : &box->spare) = memory + of * length;
        for (int64_t i = of * length; i < (of < SPECIES ? (of + 1) * length : count); i++)
            memory[i] = rest;
    }
    return memory;
}

/* Of one thread, and of more if that has a study. */
static myo_status race_block(contestant *pair, plain_sparks *plain, double *triad,
                             bench_results *out, myo_error *error)
{
    static plain_sparks_stepper *const steppers[ISA_COUNT] = {ISA_TABLE(plain_sparks_advance)};
    static triad_pass *const triads[ISA_COUNT] = {ISA_TABLE(plain_triad)};
    double plain_seconds = 0, triad_seconds = INFINITY, found_uM;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2 && pair[i].study; i++)
            TRY(take_steps(&pair[i], ROUND_OF_STEPS, error));
        const double began = clock_seconds();
        steppers[isa_best()](plain, ROUND_OF_STEPS);
        const double between = clock_seconds();
        triads[isa_best()](triad, TRIAD_LENGTH);
        triad_seconds = fmin(triad_seconds, clock_seconds() - between);
        plain_seconds += between - began;
    }
    const double bandwidth = 3 * sizeof(double) * TRIAD_LENGTH / triad_seconds;
    const char *workload = "uniform, 142 x 400 x 112 voxels";
    char limit[80];
    portable_snprintf(limit, sizeof limit, "%d bytes a voxel-step at the triad's %.1f GB/s",
                      PAPER_BYTES, bandwidth / 1e9);
    add_row(workload, pair, "ten plain sweeps", pair->work / plain_seconds, out);
    add_row(workload, pair, limit, bandwidth / PAPER_BYTES, out);
    if (pair[1].study)
        add_row(workload, &pair[1], "one thread", pair->work / pair->seconds, out);
    TRY(contest_check_same(&pair[0], &pair[1], error));
    TRY(myo_run_probe(pair->run, "near", "c_uM", &found_uM, error));
    const double expected_uM =
        plain->fields[SPECIES_C][plain_sparks_place(plain, plain->plan->probes[0].voxel)];
    return contest_check_near("the calcium near the source", found_uM, expected_uM,
                              1e-4 * expected_uM, error);
}

static myo_status measure_block(int threads, bench_results *out, myo_error *error)
{
    contestant pair[] = {{block_study, {1, isa_best()}},
                         {threads > 1 ? block_study : NULL, {threads, isa_best()}}};
    plain_sparks plain;
    double *memory = NULL;
    myo_status status = contestant_start(pair, NULL, error);
    if (status == MYO_OK && pair[1].study)
        status = contestant_start(&pair[1], NULL, error);
    if (status == MYO_OK && !(memory = open_plain(plan_of(pair), &plain)))
        status = FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        status = race_block(pair, &plain, plain.spare + plain.strides[3], out, error);
    free(memory);
    contest_close(&(contest){pair, 2});
    return status;
}

/* All ranks begin each turn together. */
static myo_status take_turns(contestant *pair, myo_ranks *ranks, int rounds, int64_t steps,
                             myo_error *error)
{
    for (int i = 0; i < 2; i++)
        TRY(ranks_agree(ranks, contestant_start(&pair[i], NULL, error), error));
    for (int turn = 0; turn < 2 * rounds; turn++)
        TRY(ranks_agree(ranks, take_steps(&pair[turn % 2], steps, error), error));
    return MYO_OK;
}

/* A step costs the same all through a spark, so its first millisecond stands for it. */
static myo_status measure_spark(int threads, bench_results *out, myo_error *error)
{
    const machine use = {threads, isa_best()};
    contestant pair[] = {
        {spark_study, use},
        {spark_study, use, .settings = (const study_setting[]){{"scheme", "uniform"}, {NULL}}}};
    myo_status status = take_turns(pair, NULL, ROUNDS, 2000 / ROUNDS, error);
    if (status == MYO_OK) {
        add_row("fast, a spark in 103 x 103 x 125 voxels", pair, "uniform",
                pair[1].work / pair[1].seconds, out);
        status = check_alike(pair, "release", "charge_fC", 0.02, error);
    }
    if (status == MYO_OK)
        status = check_alike(pair, "near", "dff0", 0.02, error);
    contest_close(&(contest){pair, 2});
    return status;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    TRY(measure_block(threads > 0 ? threads : myo_default_threads(), out, error));
    return measure_spark(threads > 0 ? threads : 1, out, error);
}

/* As in the paper, the box grows along z by a block for each rank. */
static myo_status measure_ranks(myo_ranks *ranks, int threads, bench_results *out, myo_error *error)
{
    const int count = ranks_count(ranks);
    char voxels[48], planes[80], workload[80], baseline[80];
    portable_snprintf(voxels, sizeof voxels, "[142, 400, %d]", 112 * count);
    portable_snprintf(planes, sizeof planes, "[{count: %d, ryrs: {x: [4, 10], y: [17, 23]}}]",
                      count);
    const study_setting all[] = {{"voxels", voxels}, {"planes", planes}, {NULL}},
                        one[] = {{"planes.0.layer", "56"}, {NULL}};
    const machine alone = {threads > 0 ? threads : 1, isa_best()};
    contestant pair[] = {{block_study, {alone.threads, alone.isa, .ranks = ranks}, .settings = all},
                         {block_study, alone, .settings = one}};
    myo_status status = take_turns(pair, ranks, 4 * ROUNDS, ROUND_OF_STEPS, error);
    if (status == MYO_OK)
        status = ranks_combine_reals(ranks, RANKS_GREATEST, &pair[1].seconds, 1, error);
    if (status == MYO_OK) {
        portable_snprintf(workload, sizeof workload,
                          "weak: 142 x 400 x 112 voxels on each of %d ranks", count);
        portable_snprintf(baseline, sizeof baseline, "%d unconnected copies side by side", count);
        add_row(workload, pair, baseline, count * pair[1].work / pair[1].seconds, out);
        status = check_alike(pair, "near", "c_uM", 1e-9, error);
    }
    status = ranks_settle(ranks, status, error);
    contest_close(&(contest){pair, 2});
    return status;
}

const benchmark bench_sparks = {"sparks", measure, measure_ranks};
