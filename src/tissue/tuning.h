/* Finds the diffusivity at which a plane wave has a wanted velocity, by trials on a cable. */
#ifndef TISSUE_TUNING_H
#define TISSUE_TUNING_H

#include "measure/activation.h"
#include "solver/solver.h"
#include "tissue/prepace.h"

typedef struct {
    doc_node *key; /* that gives the velocity */
    double cm_per_s, spacing_mm;

    /* The kind of cell, as it will be configured: its model is loaded, and its step is known. The
     * count, the census and the steps are not read. */
    doc_node *cell;
    const cells_request *cells;
    const prepacing *prepace; /* may be NULL */

    double dt_ms; /* of the tissue */
    int64_t diffusion_substeps;
    activation_levels levels;
} tuning_request;

/* To 0.1 %, or 0.5 % where the velocity jumps. The same request gives the same bits. */
myo_status tuning_find(const tuning_request *request, double *D_mm2_per_ms, myo_error *error);

#endif
