/* Levels of voltage for models that have none in mV.
 *
 * The "voltage" of a phenomenological model rests at 0 and peaks near 1. It stands for
 * 85.7 u - 84 mV (Bueno-Orovio, Cherry and Fenton 2008). */
#ifndef MEASURE_VOLTAGE_SCALE_H
#define MEASURE_VOLTAGE_SCALE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A unit of the model's voltage is `unit_mV`, and its 0 is `zero_mV`. */
typedef struct {
    double unit_mV, zero_mV;
} voltage_scale;

#define VOLTAGE_IN_MV ((voltage_scale){1, 0})
#define VOLTAGE_ABOVE_REST ((voltage_scale){1, -75}) /* as Hodgkin and Huxley counted it */
#define VOLTAGE_NORMALISED ((voltage_scale){85.7, -84})

static inline bool voltage_may_be_normalised(double V)
{
    return fabs(V) < 3;
}

/* From the voltages at which tissue starts. */
static inline voltage_scale voltage_scale_of(const double *V, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!voltage_may_be_normalised(V[i]))
            return VOLTAGE_IN_MV;
    return VOLTAGE_NORMALISED;
}

/* What the model's voltage is at a level in mV. */
static inline double voltage_level(voltage_scale units, double mV)
{
    return (mV - units.zero_mV) / units.unit_mV;
}

#endif
