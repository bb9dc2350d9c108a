/* What the busiest of some ranks would hold and do, for `check --ranks`. */
#ifndef TISSUE_ESTIMATE_H
#define TISSUE_ESTIMATE_H

#include "solver/solver.h"

myo_status estimate_load(const solver *self, int ranks, solver_load *out, myo_error *error);

#endif
