/* What the kernels of a dyad cell hand each other within a step. */
#ifndef DYAD_CELL_STEP_GPU_H
#define DYAD_CELL_STEP_GPU_H

#include "dyad/lot_gpu.h"
#include "dyad/tuned_constants.h"

typedef struct {
    constants k;
    real cytosol[3], sr[3]; /* D dt / h^2, with the axes in storage order */
    int32_t firing_threshold, recovery_step, ltype_channels;
    double closing;
    uint64_t seed, node;
} dyad_inputs;

typedef struct {
    dyad_inputs inputs;
    double drive[DRIVE_COUNT], totals[FEEDBACK_COUNT];
} cell_step;

_Static_assert(sizeof(cell_step) <= CELL_STEP_BYTES, "the host leaves too little room");
_Static_assert(sizeof(dyad_setup) == SETUP_BYTES, "the host lays a setup out otherwise");

#endif
