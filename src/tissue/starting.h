/* The cells' state at t = 0. */
#ifndef TISSUE_STARTING_H
#define TISSUE_STARTING_H

#include "tissue/plan.h"

/* Collective. Starts each kind's batch, and writes the voltage of the rank's own nodes. With
 * `may_prepace` that is after the pacing that the study asks for. */
myo_status starting_cells(const tissue_plan *plan, bool may_prepace, double *V_mV,
                          myo_error *error);

#endif
