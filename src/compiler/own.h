/* Parameters of which each cell has its own value. What is derived from them alone is computed
 * once for each cell, and kept beside its states. */
#ifndef COMPILER_OWN_H
#define COMPILER_OWN_H

#include "compiler/routine.h"

/* Whether the root depends on a parameter that `is_own` marks. NULL marks none. */
bool uses_own_parameter(expr_graph *graph, expr root, const bool *is_own);

/* Replaces each largest term of parameters that holds a marked one by a LEAF_OWN, whose index is
 * the term's in `terms`. New terms are added to it. A failure is left in the graph. */
void own_terms_lift(expr_graph *graph, expr *roots, int count, const bool *is_own,
                    expr_list *terms);

#endif
