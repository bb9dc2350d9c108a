/* Reading functions that are fitted as straight pieces, all of them in one row for each piece.
 *
 * A row holds, for each LANE_FLOATS functions, their values at the piece's low end and then their
 * rises over it. */
#ifndef LANE_ROWS_H
#define LANE_ROWS_H

#include "lane/lane.h"

/* Where the cells of one vector are. */
typedef struct {
    const char *rows;
    const float *starts; /* of their rows, in bytes, as the bits of integers */
    const float *parts;  /* of the way across their pieces */
    bool share_a_row;    /* as cells at rest do */
} row_places;

LANE_INLINE const float *row_of(row_places cells, int lane)
{
    uint32_t start;
    __builtin_memcpy(&start, cells.starts + lane, sizeof start);
    return (const float *)(cells.rows + start);
}

/* `starts` is a vector's place in a group, and the parts are in the group that follows. */
LANE_INLINE row_places row_places_at(const void *rows, const float *starts)
{
    int32_t first;
    __builtin_memcpy(&first, starts, sizeof first);
    const vint differences = v_bits_of_float(v_load(starts)) ^ first;
    return (row_places){rows, starts, starts + LANE_GROUP,
                        !v_any(v_lt_int((vint){0}, differences))};
}

/* The functions from `first`, which is a multiple of their number. */
LANE_INLINE void read_rows(row_places cells, size_t first, vfloat values[LANE_FLOATS])
{
    if (cells.share_a_row) {
        const float *row = row_of(cells, 0) + 2 * first;
#pragma GCC unroll 16
        for (int k = 0; k < LANE_FLOATS; k++)
            values[k] = v_fma(v_load(cells.parts), row[LANE_FLOATS + k], row[k]);
        return;
    }
    /* A vector of functions for each cell, turned into a vector of cells for each function. */
#pragma GCC unroll 16
    for (int k = 0; k < LANE_FLOATS; k++) {
        const float *row = row_of(cells, k) + 2 * first;
        values[k] = v_fma(v_load(row + LANE_FLOATS), cells.parts[k], v_load(row));
    }
    v_transpose(values);
}

#endif
