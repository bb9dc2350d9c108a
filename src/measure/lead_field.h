/* The potential that the tissue's currents make at points in an unbounded, uniform conductor:
 * the integral of div(D grad V) / r. */
#ifndef MEASURE_LEAD_FIELD_H
#define MEASURE_LEAD_FIELD_H

#include "device/team.h"
#include "grid/coupling.h"
#include "lane/isa.h"

enum { LEAD_BLOCK_NODES = 1024 };

typedef struct {
    double mm[3];
} lead_point;

/* Consecutive nodes, padded with empty sources to whole groups. Places are in spacings from the
 * first node, so that floats hold them exactly. */
typedef struct {
    _Alignas(64) float place[3][LEAD_BLOCK_NODES];
    float source[LEAD_BLOCK_NODES];
    int count;
} lead_block;

/* The sum of source / distance, at a place in the block's own terms. */
typedef double lead_kernel(const lead_block *block, const float place[3]);
ISA_DECLARE(lead_kernel, lead_kernel);

/* Zero is the empty one. */
typedef struct {
    const body *nodes;
    const lead_point *points;
    int count;
    lead_kernel *kernel;
    double *sums; /* for each block, at each point */
} lead_field;

double lead_field_bytes(const body *nodes, int count);

/* The body and the points outlive it. */
myo_status lead_field_start(lead_field *self, const body *nodes, const lead_point *points,
                            int count, lane_isa isa, myo_error *error);

/* The whole team calls it, and rank 0 receives the integral at each point, in mV mm^2/ms. */
void lead_field_integrate(lead_field *self, const team_member *member, const coupling *links,
                          int64_t turn, double *integrals);

void lead_field_free(lead_field *self);

#endif
