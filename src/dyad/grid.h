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

/* A step goes through a cell tile by tile, and does all its work on a tile while that is in the
 * first-level cache. Sums are taken tile by tile, so the size shows in the last bits. */
enum { TILE = 512 };

typedef enum { FIELD_C_I, FIELD_C_SS, FIELD_C_NSR, DIFFUSING_FIELDS } diffusing_field;

static inline int dyad_index(const dyad_grid *grid, const int64_t at[3])
{
    return (int)(at[0] * grid->stride[0] + at[1] * grid->stride[1] + at[2] * grid->stride[2]);
}

static inline int dyad_coordinate(const dyad_grid *grid, int index, int axis)
{
    return index / grid->stride[axis] % grid->size[axis];
}

#endif
