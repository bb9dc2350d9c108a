/* The grid of dyads inside a cell. */
#ifndef DYAD_GRID_H
#define DYAD_GRID_H

#include <stdint.h>

/* Dyads are stored with the shortest axis fastest. Neighbours are then close in memory, and
 * dyads that share a vector are close in the cell, so they tend to be quiet together. */
typedef struct {
    int size[3], stride[3]; /* along x, y, z */
    int order[3];           /* the axes, fastest first */
    int count;
    int reach; /* the largest stride */
} dyad_grid;

static inline int dyad_index(const dyad_grid *grid, const int64_t at[3])
{
    return (int)(at[0] * grid->stride[0] + at[1] * grid->stride[1] + at[2] * grid->stride[2]);
}

static inline int dyad_coordinate(const dyad_grid *grid, int index, int axis)
{
    return index / grid->stride[axis] % grid->size[axis];
}

#endif
