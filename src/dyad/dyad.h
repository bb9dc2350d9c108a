/* The stochastic dyad cell: a human ventricular myocyte with a grid of calcium release units.
 * docs/dyad-cell.md gives the equations. */
#ifndef DYAD_DYAD_H
#define DYAD_DYAD_H

#include "cells/cells.h"

extern const cell_model dyad_model;

/* Gives a cell the state, but not the voltage, that a cell of another batch has after `from_step`
 * steps. Both batches are started and have the same grid, and the receiver has taken no step. */
void dyad_copy_cell(cells *to, int64_t to_cell, const cells *from, int64_t from_cell,
                    int64_t from_step);

#endif
