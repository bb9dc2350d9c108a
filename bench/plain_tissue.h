/* Tissue of plain cells, with a 5- or 7-point stencil: one loop over all nodes for each stage. */
#ifndef BENCH_PLAIN_TISSUE_H
#define BENCH_PLAIN_TISSUE_H

#include "base/error.h"
#include "grid/grid.h"
#include "plain_cells.h"

/* A wave from one pulse at t = 0, in the corner at the origin. */
typedef struct {
    const plain_cell *cell;
    grid grid;
    double D_mm2_per_ms[3], dt_ms;
    int64_t stimulated_nodes; /* along each axis */
    double stimulus_ms, stimulus_A_per_F;
} plain_problem;

typedef struct {
    plain_problem problem;
    int64_t step;
    char *states;
    double *V_mV, *reacted_mV;
    double *activation_ms; /* the first rise through 0 mV; NaN until then */
} plain_tissue;

/* Call plain_tissue_close whether or not this succeeds. */
myo_status plain_tissue_open(const plain_problem *problem, plain_tissue *out, myo_error *error);

/* Returns the node-steps that it took. */
double plain_tissue_advance(plain_tissue *tissue, double duration_ms);

void plain_tissue_close(plain_tissue *tissue);

#endif
