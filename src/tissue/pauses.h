/* What happens between steps, while all nodes are at the same time: stimuli switch, triggers are
 * checked, and the whole field is looked at. Each has a fixed grid of times. No file is written. */
#ifndef TISSUE_PAUSES_H
#define TISSUE_PAUSES_H

#include "tissue/state.h"

/* Readies the stimuli for the coming steps, and returns the step of the next pause. */
int64_t pause_prepare(tissue_state *run);

/* Does what is due after the steps that were just taken. */
void pause_observe(tissue_state *run);

#endif
