#include "compiler/repair.h"

#include <math.h>
#include <stdlib.h>

#include "compiler/own.h"

enum { MAX_ZEROS = 256 };

/* Each gap balances the shift against the cancellation that is left, in its precision. */
static const double double_gap_mV = 1e-6, single_gap_mV = 2e-3;
static const double farthest_mV = 1000;

typedef struct {
    expr_graph *graph;
    expr V;
    const leaf_values *start;
    const bool *is_own; /* may be NULL */
    expr factor;        /* of a denominator, in hand */
    bool meets_own;     /* a factor that has a zero holds one of those parameters */
    expr zeros[MAX_ZEROS];
    double zeros_mV[MAX_ZEROS];
    int count;
} zero_search;

/* Notes the voltage at which `line` reaches `level`, if it is a line. */
static void note_crossing(zero_search *search, expr line, expr level)
{
    expr_graph *graph = search->graph;
    if (!is_affine_in(graph, line, search->V) || has_leaf(graph, level, LEAF_VOLTAGE))
        return;
    const expr rise = expr_subtract(graph, level, with_replaced(graph, line, search->V, EXPR_ZERO));
    const expr zero = expr_divide(graph, rise, derivative_of(graph, line, search->V));
    const double zero_mV = expr_evaluate(graph, zero, leaf_lookup, search->start);
    if (fabs(zero_mV) < farthest_mV)
        search->meets_own |= uses_own_parameter(graph, search->factor, search->is_own);
    bool is_new = fabs(zero_mV) < farthest_mV && search->count < MAX_ZEROS;
    for (int i = 0; i < search->count; i++)
        is_new &= search->zeros[i] != zero;
    if (is_new) {
        search->zeros[search->count] = zero;
        search->zeros_mV[search->count++] = zero_mV;
    }
}

/* factor exp(exponent) + rest */
typedef struct {
    expr factor, exponent, rest;
} exponential_term;

static bool split_exponential(zero_search *search, expr sum, exponential_term *out)
{
    expr_graph *graph = search->graph;
    expr_walk walk = walk_from(graph, &sum, 1);
    expr found = EXPR_NONE;
    for (int i = 0; i < walk.count; i++) {
        const expr_op op = expr_at(graph, walk.nodes[i]).op;
        if ((op == OP_EXP || op == OP_EXPM1) && has_leaf(graph, walk.nodes[i], LEAF_VOLTAGE))
            found = walk.nodes[i];
    }
    walk_free(&walk);
    if (found == EXPR_NONE || !is_affine_in(graph, sum, found))
        return false;
    const expr_node node = expr_at(graph, found);
    out->factor = derivative_of(graph, sum, found);
    out->exponent = node.operands[0];
    out->rest = with_replaced(graph, sum, found, expr_number(graph, node.op == OP_EXP ? 0 : -1));
    return true;
}

/* Solves a V + b = 0, p exp(u) + q = 0 and p exp(u) + q exp(w) = 0, for lines u and w. */
static void find_zero(zero_search *search, expr factor)
{
    expr_graph *graph = search->graph;
    exponential_term first, second;
    search->factor = factor;
    if (!split_exponential(search, factor, &first)) {
        note_crossing(search, factor, EXPR_ZERO);
        return;
    }
    if (!split_exponential(search, first.rest, &second))
        second = (exponential_term){first.rest, EXPR_ZERO, EXPR_ZERO};
    if (second.rest != EXPR_ZERO)
        return;
    const expr ratio = expr_divide(graph, second.factor, first.factor);
    const expr level = expr_unary(graph, OP_LOG, expr_unary(graph, OP_NEGATE, ratio));
    note_crossing(search, expr_subtract(graph, first.exponent, second.exponent), level);
}

static void search_denominators(zero_search *search, const expr_walk *walk, bool *divides)
{
    const expr_graph *graph = search->graph;
    for (int i = walk->count - 1; i >= 0; i--) {
        const expr_node node = expr_at(graph, walk->nodes[i]);
        if (node.op == OP_DIVIDE)
            divides[walk->place[node.operands[1]]] = true;
        if (!divides[i] || !has_leaf(graph, walk->nodes[i], LEAF_VOLTAGE))
            continue;
        if (node.op == OP_MULTIPLY || node.op == OP_DIVIDE || node.op == OP_NEGATE ||
            node.op == OP_ABS || node.op == OP_SQRT)
            for (int k = 0; k < expr_operand_count(node.op); k++)
                divides[walk->place[node.operands[k]]] = true;
        else
            find_zero(search, walk->nodes[i]);
    }
}

static void find_zeros(zero_search *search, const expr *roots, int count)
{
    expr_walk walk = walk_from(search->graph, roots, count);
    bool *divides = walk_allocate(search->graph, walk.count, sizeof *divides);
    if (divides)
        search_denominators(search, &walk, divides);
    free(divides);
    walk_free(&walk);
}

static expr voltage_beside_zeros(const zero_search *search, expr gap)
{
    expr_graph *graph = search->graph;
    expr voltage = search->V;
    for (int i = 0; i < search->count; i++) {
        const expr distance = expr_subtract(graph, search->V, search->zeros[i]);
        voltage = expr_if_less(graph, expr_unary(graph, OP_ABS, distance), gap,
                               expr_add(graph, search->zeros[i], gap), voltage);
    }
    return voltage;
}

voltage_repair repair_find(expr_graph *graph, const expr *roots, int count,
                           const leaf_values *start)
{
    zero_search search = {graph, expr_leaf(graph, LEAF_VOLTAGE, 0), start};
    find_zeros(&search, roots, count);
    voltage_repair repair = {0};
    for (int i = 0; i < search.count; i++) {
        repair.moves |= variation_of(graph, search.zeros[i]) != VARIES_NEVER;
        bool is_first = true;
        for (int k = 0; k < i; k++)
            is_first &= fabs(search.zeros_mV[k] - search.zeros_mV[i]) > double_gap_mV;
        repair.count += is_first;
    }
    repair.voltage = voltage_beside_zeros(
        &search, expr_number(graph, repair.moves ? single_gap_mV : double_gap_mV));
    return repair;
}

expr repair_unfitted(expr_graph *graph, expr root, const leaf_values *start, const bool *is_own)
{
    zero_search search = {graph, expr_leaf(graph, LEAF_VOLTAGE, 0), start, is_own};
    find_zeros(&search, &root, 1);
    if (!search.meets_own)
        return root;
    /* A fit would smooth the gap away, so it is written as one of the cell's own constants. */
    int first = 0;
    while (!is_own[first])
        first++;
    const expr own = expr_unary(graph, OP_ABS, expr_leaf(graph, LEAF_PARAMETER, first));
    const expr gap =
        expr_if_less(graph, own, EXPR_ZERO, EXPR_ZERO, expr_number(graph, single_gap_mV));
    return with_replaced(graph, root, search.V, voltage_beside_zeros(&search, gap));
}
