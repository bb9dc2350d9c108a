/* A cell model as the compiler takes it: rates in ms, the voltage in mV and the stimulus in A/F,
 * with no names and no intermediate variables. */
#ifndef MODEL_SYSTEM_H
#define MODEL_SYSTEM_H

#include "model/expression.h"

/* A train of pulses, as in a study. */
typedef struct {
    double start_ms, duration_ms;
    double period_ms; /* 0: once */
    int64_t count;    /* 0 with a period: for ever */
    double strength_A_per_F;
} system_pulses;

/* Expressions are over parameters, states, the voltage, time and the stimulus. The model's own
 * stimulus has been taken out, and dV/dt rises by exactly LEAF_STIMULUS. The voltage is not among
 * the states. */
typedef struct {
    const char *name; /* for messages */
    expr_graph *graph;

    int parameter_count;
    double *defaults; /* of the parameters */

    int state_count;
    expr *rates; /* per ms */
    expr voltage_rate;
    expr *initials, initial_voltage; /* over parameters alone */

    int observed_count;
    expr *observed; /* what can be recorded */

    system_pulses *pulses; /* the model's own stimulus, at its default parameters */
    int pulse_count;
} ode_system;

#endif
