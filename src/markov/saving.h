/* A run of a chain in a checkpoint: the group `markov`. docs/markov.md lists what it holds. */
#ifndef MARKOV_SAVING_H
#define MARKOV_SAVING_H

#include "markov/state.h"

/* Writes the state, or reads it into a run of the same study whose vectors are allocated. */
myo_status markov_archive(markov_state *run, archive *file, myo_error *error);

/* Gives a plan, as its start, another study's solution at its last time. */
myo_status markov_take_last_solution(markov_plan *plan, archive *from, myo_error *error);

#endif
