/* Tissue on devices, against what its memory allows and against the processor. A GPU gets far
 * more than its caches hold, and another device a size that it can finish. */
#include <math.h>

#include "base/number.h"
#include "contest.h"
#include "device/device_set.h"
#include "tissue/crew_state.h"

enum { ROUNDS = 5, TRIADS = 6, TRIAD_GROUP_SIZE = 256 };

typedef struct {
    const char *name, *study, *cells;
    const char *key, *on_gpu, *elsewhere; /* what sets its size */
    double lead_ms, window_ms;
} workload;

static const char triad_source[] =
    "GPU_KERNEL void triad(GPU_GLOBAL double *restrict to, GPU_GLOBAL const double *restrict a,\n"
    "                      GPU_GLOBAL const double *restrict b)\n"
    "{\n"
    "    to[gpu_global_id(0)] = a[gpu_global_id(0)] + 3 * b[gpu_global_id(0)];\n"
    "}\n";

/* The best of some triads over 768 MB, by the device's own clock. */
static myo_status measure_bandwidth(device *on, double *bytes_per_second, myo_error *error)
{
    const size_t count = 32 << 20, bytes = count * sizeof(double);
    device_program *compiled;
    device_kernel *triad;
    device_buffer *arrays[3];
    TRY(device_require_memory(on, "the benchmark", 3.0 * (double)bytes, (double)bytes, error));
    TRY(device_compile(on, "triad", triad_source, &compiled, error));
    TRY(device_find_kernel(compiled, "triad", DEVICE_REACTION, &triad, error));
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        TRY(device_allocate(on, bytes, &arrays[i], error));
        device_zero(on, DEVICE_MAIN, arrays[i], 0, bytes);
    }
    *bytes_per_second = 0;
    for (int i = 0; i < TRIADS; i++) {
        const double before = device_seconds(on, DEVICE_REACTION);
        DEVICE_LAUNCH(on, DEVICE_MAIN, triad, device_grid_over(count, TRIAD_GROUP_SIZE),
                      DEVICE_BUFFER(arrays[0]), DEVICE_BUFFER(arrays[1]), DEVICE_BUFFER(arrays[2]));
        TRY(device_wait(on, DEVICE_MAIN, error));
        *bytes_per_second =
            fmax(*bytes_per_second,
                 3.0 * (double)bytes / (device_seconds(on, DEVICE_REACTION) - before));
    }
    return MYO_OK;
}

/* The facts are of the last device. Several workers have no bandwidth. */
static myo_status survey(const char *name, device_facts *facts, double *bytes_per_second,
                         myo_error *error)
{
    device_set *set;
    TRY(device_set_open(name, NULL, &set, error));
    if (!set)
        return FAIL(error, MYO_BAD_INPUT, "%.80s names no device to measure", name);
    device *on = set->workers[set->count - 1].device;
    *facts = *device_facts_of(on);
    *bytes_per_second = 0;
    const myo_status status =
        set->count == 1 ? measure_bandwidth(on, bytes_per_second, error) : MYO_OK;
    device_set_close(set);
    return status;
}

static double busy_seconds(const crew *all, int worker)
{
    return all->works[WORK_OF_RESOLVED].busy_seconds[worker] +
           all->works[WORK_OF_SLABS].busy_seconds[worker];
}

/* The rates that the least and the most busy worker would allow. `before` is the crew as it was
 * after the lead. */
static void describe_evenness(const contestant *entry, const crew *before, bench_row *row)
{
    const crew *all = tissue_of(entry->run)->crew;
    double least = INFINITY, most = 0;
    for (int i = 0; i < all->set->count; i++) {
        least = fmin(least, busy_seconds(all, i) - busy_seconds(before, i));
        most = fmax(most, busy_seconds(all, i) - busy_seconds(before, i));
    }
    row->rate = entry->work / most;
    row->baseline_rate = entry->work / fmax(least, 1e-9);
    portable_snprintf(row->workload, sizeof row->workload, "the pace of the busiest worker");
    portable_snprintf(row->baseline, sizeof row->baseline, "that of the least busy");
}

/* The least that the kernels move. A dyad's 36 bytes are read, and its seven floats written. A
 * node's states are read and written, and so is its voltage, for the cell, diffusion and the map.
 */
static double step_bytes(const tissue_state *run)
{
    const cells *batch = run->plan.kinds[0].cells;
    const coupling *links = &run->plan.coupling;
    if (cells_dyads(batch) > 0)
        return 36 + 28;
    return 2 * round(batch->memory_bytes / (double)run->map.count) + 6 * sizeof(double) +
           (links->kernels ? round(coupling_web_node_bytes(links)) + 3 * sizeof(float) : 0);
}

