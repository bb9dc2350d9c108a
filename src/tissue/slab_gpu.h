/* What the host and a device both know of a slab. Nodes are given by their places in its arrays. */
#ifndef TISSUE_SLAB_GPU_H
#define TISSUE_SLAB_GPU_H

#include "cells/field_gpu.h"
#include "measure/activation_node.h"

enum { SLAB_GROUP_SIZE = 128 };

typedef struct {
    int64_t origin; /* the node at place 0, a multiple of a web's groups */
    int32_t first;  /* the slab's own first place */

    /* Of a box. */
    int32_t axes, size[3], first_at[3], mirrors_at_walls;
    double weight[3];

    double sweep_factor, rate_factor; /* for a web's inflow; the second also for a box's change */
} slab_stencil;

typedef struct {
    int32_t begin, end;
    int32_t step;     /* from the start of the pass */
    int32_t measures; /* it is the step's last */
    double from_ms, to_ms;
    activation_levels levels;
} slab_sweep;

#endif
