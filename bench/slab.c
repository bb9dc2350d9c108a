/* The slab of Niederer et al. (2011) at 0.2 mm, as in peers/slab.yaml, until all is activated. */
#include "wave.h"

static const char study[] =
    "{kind: tissue, duration: 60 ms, dt: 0.02 ms, cell: {model: ten-tusscher-2006},"
    " tissue: {nodes: [101, 36, 16], spacing: 0.2 mm, walls: faces,"
    "          diffusion: {along: 0.095298 mm^2/ms, across: 0.012576 mm^2/ms}},"
    " stimuli: [{nodes: {x: [0, 6], y: [0, 6], z: [0, 6]}, duration: 2 ms, strength: 35.714 A/F}],"
    " probes: {near: {node: [12, 0, 0]}, across: {node: [0, 0, 15]}, along: {node: [30, 0, 0]}}}";

/* BeatBox has the far corner at 57.15 ms with a step of 0.01 ms, and at 60.89 ms with 0.05 ms. */
static myo_status check_far_corner(const contestant *entries, bench_results *out, myo_error *error)
{
    (void)out;
    const double expected_ms = 57.15 + (60.89 - 57.15) / 4;
    const activation_map *map = &tissue_of(entries[WAVE_TUNED].run)->map;
    return contest_check_near("the activation time of the far corner",
                              map->activation_ms[map->count - 1], expected_ms, 0.05 * expected_ms,
                              error);
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    contestant entries[WAVE_ENTRIES];
    const wave_benchmark wave = {
        .name = bench_slab.name,
        .study = study,
        .whole = "60 ms of 101 x 36 x 16 ten Tusscher cells",
        .part = "10 ms of its corner of 44 x 20 x 16",
        .whole_ms = 60,
        .part_ms = 10,
        .plain = {&plain_ten_tusscher,
                  {{44, 20, 16}, 0.2, WALLS_AT_FACES},
                  {0.095298, 0.012576, 0.012576},
                  .dt_ms = 0.02,
                  .stimulated_nodes = 7,
                  .stimulus_ms = 2,
                  .stimulus_A_per_F = 35.714},
        .entries = entries,
        .count = WAVE_ENTRIES,
        .conclude = check_far_corner,
    };
    return wave_measure(&wave, threads, out, error);
}

const benchmark bench_slab = {"slab", measure, .measure_device = device_measure_slab};
