/* Passes over the nodes that some expressions need. Each leaves a failure in the graph. */
#ifndef MODEL_WALK_H
#define MODEL_WALK_H

#include <stddef.h>

#include "model/expression.h"

/* The nodes under some roots, each once and after its operands. The order depends only on the
 * expressions, and not on how they were built. */
typedef struct {
    expr *nodes;
    int count;
    int *place; /* of each node that the graph then had, in `nodes`; -1 if it is not there */
} expr_walk;

/* Empty on failure. */
expr_walk walk_from(expr_graph *graph, const expr *roots, int count);
void walk_free(expr_walk *walk);

/* Zeroed room for `count` items, or NULL. */
void *walk_allocate(expr_graph *graph, int count, size_t size);

/* Gives what should stand for `original`. `rebuilt` is that node over its rewritten operands. */
typedef expr expr_rule(expr_graph *graph, expr original, expr rebuilt, void *context);

/* Rewrites the roots in place, from the leaves up. What a rule returns is not rewritten again. */
void expr_rewrite(expr_graph *graph, expr *roots, int count, expr_rule *rule, void *context);

/* The same, for one node: `to` takes the place of `from`. */
void expr_replace(expr_graph *graph, expr *roots, int count, expr from, expr to);

/* Replaces each root by its derivative with respect to a node, which need not be a leaf. */
void expr_differentiate(expr_graph *graph, expr *roots, int count, expr variable);

bool expr_uses(expr_graph *graph, expr root, expr node);

/* A bit, 1 << kind, for each kind of leaf under the root. */
unsigned expr_leaf_kinds(const expr_graph *graph, expr root);

typedef double leaf_value(leaf_kind kind, int index, const void *context);

/* Fills `values`, one for each node of the walk; a root's is values[walk->place[root]]. */
void walk_evaluate(const expr_graph *graph, const expr_walk *walk, leaf_value *value_of,
                   const void *context, double *values);

/* For one root, once. NaN on failure. */
double expr_evaluate(expr_graph *graph, expr root, leaf_value *value_of, const void *context);

#endif
