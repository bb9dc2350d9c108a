/* Refusing an anatomy that is too large, before it is built. */
#ifndef ANATOMY_BUDGET_H
#define ANATOMY_BUDGET_H

#include "base/ranks.h"
#include "formats/document.h"
#include "grid/grid.h"

/* The box that spans so many spacings, for about `node_count` nodes of tissue. */
myo_status anatomy_budget_box(const doc_node *blamed, const double *size, double spacing_mm,
                              double node_count, const myo_ranks *ranks, grid *out,
                              myo_error *error);

/* Fails unless there is the memory for this host's ranks to work on their share of so many nodes.
 */
myo_status anatomy_budget_nodes(const doc_node *blamed, double spacing_mm, double node_count,
                                const myo_ranks *ranks, myo_error *error);

#endif
