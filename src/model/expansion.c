#include "model/expansion.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const model_survey *survey;
    membrane *out;
    expr *expanded; /* for each node that the graph had */
} expansion;

static int add_parameter(ode_system *system, double value)
{
    system->defaults[system->parameter_count] = value;
    return system->parameter_count++;
}

static void number_variable(const model_survey *survey, membrane *out, int index)
{
    const model_variable *variable = &survey->model->variables[index];
    ode_system *system = &out->system;
    membrane_variable *made = &out->variables[index];
    *made = (membrane_variable){EXPR_ZERO, -1, -1, -1, -1, survey->currents[index]};
    const bool is_state = variable->kind == VARIABLE_STATE;
    if (is_state && index != out->voltage_state) {
        made->state = system->state_count++;
        out->state_variables[made->state] = index;
    }
    if (made->current && survey->weights[index] != EXPR_ZERO)
        made->scale = add_parameter(system, 1);
    if (!is_state && (variable->kind != VARIABLE_DEFINED || survey_varies(survey, index) ||
                      index == survey->diffusion))
        return;
    const expr_node source =
        expr_at(system->graph, is_state ? variable->initial : variable->definition);
    made->parameter = add_parameter(system, source.op == OP_NUMBER ? source.number : 0);
    if (source.op != OP_NUMBER)
        made->flag = add_parameter(system, 0);
}

static expr settable(expr_graph *graph, const membrane_variable *made, expr derived)
{
    const expr given = expr_leaf(graph, LEAF_PARAMETER, made->parameter);
    if (made->flag < 0)
        return given;
    const expr flag = expr_leaf(graph, LEAF_PARAMETER, made->flag);
    return expr_if_less(graph, EXPR_ZERO, flag, given, derived);
}

static expr defined_value(const expansion *job, expr_graph *graph, int index)
{
    membrane *out = job->out;
    const membrane_variable *made = &out->variables[index];
    expr value = job->expanded[out->model->variables[index].definition];
    if (index == job->survey->diffusion)
        value = EXPR_ZERO;
    else if (index == out->pace)
        value = expr_leaf(graph, LEAF_VARIABLE, index);
    else if (made->parameter >= 0)
        value = settable(graph, made, value);
    else if (made->scale >= 0)
        value = expr_multiply(graph, expr_leaf(graph, LEAF_PARAMETER, made->scale), value);
    if (index != out->roles[ROLE_STIMULUS].variable)
        return value;
    out->stimulus_is_constant = !survey_varies(job->survey, index);
    out->own_stimulus = out->stimulus_is_constant ? EXPR_ZERO : value;
    return expr_add(graph, expr_leaf(graph, LEAF_STIMULUS, 0),
                    out->stimulus_is_constant ? value : EXPR_ZERO);
}

static expr expand_node(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    const expansion *job = context;
    const expr_node node = expr_at(graph, original);
    if (node.op == OP_LEAF && node.leaf == LEAF_RATE) {
        rebuilt = job->expanded[job->out->model->variables[node.index].definition];
    } else if (node.op == OP_LEAF) {
        membrane_variable *made = &job->out->variables[node.index];
        const variable_kind kind = job->out->model->variables[node.index].kind;
        rebuilt = made->value = kind == VARIABLE_DEFINED ? defined_value(job, graph, node.index)
                                : kind == VARIABLE_TIME  ? expr_leaf(graph, LEAF_TIME, 0)
                                : made->state < 0        ? expr_leaf(graph, LEAF_VOLTAGE, 0)
                                                  : expr_leaf(graph, LEAF_STATE, made->state);
    }
    return job->expanded[original] = rebuilt;
}

static void collect_states(const expansion *job)
{
    const membrane *out = job->out;
    ode_system *system = &job->out->system;
    for (int i = 0; i <= system->state_count; i++) {
        const int index = i < system->state_count ? out->state_variables[i] : out->voltage_state;
        const model_variable *state = &out->model->variables[index];
        system->rates[i] = job->expanded[state->definition];
        system->initials[i] =
            settable(system->graph, &out->variables[index], job->expanded[state->initial]);
    }
    system->voltage_rate = system->rates[system->state_count];
    system->initial_voltage = system->initials[system->state_count];
}

myo_status expand_model(model_survey *survey, membrane *out, myo_error *error)
{
    ode_system *system = &out->system;
    expr_graph *graph = system->graph;
    const int count = out->model->variable_count;
    out->variables = walk_allocate(graph, count, sizeof *out->variables);
    out->state_variables = walk_allocate(graph, count, sizeof *out->state_variables);
    system->defaults = walk_allocate(graph, 2 * count, sizeof *system->defaults);
    system->rates = walk_allocate(graph, count, sizeof *system->rates);
    system->initials = walk_allocate(graph, count, sizeof *system->initials);
    expansion job = {survey, out, walk_allocate(graph, graph->count + 2, sizeof(expr))};
    expr *roots = walk_allocate(graph, survey->root_count + count, sizeof *roots);
    if (roots && job.expanded && !graph->out_of_memory) {
        for (int i = 0; i < count; i++)
            number_variable(survey, out, i);
        memcpy(roots, survey->roots, (size_t)survey->root_count * sizeof *roots);
        memcpy(roots + survey->root_count, survey->weights, (size_t)count * sizeof *roots);
        expr_rewrite(graph, roots, survey->root_count + count, expand_node, &job);
        memcpy(survey->weights, roots + survey->root_count, (size_t)count * sizeof *roots);
        collect_states(&job);
    }
    free(roots);
    free(job.expanded);
    return expr_status(graph, out->model->file, error);
}
