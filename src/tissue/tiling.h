/* The sizes of the passes of passes.h. None of them changes a result. */
#ifndef TISSUE_TILING_H
#define TISSUE_TILING_H

#include <stdbool.h>
#include <stdint.h>

#include "device/machine.h"
#include "device/team.h"

enum { TILING_MAX_DEPTH = 15 };

/* Lengths are in nodes, and are multiples of `unit`. */
typedef struct {
    int64_t depth; /* the most steps in a pass; 0 if the team must take each step together */
    int64_t unit, tiles;
    team_range span; /* whole units: around all the nodes, or with borders within them */
    int64_t window;  /* what one call of a stage takes */
    int64_t lag;     /* from one sweep of diffusion to the next */
} tiling;

/* What a pass goes over. */
typedef struct {
    team_range nodes;
    int64_t origin;       /* from which grains count */
    int64_t grain, reach; /* in nodes */
    int64_t substeps;
    double node_bytes;
    int threads;
    bool has_borders; /* with other ranks */
} tiling_request;

tiling tiling_for(const tiling_request *work, const machine *use);

/* Where a tile begins, when `margin` is left to the borders at each end. */
static inline int64_t tiling_border(const tiling *cut, int64_t margin, int64_t tile)
{
    const int64_t units = (cut->span.end - cut->span.begin - 2 * margin) / cut->unit;
    return cut->span.begin + margin + units * tile / cut->tiles * cut->unit;
}

#endif
