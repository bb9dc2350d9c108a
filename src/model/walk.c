#include "model/walk.h"

#include <math.h>
#include <stdlib.h>

void *walk_allocate(expr_graph *graph, int count, size_t size)
{
    void *room = calloc((size_t)count + 1, size);
    graph->out_of_memory |= !room;
    return room;
}

/* The first operand that the walk lacks, or EXPR_NONE. */
static expr missing_operand(const expr_graph *graph, const expr_walk *walk, expr at)
{
    const expr_node node = expr_at(graph, at);
    for (int i = 0; i < expr_operand_count(node.op); i++)
        if (walk->place[node.operands[i]] < 0)
            return node.operands[i];
    return EXPR_NONE;
}

expr_walk walk_from(expr_graph *graph, const expr *roots, int count)
{
    const int size = graph->count + EXPR_ONE + 1;
    expr_walk walk = {.nodes = walk_allocate(graph, size, sizeof(expr)),
                      .place = walk_allocate(graph, size, sizeof(int))};
    if (!walk.nodes || !walk.place) {
        walk_free(&walk);
        return walk;
    }
    for (int i = 0; i < size; i++)
        walk.place[i] = -1;
    /* The stack of unfinished nodes grows down from the end of the list. */
    expr *const bottom = walk.nodes + size;
    for (int i = 0; i < count; i++) {
        expr *top = bottom;
        if (walk.place[roots[i]] < 0)
            *--top = roots[i];
        while (top < bottom) {
            const expr node = *top, operand = missing_operand(graph, &walk, node);
            if (operand != EXPR_NONE) {
                *--top = operand;
                continue;
            }
            top++;
            walk.place[node] = walk.count;
            walk.nodes[walk.count++] = node;
        }
    }
    return walk;
}

void walk_free(expr_walk *walk)
{
    free(walk->nodes);
    free(walk->place);
    *walk = (expr_walk){0};
}

/* Gives a node's result, from those of its operands. */
typedef expr node_map(expr_graph *graph, expr node, const expr *operand_results, void *context);

static void map_roots(expr_graph *graph, expr *roots, int count, node_map *map, void *context)
{
    expr_walk walk = walk_from(graph, roots, count);
    expr *results = walk_allocate(graph, walk.count, sizeof *results);
    for (int i = 0; results && i < walk.count; i++) {
        const expr_node node = expr_at(graph, walk.nodes[i]);
        expr operands[EXPR_MAX_OPERANDS] = {0};
        for (int k = 0; k < expr_operand_count(node.op); k++)
            operands[k] = results[walk.place[node.operands[k]]];
        results[i] = map(graph, walk.nodes[i], operands, context);
    }
    for (int i = 0; i < count; i++)
        roots[i] = results && walk.count ? results[walk.place[roots[i]]] : EXPR_ZERO;
    free(results);
    walk_free(&walk);
}

typedef struct {
    expr_rule *rule;
    void *context;
} rewriting;

static expr rewrite_node(expr_graph *graph, expr node, const expr *operands, void *context)
{
    const rewriting *job = context;
    const expr_op op = expr_at(graph, node).op;
    const expr rebuilt = op <= OP_LEAF ? node : expr_make(graph, op, operands);
    return job->rule(graph, node, rebuilt, job->context);
}

void expr_rewrite(expr_graph *graph, expr *roots, int count, expr_rule *rule, void *context)
{
    map_roots(graph, roots, count, rewrite_node, &(rewriting){rule, context});
}

static expr replace_one(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    (void)graph;
    const expr *from_and_to = context;
    return original == from_and_to[0] ? from_and_to[1] : rebuilt;
}

void expr_replace(expr_graph *graph, expr *roots, int count, expr from, expr to)
{
    expr_rewrite(graph, roots, count, replace_one, (expr[]){from, to});
}