static void add_rows(const workload *work, const contestant *entries, const crew *before,
                     double bytes_per_second, bench_results *out)
{
    const tissue_state *run = tissue_of(entries->run);
    const double bytes = step_bytes(run);
    bench_row *row = &out->rows[out->count];
    contest_add_row(work->name, "", &entries[0], "", &entries[1], out);
    portable_snprintf(row->workload, sizeof row->workload, "%g ms of %s %s on %s", work->window_ms,
                      number_grouped(run->map.count).text, work->cells,
                      text_string(&run->crew->set->label));
    static const char *const activities[DEVICE_ACTIVITIES] = {"reaction", "diffusion", "transfer",
                                                              "measurement"};
    const device *on = run->crew->set->workers[run->crew->set->count - 1].device;
    row->section_count = DEVICE_ACTIVITIES;
    for (int i = 0; i < DEVICE_ACTIVITIES; i++) {
        row->sections[i] = activities[i];
        row->shares[i] = device_seconds(on, (device_activity)i) /
                         (device_busy_seconds(on) + device_seconds(on, DEVICE_TRANSFER));
    }
    out->rows[out->count++] = *row;
    portable_snprintf(row[1].baseline, sizeof row->baseline, "the processor, with --threads %d",
                      tissue_of(entries[1].run)->head.threads);
    row->baseline_rate = bytes_per_second / bytes;
    portable_snprintf(row->baseline, sizeof row->baseline,
                      "its memory: %.1f GB/s, at %.0f bytes a step", bytes_per_second / 1e9, bytes);
    if (run->crew->set->count > 1)
        describe_evenness(entries, before, row);
}

static myo_status compare(const workload *work, const contest *all, double bytes_per_second,
                          bench_results *out, myo_error *error)
{
    TRY(contestant_start(all->entries, all->origin, error));
    const crew before = *tissue_of(all->entries->run)->crew;
    TRY(contest_hold(all, error));
    TRY(contest_check_same(&all->entries[0], &all->entries[1], error));
    add_rows(work, all->entries, &before, bytes_per_second, out);
    return MYO_OK;
}

static myo_status measure(const workload *work, const myo_run *origin, const char *name,
                          int threads, bench_results *out, myo_error *error)
{
    device_facts facts;
    double bytes_per_second;
    TRY(survey(name, &facts, &bytes_per_second, error));
    const study_setting size[] = {{work->key, facts.is_gpu ? work->on_gpu : work->elsewhere},
                                  {NULL}};
    const machine use = {threads > 0 ? threads : myo_default_threads(), isa_best()};
    contestant entries[] = {{work->study, use, .settings = size, work->lead_ms, .device = name},
                            {work->study, use, .settings = size, work->lead_ms}};
    const contest all = {entries, COUNT_OF(entries), ROUNDS, work->window_ms, origin};
    const myo_status status = compare(work, &all, bytes_per_second, out, error);
    contest_close(&all);
    return status;
}

/* Every cell starts as a copy of one that was taken alone to its plateau. */
myo_status device_measure_dyads(const char *name, int threads, bench_results *out, myo_error *error)
{
    static const workload work = {
        "dyad-tissue",
        "{kind: tissue, duration: 500 ms, stimuli: [], tissue: {nodes: [1]}}",
        "full cells on the plateau",
        "tissue.nodes",
        "[20, 20, 12]",
        "[5, 5, 4]",
        1.5,
        5};
    contestant origin = {"{kind: cell, duration: 500 ms, stimuli: [{start: 0 ms}]}",
                         {1, isa_best()},
                         .lead_ms = 100};
    myo_status status = contestant_start(&origin, NULL, error);
    if (status == MYO_OK)
        status = measure(&work, origin.run, name, threads, out, error);
    myo_run_close(origin.run);
    return status;
}

#define WAVE "{kind: tissue, duration: 20 ms, record: {tips_every: off}, ecg: false, "
#define PULSE "radius: 2 mm}, duration: 2 ms, strength: 40 A/F}]}"

myo_status device_measure_sheet(const char *name, int threads, bench_results *out, myo_error *error)
{
    static const workload work = {"sheet",
                                  WAVE "dt: 0.01 ms, cell: {model: luo-rudy-1991},"
                                       " tissue: {spacing: 0.15 mm, diffusion: 0.05 mm^2/ms},"
                                       " stimuli: [{sphere: {centre: [0 mm, 0 mm, 0 mm], " PULSE,
                                  "Luo-Rudy cells in a sheet",
                                  "tissue.nodes",
                                  "[2048, 2048]",
                                  "[256, 256]",
                                  1,
                                  10};
    return measure(&work, NULL, name, threads, out, error);
}

myo_status device_measure_slab(const char *name, int threads, bench_results *out, myo_error *error)
{
    static const workload work = {"slab",
                                  WAVE "dt: 0.02 ms, cell: {model: ten-tusscher-2006},"
                                       " tissue: {spacing: 0.2 mm, diffusion: {along: 0.095298 "
                                       "mm^2/ms, across: 0.012576 mm^2/ms}},"
                                       " stimuli: [{sphere: {centre: [0 mm, 0 mm, 0 mm], " PULSE,
                                  "ten Tusscher cells in a slab",
                                  "tissue.nodes",
                                  "[400, 140, 60]",
                                  "[101, 36, 16]",
                                  1,
                                  10};
    return measure(&work, NULL, name, threads, out, error);
}

myo_status device_measure_heart(const char *name, int threads, bench_results *out, myo_error *error)
{
    static const workload work = {"heart",
                                  WAVE "dt: 0.02 ms, cell: {model: luo-rudy-1991},"
                                       " tissue: {anatomy: {ventricles: rabbit}, diffusion: "
                                       "{along: 0.1 mm^2/ms, across: 0.025 mm^2/ms}},"
                                       " stimuli: [{sphere: {centre: apex, " PULSE,
                                  "Luo-Rudy cells in ventricles",
                                  "tissue.spacing",
                                  "0.15 mm",
                                  "0.4 mm",
                                  1,
                                  10};
    return measure(&work, NULL, name, threads, out, error);
}
