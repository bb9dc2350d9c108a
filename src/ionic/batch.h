/* A batch of cells of a loaded model. */
#ifndef IONIC_BATCH_H
#define IONIC_BATCH_H

#include "cells/cells.h"

/* Fills in `configure` and all that acts on a batch. The model must be the head of a loaded_model.
 */
void batch_provide(cell_model *model);

#endif
