/* Rearranges sums and products so that little is left to do for each cell. */
#ifndef COMPILER_REGROUP_H
#define COMPILER_REGROUP_H

#include "compiler/algebra.h"

/* In each sum and product, gathers the constants into one and the functions of the voltage into
 * one, and divides at most once. The roots are rewritten in place. */
void regroup(expr_graph *graph, expr *roots, int count);

#endif
