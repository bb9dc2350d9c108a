/* Several steps in one pass over the fields, so that a node is used many times while it is in the
 * cache. A front moves along z, and each step trails the one before it by a plane. Threads take
 * tiles of rows, which narrow by a row at each step, and then the wedges that are left between
 * them. */
#ifndef FDTD_PASSES_H
#define FDTD_PASSES_H

#include "fdtd/rows.h"

typedef struct {
    const yee_fields *fields;
    const yee_kernels *kernels;
    int threads;
    int64_t tiles;
} yee_passes;

/* For the layout. It is the same on all ranks, whatever their threads. */
static inline int64_t passes_most_depth(const machine *use)
{
    return use->steps_per_pass > 0 && use->steps_per_pass < YEE_MOST_DEPTH ? use->steps_per_pass
                                                                           : YEE_MOST_DEPTH;
}

yee_passes passes_choose(const yee_fields *fields, const machine *use);

/* The whole team takes up to the fields' depth of steps. It ends with a barrier. */
void passes_take(const yee_passes *self, const team_member *member, const yee_step *steps,
                 int64_t count);

/* The values of some planes: their own, or their memories of the layer of z. */
team_range fields_stretch(const yee_fields *self, team_range planes, bool of_layer);

/* The planes that go to the rank on a side, or that come from it; none at a wall. */
team_range fields_border(const yee_fields *self, int side, bool are_received);

/* Renews the planes that belong to other ranks. */
void fields_exchange(const yee_fields *self);

#endif
