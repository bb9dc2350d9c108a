#include "ionic/observer.h"

#include <stdlib.h>

static void find_quick_form(observer *self, const ode_system *system, const double *parameters)
{
    expr_graph *graph = system->graph;
    self->quick_state = -1;
    for (int i = 0; system->observed_count > 0 && i < system->state_count; i++) {
        const expr first = system->observed[0], y = expr_leaf(graph, LEAF_STATE, i);
        const expr slope = derivative_of(graph, first, y);
        if (slope != EXPR_ZERO && variation_of(graph, slope) == VARIES_NEVER &&
            is_affine_in(graph, first, y) &&
            with_replaced(graph, first, y, EXPR_ZERO) == EXPR_ZERO) {
            self->quick_state = i;
            self->quick_factor =
                expr_evaluate(graph, slope, leaf_lookup, &(leaf_values){parameters});
        }
    }
}

static myo_status prepare(observer *self, const compiled_model *model, const double *parameters,
                          lane_isa isa, myo_error *error)
{
    const ode_system *system = model->system;
    const formula_setting setting = {system, model->repair.voltage, parameters, 0, isa};
    find_quick_form(self, system, parameters);
    TRY(formula_open(&self->all, &setting, system->observed, system->observed_count, error));
    return runner_room_open(&self->room, &self->all.runner, 1, error);
}

myo_status observer_open(const compiled_model *model, const double *parameters, lane_isa isa,
                         observer **out, myo_error *error)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return FAIL_NO_MEMORY(error);
    **out = (observer){.lock = PTHREAD_MUTEX_INITIALIZER};
    const myo_status status = prepare(*out, model, parameters, isa, error);
    if (status != MYO_OK) {
        observer_close(*out);
        *out = NULL;
    }
    return status;
}

static double state_of(const program *code, const void *states, int64_t cell, int state)
{
    return number_at(code, states, slot_index(code, ARRAY_STATES, state, cell));
}

void observer_read(observer *self, const program *code, const void *states, int64_t cell,
                   double t_ms, double V_mV, int count, double *values)
{
    if (count == 1 && self->quick_state >= 0) {
        values[0] = self->quick_factor * state_of(code, states, cell, self->quick_state);
    } else if (count > 0) {
        pthread_mutex_lock(&self->lock);
        for (int i = 0; i < self->all.routine.code.slots[ARRAY_STATES]; i++)
            *formula_state(&self->all, &self->room, 0, i) = state_of(code, states, cell, i);
        *formula_slot(&self->all, &self->room, 0, SLOT_VOLTAGE) = V_mV;
        runner_set_moment(&self->all.runner, &self->room, t_ms, 0);
        runner_run(&self->all.runner, &self->room, NULL, 1);
        for (int i = 0; i < count; i++)
            values[i] = *formula_slot(&self->all, &self->room, 0, SLOT_RESULTS + i);
        pthread_mutex_unlock(&self->lock);
        /* The same bits by either way. */
        if (self->quick_state >= 0)
            observer_read(self, code, states, cell, t_ms, V_mV, 1, values);
    }
}

void observer_close(observer *self)
{
    if (!self)
        return;
    runner_room_close(&self->room);
    formula_close(&self->all);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
