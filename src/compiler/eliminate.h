/* Gaussian elimination on expressions, which leaves straight-line code with no work for zeros. */
#ifndef COMPILER_ELIMINATE_H
#define COMPILER_ELIMINATE_H

#include "model/walk.h"

/* Replaces the right side `x` by the solution, and spoils the matrix, which is stored by rows.
 * Pivots are on the diagonal, as suits the identity minus a step times a stable Jacobian. */
void eliminate(expr_graph *graph, expr *matrix, expr *x, int size);

#endif
