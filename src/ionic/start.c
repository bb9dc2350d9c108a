/* Refuses values that leave a model nothing to start from, and names the equation at fault. */
#include <math.h>
#include <stdlib.h>

#include "ionic/loaded.h"
#include "model/walk.h"

/* The compiler repairs a 0/0 at the first voltage itself, so the test is made beside it. */
static const double beside_mV = 0.0123;

static double leaf_beside_start(leaf_kind kind, int index, const void *context)
{
    const loaded_model *self = context;
    const ode_system *system = &self->membrane.system;
    if (kind == LEAF_VOLTAGE)
        return membrane_at_start(&self->membrane, self->parameters, system->initial_voltage) +
               beside_mV;
    if (kind == LEAF_STATE)
        return membrane_at_start(&self->membrane, self->parameters, system->initials[index]);
    return kind == LEAF_PARAMETER ? self->parameters[index] : 0;
}

/* The first variable under the root that is not finite; else the voltage. */
static myo_status refuse(loaded_model *self, expr root, myo_error *error)
{
    expr_graph *graph = &self->model.graph;
    int *order;
    TRY(model_order(&self->model, &order, error));
    expr_walk walk = walk_from(graph, &root, 1);
    double *values = walk_allocate(graph, walk.count, sizeof *values);
    int blamed = self->membrane.voltage_state;
    if (values && walk.count > 0) {
        walk_evaluate(graph, &walk, leaf_beside_start, self, values);
        for (int i = self->model.variable_count - 1; i >= 0; i--) {
            const int place = walk.place[self->membrane.variables[order[i]].value];
            if (place >= 0 && !isfinite(values[place]))
                blamed = order[i];
        }
    }
    free(values);
    walk_free(&walk);
    free(order);
    TRY(expr_status(graph, self->model.file, error));
    const model_variable *variable = &self->model.variables[blamed];
    return MODEL_FAIL(variable->place, error,
                      "%.200s is not a finite number at 0 ms; check the values that it is made "
                      "from, in the model and under cell.set",
                      variable->name);
}

static myo_status check_values(loaded_model *self, myo_error *error)
{
    const ode_system *system = &self->membrane.system;
    if (!isfinite(leaf_beside_start(LEAF_VOLTAGE, 0, self)))
        return refuse(self, self->membrane.variables[self->membrane.voltage_state].value, error);
    for (int i = 0; i < system->state_count; i++)
        if (!isfinite(leaf_beside_start(LEAF_STATE, i, self)))
            return refuse(self, self->membrane.variables[self->membrane.state_variables[i]].value,
                          error);
    if (!isfinite(expr_evaluate(system->graph, system->voltage_rate, leaf_beside_start, self)))
        return refuse(self, system->voltage_rate, error);
    return MYO_OK;
}

myo_status start_check(loaded_model *self, myo_error *error)
{
    /* The mean is the last, and stays. */
    for (spread_point point = self->spread.is_own ? SPREAD_LEAST : SPREAD_MEAN;
         point <= SPREAD_MEAN; point++) {
        spread_at(&self->spread, point, self->parameters);
        TRY(check_values(self, error));
    }
    return MYO_OK;
}
