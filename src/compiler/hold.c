#include "compiler/hold.h"

#include <stdlib.h>

/* In operations. A cheaper term is not worth its memory. */
enum { WORTH_HOLDING = 8, CANNOT_BE_HELD = -1 };

static int cost_of(expr_op op)
{
    return op == OP_ROUGH_EXP2 || op == OP_ROUGH_LOG2 || op == OP_EXPM1 ? WORTH_HOLDING
           : op == OP_DIVIDE || op == OP_SQRT                           ? 2
                                                                        : 1;
}

static int holding_gain(const expr_graph *graph, const expr_walk *walk, const int *gains, expr at,
                        const state_class *classes)
{
    const expr_node node = expr_at(graph, at);
    /* The step differs between the parts of an adaptive one. */
    if (node.leaves & ~(1u << LEAF_PARAMETER | 1u << LEAF_OWN | 1u << LEAF_STATE))
        return CANNOT_BE_HELD;
    if (!has_leaf(graph, at, LEAF_STATE))
        return 0;
    if (node.op == OP_LEAF)
        return classes[node.index].is_sluggish ? 0 : CANNOT_BE_HELD;
    int gain = cost_of(node.op);
    for (int k = 0; k < expr_operand_count(node.op); k++) {
        const int of_operand = gains[walk->place[node.operands[k]]];
        if (of_operand == CANNOT_BE_HELD)
            return CANNOT_BE_HELD;
        gain += of_operand;
    }
    return gain < WORTH_HOLDING ? gain : WORTH_HOLDING;
}

typedef struct {
    const expr *terms;
    int count, first_state;
} holding;

static int index_of(const holding *held, expr node)
{
    for (int i = 0; i < held->count; i++)
        if (held->terms[i] == node)
            return i;
    return -1;
}

static expr read_held(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    const holding *held = context;
    const int index = index_of(held, original);
    return index < 0 ? rebuilt : expr_leaf(graph, LEAF_STATE, held->first_state + index);
}

int hold_terms(expr_graph *graph, expr *roots, int root_count, const state_class *classes,
               int first_state, expr terms[HOLD_MAX_TERMS])
{
    holding held = {terms, 0, first_state};
    expr_walk walk = walk_from(graph, roots, root_count);
    int *gains = walk_allocate(graph, walk.count, sizeof *gains);
    for (int i = 0; gains && i < walk.count; i++) {
        const expr_node node = expr_at(graph, walk.nodes[i]);
        gains[i] = holding_gain(graph, &walk, gains, walk.nodes[i], classes);
        for (int k = 0; gains[i] == CANNOT_BE_HELD && k < expr_operand_count(node.op); k++)
            if (gains[walk.place[node.operands[k]]] == WORTH_HOLDING &&
                held.count < HOLD_MAX_TERMS && index_of(&held, node.operands[k]) < 0)
                terms[held.count++] = node.operands[k];
    }
    free(gains);
    walk_free(&walk);
    expr_rewrite(graph, roots, root_count, read_held, &held);
    return held.count;
}
