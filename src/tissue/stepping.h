/* The steps of a study: that of the tissue, of diffusion, and of each kind of cell. */
#ifndef TISSUE_STEPPING_H
#define TISSUE_STEPPING_H

#include "tissue/plan.h"

/* Leaves `shortest_ms` as it is for a fixed step. */
myo_status stepping_read_adaptive(doc_node *key, double *shortest_ms, myo_error *error);

/* Settles all the steps but their number. Each time is 0 where the study gives none. */
myo_status stepping_choose(doc_node *root, double dt_ms, double shortest_ms, tissue_plan *plan,
                           myo_error *error);

/* Refuses substeps of diffusion that are not stable, and warns of steps too long to trust. */
myo_status stepping_check(doc_node *root, tissue_plan *plan, myo_error *error);

void stepping_describe(text *out);

#endif
