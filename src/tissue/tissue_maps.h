/* The files in the folder `fields` that are written once: what the tissue is, and what it did. */
#ifndef TISSUE_TISSUE_MAPS_H
#define TISSUE_TISSUE_MAPS_H

#include "measure/activation.h"
#include "tissue/geometry.h"

/* Of both files. */
double tissue_maps_bytes(const geometry *tissue);

/* tissue.vti, if there is an anatomy, a region or a field. */
myo_status tissue_maps_write_makeup(const geometry *tissue, const char *folder, myo_error *error);

myo_status tissue_maps_write_activation(const geometry *tissue, const activation_map *map,
                                        const char *folder, myo_error *error);

#endif
