/* The speed of a wave, from the gradient of its activation times. */
#ifndef MEASURE_VELOCITY_H
#define MEASURE_VELOCITY_H

#include "base/error.h"
#include "grid/body.h"
#include "grid/diffusion.h"
#include "grid/partition.h"

typedef struct {
    const body *nodes;
    const double *activation_ms; /* NaN where there was none */

    /* Whether a stimulus, and not the wave, may have activated the node at that time. */
    bool (*is_forced)(const void *context, int64_t node, double t_ms);
    diffusion_tensor (*tensor_at)(const void *context, int64_t node); /* 0 if it is no muscle */
    const void *context;
    const partition *part; /* or NULL; all the above must serve for the held nodes */
} wave_record;

/* In mm/ms. Each is NaN if no wave travelled that way, and the last two unless all the fibres are
 * parallel. */
typedef struct {
    double overall, along_fibres, across_fibres;
} wave_speeds;

/* Collective. The typical speeds over the middle half of the wave's passage. */
myo_status conduction_velocity(const wave_record *wave, wave_speeds *out, myo_error *error);

#endif
