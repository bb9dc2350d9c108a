/* The kinds of cell in a tissue: the study's `cell`, and that of each region. Each has its own
 * model, parameters and step, and a batch that holds the cells of its nodes. */
#ifndef TISSUE_KINDS_H
#define TISSUE_KINDS_H

#include "cells/cells.h"

typedef struct {
    int region;    /* the index of the one that gives it, or -1 for the study's own `cell` */
    doc_node *key; /* its `cell` map */
    cells *cells;  /* configured, and not started */
    int64_t node_count;
    double dt_ms;
} cell_kind;

/* 0 for a model that has none. */
static inline int64_t cells_dyads(const cells *batch)
{
    const int64_t *size = batch->interior.size;
    return size[0] * size[1] * size[2];
}

#endif
