/* The random part of a tile's step: which L-type channels open, and which RyRs change state.
 *
 * A draw does as little as it can. With no channel to move, it makes no random numbers. If the
 * tile's least random number is above a bound on n p, it finds no probabilities either. */
#ifndef DYAD_TUNED_CHANNELS_H
#define DYAD_TUNED_CHANNELS_H

#include <math.h>
#include <stdalign.h>

#include "dyad/tuned_equations.h"
#include "dyad/tuned_state.h"

typedef struct {
    alignas(LANE_ALIGNMENT) real phi[TILE]; /* the phosphorylated fraction */
    real p[TILE];                           /* of the draw in hand */
#ifdef REAL_IS_DOUBLE
    float p_rounded[TILE];
#endif
    int32_t staying[TILE];    /* channels that have not moved in this step */
    int32_t arrivals[TILE];   /* RyRs that have */
    int32_t ltype_open[TILE]; /* unphosphorylated in the first byte, the others in the second */
    uint16_t coarse[TILE];
    bool ltype_all_shut; /* all of ltype_open is zero */
} channel_scratch;

/* The extremes of a tile at the start of its step. */
typedef struct {
    real active_camk_sum;
    double greatest_c_ds_squared, least_c_jsr;
    bool occupied[RYR_STATES], any_recovered;
} survey;

LANE_INLINE vreal pool_at(const int32_t *pools, int pool)
{
    return v_real_from_int(v_load_real_int(pools) >> 8 * pool & 0xff);
}

/* Advances CaMK and the L-type inactivation. */
static void advance_signals(const constants *k, const tile *t, channel_scratch *scratch,
                            survey *found)
{
    lane_sum active_sum = {0};
    vreal greatest_c_ds_squared = v_real(0), least_c_jsr = v_real(INFINITY);
    FOR_TILE (t, LANE_REALS) {
        const vreal c_ds = v_load(group->c_ds + at), c_jsr = v_load(group->c_jsr + at);
        vreal trap = v_load(group->trap + at);
        const vreal active = advance_camk(k, c_ds, &trap);
        v_store(group->trap + at, trap);
        v_store(scratch->phi + i, phosphorylated_share(k, active));
        v_store(group->nca + at, advance_nca(k, c_ds, v_load(group->nca + at)));
        lane_sum_add(&active_sum, at, active);
        greatest_c_ds_squared = v_at_least(greatest_c_ds_squared, c_ds * c_ds);
        least_c_jsr = v_at_most(least_c_jsr, c_jsr);
    }
    found->active_camk_sum = lane_sum_total(&active_sum);
    found->greatest_c_ds_squared = -v_least(-greatest_c_ds_squared);
    found->least_c_jsr = v_least(least_c_jsr);
}

/* Also runs the refractory clocks. */
static void survey_ryrs(const dyad_job *job, const tile *t, survey *found)
{
    const vint threshold = (vint){0} + (int32_t)job->setup->p.firing_threshold;
    const vint step = (vint){0} + job->step;
    vint occupied = {0}, earliest = step;
    FOR_TILE (t, LANE_FLOATS) {
        (void)i;
        occupied |= v_load(group->ryr + at);
        earliest = v_min_int(earliest, v_load(group->fired_step + at));
    }
    found->any_recovered = v_any(v_lt_int(earliest, step - job->setup->refractory_steps + 1));
    for (int s = 0; s < RYR_STATES; s++)
        found->occupied[s] = v_any(v_lt_int((vint){0}, occupied >> 8 * s & 0xff));
    if (!found->occupied[RYR_O1])
        return;
    FOR_TILE (t, LANE_FLOATS) {
        (void)i;
        const vmask firing = v_lt_int(threshold, v_load(group->ryr + at) >> 8 * RYR_O1 & 0xff);
        v_store(group->fired_step + at, v_select_int(firing, step, v_load(group->fired_step + at)));
    }
}

/* No dyad of the tile has a greater probability for this kind of exit; 1 where little is known. */
static double probability_bound(const dyad_job *job, const survey *found, exit_kind exit)
{
    const dyad_parameters *p = &job->setup->p;
    const double *drive = job->drive, dt = job->setup->dt;
    const double ltype = drive[OPEN_V] + drive[OPEN_C];
    if (exit == EXIT_LTYPE)
        return ltype;
    if (exit == EXIT_LTYPE_PHOSPHORYLATED)
        return ltype < 0.5 ? 2 * (drive[OPEN_VP] + drive[OPEN_CP]) : 1;
    const double square = found->greatest_c_ds_squared / (p->K_open * p->K_open);
    const double opening = dt * p->k_open * square * square;
    if (exit == EXIT_OPENING)
        return opening;
    if (exit != EXIT_INHIBITION_UNLESS_OPENED || !(opening < 0.5 && found->least_c_jsr > 0))
        return 1;
    const double ratio = p->K_inh / found->least_c_jsr, fourth = (ratio * ratio) * (ratio * ratio);
    return 2 * dt * p->k_inh * fourth * fourth;
}

LANE_INLINE void fill_probabilities(const dyad_job *job, const constants *k, const tile *t,
                                    exit_kind exit, channel_scratch *scratch)
{
    FOR_TILE (t, LANE_REALS) {
        const vreal_int steps_since_recovery =
            (job->step - job->setup->refractory_steps) - v_load_real_int(group->fired_step + at);
        const gating now = {v_load(scratch->phi + i), v_load(group->nca + at),
                            v_load(group->c_ds + at), v_load(group->c_jsr + at),
                            v_real_from_int(steps_since_recovery)};
        const vreal p = exit_probability(k, exit, &now);
        v_store(scratch->p + i, p);
#ifdef REAL_IS_DOUBLE
        v_store_narrowed(scratch->p_rounded + i, p);
#endif
    }
}

