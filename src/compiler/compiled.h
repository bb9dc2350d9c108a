/* The inside of a compiled model, for the code that runs it. */
#ifndef COMPILER_COMPILED_H
#define COMPILER_COMPILED_H

#include "compiler/classify.h"
#include "compiler/repair.h"

struct compiled_model {
    const ode_system *system;
    const double *parameters;
    const bool *is_own;
    voltage_repair repair;
    pilot_beat beat;
    state_class *classes;

    /* By routine_precision. The one result is the change of the voltage. */
    routine steps[2];

    /* Renews the terms that the mixed step holds, which are the last of its states. */
    routine renewal;

    /* What the steps read from each cell's last slots. They are over parameters. */
    expr_list own_terms;
};

/* What stands for the voltage in double precision, in expressions that come from the steps. */
expr compiled_safe_voltage(const compiled_model *model);

/* The first of those slots, in one of the model's programs. */
static inline int compiled_own_slot(const compiled_model *model, const program *code)
{
    return code->slots[ARRAY_STATES] - model->own_terms.count;
}

#endif