static expr product_slope(expr_graph *graph, const expr *factors, const expr *slopes)
{
    return expr_add(graph, expr_multiply(graph, slopes[0], factors[1]),
                    expr_multiply(graph, factors[0], slopes[1]));
}

/* Keeps the slope of a root or a power finite where its base is 0, as a state may be at first. */
static expr off_zero(expr_graph *graph, expr divisor)
{
    return expr_add(graph, divisor, expr_number(graph, 1e-36));
}

static expr slope_of(expr_graph *graph, expr at, const expr *slopes, void *context)
{
    if (at == *(const expr *)context)
        return EXPR_ONE;
    if (!(slopes[0] | slopes[1] | slopes[2] | slopes[3]))
        return EXPR_ZERO;
    const expr_node node = expr_at(graph, at);
    const expr a = node.operands[0], b = node.operands[1], da = slopes[0];
    switch (node.op) {
    case OP_NEGATE:
    case OP_ADD:
    case OP_SUBTRACT:
        return expr_make(graph, node.op, slopes);
    case OP_ABS:
        return expr_if_less(graph, a, EXPR_ZERO, expr_unary(graph, OP_NEGATE, da), da);
    case OP_SQRT:
        return expr_divide(graph, da, off_zero(graph, expr_add(graph, at, at)));
    case OP_EXP:
        return expr_multiply(graph, da, at);
    case OP_EXPM1:
        return expr_multiply(graph, da, expr_add(graph, at, EXPR_ONE));
    case OP_LOG:
        return expr_divide(graph, da, off_zero(graph, a));
    case OP_ROUGH_EXP2:
        return expr_multiply(graph, expr_multiply(graph, da, expr_number(graph, M_LN2)), at);
    case OP_ROUGH_LOG2:
        return expr_divide(graph, expr_multiply(graph, da, expr_number(graph, M_LOG2E)),
                           off_zero(graph, a));
    case OP_MULTIPLY:
        return product_slope(graph, node.operands, slopes);
    case OP_DIVIDE:
        return expr_divide(graph, expr_subtract(graph, da, expr_multiply(graph, at, slopes[1])), b);
    case OP_FMA:
        return expr_add(graph, product_slope(graph, node.operands, slopes), slopes[2]);
    case OP_IF_LESS:
        return expr_if_less(graph, a, b, slopes[2], slopes[3]);
    default:
        return EXPR_ZERO;
    }
}

void expr_differentiate(expr_graph *graph, expr *roots, int count, expr variable)
{
    map_roots(graph, roots, count, slope_of, &variable);
}

bool expr_uses(expr_graph *graph, expr root, expr node)
{
    expr_walk walk = walk_from(graph, &root, 1);
    const bool found = walk.count > 0 && walk.place[node] >= 0;
    walk_free(&walk);
    return found;
}

unsigned expr_leaf_kinds(const expr_graph *graph, expr root)
{
    return expr_at(graph, root).leaves;
}

void walk_evaluate(const expr_graph *graph, const expr_walk *walk, leaf_value *value_of,
                   const void *context, double *values)
{
    for (int i = 0; i < walk->count; i++) {
        const expr_node node = expr_at(graph, walk->nodes[i]);
        double operands[EXPR_MAX_OPERANDS] = {0};
        for (int k = 0; k < expr_operand_count(node.op); k++)
            operands[k] = values[walk->place[node.operands[k]]];
        values[i] = node.op == OP_NUMBER ? node.number
                    : node.op == OP_LEAF ? value_of(node.leaf, node.index, context)
                                         : expr_compute(node.op, operands);
    }
}

double expr_evaluate(expr_graph *graph, expr root, leaf_value *value_of, const void *context)
{
    expr_walk walk = walk_from(graph, &root, 1);
    double *values = walk_allocate(graph, walk.count, sizeof *values), result = NAN;
    if (values && walk.count > 0) {
        walk_evaluate(graph, &walk, value_of, context, values);
        result = values[walk.count - 1];
    }
    free(values);
    walk_free(&walk);
    return result;
}
