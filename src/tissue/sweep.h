/* The time steps: in each the cells react, the voltage diffuses, and the result is measured. */
#ifndef TISSUE_SWEEP_H
#define TISSUE_SWEEP_H

#include "tissue/state.h"

/* Advances to step `end`, and writes no file. On MYO_DIVERGED the
 * step in which a value stopped being finite is not counted. */
myo_status sweep_until(tissue_state *run, int64_t end, myo_error *error);

/* Looks through the state of every cell, for faults that have not yet reached a voltage. */
myo_status sweep_check_cells(tissue_state *run, myo_error *error);

#endif
