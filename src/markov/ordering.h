/* Renumbering the states of a chain, so that those with moves between them lie near each other. */
#ifndef MARKOV_ORDERING_H
#define MARKOV_ORDERING_H

#include "markov/flows.h"

/* `*places` is each state's new number, in memory to free, or NULL if there is little to gain. */
myo_status ordering_find(const flow_matrix *flows, int32_t **places, myo_error *error);

#endif
