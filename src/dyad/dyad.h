/* The stochastic dyad cell: a human ventricular myocyte with a grid of calcium release units.
 * docs/dyad-cell.md gives the equations. */
#ifndef DYAD_DYAD_H
#define DYAD_DYAD_H

#include "cells/cells.h"

extern const cell_model dyad_model;

#endif
