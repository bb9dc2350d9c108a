/* The random part of a tile's step: which L-type channels open, and which RyRs change state.
 * A draw that cannot move anything in the tile costs nothing, not even its random numbers. */
#ifndef DYAD_TUNED_CHANNELS_H
#define DYAD_TUNED_CHANNELS_H

#include <stdalign.h>

#include "dyad/tuned_equations.h"
#include "dyad/tuned_state.h"

typedef struct {
    alignas(LANE_ALIGNMENT) real p[TILE];
#ifdef REAL_IS_DOUBLE
    float rounded[TILE];
#endif
} probabilities;

typedef struct {
    probabilities first_exit, second_exit, opening;
    real phi[TILE];           /* the phosphorylated fraction */
    int32_t ltype_open[TILE]; /* unphosphorylated in the first byte, the others in the second */
    int32_t staying[TILE];    /* channels that have not moved in this step */
    int32_t arrivals[TILE];   /* RyRs that have */
    uint16_t coarse[TILE];
} channel_scratch;

LANE_INLINE void store_probability(probabilities *to, int i, vreal p)
{
    v_store(to->p + i, p);
#ifdef REAL_IS_DOUBLE
    v_store_narrowed(to->rounded + i, p);
#endif
}

LANE_INLINE vreal pool_at(const int32_t *pools, int pool)
{
    return v_real_from_int(v_load_real_int(pools) >> 8 * pool & 0xff);
}

/* Draws for the row's pools, with the given probabilities or else those of closing. */
static bool draw(const dyad_job *job, dyad_draw which, int from, int to, const probabilities *p,
                 binomial_row *row, channel_scratch *scratch)
{
    row->stream = dyad_stream(job, which);
    row->from_pool = from;
    row->to_pool = to;
    row->table = p ? NULL : &job->setup->closing;
#ifdef REAL_IS_DOUBLE
    row->p = p ? p->rounded : NULL;
    row->p_unrounded = p ? p->p : NULL;
#else
    row->p = p ? p->p : NULL;
#endif
    profile_lap(job->profile, PART_PROBABILITIES);
    LANE_NAME(random_fill)(&row->stream, row->first_item, row->count, scratch->coarse);
    profile_lap(job->profile, PART_RANDOM);
    const bool moved = LANE_NAME(binomial_move)(row);
    profile_lap(job->profile, PART_SAMPLING);
    return moved;
}

static binomial_row row_of(const dyad_job *job, const tile *t, int64_t channels, int32_t *arrivals,
                           channel_scratch *scratch)
{
    return (binomial_row){.first_item = (uint32_t)t->first,
                          .count = t->places,
                          .coarse = scratch->coarse,
                          .pools = scratch->staying,
                          .arrivals = arrivals,
                          .max_trials = (int)channels,
                          .no_early_exit = job->variant == VARIANT_EAGER};
}

/* Advances CaMK and the L-type inactivation, and returns the sum of active CaMK. */
static real advance_signals(const constants *k, const tile *t, channel_scratch *scratch)
{
    lane_sum active_sum = {0};
    FOR_TILE (t, LANE_REALS) {
        const vreal c_ds = v_load(group->c_ds + at);
        vreal trap = v_load(group->trap + at);
        const vreal active = advance_camk(k, c_ds, &trap);
        v_store(group->trap + at, trap);
        v_store(scratch->phi + i, active / (active + k->K_CaMK));
        v_store(group->nca + at, advance_nca(k, c_ds, v_load(group->nca + at)));
        lane_sum_add(&active_sum, at, active);
    }
    return lane_sum_total(&active_sum);
}

static void open_ltype_channels(const dyad_job *job, const constants *k, const tile *t,
                                channel_scratch *scratch)
{
    FOR_TILE (t, LANE_REALS) {
        const vreal phi = v_load(scratch->phi + i), nca = v_load(group->nca + at);
        const vreal first = ltype_opening(k, phi, nca);
        store_probability(&scratch->first_exit, i, first);
        store_probability(&scratch->second_exit, i,
                          ltype_phosphorylated_opening(k, phi, nca) / (1 - first));
    }
    const int32_t channels = (int32_t)job->setup->p.ltype_channels;
    FOR_LANES (i, t->places, LANE_FLOATS) {
        v_store(scratch->staying + i, (vint){0} + channels);
        v_store(scratch->ltype_open + i, (vint){0});
    }
    for (int i = t->dyads; i < t->places; i++)
        scratch->staying[i] = 0;

    binomial_row row = row_of(job, t, channels, scratch->ltype_open, scratch);
    draw(job, DRAW_LTYPE, 0, 0, &scratch->first_exit, &row, scratch);
    draw(job, DRAW_LTYPE_PHOSPHORYLATED, 0, 1, &scratch->second_exit, &row, scratch);
}

