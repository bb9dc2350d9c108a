/* How a run's work is divided: its threads, its passes, and the kinds of cell that are dealt out.
 * None of it changes a result. */
#ifndef TISSUE_SCHEDULE_H
#define TISSUE_SCHEDULE_H

#include "tissue/state.h"

myo_status schedule_choose(tissue_state *run, const machine *use, myo_error *error);
myo_status schedule_start(tissue_state *run, myo_error *error);
void schedule_free(tissue_state *run);

/* The `owed_mV` of a slow kind, and NULL for any other. */
const double *schedule_owed(const tissue_state *run, const cell_kind *kind);

#endif
