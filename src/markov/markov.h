/* The solver `kind: markov`. */
#ifndef MARKOV_MARKOV_H
#define MARKOV_MARKOV_H

#include "solver/solver.h"

extern const solver_kind markov_solver;

#endif
