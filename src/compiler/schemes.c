#include "compiler/schemes.h"

#include <math.h>
#include <stdlib.h>

#include "compiler/eliminate.h"

typedef struct {
    const ode_system *system;
    expr_graph *graph;
    const expr *rates;
    const state_class *classes;
    const leaf_values *start;
    expr dt;
    expr *changes;
    int *members, member_count; /* of the block in hand */
} step_plan;

static expr state(const step_plan *plan, int index)
{
    return expr_leaf(plan->graph, LEAF_STATE, index);
}

/* (goal - y) (1 - exp(slope dt)), in which both the goal and the last factor can be fitted. */
static expr voltage_gate_change(const step_plan *plan, int i, expr slope)
{
    expr_graph *graph = plan->graph;
    const expr least = expr_number(graph, 1e-20), y = state(plan, i);
    const expr speed = expr_if_less(graph, expr_unary(graph, OP_ABS, slope), least, least,
                                    expr_unary(graph, OP_NEGATE, slope));
    const expr goal = expr_divide(graph, with_replaced(graph, plan->rates[i], y, EXPR_ZERO), speed);
    const expr exponent = expr_multiply(graph, speed, expr_unary(graph, OP_NEGATE, plan->dt));
    const expr share = expr_unary(graph, OP_NEGATE, expr_unary(graph, OP_EXPM1, exponent));
    return expr_multiply(graph, expr_subtract(graph, goal, y), share);
}

/* The same for a gate whose speed must be computed for each cell, with exp(-x) as the Padé form
 * 1 / (1 + x + x^2 / 2). That is of second order, and like it falls steadily from 1 to 0. */
static expr free_gate_change(const step_plan *plan, int i, expr slope)
{
    expr_graph *graph = plan->graph;
    const expr x = expr_unary(graph, OP_ABS, expr_multiply(graph, slope, plan->dt));
    const expr above = expr_add(graph, EXPR_ONE, expr_multiply(graph, x, expr_number(graph, 0.5)));
    const expr below = expr_add(graph, EXPR_ONE, expr_multiply(graph, x, above));
    return expr_multiply(graph, plan->changes[i], expr_divide(graph, above, below));
}

static expr gate_change(const step_plan *plan, int i)
{
    expr_graph *graph = plan->graph;
    const expr slope = derivative_of(graph, plan->rates[i], state(plan, i));
    const bool is_fittable = variation_of(graph, slope) != VARIES_FREELY;
    return is_fittable ? voltage_gate_change(plan, i, slope) : free_gate_change(plan, i, slope);
}

static void select_members(step_plan *plan, state_scheme scheme, int chain)
{
    plan->member_count = 0;
    for (int i = 0; i < plan->system->state_count; i++)
        if (plan->classes[i].scheme == scheme && plan->classes[i].chain == chain)
            plan->members[plan->member_count++] = i;
}

/* dt d(rate i)/d(state j). One that is not finite at first, as that of 1 / (1 + (K / x)^2) at
 * x = 0, counts as 0 for as long as that lasts. */
static expr coupling(const step_plan *plan, int i, int j)
{
    expr_graph *graph = plan->graph;
    expr slope = derivative_of(graph, plan->rates[i], state(plan, j));
    if (!isfinite(expr_evaluate(graph, slope, leaf_lookup, plan->start)))
        slope = expr_if_less(graph, expr_unary(graph, OP_ABS, slope), expr_number(graph, 1e30),
                             slope, EXPR_ZERO);
    /* Growth is left explicit, or the pivot could pass through zero. */
    if (i == j && plan->classes[i].can_run_away)
        slope = expr_if_less(graph, slope, EXPR_ZERO, slope, EXPR_ZERO);
    return expr_multiply(graph, plan->dt, slope);
}

