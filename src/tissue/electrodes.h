/* Where an electrode may lie, whether it has a name or is one of a map's. */
#ifndef TISSUE_ELECTRODES_H
#define TISSUE_ELECTRODES_H

#include "measure/lead_field.h"
#include "tissue/geometry.h"

/* From the tissue's box. Further off, rounding would show in the difference of two distances. */
enum { ELECTRODE_FARTHEST_MM = 2000 };

myo_status electrode_read_point(doc_node *key, const geometry *tissue, lead_point *out,
                                myo_error *error);

/* Whether the rank's own muscle is less than a spacing away. */
bool electrode_touches_muscle(const geometry *tissue, lead_point point);

/* False for an anatomy that does not show which way it lies in the chest. */
bool electrodes_know_left(const geometry *tissue);

#endif
