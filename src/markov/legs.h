/* Taking the steps of a run, leg by leg. */
#ifndef MARKOV_LEGS_H
#define MARKOV_LEGS_H

#include "markov/state.h"

/* Once the vectors are filled: begins the first leg, or goes on with `leg` at `leg_step`. */
myo_status legs_begin(markov_state *run, myo_error *error);
myo_status legs_rejoin(markov_state *run, myo_error *error);

/* There are at least so many left. */
myo_status legs_advance(markov_state *run, int64_t steps, myo_error *error);

#endif
