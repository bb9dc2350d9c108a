/* The terms of dV/dt. A pass up the equations finds the sums, and a pass down hands each node the
 * factor by which it counts. */
#include <stdlib.h>
#include <string.h>

#include "model/survey.h"
#include "model/usual_names.h"

typedef struct {
    bool is_other;       /* than a sum of defined variables with constant factors */
    bool has_other_name; /* one of those is not named like a current */
    bool has_pacing;     /* one of its terms, at any depth, may be a stimulus */
    int term_count;      /* 0, 1, or 2 for more */
    expr weight;
    usual_current part_of;
} node_facts;

typedef struct {
    model_survey *survey;
    expr_graph *graph;
    node_facts *facts;    /* for each node of the walk */
    usual_current *names; /* for each variable */
    bool *is_given;       /* as a current, by the study */
} term_search;

static node_facts *facts_of(const term_search *search, expr node)
{
    return &search->facts[search->survey->walk.place[node]];
}

/* A bit for each operand in which the node is linear, with a constant factor. */
static unsigned linear_operands(const model_survey *survey, const expr_node *node)
{
    if (node->op == OP_NEGATE)
        return 1;
    if (expr_operand_count(node->op) < 2)
        return 0;
    const bool first_varies = survey_node_varies(survey, node->operands[0]);
    const bool second_varies = survey_node_varies(survey, node->operands[1]);
    switch (node->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return 3;
    case OP_MULTIPLY:
        return first_varies == second_varies ? 0 : first_varies ? 1 : 2;
    case OP_DIVIDE:
        return !second_varies;
    case OP_IF_LESS:
        return first_varies || second_varies ? 0 : 12;
    default:
        return 0;
    }
}

static node_facts facts_of_leaf(const term_search *search, const expr_node *leaf)
{
    const model_variable *variable = &search->survey->model->variables[leaf->index];
    if (variable->kind != VARIABLE_DEFINED)
        return (node_facts){.is_other = true};
    const bool is_named = search->names[leaf->index].name || search->is_given[leaf->index] ||
                          name_suggests_current(variable->name);
    if (survey_varies(search->survey, leaf->index) & VARIES_WITH_STATE)
        return (node_facts){.has_other_name = !is_named,
                            .has_pacing = facts_of(search, variable->definition)->has_pacing,
                            .term_count = 1};
    return (node_facts){.has_pacing = is_named || name_suggests_stimulus(variable->name) ||
                                      leaf->index == search->survey->pace,
                        .term_count = 1};
}

static void find_sums(const term_search *search)
{
    const model_survey *survey = search->survey;
    for (int i = 0; i < survey->walk.count; i++) {
        const expr_node node = expr_at(search->graph, survey->walk.nodes[i]);
        if (!survey->varies[i])
            continue;
        const unsigned linear = linear_operands(survey, &node);
        node_facts *facts = &search->facts[i];
        *facts = node.op == OP_LEAF ? facts_of_leaf(search, &node) : (node_facts){!linear};
        for (int k = 0; k < EXPR_MAX_OPERANDS; k++) {
            if (!(linear >> k & 1))
                continue;
            const node_facts *operand = facts_of(search, node.operands[k]);
            facts->is_other |= operand->is_other;
            facts->has_pacing |= operand->has_pacing;
            facts->has_other_name |= operand->has_other_name;
            facts->term_count = facts->term_count && operand->term_count
                                    ? 2
                                    : facts->term_count + operand->term_count;
        }
    }
}

static bool is_total(const model_variable *variable)
{
    for (int i = 0; i < MODEL_MAX_TERMS && variable->terms[i]; i++)
        if (strcmp(variable->terms[i], "cellular_current") == 0)
            return true;
    return name_is_among(variable->name, "iion* itot* inet isum dv dvdt");
}

static bool is_sum_of_currents(const term_search *search, int index)
{
    const model_variable *variable = &search->survey->model->variables[index];
    if (variable->kind != VARIABLE_DEFINED || search->is_given[index] ||
        !(survey_varies(search->survey, index) & VARIES_WITH_STATE))
        return false;
    const node_facts *sum = facts_of(search, variable->definition);
    const bool is_known = search->names[index].name != NULL;
    if (is_total(variable) || sum->has_pacing)
        return true;
    if (sum->is_other)
        return false;
    return sum->term_count > 1 ? !(is_known && sum->has_other_name)
                               : !is_known && !sum->has_other_name;
}

static void hand_down(const term_search *search, expr to, expr weight, usual_current part_of)
{
    node_facts *facts = facts_of(search, to);
    facts->weight = expr_add(search->graph, facts->weight, weight);
    if (!facts->part_of.name)
        facts->part_of = part_of;
}

static void visit_variable(const term_search *search, int index, const node_facts *facts)
{
    if (!search->names[index].name && !search->is_given[index])
        search->names[index] = facts->part_of;
    if (is_sum_of_currents(search, index))
        hand_down(search, search->survey->model->variables[index].definition, facts->weight,
                  search->names[index]);
    else
        search->survey->weights[index] = facts->weight;
}

