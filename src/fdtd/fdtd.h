/* The solver `fdtd`: Maxwell's equations in time, and the power that tissue absorbs. */
#ifndef FDTD_FDTD_H
#define FDTD_FDTD_H

#include "solver/solver.h"

extern const solver_kind fdtd_solver;

#endif
