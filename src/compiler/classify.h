/* Chooses the scheme for each state, from the form of its rate and how fast it is. */
#ifndef COMPILER_CLASSIFY_H
#define COMPILER_CLASSIFY_H

#include "compiler/compiler.h"
#include "compiler/pilot.h"

typedef struct {
    state_scheme scheme;
    int chain;         /* the first state of its Markov chain */
    bool is_slow;      /* single precision could round its change away */
    bool is_sluggish;  /* see hold.h */
    bool can_run_away; /* at times it feeds its own growth */
} state_class;

/* A failure is left in the graph. */
void classify_states(expr_graph *graph, const expr *rates, int count, const pilot_beat *beat,
                     state_class *classes);

#endif