static expr operand_weight(expr_graph *graph, const expr_node *node, int operand, expr weight)
{
    const expr a = node->operands[0], b = node->operands[1];
    if (node->op == OP_NEGATE || (node->op == OP_SUBTRACT && operand == 1))
        return expr_unary(graph, OP_NEGATE, weight);
    if (node->op == OP_MULTIPLY)
        return expr_multiply(graph, weight, operand ? a : b);
    if (node->op == OP_DIVIDE)
        return expr_divide(graph, weight, b);
    if (node->op == OP_IF_LESS)
        return expr_if_less(graph, a, b, operand == 2 ? weight : EXPR_ZERO,
                            operand == 2 ? EXPR_ZERO : weight);
    return weight;
}

static void visit_operation(const term_search *search, const expr_node *node, unsigned varies,
                            const node_facts *facts)
{
    unsigned linear = linear_operands(search->survey, node);
    /* A capacitance may vary, and a clamp may switch the currents off. */
    if ((varies & VARIES_WITH_STATE) && (node->op == OP_DIVIDE || node->op == OP_IF_LESS))
        linear = node->op == OP_DIVIDE ? 1 : 12;
    if (!linear && varies == VARIES_WITH_TIME && facts->weight != EXPR_ZERO)
        search->survey->has_unnamed_pacing = true;
    for (int k = 0; k < EXPR_MAX_OPERANDS; k++)
        if (linear >> k & 1)
            hand_down(search, node->operands[k],
                      operand_weight(search->graph, node, k, facts->weight), facts->part_of);
}

static void find_weights(const term_search *search, int voltage_state)
{
    const model_survey *survey = search->survey;
    facts_of(search, survey->model->variables[voltage_state].definition)->weight = EXPR_ONE;
    for (int i = survey->walk.count - 1; i >= 0; i--) {
        const expr_node node = expr_at(search->graph, survey->walk.nodes[i]);
        if (node.op != OP_LEAF)
            visit_operation(search, &node, survey->varies[i], &search->facts[i]);
        else if (node.leaf == LEAF_VARIABLE)
            visit_variable(search, node.index, &search->facts[i]);
    }
}

/* A reversal potential is a term too, where a current is written out in dV/dt. */
static bool is_current(const model_survey *survey, int index)
{
    const model_variable *variable = &survey->model->variables[index];
    return survey->weights[index] != EXPR_ZERO && variable->kind == VARIABLE_DEFINED &&
           (survey_varies(survey, index) & VARIES_WITH_STATE) &&
           !name_is_among(variable->name, "ek ena eca ecl el erev");
}

static bool is_surely_taken(const term_search *search, const char *name)
{
    for (int i = 0; i < search->survey->model->variable_count; i++)
        if (search->names[i].name && !search->names[i].is_guess && is_current(search->survey, i) &&
            strcmp(search->names[i].name, name) == 0)
            return true;
    return false;
}

static void name_currents(const term_search *search)
{
    const model_survey *survey = search->survey;
    for (int i = 0; i < survey->model->variable_count; i++) {
        usual_current usual = search->names[i];
        if (usual.name && usual.is_guess && is_surely_taken(search, usual.name))
            usual.name = NULL;
        if (is_current(survey, i))
            survey->currents[i] =
                usual.name ? usual.name : short_name(survey->model->variables[i].name);
        else if (is_sum_of_currents(search, i))
            survey->currents[i] = usual.name;
    }
}

static void take_names(const term_search *search)
{
    const model_survey *survey = search->survey;
    for (int i = 0; i < survey->model->variable_count; i++)
        search->names[i] = usual_current_of(&survey->model->variables[i]);
    for (int i = 0; i < survey->overrides->current_count; i++) {
        const named_current given = survey->overrides->currents[i];
        search->is_given[given.variable] = true;
        if (given.name)
            search->names[given.variable] = (usual_current){given.name};
    }
}

myo_status survey_terms(model_survey *survey, int voltage_state, myo_error *error)
{
    ode_model *model = survey->model;
    term_search search = {survey, &model->graph};
    search.facts = walk_allocate(search.graph, survey->walk.count, sizeof *search.facts);
    search.names = walk_allocate(search.graph, model->variable_count, sizeof *search.names);
    search.is_given = walk_allocate(search.graph, model->variable_count, sizeof *search.is_given);
    if (search.facts && search.names && search.is_given) {
        take_names(&search);
        find_sums(&search);
        find_weights(&search, voltage_state);
        name_currents(&search);
    }
    free(search.facts);
    free(search.names);
    free(search.is_given);
    TRY(expr_status(search.graph, model->file, error));
    for (int i = 0; i < survey->overrides->current_count; i++) {
        const int index = survey->overrides->currents[i].variable;
        if (!is_current(survey, index))
            return MODEL_FAIL(model->variables[index].place, error,
                              "%s is in cell.currents, but it is no current in the rate of %s",
                              model->variables[index].name, model->variables[voltage_state].name);
    }
    return MYO_OK;
}
