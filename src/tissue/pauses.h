/* What happens between steps, while all nodes are at the same time: stimuli switch, triggers are
 * checked, and the whole field is looked at. Each has a fixed grid of times. No file is written. */
#ifndef TISSUE_PAUSES_H
#define TISSUE_PAUSES_H

#include "tissue/stages.h"

/* Readies the stimuli for the coming steps, and returns the step of the next pause. */
int64_t pause_prepare(tissue_state *run);

/* The whole team does what is due after `step` steps. It ends with a barrier. */
void pause_observe(sweep *job, const team_member *self, int64_t step, const double *V_mV);

#endif
