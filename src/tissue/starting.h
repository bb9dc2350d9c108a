/* The cells' state at t = 0. */
#ifndef TISSUE_STARTING_H
#define TISSUE_STARTING_H

#include "tissue/plan.h"

/* Starts each kind's batch, prepaced if the study says so, and writes every node's voltage. */
myo_status starting_cells(const tissue_plan *plan, double *V_mV, myo_error *error);

#endif
