/* The speed of a wave, from the gradient of its activation times. */
#ifndef MEASURE_VELOCITY_H
#define MEASURE_VELOCITY_H

#include "base/error.h"
#include "grid/grid.h"

typedef struct {
    grid grid;
    const double *activation_ms; /* NaN where there was none */
    double fastest_mm_per_ms;    /* anything faster is nodes firing together, and not a wave */

    /* Whether a stimulus, and not the wave, may have activated the node at that time. */
    bool (*is_forced)(const void *context, grid_node node, double t_ms);
    const void *context;
} wave_record;

/* The typical speed over the middle half of the wave's passage; NaN if no wave travelled. */
myo_status conduction_velocity(const wave_record *wave, double *mm_per_ms, myo_error *error);

#endif
