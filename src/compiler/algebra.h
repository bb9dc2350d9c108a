/* What the passes ask about an expression. */
#ifndef COMPILER_ALGEBRA_H
#define COMPILER_ALGEBRA_H

#include "model/system.h"
#include "model/walk.h"

/* How often a value has to be computed. */
typedef enum {
    VARIES_NEVER,        /* parameters and the step: once, before the run */
    VARIES_IN_TIME,      /* once in a step, for all cells */
    VARIES_WITH_VOLTAGE, /* and with nothing else, so it can be fitted */
    VARIES_FREELY
} variation;

variation variation_of(const expr_graph *graph, expr node);

static inline bool has_leaf(const expr_graph *graph, expr node, leaf_kind kind)
{
    return expr_leaf_kinds(graph, node) >> kind & 1;
}

expr derivative_of(expr_graph *graph, expr root, expr variable);
expr with_replaced(expr_graph *graph, expr root, expr from, expr to);

/* Whether root = slope variable + intercept, where neither part uses the variable. */
bool is_affine_in(expr_graph *graph, expr root, expr variable);

/* How many roots and nodes of the walk use each of its nodes; NULL on failure. */
int *count_uses(expr_graph *graph, const expr_walk *walk, const expr *roots, int count);

/* The values of the leaves. */
typedef struct {
    const double *parameters, *states;
    double V_mV, t_ms, dt_ms, dither;
} leaf_values;

/* A leaf_value whose context is a leaf_values. There is no stimulus. */
double leaf_lookup(leaf_kind kind, int index, const void *context);

/* Writes the initial states, and returns the initial voltage. */
double initial_state(const ode_system *system, const double *parameters, double *states);

#endif
