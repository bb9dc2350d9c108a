/* What is fixed for a batch of dyad cells: parameters, the grid, and constants derived from them.
 */
#ifndef DYAD_SETUP_H
#define DYAD_SETUP_H

#include "cells/cells.h"
#include "dyad/parameters.h"
#include "lane/binomial.h"

/* The step is part of the model, and its figures were all made at this one. */
#define DYAD_REFERENCE_DT_MS 0.05

enum { DYAD_MAX_PER_CELL = 100000000, DYAD_MAX_STEPS = 1000000000 };

/* Dyads are stored with the shortest axis fastest. Neighbours are then close in memory, and
 * dyads that share a vector are close in the cell, so they tend to be quiet together. */
typedef struct {
    int size[3], stride[3]; /* along x, y, z */
    int order[3];           /* the axes, fastest first */
    int count;
    int reach; /* the largest stride */
} dyad_grid;

typedef enum { START_QUIET, START_STANDARD } dyad_start;

typedef struct {
    dyad_parameters p;
    dyad_grid grid;
    dyad_start start;
    double dt;
    uint64_t seed;
    int32_t refractory_steps;
    int32_t quiet_fired_step; /* what a quiet start gives to dyad_state's fired_step */

    double v_cell;                          /* uL */
    double v_i, v_ss, v_nsr, v_jsr;         /* one dyad's share, uL */
    double charge_to_calcium;               /* times a current and over a volume, a flux in mM/ms */
    double charge_to_monovalent;            /* times a current, the flux of Na or K in mM/ms */
    double lambda_cytosol[3], lambda_sr[3]; /* D dt / h^2 along x, y, z */
    binomial_table closing;                 /* of O1 to C1, and of C3 to C2 */
} dyad_setup;

/* Reads and checks a study's `cell` map. */
myo_status dyad_setup_read(doc_node *cell, const cells_request *request, dyad_setup *out,
                           myo_error *error);

/* Writes the keys of that map as Markdown. */
void dyad_setup_describe(text *out);

static inline int dyad_index(const dyad_grid *grid, const int64_t at[3])
{
    return (int)(at[0] * grid->stride[0] + at[1] * grid->stride[1] + at[2] * grid->stride[2]);
}

static inline int dyad_coordinate(const dyad_grid *grid, int index, int axis)
{
    return index / grid->stride[axis] % grid->size[axis];
}

#endif
