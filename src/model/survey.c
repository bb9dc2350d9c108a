#include "model/survey.h"

#include <stdlib.h>

#include "model/usual_names.h"

static bool is_literal(const ode_model *model, const model_variable *variable)
{
    return variable->kind == VARIABLE_DEFINED &&
           expr_at(&model->graph, variable->definition).op == OP_NUMBER;
}

/* Myokit's export to CellML drops the binding, and leaves a constant of that name. */
static int find_pace(const ode_model *model)
{
    const int bound = model_find_term(model, "pace");
    for (int i = 0; bound < 0 && i < model->variable_count; i++)
        if (name_is_among(model->variables[i].name, "pace") &&
            is_literal(model, &model->variables[i]) && model->variables[i].definition == EXPR_ZERO)
            return i;
    return bound;
}

static void list_roots(model_survey *survey, const int *order)
{
    ode_model *model = survey->model;
    for (int i = 0; i < model->variable_count; i++) {
        const model_variable *variable = &model->variables[order[i]];
        if (variable->kind == VARIABLE_DEFINED || variable->kind == VARIABLE_STATE)
            survey->roots[survey->root_count++] = variable->definition;
        if (variable->kind != VARIABLE_UNDEFINED)
            survey->roots[survey->root_count++] = expr_leaf(&model->graph, LEAF_VARIABLE, order[i]);
    }
    for (int i = 0; i < model->variable_count; i++)
        if (model->variables[i].kind == VARIABLE_STATE)
            survey->roots[survey->root_count++] = model->variables[i].initial;
}

unsigned survey_node_varies(const model_survey *survey, expr node)
{
    return survey->varies[survey->walk.place[node]];
}

unsigned survey_varies(const model_survey *survey, int variable)
{
    const model_variable *found = &survey->model->variables[variable];
    if (found->kind == VARIABLE_TIME || variable == survey->pace)
        return VARIES_WITH_TIME;
    if (found->kind == VARIABLE_STATE)
        return VARIES_WITH_STATE;
    return found->kind == VARIABLE_DEFINED ? survey_node_varies(survey, found->definition) : 0;
}

static void find_what_varies(model_survey *survey)
{
    for (int i = 0; i < survey->walk.count; i++) {
        const expr_node node = expr_at(&survey->model->graph, survey->walk.nodes[i]);
        unsigned varies = node.op == OP_LEAF ? survey_varies(survey, node.index) : 0;
        for (int k = 0; k < expr_operand_count(node.op); k++)
            varies |= survey_node_varies(survey, node.operands[k]);
        survey->varies[i] = (unsigned char)varies;
    }
}

myo_status survey_model(ode_model *model, const membrane_overrides *overrides, model_survey *out,
                        myo_error *error)
{
    expr_graph *graph = &model->graph;
    *out = (model_survey){model, overrides, find_pace(model),
                          model_find_term(model, "diffusion_current")};
    int *order;
    TRY(model_order(model, &order, error));
    out->roots = walk_allocate(graph, 3 * model->variable_count, sizeof *out->roots);
    if (out->roots)
        list_roots(out, order);
    free(order);
    out->walk = walk_from(graph, out->roots, out->root_count);
    out->varies = walk_allocate(graph, out->walk.count, sizeof *out->varies);
    out->weights = walk_allocate(graph, model->variable_count, sizeof *out->weights);
    out->currents = walk_allocate(graph, model->variable_count, sizeof *out->currents);
    TRY(expr_status(graph, model->file, error));
    find_what_varies(out);
    return MYO_OK;
}

void survey_free(model_survey *survey)
{
    free(survey->roots);
    walk_free(&survey->walk);
    free(survey->varies);
    free(survey->weights);
    free((void *)survey->currents);
}
