/* The potential that the tissue's currents make at points in an unbounded, uniform conductor:
 * the integral of div(D grad V) / r. */
#ifndef MEASURE_LEAD_FIELD_H
#define MEASURE_LEAD_FIELD_H

#include "base/exact_sum.h"
#include "device/team.h"
#include "grid/coupling.h"
#include "grid/halo.h"
#include "lane/isa.h"
#include "measure/lead_block.h"

typedef struct {
    double mm[3];
} lead_point;

/* The sum of source / distance, at a place in the block's own terms. */
typedef double lead_kernel(const lead_block *block, const float place[3]);
ISA_DECLARE(lead_kernel, lead_kernel);

/* Zero is the empty one. A block is summed by the rank that owns its first node. */
typedef struct {
    const coupling *links;
    const lead_point *points;
    int count;
    lead_kernel *kernel;
    team_range blocks;
    double *sums;      /* for each of those, at each point */
    bool *is_given;    /* for each of them: a device writes its sums, before they are integrated */
    exact_sum *totals; /* at each point */
    halo around;
    double *lent_rates; /* partial, by node: those of blocks that reach into another rank */
} lead_field;

/* For each of the rank's nodes. */
static inline double lead_field_node_bytes(int count)
{
    return (double)sizeof(double) * count / LEAD_BLOCK_NODES;
}

/* Collective. The coupling and the points outlive it. */
myo_status lead_field_start(lead_field *self, const coupling *links, const lead_point *points,
                            int count, myo_error *error);

/* Both return the place of the block's first node. A shape has the sources for rates of 1. The real
 * ones are those of the turn that was integrated last. */
grid_node lead_field_shape(const lead_field *self, int64_t index, lead_block *block);
grid_node lead_field_fill(const lead_field *self, int64_t turn, int64_t index, lead_block *block);

/* A point in the terms of the block that begins at `origin`. */
void lead_field_place(const lead_field *self, lead_point point, grid_node origin, float place[3]);

/* For a device: a block whose sources are for rates of 1, and each point in the block's own terms.
 */
void lead_field_describe(const lead_field *self, int64_t index, lead_block *block,
                         float (*places)[3]);

/* Collective. The whole team calls it, and its member 0 receives the status, and the integral at
 * each point in mV mm^2/ms. */
myo_status lead_field_integrate(lead_field *self, const team_member *member, int64_t turn,
                                double *integrals, myo_error *error);

void lead_field_free(lead_field *self);

#endif
