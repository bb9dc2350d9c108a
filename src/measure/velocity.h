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

    double D_mm2_per_ms[3][3]; /* the same in all directions across the fibres */
} wave_record;

/* In mm/ms. Each is NaN if no wave travelled that way, and the last two if there are no fibres. */
typedef struct {
    double overall, along_fibres, across_fibres;
} wave_speeds;

/* The typical speeds over the middle half of the wave's passage. */
myo_status conduction_velocity(const wave_record *wave, wave_speeds *out, myo_error *error);

#endif
