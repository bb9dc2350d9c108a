/* Some expressions, evaluated in double precision for several cells at once, with no C compiler. */
#ifndef COMPILER_FORMULA_H
#define COMPILER_FORMULA_H

#include "compiler/runner.h"

typedef struct {
    routine routine;
    kernel *kernel;
    runner runner;
} formula;

typedef struct {
    const ode_system *system;
    expr safe_voltage;
    const double *parameters;
    double dt_ms;
    lane_isa isa;
    int own_count; /* as in routine_request */
} formula_setting;

/* It must be zero, must not move, and needs formula_close also after a failure. */
myo_status formula_open(formula *self, const formula_setting *setting, const expr *results,
                        int count, myo_error *error);
void formula_close(formula *self);

/* A cell's place in a room of the formula's runner. */
static inline double *formula_state(const formula *self, const runner_room *room, int cell,
                                    int state)
{
    return (double *)room->states + slot_index(&self->routine.code, ARRAY_STATES, state, cell);
}

static inline double *formula_slot(const formula *self, const runner_room *room, int cell, int slot)
{
    return (double *)room->exchange + slot_index(&self->routine.code, ARRAY_EXCHANGE, slot, cell);
}

#endif
