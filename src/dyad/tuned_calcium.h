/* The calcium of a tile: reaction within each dyad, then diffusion between dyads. */
#ifndef DYAD_TUNED_CALCIUM_H
#define DYAD_TUNED_CALCIUM_H

#include "dyad/tuned_channels.h"

/* The fields that diffuse, as the reaction leaves them. Each pointer is at a tile's first dyad. */
typedef struct {
    real *field[DIFFUSING_FIELDS];
} reacted;

/* The next tile, or the next cell, is on its way from memory while this one computes. */
LANE_INLINE void prefetch_next_tile(const dyad_group *group, int at)
{
    const char *next = (const char *)(group + TILE / LANE_GROUP);
    for (size_t line = 0; at == 0 && line < sizeof *group; line += 64)
        __builtin_prefetch(next + line, 1, 2);
}

LANE_INLINE calcium calcium_at(const dyad_group *group, int at)
{
    return (calcium){v_load(group->c_i + at), v_load(group->c_ss + at), v_load(group->c_ds + at),
                     v_load(group->c_jsr + at), v_load(group->c_nsr + at)};
}

/* Writes c_ds and c_jsr in place and the rest to `out`. The sums are those that take_means needs.
 */
static void react(const constants *k, const tile *t, const channel_scratch *scratch, reacted out,
                  real *sums)
{
    lane_sum ltype = {0}, CaL = {0}, NaCa = {0}, c_i = {0}, pump = {0};
    FOR_TILE (t, LANE_REALS) {
        const calcium now = calcium_at(group, at);
        calcium next;
        vreal i_NaCa, saturation;
        advance_bulk(k, &now, v_load(scratch->phi + i), &next, &i_NaCa, &saturation);
        v_store(out.field[FIELD_C_I] + i, next.c_i);
        v_store(out.field[FIELD_C_NSR] + i, next.c_nsr);
        lane_sum_add(&NaCa, at, i_NaCa);
        lane_sum_add(&c_i, at, now.c_i);
        lane_sum_add(&pump, at, saturation);
    }
    FOR_TILE (t, LANE_REALS) {
        prefetch_next_tile(group, at);
        const calcium now = calcium_at(group, at);
        const vreal ltype_open = ltype_weighted(k, pool_at(scratch->ltype_open + i, 0),
                                                pool_at(scratch->ltype_open + i, 1));
        calcium next;
        vreal i_CaL, i_NaCa;
        advance_junction(k, &now, pool_at(group->ryr + at, RYR_O1), ltype_open, &next, &i_CaL,
                         &i_NaCa);
        v_store(group->c_ds + at, next.c_ds);
        v_store(group->c_jsr + at, next.c_jsr);
        v_store(out.field[FIELD_C_SS] + i, next.c_ss);
        lane_sum_add(&ltype, at, ltype_open);
        lane_sum_add(&CaL, at, i_CaL);
        lane_sum_add(&NaCa, at, i_NaCa);
    }
    sums[MEAN_L_OPEN] = lane_sum_total(&ltype);
    sums[MEAN_ICAL] = lane_sum_total(&CaL);
    sums[MEAN_INACA] = lane_sum_total(&NaCa);
    sums[MEAN_ICAB] = lane_sum_total(&c_i);
    sums[MEAN_IPCA] = lane_sum_total(&pump);
}

/* For each axis in storage order and each dyad of a tile: D dt / h^2 towards its neighbour below
 * and above, or 0 at a wall. */
typedef struct {
    const real *below[3], *above[3];
} stencil;

LANE_INLINE neighbours weights_at(const stencil *s, int i)
{
    return (neighbours){
        {v_load(s->below[0] + i), v_load(s->below[1] + i), v_load(s->below[2] + i)},
        {v_load(s->above[0] + i), v_load(s->above[1] + i), v_load(s->above[2] + i)}};
}

LANE_INLINE vreal outflow_at(const neighbours *weights, const real *at, ptrdiff_t row,
                             ptrdiff_t plane)
{
    const neighbours around = {{v_load(at - 1), v_load(at - row), v_load(at - plane)},
                               {v_load(at + 1), v_load(at + row), v_load(at + plane)}};
    return outflow(weights, v_load(at), &around);
}

/* Reads `in` as far as one plane on both sides of the tile, and writes the state. */
static void diffuse(const constants *k, const dyad_grid *grid, const tile *t, stencil cytosol,
                    stencil sr, reacted in)
{
    const ptrdiff_t row = grid->stride[grid->order[1]], plane = grid->reach;
    FOR_TILE (t, LANE_REALS) {
        const neighbours w = weights_at(&cytosol, i);
        const real *c_i = in.field[FIELD_C_I] + i, *c_ss = in.field[FIELD_C_SS] + i;
        v_store(group->c_i + at,
                after_buffered_outflow(&k->myoplasm, v_load(c_i), outflow_at(&w, c_i, row, plane)));
        v_store(group->c_ss + at, after_buffered_outflow(&k->submembrane, v_load(c_ss),
                                                         outflow_at(&w, c_ss, row, plane)));
    }
    FOR_TILE (t, LANE_REALS) {
        const neighbours w = weights_at(&sr, i);
        const real *c_nsr = in.field[FIELD_C_NSR] + i;
        v_store(group->c_nsr + at, v_load(c_nsr) - outflow_at(&w, c_nsr, row, plane));
    }
    dyad_group *last = t->groups + t->dyads / LANE_GROUP;
    for (int i = t->dyads; i < t->places; i++)
        last->c_i[i % LANE_GROUP] = last->c_ss[i % LANE_GROUP] = last->c_nsr[i % LANE_GROUP] = 0;
}

static void sum_state(const tile *t, real *sums)
{
    lane_sum sum[MEAN_COUNT] = {0};
    FOR_TILE (t, LANE_REALS) {
        (void)i;
        lane_sum_add(&sum[MEAN_C_I], at, v_load(group->c_i + at));
        lane_sum_add(&sum[MEAN_C_DS], at, v_load(group->c_ds + at));
        lane_sum_add(&sum[MEAN_C_SS], at, v_load(group->c_ss + at));
        lane_sum_add(&sum[MEAN_C_JSR], at, v_load(group->c_jsr + at));
        lane_sum_add(&sum[MEAN_C_NSR], at, v_load(group->c_nsr + at));
        lane_sum_add(&sum[MEAN_O1], at, pool_at(group->ryr + at, RYR_O1));
        lane_sum_add(&sum[MEAN_TRAP], at, v_load(group->trap + at));
    }
#pragma GCC unroll 8
    for (int mean = FEEDBACK_COUNT; mean < MEAN_COUNT; mean++)
        sums[mean] = lane_sum_total(&sum[mean]);
}

#endif
