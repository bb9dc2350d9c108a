/* The study's keys that speak of a chain's states: `initial`, `sets` and `first_passage`. */
#ifndef MARKOV_STATE_KEYS_H
#define MARKOV_STATE_KEYS_H

#include "markov/plan.h"

/* Each takes the plan's root, once its chain is there. */
myo_status state_keys_read_sets(markov_plan *plan, myo_error *error);
myo_status state_keys_read_passages(markov_plan *plan, myo_error *error);
myo_status state_keys_read_initial(markov_plan *plan, myo_error *error);

void state_keys_describe(text *out);

#endif
