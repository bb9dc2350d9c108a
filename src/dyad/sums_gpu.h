/* Sums over a cell's dyads on a device, in the processor's order: 16 places within a tile, then
 * those by halves, and then tile by tile in double precision. A barrier stands between writing a
 * strip's terms, adding them, and closing the strip. */
#ifndef DYAD_SUMS_GPU_H
#define DYAD_SUMS_GPU_H

#include "dyad/lot_gpu.h"
#include "lane/real.h"

enum { TILE_STRIPS = TILE / STRIP, NO_LATER_TERMS = -1 };

typedef struct {
    real terms[STATE_MEANS][STRIP + LANE_GROUP]; /* padded, so that two sums use other banks */
    real later[TILE];                            /* one sum's further terms, after all the tile's */
    real places[STATE_MEANS][LANE_GROUP];
} strip_sums;

LANE_INLINE bool ends_tile(int strip, int strips)
{
    return strip % TILE_STRIPS == TILE_STRIPS - 1 || strip == strips - 1;
}

/* An item takes one place of one of the first `count` sums. */
LANE_INLINE void add_strip(GPU_LOCAL strip_sums *sums, int count, int with_later, int strip,
                           int strips)
{
    const int which = gpu_local_id(0) / LANE_GROUP, place = gpu_local_id(0) % LANE_GROUP;
    if (which >= count)
        return;
    real sum = strip % TILE_STRIPS > 0 ? sums->places[which][place] : 0;
    for (int i = 0; i < STRIP; i += LANE_GROUP)
        sum += sums->terms[which][i + place];
    if (which == with_later && ends_tile(strip, strips))
        for (int i = 0; i < (strip % TILE_STRIPS + 1) * STRIP; i += LANE_GROUP)
            sum += sums->later[i + place];
    sums->places[which][place] = sum;
}

/* Item i gets what the strip adds to the total of sum i. */
LANE_INLINE double close_strip(GPU_LOCAL const strip_sums *sums, int count, int strip, int strips)
{
    if (gpu_local_id(0) >= count || !ends_tile(strip, strips))
        return 0;
    lane_sum tile;
    for (int place = 0; place < LANE_GROUP; place++)
        tile.parts[place] = sums->places[gpu_local_id(0)][place];
    return lane_sum_total(&tile);
}

#endif
