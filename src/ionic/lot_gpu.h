/* What the host and a device both know of a lot of ordinary cells. */
#ifndef IONIC_LOT_GPU_H
#define IONIC_LOT_GPU_H

#include "ionic/around_step.h"

/* The whole step, and the two ways in which an adaptive one is divided. */
enum { LOT_LEVELS = 3 };

/* The last four are where its own begin, among those of all levels. */
typedef struct {
    float rows_per_mV, zero_row, last_row;
    int32_t substeps;
    int32_t constants, function_constants, batches, moments;
} lot_level;

typedef struct {
    int32_t first, end;  /* of the cells, counted from the lot's first */
    int32_t first_place; /* of that one, if they are in a row */
    int32_t moments;     /* where those of this step begin */
    int32_t renews;      /* whether the held terms are due */
    int32_t renewal_constants;
    stir_weights weights;
} lot_step;

#endif
