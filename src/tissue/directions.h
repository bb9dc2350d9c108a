/* The study's `tissue.fibres` and `tissue.sheets`, which stand in for an anatomy's directions. */
#ifndef TISSUE_DIRECTIONS_H
#define TISSUE_DIRECTIONS_H

#include "anatomy/anatomy.h"
#include "grid/triple.h"
#include "tissue/points.h"

/* Which directions the diffusion and the fibrosis that were read refer to. */
anatomy_request directions_wanted(const geometry *tissue);

/* Reads both keys from the `tissue` map, once the body is there. */
myo_status directions_read(doc_node *map, geometry *tissue, myo_error *error);

/* Of length 1. */
triple directions_fibre_at(const geometry *tissue, int64_t node);

void directions_describe(text *out);

#endif
