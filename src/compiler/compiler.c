#include "compiler/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/compiled.h"
#include "compiler/own.h"
#include "compiler/regroup.h"
#include "compiler/schemes.h"
#include "compiler/steps.h"
#include "lane/float_mode.h"

/* Room for the work on one model. Each list has the states, and then the voltage. */
typedef struct {
    expr *rates, *regrouped, *changes;
    double *initial;
} workings;

static void find_repairs(compiled_model *model, expr *rates, const leaf_values *start)
{
    const ode_system *system = model->system;
    expr_graph *graph = system->graph;
    const int count = system->state_count + 1;
    model->repair = repair_find(graph, rates, count, start);
    if (model->repair.moves)
        expr_replace(graph, rates, count, expr_leaf(graph, LEAF_VOLTAGE, 0), model->repair.voltage);
}

expr compiled_safe_voltage(const compiled_model *model)
{
    return model->repair.moves ? expr_leaf(model->system->graph, LEAF_VOLTAGE, 0)
                               : model->repair.voltage;
}

static myo_status compile(compiled_model *model, const workings *work, lane_isa isa,
                          myo_error *error)
{
    const ode_system *system = model->system;
    expr_graph *graph = system->graph;
    const int count = system->state_count;
    for (int i = 0; i <= count; i++)
        work->rates[i] = i < count ? system->rates[i] : system->voltage_rate;
    const leaf_values start = {system->defaults, work->initial,
                               initial_state(system, system->defaults, work->initial)};
    find_repairs(model, work->rates, &start);

    for (int i = 0; i <= count; i++)
        work->regrouped[i] = work->rates[i];
    regroup(graph, work->regrouped, count + 1);
    formula_setting setting = {system, compiled_safe_voltage(model), system->defaults, 0, isa};
    TRY(pilot_run(&setting, work->regrouped, &model->beat, error));
    if (memcmp(model->parameters, system->defaults,
               sizeof(double) * (size_t)system->parameter_count) != 0) {
        setting.parameters = model->parameters;
        TRY(pilot_revise(&setting, work->regrouped, &model->beat, error));
    }

    classify_states(graph, work->rates, count, &model->beat, model->classes);
    if (model->is_own && !model->repair.moves)
        for (int i = 0; i <= count; i++)
            work->rates[i] = repair_unfitted(graph, work->rates[i], &start, model->is_own);
    scheme_changes(system, work->rates, model->classes, &start, work->changes);
    work->changes[count] = expr_multiply(graph, work->rates[count], expr_leaf(graph, LEAF_STEP, 0));
    own_terms_lift(graph, work->changes, count + 1, model->is_own, &model->own_terms);
    make_steps(model, work->changes);
    return expr_status(graph, system->name, error);
}

myo_status compile_model(const ode_system *system, const double *parameters, lane_isa isa,
                         compiled_model **out, myo_error *error)
{
    return compile_varied_model(system, parameters, NULL, isa, out, error);
}

myo_status compile_varied_model(const ode_system *system, const double *parameters,
                                const bool *is_own, lane_isa isa, compiled_model **out,
                                myo_error *error)
{
    *out = NULL;
    compiled_model *model = calloc(1, sizeof *model);
    if (!model)
        return FAIL_NO_MEMORY(error);
    expr_graph *graph = system->graph;
    const int count = system->state_count + 1;
    model->system = system;
    model->parameters = parameters;
    model->is_own = is_own;
    model->classes = walk_allocate(graph, count, sizeof *model->classes);
    const workings work = {
        walk_allocate(graph, count, sizeof(expr)), walk_allocate(graph, count, sizeof(expr)),
        walk_allocate(graph, count, sizeof(expr)), walk_allocate(graph, count, sizeof(double))};
    const float_mode callers = float_mode_enter();
    const myo_status status =
        graph->out_of_memory ? FAIL_NO_MEMORY(error) : compile(model, &work, isa, error);
    float_mode_leave(callers);
    free(work.rates);
    free(work.changes);
    free(work.regrouped);
    free(work.initial);
    if (status == MYO_OK)
        *out = model;
    else
        compiled_free(model);
    return status;
}

state_scheme compiled_scheme(const compiled_model *model, int state)
{
    return model->classes[state].scheme;
}

int compiled_repairs(const compiled_model *model)
{
    return model->repair.count;
}

const program *compiled_step(const compiled_model *model, bool is_double)
{
    return &model->steps[is_double ? ROUTINE_DOUBLE : ROUTINE_MIXED].code;
}

void compiled_free(compiled_model *model)
{
    if (!model)
        return;
    routine_free(&model->steps[ROUTINE_DOUBLE]);
    routine_free(&model->steps[ROUTINE_MIXED]);
    routine_free(&model->renewal);
    pilot_free(&model->beat);
    free(model->own_terms.list);
    free(model->classes);
    free(model);
}
