/* A wave in a sheet of Luo-Rudy cells, as in peers/sheet.yaml. Then a larger sheet, a spiral, and
 * the paced sheet of Sato et al. (2009). */
#include "wave.h"

static const char study[] =
    "{kind: tissue, duration: 20 ms, dt: 0.01 ms, cell: {model: luo-rudy-1991},"
    " tissue: {nodes: [256, 256], spacing: 0.15 mm, diffusion: 0.05 mm^2/ms, walls: nodes},"
    " stimuli: [{nodes: {x: [0, 9], y: [0, 9]}, duration: 1 ms, strength: 80 A/F}],"
    " probes: {near: {node: [15, 0]}, diagonal: {node: [25, 25]}, far: {node: [45, 0]}}}";

static const study_setting enlarged[] = {{"tissue.nodes", "[800, 800]"}, {NULL}};

static const study_setting fixed_step[] = {
    {"dt", "0.01 ms"}, {"adaptive", "false"}, {"diffusion_substeps", "1"}, {NULL}};

/* Cells at rest are cheaper, and a spiral leaves few. A fixed step costs the same whatever
 * its length, and a longer one winds the spiral up sooner. Its beats may peak below 0 mV. */
static const study_setting small_spiral[] = {{"record.activation_level", "-30 mV"},
                                             {"dt", "0.05 ms"},
                                             {"adaptive", "false"},
                                             {"diffusion_substeps", "1"},
                                             {"tissue.nodes", "[256, 256]"},
                                             {"stimuli.1.nodes.y", "[0, 127]"},
                                             {"probes", "{centre: {node: [128, 128]}}"},
                                             {NULL}};

enum { LARGE = WAVE_ENTRIES, SPIRAL, ADAPTIVE, FIXED, ENTRIES };

/* One spiral, which made every cell fire within the window but a few at its core. */
static myo_status check_spiral(const contestant *entry, myo_error *error)
{
    const activation_map *map = &tissue_of(entry->run)->map;
    double tips, idle = 0;
    for (int64_t node = 0; node < map->count; node++)
        idle += !(map->latest_ms[node] > entry->lead_ms);
    TRY(contest_check_near("the number of cells that the spiral missed", idle, 0,
                           0.01 * (double)map->count, error));
    TRY(contestant_figure(entry, "tips.at_end", &tips, error));
    return contest_check_near("the number of tips", tips, 1, 0, error);
}

static myo_status judge(const contestant *entries, myo_error *error)
{
    TRY(wave_check_times("an activation time in the large sheet", &entries[LARGE],
                         &entries[WAVE_DOUBLE], 0.01, error));
    TRY(check_spiral(&entries[SPIRAL], error));
    double adaptive, fixed;
    TRY(contestant_figure(&entries[ADAPTIVE], "conduction_velocity_cm_per_s", &adaptive, error));
    TRY(contestant_figure(&entries[FIXED], "conduction_velocity_cm_per_s", &fixed, error));
    return contest_check_near("the velocity with the adaptive step", adaptive, fixed, 0.02 * fixed,
                              error);
}

static myo_status conclude(const contestant *entries, bench_results *out, myo_error *error)
{
    TRY(judge(entries, error));
    const char *name = bench_sheet.name, *usual = "the wave in 256 x 256";
    const contestant *one = wave_on_one_thread(entries);
    contest_add_row(name, "5 ms of 800 x 800", &entries[LARGE], usual, one, out);
    contest_add_row(name, "100 ms of a spiral that fills 256 x 256", &entries[SPIRAL], usual, one,
                    out);
    contest_add_time_row(name, "the adaptive step on two beats of sato-100", &entries[ADAPTIVE],
                         "a fixed step of 0.01 ms", &entries[FIXED], out);
    return MYO_OK;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const char *spiral, *paced;
    TRY(myo_example_study("spiral", &spiral, error));
    TRY(myo_example_study("sato-100", &paced, error));
    const machine alone = {1, isa_best()};
    contestant entries[ENTRIES] = {
        [LARGE] = {study, alone, .settings = enlarged, .window_ms = 5},
        [SPIRAL] = {spiral, alone, .settings = small_spiral, .lead_ms = 250, .window_ms = 100},
        [ADAPTIVE] = {paced, alone, .whole_runs_per_round = 1, .window_ms = 300},
        [FIXED] = {paced, alone, .settings = fixed_step, .window_ms = 300},
    };
    const wave_benchmark wave = {
        .name = bench_sheet.name,
        .study = study,
        .whole = "20 ms of 256 x 256 Luo-Rudy cells",
        .part = "20 ms of its corner of 80 x 80",
        .whole_ms = 20,
        .part_ms = 20,
        .plain = {&plain_luo_rudy,
                  {{80, 80, 1}, 0.15, WALLS_AT_NODES},
                  {0.05, 0.05, 0.05},
                  .dt_ms = 0.01,
                  .stimulated_nodes = 10,
                  .stimulus_ms = 1,
                  .stimulus_A_per_F = 80},
        .entries = entries,
        .count = ENTRIES,
        .conclude = conclude,
    };
    return wave_measure(&wave, threads, out, error);
}

const benchmark bench_sheet = {"sheet", measure, .measure_device = device_measure_sheet};
