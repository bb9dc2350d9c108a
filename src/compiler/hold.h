/* Costly terms of states that barely move, such as the Nernst potential of potassium. In mixed
 * precision they are kept beside the states, and computed only every so often. */
#ifndef COMPILER_HOLD_H
#define COMPILER_HOLD_H

#include "compiler/classify.h"

enum { HOLD_MAX_TERMS = 16 };

/* A sluggish state moves by at most 0.2 % in this time, and that only during an upstroke. */
#define HOLD_MS 0.2
#define SLUGGISH_PER_MS 0.01

/* Replaces each such term under the roots by a new state, numbered from `first_state`. Writes the
 * terms, and returns how many there are. */
int hold_terms(expr_graph *graph, expr *roots, int root_count, const state_class *classes,
               int first_state, expr terms[HOLD_MAX_TERMS]);

#endif
