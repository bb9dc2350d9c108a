/* The vector code around a single-precision kernel. Counts are rounded up to whole vectors. */
#ifndef IONIC_EXCHANGE_H
#define IONIC_EXCHANGE_H

#include "ionic/around_step.h"
#include "ionic/fit.h"

/* So many cells go through each stage of a step together, and stay in the first cache. */
enum { STRIP_CELLS = 64 };

typedef struct {
    float *values;
    int slots;
} exchange;

typedef struct {
    int width;

    /* Fills the slots before the results. A NULL stimulus is none. Returns false if the fit may
     * not hold for some cell. */
    bool (*bring)(exchange to, int count, const double *V_mV, const double *stimulus_A_per_F,
                  const voltage_fit *fit);

    /* Adds the first result to the voltage. */
    void (*take)(exchange from, int count, double *V_mV);

    /* Updates each cell's last voltage and its stir (see adapt.h), and sets a bit for each cell
     * whose stir reaches 1. */
    uint64_t (*stir)(int count, const double *V_mV, const double *stimulus_A_per_F,
                     stir_weights weights, float *last_mV, float *stir);
} exchange_code;

ISA_DECLARE(const exchange_code, exchange_code);

#endif
