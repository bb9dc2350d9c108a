/* The voxels of a box that are tissue: its nodes. They are numbered from 0 in the box's own order,
 * x fastest, and stored as runs along x, so that empty space costs nothing. */
#ifndef GRID_BODY_H
#define GRID_BODY_H

#include "base/error.h"
#include "base/ranks.h"
#include "grid/grid.h"

/* `length` nodes along x. The first is node `first`, and stands at `start`. */
typedef struct {
    int64_t first, length;
    grid_node start;
} body_run;

/* Zero is the empty one. */
typedef struct {
    grid grid;
    int64_t count, run_count;
    body_run *runs;    /* NULL if every voxel of the box is a node */
    int64_t *row_runs; /* the first run of each row (y, z), and then run_count */
} body;

/* It needs no freeing. */
body body_of_box(grid box);

static inline bool body_is_box(const body *self)
{
    return !self->runs;
}

/* Sets is_tissue[x] for each voxel of a row. Rows are asked for once each, in order. */
typedef void body_row_source(void *context, int64_t y, int64_t z, bool *is_tissue);

/* If every voxel is tissue, the result is a box. It needs body_free also after a failure. */
myo_status body_build(grid box, body_row_source *source, void *context, body *out,
                      myo_error *error);

/* Collective. The same, but each rank asks for only some of the rows. */
myo_status body_build_together(grid box, body_row_source *source, void *context, myo_ranks *ranks,
                               body *out, myo_error *error);

/* Shrinks the box to the nodes' bounds, and gives the old place of its new low corner. The nodes
 * keep their numbers. There must be at least one. */
myo_status body_trim(body *self, grid_node *corner, myo_error *error);

/* In a box, each row is a run. */
body_run body_run_at(const body *self, int64_t run);

/* The index of the run that holds a node. */
int64_t body_run_of(const body *self, int64_t node);

grid_node body_place_of(const body *self, int64_t node);

/* The part of a run that lies in a range of nodes. Its length may be 0. */
body_run body_run_within(const body *self, int64_t run, int64_t begin, int64_t end);

/* The node at a place, which may lie outside the box; -1 if there is none. */
int64_t body_find(const body *self, grid_node place);

/* The same for a whole row, which may lie outside the box: nodes[x] for each x of the box. */
void body_find_row(const body *self, int64_t y, int64_t z, int64_t *nodes);

double body_bytes(const body *self);
void body_free(body *self);

#endif
