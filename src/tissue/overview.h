/* What is said of a run before it starts: its description, its models, its memory and its output.
 */
#ifndef TISSUE_OVERVIEW_H
#define TISSUE_OVERVIEW_H

#include "tissue/state.h"

/* Fills those parts of the run's head. */
myo_status overview_write(tissue_state *run, myo_error *error);

#endif
