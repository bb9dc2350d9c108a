/* The tiles of a cell, and one dyad's way into them and out. */
#ifndef DYAD_TUNED_STATE_H
#define DYAD_TUNED_STATE_H

#include "dyad/group.h"
#include "dyad/kernel.h"

_Static_assert(TILE % RANDOM_BLOCK == 0 && TILE <= (int)BINOMIAL_MAX_ITEMS, "a tile is one row");

typedef struct {
    dyad_group *groups;
    int first;  /* the index of its first dyad */
    int dyads;  /* that exist */
    int places; /* with padding */
} tile;

/* Visits each vector of a tile: place `at` of `group`, which is place `i` of the tile. The
 * outermost loop runs once, and only declares the pointers. */
/* clang-format off */
#define FOR_TILE(t, width)                                                                         \
    for (dyad_group *group = (t)->groups, *end = group + (t)->places / LANE_GROUP; group;          \
         group = NULL)                                                                             \
        for (int group_first = 0; group < end; group++, group_first += LANE_GROUP)                 \
            _Pragma("GCC unroll 2")                                                                \
            for (int at = 0, i = group_first; at < LANE_GROUP; at += (width), i += (width))
/* clang-format on */

static int round_up(int count, int multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

static int tile_count(const dyad_grid *grid)
{
    return round_up(grid->count, TILE) / TILE;
}

static tile tile_at(const dyad_job *job, int number)
{
    const int first = number * TILE, rest = job->setup->grid.count - first;
    const int dyads = rest < TILE ? rest : TILE;
    return (tile){(dyad_group *)job->dyads + first / LANE_GROUP, first, dyads,
                  round_up(dyads, LANE_GROUP)};
}

static size_t cell_bytes(const dyad_grid *grid)
{
    return (size_t)round_up(grid->count, LANE_GROUP) / LANE_GROUP * sizeof(dyad_group);
}

static void put(const dyad_grid *grid, void *dyads, int index, const dyad_state *state)
{
    (void)grid;
    dyad_group *group = (dyad_group *)dyads + index / LANE_GROUP;
    const int at = index % LANE_GROUP;
    group->c_i[at] = (real)state->c_i;
    group->c_ss[at] = (real)state->c_ss;
    group->c_ds[at] = (real)state->c_ds;
    group->c_jsr[at] = (real)state->c_jsr;
    group->c_nsr[at] = (real)state->c_nsr;
    group->trap[at] = (real)state->trap;
    group->nca[at] = (real)state->nca;
    uint32_t counts = 0;
    for (int s = 0; s < RYR_STATES; s++)
        counts |= (uint32_t)state->ryr[s] << 8 * s;
    group->ryr[at] = (int32_t)counts;
    group->fired_step[at] = state->fired_step;
}

static void get(const dyad_grid *grid, const void *dyads, int index, dyad_state *state)
{
    (void)grid;
    const dyad_group *group = (const dyad_group *)dyads + index / LANE_GROUP;
    const int at = index % LANE_GROUP;
    *state = (dyad_state){
        group->c_i[at],   group->c_ss[at], group->c_ds[at], group->c_jsr[at],
        group->c_nsr[at], group->trap[at], group->nca[at],  .fired_step = group->fired_step[at]};
    for (int s = 0; s < RYR_STATES; s++)
        state->ryr[s] = (uint32_t)group->ryr[at] >> 8 * s & 0xff;
}

#endif
