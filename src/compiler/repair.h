/* Terms that are 0/0 at one voltage, such as (V - a) / (1 - exp(b (V - a))).
 *
 * They are repaired by moving the voltage a hair away from each zero of a denominator. That needs
 * no knowledge of the numerator, and so works however the term is written. */
#ifndef COMPILER_REPAIR_H
#define COMPILER_REPAIR_H

#include "compiler/algebra.h"

typedef struct {
    expr voltage; /* to be used in place of the leaf */
    int count;    /* of different zeros, at the initial state */

    /* Some zero depends on a state, so `voltage` does too, and it suits single precision. */
    bool moves;
} voltage_repair;

/* `start` holds the default parameters and the initial state. */
voltage_repair repair_find(expr_graph *graph, const expr *roots, int count,
                           const leaf_values *start);

/* A denominator that holds a cell's own parameter cannot be fitted, and is computed in single
 * precision. If one with a zero is under the root, this gives the root with a repair of its own. */
expr repair_unfitted(expr_graph *graph, expr root, const leaf_values *start, const bool *is_own);

#endif
