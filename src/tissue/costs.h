/* What a step of a study's tissue takes on one core of this machine, timed on small samples. */
#ifndef TISSUE_COSTS_H
#define TISSUE_COSTS_H

#include "tissue/plan.h"

typedef struct {
    double node_seconds;                  /* diffusion and the maps */
    double cell_seconds[REGIONS_MAX + 1]; /* for each kind that has nodes, over a beat */
} step_costs;

/* For a process alone. It takes about a second. */
myo_status costs_measure(const tissue_plan *plan, step_costs *out, myo_error *error);

#endif
