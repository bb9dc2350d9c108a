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
    team_range span; /* whole units: around the nodes, but at a border within them */
    bool has_border[2];
    int64_t window; /* what one call of a stage takes */
    int64_t lag;    /* from one sweep of diffusion to the next */
} tiling;

/* What a pass goes over. */
typedef struct {
    team_range nodes;
    int64_t origin;       /* from which grains count */
    int64_t grain, reach; /* in nodes */
    int64_t substeps;
    double node_bytes;
    int threads;
    bool has_border[2]; /* with another rank, at the low end and the high one */
} tiling_request;

tiling tiling_for(const tiling_request *work, const machine *use);

/* Where a tile begins in a pass of so many sweeps. A border gets a half tile. At an end without
 * one, a lone tile reaches so far out that it need not narrow. */
static inline int64_t tiling_border(const tiling *cut, int64_t sweeps, int64_t tile)
{
    int64_t margins[2];
    for (int side = 0; side < 2; side++)
        margins[side] = (cut->has_border[side] ? 1 : cut->tiles == 1 ? -1 : 0) * sweeps * cut->lag;
    const int64_t units = (range_length(cut->span) - margins[0] - margins[1]) / cut->unit;
    return cut->span.begin + margins[0] + units * tile / cut->tiles * cut->unit;
}

#endif
