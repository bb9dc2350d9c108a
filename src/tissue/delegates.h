/* A few cells that stand for all those of a batch whose parameters are fields. */
#ifndef TISSUE_DELEGATES_H
#define TISSUE_DELEGATES_H

#include "cells/cells.h"

enum { MOST_DELEGATES = 64 };

typedef struct {
    cell_census census; /* of a batch of the delegates */
    const cell_census *electorate;
    const cell_field *fields[CELLS_MAX_FIELDS]; /* those that vary */
    int field_count;

    /* From here on it has no pointers, and is the same on all ranks. */
    int64_t nodes[MOST_DELEGATES];
    float places[MOST_DELEGATES][CELLS_MAX_FIELDS]; /* each value, from 0 to 1 over its range */
    int count;
} delegates;

/* Collective. Chooses from 1 to `most` among the cells that `cell` and `request` configure. Cells
 * with at most so many different sets of values each have their equal. */
myo_status delegates_choose(doc_node *cell, const cells_request *request, int most, delegates *out,
                            myo_error *error);

/* The delegate whose values are nearest to a cell's. */
int delegate_of(const delegates *all, int64_t cell);

#endif
