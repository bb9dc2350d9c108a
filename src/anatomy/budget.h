/* Refusing an anatomy that is too large, before it is built. */
#ifndef ANATOMY_BUDGET_H
#define ANATOMY_BUDGET_H

#include "formats/document.h"
#include "grid/grid.h"

/* The box that spans so many spacings, for about `node_count` nodes of tissue. */
myo_status anatomy_budget_box(const doc_node *blamed, const double *size, double spacing_mm,
                              double node_count, grid *out, myo_error *error);

/* Fails unless there is the memory to work on so many nodes. */
myo_status anatomy_budget_nodes(const doc_node *blamed, double spacing_mm, double node_count,
                                myo_error *error);

#endif
