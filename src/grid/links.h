/* The conductance of every link between the nodes of a body, summed from the voxels' forms. It is
 * the plain form of the stencil, from which a web is packed. */
#ifndef GRID_LINKS_H
#define GRID_LINKS_H

#include "grid/partition.h"
#include "grid/tensor.h"
#include "grid/web_layout.h"

typedef struct {
    diffusion_tensor (*at)(const void *context, int64_t node);
    const void *context;
} tensor_field;

/* Zero is the empty one. */
typedef struct {
    const body *nodes;
    const partition *part;
    int directions;            /* 2, 3, 4, 5 or 9: those that the tensors use, x first */
    int used[LINK_DIRECTIONS]; /* which they are */
    double *conductances;      /* in mm^2/ms: for each held node, those to its higher neighbours */
    int64_t *rows;             /* room for the rows around a node */
} link_table;

/* A node's links: for each direction that is used, the one ahead and then the one behind. */
typedef struct {
    int64_t node;
    double volume;                      /* in whole voxels */
    int64_t other[2 * LINK_DIRECTIONS]; /* -1 where there is no neighbour */
    double conductance[2 * LINK_DIRECTIONS];
} node_links;

/* While the table is built. */
static inline double link_table_node_bytes(int directions)
{
    return (double)(directions + 3) * sizeof(double);
}

/* Collective. It asks for the tensors of the held nodes. `out` needs link_table_free also after a
 * failure. */
myo_status link_table_build(const body *nodes, const partition *part, tensor_field tensors,
                            link_table *out, myo_error *error);
void link_table_free(link_table *self);

/* Calls `visit` for each of the rank's own nodes in order. */
void link_table_walk(const link_table *self, void (*visit)(void *context, const node_links *at),
                     void *context);

#endif
