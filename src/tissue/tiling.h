/* The sizes of the passes of passes.h. None of them changes a result. */
#ifndef TISSUE_TILING_H
#define TISSUE_TILING_H

#include <stdint.h>

#include "device/machine.h"

enum { TILING_MAX_DEPTH = 15 };

/* Lengths are in nodes, and are multiples of `unit`. */
typedef struct {
    int64_t depth; /* the most steps in a pass; 0 if the team must take each step together */
    int64_t unit, units, tiles;
    int64_t window; /* what one call of a stage takes */
    int64_t lag;    /* from one sweep of diffusion to the next */
} tiling;

/* What a pass goes over. */
typedef struct {
    int64_t count, grain, reach; /* in nodes */
    int64_t substeps;
    double node_bytes;
    int threads;
} tiling_request;

tiling tiling_for(const tiling_request *work, const machine *use);

/* Where a tile begins. The last one ends at or just after the last node. */
static inline int64_t tiling_border(const tiling *cut, int64_t tile)
{
    return cut->units * tile / cut->tiles * cut->unit;
}

#endif
