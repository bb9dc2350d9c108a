/* A uniform box of nodes, numbered with x fastest, and blocks within it. */
#ifndef GRID_GRID_H
#define GRID_GRID_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    WALLS_AT_FACES, /* nodes are the centres of voxels, and N of them span N spacings */
    WALLS_AT_NODES  /* the outer nodes lie on the walls, and N of them span N - 1 spacings */
} grid_walls;

typedef struct {
    int64_t size[3];
    double spacing_mm;
    grid_walls walls;
} grid;

typedef struct {
    int64_t at[3];
} grid_node;

/* The nodes from `low` to `high`, both included. */
typedef struct {
    int64_t low[3], high[3];
} grid_block;

static inline int64_t grid_count(const grid *box)
{
    return box->size[0] * box->size[1] * box->size[2];
}

/* The difference in index between neighbours along an axis. */
static inline int64_t grid_stride(const grid *box, int axis)
{
    return axis == 0 ? 1 : axis == 1 ? box->size[0] : box->size[0] * box->size[1];
}

static inline int64_t grid_index(const grid *box, grid_node node)
{
    return node.at[0] + box->size[0] * (node.at[1] + box->size[1] * node.at[2]);
}

static inline grid_node grid_node_at(const grid *box, int64_t index)
{
    const int64_t row = index / box->size[0];
    return (grid_node){{index % box->size[0], row % box->size[1], row / box->size[1]}};
}

static inline grid_block grid_whole(const grid *box)
{
    return (grid_block){{0, 0, 0}, {box->size[0] - 1, box->size[1] - 1, box->size[2] - 1}};
}

/* Along any axis, from the low wall. */
static inline double grid_position_mm(const grid *box, int64_t node)
{
    return ((double)node + (box->walls == WALLS_AT_FACES ? 0.5 : 0)) * box->spacing_mm;
}

/* From wall to wall. */
static inline double grid_length_mm(const grid *box, int axis)
{
    return grid_position_mm(box, 0) + grid_position_mm(box, box->size[axis] - 1);
}

#endif
