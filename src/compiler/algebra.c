#include "compiler/algebra.h"

#include <stdlib.h>

variation variation_of(const expr_graph *graph, expr node)
{
    const unsigned varying =
        expr_leaf_kinds(graph, node) & ~(1u << LEAF_PARAMETER | 1u << LEAF_STEP);
    if (!varying)
        return VARIES_NEVER;
    if (!(varying & ~(1u << LEAF_TIME | 1u << LEAF_DITHER)))
        return VARIES_IN_TIME;
    return varying == 1u << LEAF_VOLTAGE ? VARIES_WITH_VOLTAGE : VARIES_FREELY;
}

expr derivative_of(expr_graph *graph, expr root, expr variable)
{
    expr_differentiate(graph, &root, 1, variable);
    return root;
}

expr with_replaced(expr_graph *graph, expr root, expr from, expr to)
{
    expr_replace(graph, &root, 1, from, to);
    return root;
}

enum { DEGREE_CURVED = 2 };

/* In the variable, given the degrees of the operands. */
static int degree_of(expr_op op, const int *of)
{
    const int greater = of[0] > of[1] ? of[0] : of[1];
    switch (op) {
    case OP_NEGATE:
    case OP_ADD:
    case OP_SUBTRACT:
        return greater;
    case OP_MULTIPLY:
        return of[0] && of[1] ? DEGREE_CURVED : greater;
    case OP_DIVIDE:
        return of[1] ? DEGREE_CURVED : of[0];
    case OP_IF_LESS:
        return greater ? DEGREE_CURVED : of[2] > of[3] ? of[2] : of[3];
    default:
        return greater || of[2] ? DEGREE_CURVED : 0;
    }
}

bool is_affine_in(expr_graph *graph, expr root, expr variable)
{
    expr_walk walk = walk_from(graph, &root, 1);
    int *degrees = walk_allocate(graph, walk.count, sizeof *degrees);
    for (int i = 0; degrees && i < walk.count; i++) {
        const expr_node node = expr_at(graph, walk.nodes[i]);
        int of[EXPR_MAX_OPERANDS] = {0};
        for (int k = 0; k < expr_operand_count(node.op); k++)
            of[k] = degrees[walk.place[node.operands[k]]];
        degrees[i] = walk.nodes[i] == variable ? 1 : degree_of(node.op, of);
    }
    const bool is_affine = degrees && walk.count > 0 && degrees[walk.count - 1] < DEGREE_CURVED;
    free(degrees);
    walk_free(&walk);
    return is_affine;
}

int *count_uses(expr_graph *graph, const expr_walk *walk, const expr *roots, int count)
{
    int *uses = walk->place ? walk_allocate(graph, walk->count, sizeof *uses) : NULL;
    for (int i = 0; uses && i < count; i++)
        uses[walk->place[roots[i]]]++;
    for (int i = 0; uses && i < walk->count; i++) {
        const expr_node node = expr_at(graph, walk->nodes[i]);
        for (int k = 0; k < expr_operand_count(node.op); k++)
            uses[walk->place[node.operands[k]]]++;
    }
    return uses;
}

double leaf_lookup(leaf_kind kind, int index, const void *context)
{
    const leaf_values *values = context;
    switch (kind) {
    case LEAF_PARAMETER:
        return values->parameters[index];
    case LEAF_STATE:
        return values->states[index];
    case LEAF_VOLTAGE:
        return values->V_mV;
    case LEAF_TIME:
        return values->t_ms;
    case LEAF_STEP:
        return values->dt_ms;
    case LEAF_DITHER:
        return values->dither;
    default:
        return 0;
    }
}

double initial_state(const ode_system *system, const double *parameters, double *states)
{
    const leaf_values given = {parameters};
    for (int i = 0; i < system->state_count; i++)
        states[i] = expr_evaluate(system->graph, system->initials[i], leaf_lookup, &given);
    return expr_evaluate(system->graph, system->initial_voltage, leaf_lookup, &given);
}
