/* Some products in a row, as the processor or a device is given them. Vectors go by their numbers.
 */
#ifndef MARKOV_PASS_H
#define MARKOV_PASS_H

#include <stdbool.h>

enum { PASS_MAX_STAGES = 32, PASS_MAX_OBSERVED = 16 };

/* The stage's result, times the weight, is added to a vector. */
typedef struct {
    int vector;
    double weight;
} pass_gain;

/* to = base + factor A from. A stage reads the neighbours only of what the one before it wrote. */
typedef struct {
    int from, base, to;
    double factor;
    const pass_gain *gains;
    int gain_count;
    bool is_observed;
} pass_stage;

typedef struct {
    pass_stage stages[PASS_MAX_STAGES];
    int count;
    int first_observed, observed_count; /* vectors with which results are multiplied */

    /* Receives those dot products, for the stages that are observed. */
    double found[PASS_MAX_STAGES][PASS_MAX_OBSERVED];
} product_pass;

#endif
