#include "ionic/observer.h"

#include <stdlib.h>

static void find_quick_form(observer *self, expr first)
{
    const ode_system *system = self->model->system;
    expr_graph *graph = system->graph;
    self->quick_state = -1;
    for (int i = 0; system->observed_count > 0 && i < system->state_count; i++) {
        const expr y = expr_leaf(graph, LEAF_STATE, i);
        const expr slope = derivative_of(graph, first, y);
        if (slope != EXPR_ZERO && variation_of(graph, slope) == VARIES_NEVER &&
            is_affine_in(graph, first, y) &&
            with_replaced(graph, first, y, EXPR_ZERO) == EXPR_ZERO) {
            self->quick_state = i;
            self->quick_factor =
                expr_evaluate(graph, slope, leaf_lookup, &(leaf_values){self->model->parameters});
        }
    }
}

/* `roots` has the observed values, and then the safe voltage. Returns how many slots it takes. */
static int read_own_parameters(const observer *self, expr *roots)
{
    const ode_system *system = self->model->system;
    expr_graph *graph = system->graph;
    int count = 0;
    for (int i = 0; self->variety && i < system->parameter_count; i++)
        if (self->model->is_own[i])
            expr_replace(graph, roots, system->observed_count + 1,
                         expr_leaf(graph, LEAF_PARAMETER, i), expr_leaf(graph, LEAF_OWN, count++));
    return count;
}

static myo_status prepare(observer *self, lane_isa isa, myo_error *error)
{
    const ode_system *system = self->model->system;
    const int count = system->observed_count;
    expr *roots = walk_allocate(system->graph, count + 1, sizeof *roots);
    self->parameters = walk_allocate(system->graph, system->parameter_count, sizeof(double));
    myo_status status = roots && self->parameters ? MYO_OK : FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        for (int i = 0; i <= count; i++)
            roots[i] = i < count ? system->observed[i] : self->model->repair.voltage;
        const int own_count = read_own_parameters(self, roots);
        const formula_setting setting = {system, roots[count], self->model->parameters,
                                         0,      isa,          own_count};
        find_quick_form(self, roots[0]);
        status = formula_open(&self->all, &setting, roots, count, error);
    }
    free(roots);
    TRY(status);
    return runner_room_open(&self->room, &self->all.runner, 1, error);
}

myo_status observer_open(const compiled_model *model, const cell_variety *variety, lane_isa isa,
                         observer **out, myo_error *error)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return FAIL_NO_MEMORY(error);
    **out = (observer){.lock = PTHREAD_MUTEX_INITIALIZER, .model = model, .variety = variety};
    const myo_status status = prepare(*out, isa, error);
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

static void bring_cell(observer *self, const program *code, const void *states, int64_t cell)
{
    const ode_system *system = self->model->system;
    for (int i = 0; i < system->state_count; i++)
        *formula_state(&self->all, &self->room, 0, i) = state_of(code, states, cell, i);
    if (!self->variety)
        return;
    self->variety->parameters_of(self->variety, cell, self->parameters);
    for (int i = 0, slot = system->state_count; i < system->parameter_count; i++)
        if (self->model->is_own[i])
            *formula_state(&self->all, &self->room, 0, slot++) = self->parameters[i];
}

void observer_read(observer *self, const program *code, const void *states, int64_t cell,
                   double t_ms, double V_mV, int count, double *values)
{
    if (count == 1 && self->quick_state >= 0) {
        values[0] = self->quick_factor * state_of(code, states, cell, self->quick_state);
    } else if (count > 0) {
        pthread_mutex_lock(&self->lock);
        bring_cell(self, code, states, cell);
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
    free(self->parameters);
    free(self);
}
