#include "compiler/own.h"

#include <stdlib.h>

/* For each node of the walk, whether it depends on a marked parameter. NULL on failure. */
static bool *find_dependants(expr_graph *graph, const expr_walk *walk, const bool *is_own)
{
    bool *depends = walk_allocate(graph, walk->count, sizeof *depends);
    for (int i = 0; depends && i < walk->count; i++) {
        const expr_node node = expr_at(graph, walk->nodes[i]);
        depends[i] = node.op == OP_LEAF && node.leaf == LEAF_PARAMETER && is_own[node.index];
        for (int k = 0; k < expr_operand_count(node.op); k++)
            depends[i] |= depends[walk->place[node.operands[k]]];
    }
    return depends;
}

bool uses_own_parameter(expr_graph *graph, expr root, const bool *is_own)
{
    if (!is_own)
        return false;
    expr_walk walk = walk_from(graph, &root, 1);
    bool *depends = find_dependants(graph, &walk, is_own);
    const bool uses = depends && walk.count > 0 && depends[walk.count - 1];
    free(depends);
    walk_free(&walk);
    return uses;
}

static int index_in(const expr_list *terms, expr node)
{
    for (int i = 0; i < terms->count; i++)
        if (terms->list[i] == node)
            return i;
    return -1;
}

static bool is_of_parameters(const expr_graph *graph, expr node)
{
    return expr_leaf_kinds(graph, node) == 1u << LEAF_PARAMETER;
}

static void note_term(const expr_graph *graph, expr node, bool depends, expr_list *terms)
{
    if (depends && is_of_parameters(graph, node) && index_in(terms, node) < 0)
        terms->list[terms->count++] = node;
}

static expr read_own(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    const int index = is_of_parameters(graph, original) ? index_in(context, original) : -1;
    return index < 0 ? rebuilt : expr_leaf(graph, LEAF_OWN, index);
}

void own_terms_lift(expr_graph *graph, expr *roots, int count, const bool *is_own, expr_list *terms)
{
    if (!is_own)
        return;
    expr_walk walk = walk_from(graph, roots, count);
    bool *depends = find_dependants(graph, &walk, is_own);
    expr *grown = realloc(terms->list, sizeof *grown * (size_t)(terms->count + walk.count + 1));
    graph->out_of_memory |= !grown;
    if (grown)
        terms->list = grown;
    if (depends && !graph->out_of_memory) {
        for (int i = 0; i < walk.count; i++) {
            const expr_node node = expr_at(graph, walk.nodes[i]);
            if (is_of_parameters(graph, walk.nodes[i]))
                continue;
            for (int k = 0; k < expr_operand_count(node.op); k++)
                note_term(graph, node.operands[k], depends[walk.place[node.operands[k]]], terms);
        }
        for (int i = 0; i < count; i++)
            note_term(graph, roots[i], depends[walk.place[roots[i]]], terms);
        expr_rewrite(graph, roots, count, read_own, terms);
    }
    free(depends);
    walk_free(&walk);
}
