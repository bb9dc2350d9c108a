/* The Poisson probabilities that uniformization needs, for any mean: by recursion outwards from the
 * mode (Fox and Glynn 1988), with each tail bounded by a geometric series. */
#ifndef MARKOV_POISSON_H
#define MARKOV_POISSON_H

#include <stdint.h>

typedef struct {
    int64_t left, right; /* the terms that are kept, both included */
    double dropped;      /* the others have no more than this together */
} poisson_window;

poisson_window poisson_find_window(double mean, double most_dropped);

/* Writes those of the window's terms, scaled to sum to 1. */
void poisson_weights(double mean, poisson_window window, double *weights);

#endif
