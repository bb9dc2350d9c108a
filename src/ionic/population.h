/* The states of many cells of one compiled model, and their step. */
#ifndef IONIC_POPULATION_H
#define IONIC_POPULATION_H

#include "compiler/compiler.h"
#include "device/machine.h"
#include "ionic/variety.h"
#include "kernel/kernel.h"

typedef struct population population;

typedef struct {
    int64_t count;
    double dt_ms;
    int most_substeps; /* into which a cell may divide a step; 1 for a fixed step */
    bool is_double;
    bool shares_caches;          /* as in cells_request */
    machine machine;             /* any variant but the tuned one is interpreted */
    const cell_variety *variety; /* NULL if all cells have the model's typical parameters */
} population_request;

typedef struct {
    double memory_bytes; /* what population_start will allocate */
    double step_seconds; /* rough cost of one step of one cell */
    kernel_origin origin;
    const char *setback; /* as kernel_setback */
} population_facts;

/* Gets the kernel and fits the functions of the voltage. Allocates nothing large. */
myo_status population_open(const compiled_model *model, const population_request *request,
                           population **out, myo_error *error);

population_facts population_facts_of(const population *all);

/* Allocates and fills the states, and writes each cell's first voltage. */
myo_status population_start(population *all, double *V_mV, myo_error *error);

/* As `advance` of the cells interface. `first` is a multiple of LANE_GROUP, and so is `count`
 * unless the range ends with the last cell. */
void population_advance(population *all, int thread, int64_t step, int64_t first, int64_t count,
                        double *V_mV, const double *stimulus_A_per_F);

/* Gives a cell the state of one in another population of the same model and precision. It keeps
 * its own parameters. */
void population_copy_cell(population *to, int64_t to_cell, const population *from,
                          int64_t from_cell);

/* Where the cells are kept, for checkpoints. */
typedef struct {
    const program *code;
    void *states;          /* as slot_index lays them out */
    float *last_mV, *stir; /* NULL unless the step adapts */
} population_store;

population_store population_store_of(population *all);

/* Call it after states were written into the store, with or without their held terms. */
void population_settle(population *all, bool lacks_held_terms);

double population_state(const population *all, int64_t cell, int state);

/* The first `count` of the system's observed values, for a cell as it is after `step` steps, with
 * no stimulus. Quick if each is a state times a constant. Threads may call it at once. */
void population_observe(const population *all, int64_t cell, int64_t step, double V_mV, int count,
                        double *values);

/* Of all that the cell's future depends on but its voltage. */
uint64_t population_hash(const population *all, int64_t cell, int64_t key);

/* Accepts NULL. */
void population_close(population *all);

#endif
