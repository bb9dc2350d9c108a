/* Which node each cell of a batch stands at, where a batch has only some of the nodes.
 *
 * Cells are in the order of their nodes. The nodes are cut into blocks, and a batch that works on
 * whole vectors gets spare cells at the end of each, so that any range of blocks is a range of
 * whole vectors. A spare cell follows the voltage of the last real one, and acts on nothing.
 *
 * A rank lists only its own nodes, so its first and last blocks may be partial. */
#ifndef TISSUE_ROSTER_H
#define TISSUE_ROSTER_H

#include "cells/cells.h"
#include "tissue/geometry.h"

enum { ROSTER_MAX_BLOCK = 1024 };

/* Consecutive cells at consecutive nodes of one block. */
typedef struct {
    int64_t node, cell, length;
} roster_span;

typedef struct {
    cell_census census;
    int64_t cell_count; /* the spare ones included */
    roster_span *spans; /* and an empty one after the last; NULL if cell i is at node origin + i */
    int64_t span_count;
    int64_t origin; /* where the first block begins, or without spans the first cell stands */
    int64_t block;
    int64_t *block_spans; /* the first of each block, and then span_count */
    uint16_t *places;     /* of each cell's node within its block */

    /* From a cell's index to the one that it has in a process alone: in the first block, and in
     * the later ones. */
    int64_t first_shift, later_shift;
} roster;

/* In nodes. It depends on nothing but the body, and is a power of two. */
int64_t roster_block(const body *nodes);

/* A cell at each of the nodes. */
roster roster_of_all(team_range nodes);

/* What a batch is to be given: NULL if cell i stands at node i. */
static inline const cell_census *roster_census(const roster *self)
{
    return self->spans || self->origin > 0 ? &self->census : NULL;
}

/* Collective. For the muscle that has the cell of a region, or with -1 that of the study. It needs
 * roster_free also after a failure. */
myo_status roster_build(const geometry *tissue, int region_index, bool has_spares, roster *out,
                        myo_error *error);

/* The spans of the blocks that hold these nodes. Both ends must be those of blocks, or of the
 * rank's nodes. */
static inline team_range roster_spans_at(const roster *self, team_range nodes)
{
    return (team_range){self->block_spans[(nodes.begin - self->origin) / self->block],
                        self->block_spans[(nodes.end - 1 - self->origin) / self->block + 1]};
}

/* The cells of those nodes, whether or not there are spans. */
static inline team_range roster_cells_at(const roster *self, team_range nodes)
{
    if (nodes.begin == nodes.end)
        return (team_range){0};
    if (!self->spans)
        return (team_range){nodes.begin - self->origin, nodes.end - self->origin};
    const team_range spans = roster_spans_at(self, nodes);
    return (team_range){self->spans[spans.begin].cell, self->spans[spans.end].cell};
}

/* The span that holds a cell, or that a spare one follows. */
const roster_span *roster_span_of(const roster *self, int64_t cell);

/* -1 if the node has no cell of this batch. */
int64_t roster_cell_at(const roster *self, int64_t node);

/* Between a field by node, and values[0], values[1], ... for a range of cells. `span` is that of
 * the first. */
void roster_gather(const roster_span *span, team_range cell_range, const double *field,
                   double *values);
void roster_scatter(const roster_span *span, team_range cell_range, const double *values,
                    double *field);

/* The same for all the cells of a range of blocks. */
void roster_gather_blocks(const roster *self, team_range nodes, const double *field,
                          double *values);
void roster_scatter_blocks(const roster *self, team_range nodes, const double *values,
                           double *field);

double roster_bytes(const roster *self);
void roster_free(roster *self);

#endif