/* Unrolling gives each kind of exit a loop of its own. */
static void find_probabilities(const dyad_job *job, const constants *k, const tile *t,
                               exit_kind exit, channel_scratch *scratch)
{
#pragma GCC unroll 8
    for (exit_kind kind = 0; kind < EXIT_KINDS; kind++)
        if (kind == exit && kind != EXIT_CLOSING)
            fill_probabilities(job, k, t, kind, scratch);
}

/* Makes a draw's random numbers, and says whether one is small enough to move a channel. */
static bool may_move(const dyad_job *job, const tile *t, const survey *found, dyad_draw draw,
                     int64_t channels, channel_scratch *scratch)
{
    const double rounded_up = 1.001;
    const random_stream stream = dyad_stream(job, draw);
    profile_lap(job->profile, PART_PROBABILITIES);
    const uint16_t least =
        LANE_NAME(random_fill)(&stream, (uint32_t)t->first, t->places, scratch->coarse);
    profile_lap(job->profile, PART_RANDOM);
    const double bound =
        rounded_up * (double)channels * probability_bound(job, found, draw_exit(draw));
    return job->variant == VARIANT_EAGER || !(least * 0x1p-16 > bound);
}

static void move(const dyad_job *job, const constants *k, const tile *t, dyad_draw draw,
                 int64_t channels, int32_t *arrivals, channel_scratch *scratch)
{
    find_probabilities(job, k, t, draw_exit(draw), scratch);
    profile_lap(job->profile, PART_PROBABILITIES);
    LANE_NAME(binomial_move)
    (&(binomial_row){.stream = dyad_stream(job, draw),
                     .first_item = (uint32_t)t->first,
                     .count = t->places,
                     .coarse = scratch->coarse,
                     .pools = scratch->staying,
                     .arrivals = arrivals,
                     .from_pool = draw_from(draw),
                     .to_pool = draw_to(draw),
                     .max_trials = (int)channels,
                     .table = draw_exit(draw) == EXIT_CLOSING ? &job->setup->closing : NULL,
#ifdef REAL_IS_DOUBLE
                     .p = scratch->p_rounded,
                     .p_unrounded = scratch->p,
#else
                     .p = scratch->p,
#endif
                     .no_early_exit = job->variant == VARIANT_EAGER});
    profile_lap(job->profile, PART_SAMPLING);
}

static void fill_ltype_pools(const dyad_setup *setup, const tile *t, int32_t *pools)
{
    const int32_t usual = (int32_t)setup->p.ltype_channels;
    const int16_t *counts = setup->maps[CHANNEL_LTYPE].counts;
    const int first = t->first, dyads = t->dyads;
    if (counts)
        for (int i = 0; i < dyads; i++)
            pools[i] = counts[first + i] == UNMAPPED ? usual : counts[first + i];
    else
        FOR_LANES (i, t->places, LANE_FLOATS)
            v_store(pools + i, (vint){0} + usual);
    for (int i = dyads; i < t->places; i++)
        pools[i] = 0;
}

static void open_ltype_channels(const dyad_job *job, const constants *k, const tile *t,
                                const survey *found, channel_scratch *scratch)
{
    const int64_t channels = job->setup->most_channels[CHANNEL_LTYPE];
    if (!scratch->ltype_all_shut)
        FOR_LANES (i, job->setup->grid.count < TILE ? t->places : TILE, LANE_FLOATS)
            v_store(scratch->ltype_open + i, (vint){0});
    scratch->ltype_all_shut = true;
    for (dyad_draw draw = DRAW_LTYPE; draw <= DRAW_LTYPE_PHOSPHORYLATED; draw++) {
        if (!may_move(job, t, found, draw, channels, scratch))
            continue;
        if (scratch->ltype_all_shut) {
            fill_ltype_pools(job->setup, t, scratch->staying);
            scratch->ltype_all_shut = false;
        }
        move(job, k, t, draw, channels, scratch->ltype_open, scratch);
    }
}

static void move_ryrs(const dyad_job *job, const constants *k, const tile *t, const survey *found,
                      channel_scratch *scratch)
{
    const int64_t channels = job->setup->most_channels[CHANNEL_RYR];
    bool any_drawn = false;
    for (dyad_draw draw = DRAW_C1_O1; draw <= DRAW_C3_O1; draw++) {
        const bool recovery = draw == DRAW_C2_C1 || draw == DRAW_C3_O1;
        const bool possible =
            found->occupied[draw_from(draw)] && (!recovery || found->any_recovered);
        if (!(possible || job->variant == VARIANT_EAGER) ||
            !may_move(job, t, found, draw, channels, scratch))
            continue;
        if (!any_drawn)
            FOR_TILE (t, LANE_FLOATS) {
                v_store(scratch->staying + i, v_load(group->ryr + at));
                v_store(scratch->arrivals + i, (vint){0});
            }
        any_drawn = true;
        move(job, k, t, draw, channels, scratch->arrivals, scratch);
    }
    if (any_drawn)
        FOR_TILE (t, LANE_FLOATS)
            v_store(group->ryr + at,
                    v_add_wrapping(v_load(scratch->staying + i), v_load(scratch->arrivals + i)));
    profile_lap(job->profile, PART_SAMPLING);
}

/* Leaves phi and ltype_open in the scratch, and returns the sum of active CaMK. */
static real advance_channels(const dyad_job *job, const constants *k, const tile *t,
                             channel_scratch *scratch)
{
    survey found;
    advance_signals(k, t, scratch, &found);
    survey_ryrs(job, t, &found);
    open_ltype_channels(job, k, t, &found, scratch);
    move_ryrs(job, k, t, &found, scratch);
    return found.active_camk_sum;
}

#endif