/* Solves (I - dt J) change = dt rate among the members. */
static void solve_block(step_plan *plan)
{
    expr_graph *graph = plan->graph;
    const int size = plan->member_count, *members = plan->members;
    expr *matrix = walk_allocate(graph, size * size, sizeof *matrix);
    expr *x = walk_allocate(graph, size, sizeof *x);
    if (matrix && x) {
        for (int i = 0; i < size; i++) {
            x[i] = plan->changes[members[i]];
            for (int j = 0; j < size; j++)
                matrix[i * size + j] = expr_subtract(graph, i == j ? EXPR_ONE : EXPR_ZERO,
                                                     coupling(plan, members[i], members[j]));
        }
        eliminate(graph, matrix, x, size);
        for (int i = 0; i < size; i++)
            plan->changes[members[i]] = x[i];
    }
    free(matrix);
    free(x);
}

/* The explicit states see the change of the stiff ones, so that what they exchange is conserved. */
static void pass_on_stiff_changes(step_plan *plan)
{
    expr_graph *graph = plan->graph;
    for (int i = 0; i < plan->system->state_count; i++)
        for (int k = 0; plan->classes[i].scheme == SCHEME_EXPLICIT && k < plan->member_count; k++) {
            const int j = plan->members[k];
            const expr gain = expr_multiply(graph, coupling(plan, i, j), plan->changes[j]);
            plan->changes[i] = expr_add(graph, plan->changes[i], gain);
        }
}

/* Gives each leaf, and each function or choice, a value of its own that means nothing. */
static expr scramble(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    (void)context;
    const expr_node node = expr_at(graph, original);
    const bool is_arithmetic =
        node.op == OP_NUMBER || node.op == OP_NEGATE || (node.op >= OP_ADD && node.op <= OP_FMA);
    return is_arithmetic ? rebuilt : expr_number(graph, 1 + (double)(node.shape >> 11) * 0x1p-53);
}

/* Whether the chain's rates cancel by arithmetic alone, and so for any parameters and voltage. */
static bool chain_is_closed(const step_plan *plan)
{
    double sum = 0, least = INFINITY;
    for (int k = 0; k < plan->member_count; k++) {
        expr rate = plan->rates[plan->members[k]];
        expr_rewrite(plan->graph, &rate, 1, scramble, NULL);
        sum += expr_at(plan->graph, rate).number;
        least = fmin(least, fabs(expr_at(plan->graph, rate).number));
    }
    return fabs(sum) < 1e-11 * least;
}

/* Rounding would otherwise let the total of a closed chain wander. */
static void hold_total(step_plan *plan)
{
    expr_graph *graph = plan->graph;
    expr total = EXPR_ZERO, first_total = EXPR_ZERO;
    for (int k = 0; k < plan->member_count; k++) {
        total = expr_add(graph, total, state(plan, plan->members[k]));
        first_total = expr_add(graph, first_total, plan->system->initials[plan->members[k]]);
    }
    const expr per_total = expr_if_less(graph, EXPR_ZERO, first_total,
                                        expr_divide(graph, EXPR_ONE, first_total), EXPR_ZERO);
    const expr lack = expr_multiply(graph, expr_subtract(graph, first_total, total), per_total);
    for (int k = 0; k < plan->member_count; k++) {
        const int i = plan->members[k];
        plan->changes[i] =
            expr_add(graph, plan->changes[i], expr_multiply(graph, lack, state(plan, i)));
    }
}

void scheme_changes(const ode_system *system, const expr *rates, const state_class *classes,
                    const leaf_values *start, expr *changes)
{
    expr_graph *graph = system->graph;
    step_plan plan = {system,  graph,
                      rates,   classes,
                      start,   expr_leaf(graph, LEAF_STEP, 0),
                      changes, walk_allocate(graph, system->state_count, sizeof(int))};
    if (!plan.members)
        return;
    for (int i = 0; i < system->state_count; i++)
        changes[i] = expr_multiply(graph, rates[i], plan.dt);
    for (int i = 0; i < system->state_count; i++) {
        if (classes[i].scheme == SCHEME_GATE)
            changes[i] = gate_change(&plan, i);
        if (classes[i].chain != i)
            continue;
        select_members(&plan, SCHEME_CHAIN, i);
        solve_block(&plan);
        if (chain_is_closed(&plan))
            hold_total(&plan);
    }
    select_members(&plan, SCHEME_STIFF, -1);
    solve_block(&plan);
    pass_on_stiff_changes(&plan);
    free(plan.members);
}
