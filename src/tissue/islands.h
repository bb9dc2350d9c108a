/* The pieces into which scar and fibrosis cut the muscle. Pieces share no face. */
#ifndef TISSUE_ISLANDS_H
#define TISSUE_ISLANDS_H

#include "tissue/geometry.h"

/* Collective. `largest` is in nodes. */
myo_status islands_measure(const geometry *tissue, int64_t *count, int64_t *largest,
                           myo_error *error);

#endif
