/* A batch of cells of a loaded model. */
#ifndef IONIC_BATCH_H
#define IONIC_BATCH_H

#include "cells/courier.h"
#include "ionic/population.h"

/* Fills in `configure` and all that acts on a batch. The model must be the head of a loaded_model.
 */
void batch_provide(cell_model *model);

population *batch_population(const cells *batch);

/* In lot.c. */
extern const cell_courier ionic_courier;

#endif
