/* Diffusion between the nodes of a body. */
#ifndef GRID_COUPLING_H
#define GRID_COUPLING_H

#include "grid/body.h"

typedef struct coupling coupling;

/* Writes div(D grad V) at the nodes [begin, end) to rates[0], rates[1], ..., in V's unit per ms, as
 * the solver's own stencil has it. A node's result does not depend on the range. */
void coupling_rates(const coupling *self, const double *V, int64_t begin, int64_t end,
                    double *rates);

#endif
