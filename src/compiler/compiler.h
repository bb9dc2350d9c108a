/* From a system of equations to the programs that advance it. */
#ifndef COMPILER_COMPILER_H
#define COMPILER_COMPILER_H

#include "kernel/program.h"
#include "lane/isa.h"
#include "model/system.h"

/* How a state is advanced. */
typedef enum {
    SCHEME_EXPLICIT, /* forward Euler */
    SCHEME_GATE,     /* Rush and Larsen (1978) */
    SCHEME_CHAIN,    /* with the other states of its Markov chain, by backward Euler */
    SCHEME_STIFF     /* with the other stiff states, by the linearly implicit Euler method */
} state_scheme;

typedef struct compiled_model compiled_model;

/* The programs are those of the default parameters, unless the given ones make a state so much
 * faster or slower that it needs another treatment. `isa` only makes the work quicker. The system
 * and the parameters must outlive the result, and the graph grows. */
myo_status compile_model(const ode_system *system, const double *parameters, lane_isa isa,
                         compiled_model **out, myo_error *error);

/* The same for cells that each have their own values of the parameters that `is_own` marks, if it
 * is not NULL. `parameters` holds typical ones. */
myo_status compile_varied_model(const ode_system *system, const double *parameters,
                                const bool *is_own, lane_isa isa, compiled_model **out,
                                myo_error *error);

state_scheme compiled_scheme(const compiled_model *model, int state);

/* How many voltages there are at which a term was 0/0. */
int compiled_repairs(const compiled_model *model);

/* The program of one step. */
const program *compiled_step(const compiled_model *model, bool is_double);

/* Accepts NULL. */
void compiled_free(compiled_model *model);

#endif
