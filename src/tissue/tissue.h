/* Monodomain tissue, with a cell of any model at each node. A single cell is the same
 * solver with one node. */
#ifndef TISSUE_TISSUE_H
#define TISSUE_TISSUE_H

#include "solver/solver.h"

extern const solver_kind cell_solver, tissue_solver;

#endif
