/* A wave from the apex of the built-in rabbit ventricles, at the spacing and with the cells of Sato
 * et al. (2009). The baseline is a box of as many nodes, whose fibres follow an axis. */
#include <math.h>

#include "base/number.h"
#include "contest.h"

#define CELLS                                                                                      \
    "{kind: tissue, duration: 60 ms, dt: 0.1 ms, adaptive: true, diffusion_substeps: 4,"           \
    " ecg: false, cell: {model: luo-rudy-1991,"                                                    \
    " set: {G_Na: 16 mS/cm^2, G_K: 0.423 mS/cm^2, G_si: 0.02 mS/cm^2}},"
#define TISSUE "spacing: 0.15 mm, diffusion: {along: 0.1 mm^2/ms, across: 0.025 mm^2/ms}},"
#define PULSE "radius: 2 mm}, duration: 2 ms, strength: 40 A/F}]}"

static const char heart[] = CELLS " tissue: {anatomy: {ventricles: rabbit}, " TISSUE
                                  " stimuli: [{sphere: {centre: apex, " PULSE;
static const char box[] = CELLS " record: {tips_every: off}, tissue: {" TISSUE
                                " stimuli: [{sphere: {centre: [0 mm, 0 mm, 0 mm], " PULSE;

static const study_setting fixed_step[] = {
    {"dt", "0.02 ms"}, {"adaptive", "false"}, {"diffusion_substeps", "1"}, {NULL}};
static const study_setting coarse[] = {{"tissue.spacing", "0.3 mm"}, {NULL}};

enum { HEART, BOX, OTHER_THREADS, FIXED_HEART, FIXED_BOX, COARSE, COARSE_DOUBLE, ENTRIES };

static myo_status check_precisions_agree(const contestant *entries, myo_error *error)
{
    const activation_map *found = &tissue_of(entries[COARSE].run)->map;
    const activation_map *expected = &tissue_of(entries[COARSE_DOUBLE].run)->map;
    const double until_ms = entries[COARSE].simulated_ms;
    for (int64_t i = 0; i < found->count; i++) {
        /* fmin gives the end of the window for a node that still waits. */
        const double expected_ms = fmin(expected->activation_ms[i], until_ms);
        TRY(contest_check_near("an activation time", fmin(found->activation_ms[i], until_ms),
                               expected_ms, 0.01 * expected_ms, error));
    }
    return MYO_OK;
}

static myo_status judge(const contestant *entries, myo_error *error)
{
    TRY(contest_check_same(&entries[HEART], &entries[OTHER_THREADS], error));
    TRY(check_precisions_agree(entries, error));
    /* The wave heads every way, but mostly across the fibres, which is slowest. */
    double in_heart, across;
    TRY(contestant_figure(&entries[HEART], "conduction_velocity_cm_per_s", &in_heart, error));
    TRY(contestant_figure(&entries[BOX], "velocity_across_fibres_cm_per_s", &across, error));
    return contest_check_near("the velocity in the heart", in_heart, 1.25 * across, 0.3 * across,
                              error);
}

static myo_status compare(const contest *all, bench_results *out, myo_error *error)
{
    const contestant *entries = all->entries;
    TRY(contest_hold(all, error));
    TRY(judge(entries, error));
    char whole[96], fixed[96];
    const number_text nodes = number_grouped(tissue_of(entries[HEART].run)->map.count);
    portable_snprintf(whole, sizeof whole, "30 ms of ventricles of %.20s nodes, adaptive",
                      nodes.text);
    portable_snprintf(fixed, sizeof fixed, "6 ms of them at a fixed step of 0.02 ms");
    const char *name = bench_heart.name, *equal = "a box of as many nodes";
    const bool first_is_alone = entries[HEART].machine.threads == 1;
    contest_add_row(name, whole, &entries[HEART], equal, &entries[BOX], out);
    contest_add_row(name, fixed, &entries[FIXED_HEART], equal, &entries[FIXED_BOX], out);
    contest_add_row(name, whole, &entries[first_is_alone ? OTHER_THREADS : HEART], "one thread",
                    &entries[first_is_alone ? HEART : OTHER_THREADS], out);
    contest_add_row(name, "30 ms of them at 0.3 mm", &entries[COARSE], "double precision",
                    &entries[COARSE_DOUBLE], out);
    return MYO_OK;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const machine first = {threads > 0 ? threads : 1, isa_best()};
    const machine other = {contest_other_threads(threads), isa_best()};
    char nodes[64];
    const study_setting sized[] = {{"tissue.nodes", nodes}, {NULL}};
    const study_setting sized_and_fixed[] = {
        sized[0], fixed_step[0], fixed_step[1], fixed_step[2], {NULL}};
    contestant entries[ENTRIES] = {
        [HEART] = {heart, first, .lead_ms = 10},
        [BOX] = {box, first, .settings = sized, .lead_ms = 10},
        [OTHER_THREADS] = {other.threads != first.threads ? heart : NULL, other, .lead_ms = 10},
        [FIXED_HEART] = {heart, first, .settings = fixed_step, .window_ms = 6},
        [FIXED_BOX] = {box, first, .settings = sized_and_fixed, .window_ms = 6},
        [COARSE] = {heart, first, .settings = coarse},
        [COARSE_DOUBLE] = {heart, first, "double", .settings = coarse}};
    const contest all = {entries, ENTRIES, .rounds = 5, .window_ms = 30};
    myo_status status = contestant_start(&entries[HEART], NULL, error);
    if (status == MYO_OK) {
        const double count = (double)tissue_of(entries[HEART].run)->map.count,
                     side = round(cbrt(count));
        portable_snprintf(nodes, sizeof nodes, "[%.0f, %.0f, %.0f]", side, side,
                          count / (side * side));
        status = compare(&all, out, error);
    }
    contest_close(&all);
    return status;
}

const benchmark bench_heart = {"heart", measure, .measure_device = device_measure_heart};
