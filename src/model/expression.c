#include "model/expression.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "lane/maths.h"

enum { FIRST_CAPACITY = 1024, SLOTS_PER_NODE = 2 };

myo_status expr_status(const expr_graph *graph, const char *file, myo_error *error)
{
    if (graph->too_large)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s: the model is too large; its equations may have 1,000,000 operations",
                    file);
    return graph->out_of_memory ? FAIL_NO_MEMORY(error) : MYO_OK;
}

void expr_graph_free(expr_graph *graph)
{
    free(graph->nodes);
    free(graph->slots);
    *graph = (expr_graph){0};
}

int expr_operand_count(expr_op op)
{
    return op <= OP_LEAF ? 0 : op <= OP_BINADE ? 1 : op <= OP_DIVIDE ? 2 : op == OP_FMA ? 3 : 4;
}

static expr_node number_node(double value)
{
    return (expr_node){OP_NUMBER, .number = value, .shape = hash_double(OP_NUMBER, value)};
}

expr_node expr_at(const expr_graph *graph, expr node)
{
    /* Zero and one exist even in a graph that has no room. */
    return node > EXPR_ONE ? graph->nodes[node] : number_node(node);
}

static bool are_equal(const expr_node *a, const expr_node *b)
{
    return a->shape == b->shape && a->op == b->op && a->leaf == b->leaf && a->index == b->index &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

static expr *slot_for(const expr_graph *graph, const expr_node *node)
{
    const uint64_t mask = (uint64_t)graph->capacity * SLOTS_PER_NODE - 1;
    uint64_t at = node->shape & mask;
    while (graph->slots[at] && !are_equal(&graph->nodes[graph->slots[at]], node))
        at = (at + 1) & mask;
    return &graph->slots[at];
}

static bool grow(expr_graph *graph)
{
    const size_t capacity = graph->capacity ? 2 * (size_t)graph->capacity : FIRST_CAPACITY;
    expr_node *nodes = realloc(graph->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    graph->nodes = nodes;
    expr *slots = calloc(capacity * SLOTS_PER_NODE, sizeof *slots);
    if (!slots)
        return false;
    free(graph->slots);
    graph->slots = slots;
    graph->capacity = (int)capacity;
    for (; graph->count <= EXPR_ONE; graph->count++)
        nodes[graph->count] = number_node(graph->count);
    for (expr node = EXPR_ONE + 1; node < graph->count; node++)
        *slot_for(graph, &nodes[node]) = node;
    return true;
}

static expr intern(expr_graph *graph, expr_node node)
{
    graph->too_large |= graph->count == EXPR_MAX_NODES;
    if (graph->count == graph->capacity && !graph->out_of_memory)
        graph->out_of_memory = !grow(graph);
    if (graph->too_large || graph->out_of_memory)
        return EXPR_ZERO;
    expr *slot = slot_for(graph, &node);
    if (!*slot) {
        *slot = graph->count++;
        graph->nodes[*slot] = node;
    }
    return *slot;
}

expr expr_number(expr_graph *graph, double value)
{
    if (value == 0 || value == 1)
        return (expr)value;
    return intern(graph, number_node(isnan(value) ? (double)NAN : value));
}

expr expr_leaf(expr_graph *graph, leaf_kind kind, int index)
{
    const uint64_t shape = hash_bits(hash_bits(OP_LEAF, kind), (uint64_t)index);
    return intern(graph, (expr_node){OP_LEAF, .leaf = kind, .index = index, .leaves = 1u << kind,
                                     .shape = shape});
}

double expr_compute(expr_op op, const double *operands)
{
    const double a = operands[0];
    switch (op) {
    case OP_NEGATE:
        return -a;
    case OP_ABS:
        return fabs(a);
    case OP_FLOOR:
        return floor(a);
    case OP_SQRT:
        return sqrt(a);
    case OP_EXP:
        return v_exp(a);
    case OP_EXPM1:
        return v_expm1(a);
    case OP_LOG:
        return v_log(a);
    case OP_ROUGH_EXP2:
        return v_rough_exp2(a);
    case OP_ROUGH_LOG2:
        return v_rough_log2(a);
    case OP_BINADE:
        return v_binade(a);
    case OP_ADD:
        return a + operands[1];
    case OP_SUBTRACT:
        return a - operands[1];
    case OP_MULTIPLY:
        return a * operands[1];
    case OP_DIVIDE:
        return a / operands[1];
    case OP_FMA:
        return fma(a, operands[1], operands[2]);
    case OP_IF_LESS:
        return a < operands[1] ? operands[2] : operands[3];
    default:
        return NAN;
    }
}

static bool is_number(const expr_graph *graph, expr node)
{
    return expr_at(graph, node).op == OP_NUMBER;
}

/* An existing node that the operation equals, or EXPR_NONE. */
static expr shortcut(const expr_graph *graph, expr_op op, const expr *operands)
{
    const expr a = operands[0], b = operands[1];
    switch (op) {
    case OP_NEGATE:
        return expr_at(graph, a).op == OP_NEGATE ? expr_at(graph, a).operands[0] : EXPR_NONE;
    case OP_ADD:
        return a == EXPR_ZERO ? b : b == EXPR_ZERO ? a : EXPR_NONE;
    case OP_SUBTRACT:
        return b == EXPR_ZERO ? a : a == b ? EXPR_ZERO : EXPR_NONE;
    case OP_MULTIPLY:
        if (a == EXPR_ZERO || b == EXPR_ZERO)
            return EXPR_ZERO;
        return a == EXPR_ONE ? b : b == EXPR_ONE ? a : EXPR_NONE;
    case OP_DIVIDE:
        return b == EXPR_ONE || (a == EXPR_ZERO && b != EXPR_ZERO) ? a : EXPR_NONE;
    case OP_IF_LESS:
        if (is_number(graph, a) && is_number(graph, b))
            return operands[expr_at(graph, a).number < expr_at(graph, b).number ? 2 : 3];
        return operands[2] == operands[3] || a == b ? operands[3] : EXPR_NONE;
    default:
        return EXPR_NONE;
    }
}

expr expr_make(expr_graph *graph, expr_op op, const expr *operands)
{
    expr_node node = {op, .shape = op};
    const int count = expr_operand_count(op);
    double numbers[EXPR_MAX_OPERANDS] = {0};
    bool all_are_numbers = true;
    for (int i = 0; i < count; i++) {
        node.operands[i] = operands[i];
        node.leaves |= expr_at(graph, operands[i]).leaves;
        numbers[i] = expr_at(graph, operands[i]).number;
        all_are_numbers &= is_number(graph, operands[i]);
    }
    if (all_are_numbers)
        return expr_number(graph, expr_compute(op, numbers));
    const expr same = shortcut(graph, op, node.operands);
    if (same != EXPR_NONE)
        return same;
    if (op == OP_SUBTRACT && operands[0] == EXPR_ZERO)
        return expr_make(graph, OP_NEGATE, operands + 1);
    if ((op == OP_ADD || op == OP_MULTIPLY) &&
        expr_at(graph, operands[0]).shape > expr_at(graph, operands[1]).shape) {
        node.operands[0] = operands[1];
        node.operands[1] = operands[0];
    }
    for (int i = 0; i < count; i++)
        node.shape = hash_bits(node.shape, expr_at(graph, node.operands[i]).shape);
    return intern(graph, node);
}

static expr make_of(expr_graph *graph, expr_op op, expr a, expr b)
{
    return expr_make(graph, op, (expr[EXPR_MAX_OPERANDS]){a, b});
}

expr expr_unary(expr_graph *graph, expr_op op, expr a)
{
    return make_of(graph, op, a, EXPR_ZERO);
}

expr expr_add(expr_graph *graph, expr a, expr b)
{
    return make_of(graph, OP_ADD, a, b);
}

expr expr_subtract(expr_graph *graph, expr a, expr b)
{
    return make_of(graph, OP_SUBTRACT, a, b);
}

expr expr_multiply(expr_graph *graph, expr a, expr b)
{
    return make_of(graph, OP_MULTIPLY, a, b);
}

expr expr_divide(expr_graph *graph, expr a, expr b)
{
    return make_of(graph, OP_DIVIDE, a, b);
}

expr expr_if_less(expr_graph *graph, expr a, expr b, expr where_less, expr elsewhere)
{
    return expr_make(graph, OP_IF_LESS, (expr[]){a, b, where_less, elsewhere});
}
