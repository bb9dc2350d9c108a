/* How the cells of a population differ: in the values of some parameters. */
#ifndef IONIC_VARIETY_H
#define IONIC_VARIETY_H

#include "compiler/compiled.h"

typedef struct cell_variety cell_variety;

struct cell_variety {
    /* Writes a cell's values of the parameters that were compiled as its own, and leaves the
     * others. Threads may call it at once. */
    void (*parameters_of)(const cell_variety *self, int64_t cell, double *parameters);
};

/* Writes to each cell what depends on its own parameters: the derived constants, and the first
 * values of the states and of the voltage. */
myo_status variety_apply(const cell_variety *variety, const compiled_model *model,
                         const program *code, int64_t count, void *states, double *V_mV,
                         myo_error *error);

#endif
