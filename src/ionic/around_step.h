/* What a cell computes before its model's step, for processors and devices alike. */
#ifndef IONIC_AROUND_STEP_H
#define IONIC_AROUND_STEP_H

#include "lane/lane.h"

/* The row of a fit that a voltage falls in, and the part of the way across it. */
LANE_INLINE vfloat place_in_fit(vfloat V_mV, float rows_per_mV, float zero_row, float last_row)
{
    const vfloat place = v_fma(V_mV, rows_per_mV, zero_row);
    return v_at_most(v_select(v_ge(place, 0.0f), place, 0.0f), last_row);
}

/* A cell divides its step from the first stir on (see adapt.h), and takes the shortest steps from
 * the second. */
#define DIVIDING_STIR 1.0f
#define FULL_STIR 4.0f

typedef struct {
    float of_rise, of_fall, of_stimulus, of_past;
} stir_weights;

LANE_INLINE vfloat stir_after(vfloat stir, vfloat rise_mV, vfloat stimulus_A_per_F,
                              stir_weights weights)
{
    vfloat found = v_at_least(rise_mV * weights.of_rise, rise_mV * -weights.of_fall);
    found = v_at_least(found, v_abs(stimulus_A_per_F) * weights.of_stimulus);
    return v_at_least(found, stir * weights.of_past);
}

#endif
