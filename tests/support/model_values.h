/* The values of a model's variables at its initial state, at time 0. */
#ifndef TESTS_MODEL_VALUES_H
#define TESTS_MODEL_VALUES_H

#include "model/model.h"
#include "model/walk.h"
#include "support/testing.h"

static inline double model_leaf_at_start(leaf_kind kind, int index, const void *context)
{
    ode_model *model = *(ode_model *const *)context;
    const model_variable *variable = &model->variables[index];
    if (variable->kind == VARIABLE_TIME)
        return 0;
    const bool initial = variable->kind == VARIABLE_STATE && kind == LEAF_VARIABLE;
    return expr_evaluate(&model->graph, initial ? variable->initial : variable->definition,
                         model_leaf_at_start, context);
}

static inline double model_value_at_start(ode_model *model, leaf_kind kind, const char *name)
{
    const int index = model_find(model, name);
    assert_true(index >= 0);
    return model_leaf_at_start(kind, index, &model);
}

#endif
