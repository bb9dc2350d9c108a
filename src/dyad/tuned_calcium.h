/* The calcium of a tile: reaction within each dyad, then diffusion between dyads. */
#ifndef DYAD_TUNED_CALCIUM_H
#define DYAD_TUNED_CALCIUM_H

#include "dyad/tuned_channels.h"

/* The fields that diffuse, as the reaction leaves them. Each pointer is at a tile's first dyad. */
typedef enum { FIELD_C_I, FIELD_C_SS, FIELD_C_NSR, DIFFUSING_FIELDS } diffusing_field;

typedef struct {
    real *field[DIFFUSING_FIELDS];
} reacted;

/* Writes c_ds and c_jsr in place and the rest to `out`. Of the sums, MEAN_ICAB gets that of c_i
 * and MEAN_IPCA that of the pump's saturation: both currents are linear in them. */
static void react(const constants *k, const tile *t, const channel_scratch *scratch, reacted out,
                  real *sums)
{
    lane_sum ltype = {0}, CaL = {0}, NaCa = {0}, c_i = {0}, pump = {0};
    FOR_TILE (t, LANE_REALS) {
        /* The next tile, or the next cell, is on its way while this one computes. */
        for (size_t line = 0; line < sizeof(dyad_group) / (LANE_GROUP / LANE_REALS); line += 64)
            __builtin_prefetch((const char *)(group + TILE / LANE_GROUP) +
                                   sizeof(dyad_group) * (size_t)at / LANE_GROUP + line,
                               1, 2);
        const calcium now = {v_load(group->c_i + at), v_load(group->c_ss + at),
                             v_load(group->c_ds + at), v_load(group->c_jsr + at),
                             v_load(group->c_nsr + at)};
        const vreal ltype_open = v_fma(k->phos_gain, pool_at(scratch->ltype_open + i, 1),
                                       pool_at(scratch->ltype_open + i, 0));
        calcium next;
        vreal i_CaL, i_NaCa_ss, i_NaCa_i, saturation;
        advance_junction(k, &now, pool_at(group->ryr + at, RYR_O1), ltype_open, &next, &i_CaL,
                         &i_NaCa_ss);
        advance_bulk(k, &now, v_load(scratch->phi + i), &next, &i_NaCa_i, &saturation);
        v_store(group->c_ds + at, next.c_ds);
        v_store(group->c_jsr + at, next.c_jsr);
        v_store(out.field[FIELD_C_I] + i, next.c_i);
        v_store(out.field[FIELD_C_SS] + i, next.c_ss);
        v_store(out.field[FIELD_C_NSR] + i, next.c_nsr);
        lane_sum_add(&ltype, at, ltype_open);
        lane_sum_add(&CaL, at, i_CaL);
        lane_sum_add(&NaCa, at, i_NaCa_i + i_NaCa_ss);
        lane_sum_add(&c_i, at, now.c_i);
        lane_sum_add(&pump, at, saturation);
    }
    sums[MEAN_L_OPEN] = lane_sum_total(&ltype);
    sums[MEAN_ICAL] = lane_sum_total(&CaL);
    sums[MEAN_INACA] = lane_sum_total(&NaCa);
    sums[MEAN_ICAB] = lane_sum_total(&c_i);
    sums[MEAN_IPCA] = lane_sum_total(&pump);
}

/* For each axis in storage order, 1 where a dyad has a neighbour below or above, and 0 at a wall.
 */
typedef struct {
    vreal lambda_cytosol[3], lambda_sr[3];
    int stride[3];
    const real *below[3], *above[3];
} stencil;

LANE_INLINE vreal inflow(const stencil *s, const vreal *lambda, const real *field, int i)
{
    const vreal own = v_load(field + i);
    vreal total = own;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const vreal below = v_load(field + i - s->stride[axis]) - own;
        const vreal above = v_load(field + i + s->stride[axis]) - own;
        const vreal both =
            v_fma(below, v_load(s->below[axis] + i), above * v_load(s->above[axis] + i));
        total = axis == 0 ? both * lambda[0] : v_fma(both, lambda[axis], total);
    }
    return total;
}

/* Reads `in` as far as the largest stride on both sides of the tile, and writes the state. */
static void diffuse(const constants *k, const tile *t, const stencil *s, reacted in)
{
    FOR_TILE (t, LANE_REALS) {
        const vreal c_i = v_load(in.field[FIELD_C_I] + i), c_ss = v_load(in.field[FIELD_C_SS] + i);
        const vreal into_i = inflow(s, s->lambda_cytosol, in.field[FIELD_C_I], i);
        const vreal into_ss = inflow(s, s->lambda_cytosol, in.field[FIELD_C_SS], i);
        const vreal into_nsr = inflow(s, s->lambda_sr, in.field[FIELD_C_NSR], i);
        v_store(group->c_i + at, v_fma(into_i, free_share(&k->myoplasm, c_i), c_i));
        v_store(group->c_ss + at, v_fma(into_ss, free_share(&k->submembrane, c_ss), c_ss));
        v_store(group->c_nsr + at, v_load(in.field[FIELD_C_NSR] + i) + into_nsr);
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
