/* What the host and a device both know of a lot of dyad cells. */
#ifndef DYAD_LOT_GPU_H
#define DYAD_LOT_GPU_H

#include "dyad/membrane.h"
#include "lane/random.h"

enum {
    STRIP = RANDOM_BLOCK, /* a group of so many items goes through a cell, with a dyad each */
    STATE_MEANS = MEAN_COUNT - FEEDBACK_COUNT,
    CELL_STEP_BYTES = 768 /* at most, for what a cell's kernels hand each other */
};

/* All of a cell but its voltage and its dyads. */
typedef struct {
    double membrane[MEMBRANE_STATES];
    int64_t node;
    int32_t setup, sample; /* indices; the second is -1 unless it is watched */
} lot_cell;

typedef struct {
    double currents[CURRENT_COUNT], Na_i, K_i;
    double totals[STATE_MEANS]; /* over the dyads */
} lot_sample;

typedef struct {
    int32_t cells, step;
    int32_t dyads, row, plane; /* the last two are strides */
    int32_t lag;               /* the strips by which diffusion trails the reaction */
    int32_t ring; /* the places, a power of two, in which each diffusing field waits for it */
} lot_shape;

#endif
