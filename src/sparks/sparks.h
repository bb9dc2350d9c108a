/* Calcium in part of a cell, at a few nanometres: `kind: sparks`. */
#ifndef SPARKS_SPARKS_H
#define SPARKS_SPARKS_H

#include "solver/solver.h"

extern const solver_kind sparks_solver;

#endif
