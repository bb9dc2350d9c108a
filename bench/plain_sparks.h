/* The step of Chai et al. (2015) before they tuned it: five sweeps of diffusion and five of
 * reactions, through a box of bulk. */
#ifndef BENCH_PLAIN_SPARKS_H
#define BENCH_PLAIN_SPARKS_H

#include "lane/isa.h"
#include "sparks/plan.h"

/* Each array has a halo of one voxel. */
typedef struct {
    const spark_plan *plan;
    int64_t strides[4]; /* along x, y and z, and then the length of an array */
    double *fields[SPECIES], *spare;
} plain_sparks;

static inline int64_t plain_sparks_place(const plain_sparks *box, const int64_t voxel[3])
{
    return voxel[0] + 1 + (voxel[1] + 1) * box->strides[1] + (voxel[2] + 1) * box->strides[2];
}

typedef void plain_sparks_stepper(plain_sparks *box, int steps);
ISA_DECLARE(plain_sparks_stepper, plain_sparks_advance);

/* One pass of McCalpin's triad, a = b + 3 c, over three arrays in a row. */
typedef void triad_pass(double *arrays, int64_t length);
ISA_DECLARE(triad_pass, plain_triad);

#endif
