/* A cable of the cells of a study, on which the velocity of a wave is measured. */
#ifndef TISSUE_TRIAL_CABLE_H
#define TISSUE_TRIAL_CABLE_H

#include "tissue/tuning.h"

typedef struct trial_cable trial_cable;

/* Prepaces the cell. The request must outlive the cable. On failure *out is NULL. */
myo_status trial_cable_open(const tuning_request *request, trial_cable **out, myo_error *error);

/* The velocity is 0 if the wave dies, or is far slower than the wanted one. */
myo_status trial_cable_run(trial_cable *cable, double D_mm2_per_ms, double *cm_per_s,
                           myo_error *error);

/* Accepts NULL. */
void trial_cable_close(trial_cable *cable);

#endif