/* What can happen to the RyRs of a tile. */
typedef struct {
    bool occupied[RYR_STATES], any_recovered;
} ryr_survey;

/* Also runs the refractory clocks, and readies the pools for the draws. */
static ryr_survey survey_ryrs(const dyad_job *job, const tile *t, channel_scratch *scratch)
{
    const vint threshold = (vint){0} + (int32_t)job->setup->p.firing_threshold;
    const vint step = (vint){0} + job->step;
    vint occupied = {0}, earliest = step;
    FOR_TILE (t, LANE_FLOATS) {
        const vint ryr = v_load(group->ryr + at);
        const vmask firing = v_lt_int(threshold, ryr >> 8 * RYR_O1 & 0xff);
        const vint fired = v_select_int(firing, step, v_load(group->fired_step + at));
        v_store(group->fired_step + at, fired);
        v_store(scratch->staying + i, ryr);
        v_store(scratch->arrivals + i, (vint){0});
        occupied |= ryr;
        earliest = v_min_int(earliest, fired);
    }
    const bool eager = job->variant == VARIANT_EAGER;
    ryr_survey survey = {.any_recovered =
                             eager ||
                             v_any(v_lt_int(earliest, step - job->setup->refractory_steps + 1))};
    for (int s = 0; s < RYR_STATES; s++)
        survey.occupied[s] = eager || v_any(v_lt_int((vint){0}, occupied >> 8 * s & 0xff));
    return survey;
}

/* The second exit of a state: inhibition from the upper row, recovery from the lower. */
LANE_INLINE void find_second_exit(const dyad_job *job, const constants *k, const tile *t,
                                  bool inhibition, bool after_opening, channel_scratch *scratch)
{
    const int32_t last_recovered = job->step - job->setup->refractory_steps;
    FOR_TILE (t, LANE_REALS) {
        const vreal first = after_opening ? v_load(scratch->opening.p + i) : k->close_dt;
        vreal p = ryr_second_exit(k, inhibition, v_load(group->c_jsr + at), first);
        if (!inhibition) {
            const vreal_int spare = last_recovered - v_load_real_int(group->fired_step + at);
            p = v_select(v_ge(v_real_from_int(spare), 0), p, 0);
        }
        store_probability(&scratch->second_exit, i, p);
    }
}

static void move_ryrs(const dyad_job *job, const constants *k, const tile *t,
                      channel_scratch *scratch)
{
    const ryr_survey survey = survey_ryrs(job, t, scratch);
    const probabilities *opening = &scratch->opening, *second = &scratch->second_exit;
    FOR_TILE (t, LANE_REALS)
        store_probability(&scratch->opening, i, ryr_opening(k, v_load(group->c_ds + at)));

    binomial_row row = row_of(job, t, job->setup->p.ryrs, scratch->arrivals, scratch);
    bool moved = false;
    if (survey.occupied[RYR_C1]) {
        moved |= draw(job, DRAW_C1_O1, RYR_C1, RYR_O1, opening, &row, scratch);
        find_second_exit(job, k, t, true, true, scratch);
        moved |= draw(job, DRAW_C1_C2, RYR_C1, RYR_C2, second, &row, scratch);
    }
    if (survey.occupied[RYR_O1]) {
        moved |= draw(job, DRAW_O1_C1, RYR_O1, RYR_C1, NULL, &row, scratch);
        find_second_exit(job, k, t, true, false, scratch);
        moved |= draw(job, DRAW_O1_C3, RYR_O1, RYR_C3, second, &row, scratch);
    }
    if (survey.occupied[RYR_C2])
        moved |= draw(job, DRAW_C2_C3, RYR_C2, RYR_C3, opening, &row, scratch);
    if (survey.occupied[RYR_C2] && survey.any_recovered) {
        find_second_exit(job, k, t, false, true, scratch);
        moved |= draw(job, DRAW_C2_C1, RYR_C2, RYR_C1, second, &row, scratch);
    }
    if (survey.occupied[RYR_C3])
        moved |= draw(job, DRAW_C3_C2, RYR_C3, RYR_C2, NULL, &row, scratch);
    if (survey.occupied[RYR_C3] && survey.any_recovered) {
        find_second_exit(job, k, t, false, false, scratch);
        moved |= draw(job, DRAW_C3_O1, RYR_C3, RYR_O1, second, &row, scratch);
    }
    if (moved)
        FOR_TILE (t, LANE_FLOATS)
            v_store(group->ryr + at,
                    v_add_wrapping(v_load(scratch->staying + i), v_load(scratch->arrivals + i)));
    profile_lap(job->profile, PART_SAMPLING);
}

#endif
