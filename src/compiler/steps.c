#include "compiler/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/hold.h"
#include "compiler/regroup.h"

/* Single precision takes the quicker exp and log for what cannot be fitted. */
static expr roughen(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    (void)original, (void)context;
    const expr_node node = expr_at(graph, rebuilt);
    if (variation_of(graph, rebuilt) != VARIES_FREELY || (node.op != OP_EXP && node.op != OP_LOG))
        return rebuilt;
    const expr x = node.operands[0];
    if (node.op == OP_EXP)
        return expr_unary(graph, OP_ROUGH_EXP2,
                          expr_multiply(graph, x, expr_number(graph, M_LOG2E)));
    return expr_multiply(graph, expr_unary(graph, OP_ROUGH_LOG2, x), expr_number(graph, M_LN2));
}

static void make_double_step(compiled_model *model, expr *next)
{
    expr_graph *graph = model->system->graph;
    const int count = model->system->state_count;
    regroup(graph, next, count + 1);
    for (int i = 0; i < count; i++)
        next[i] = expr_add(graph, expr_leaf(graph, LEAF_STATE, i), next[i]);
    model->steps[ROUTINE_DOUBLE] = routine_make(
        &(routine_request){graph, ROUTINE_DOUBLE, compiled_safe_voltage(model), count, &next[count],
                           1, next, count, .own_count = model->own_terms.count});
}

/* Turns the changes into new states, with no change lost to rounding. A sluggish state, whose
 * errors would add up over many beats, carries what was lost to the next step (Kahan 1965), in a
 * state after the others. */
static void add_changes(const compiled_model *model, expr *next)
{
    expr_graph *graph = model->system->graph;
    const expr dither = expr_leaf(graph, LEAF_DITHER, 0);
    int count = model->system->state_count;
    for (int i = 0; i < model->system->state_count; i++) {
        const state_class *kind = &model->classes[i];
        const expr y = expr_leaf(graph, LEAF_STATE, i);
        expr change = next[i];
        if (kind->is_sluggish)
            change = expr_add(graph, change, expr_leaf(graph, LEAF_STATE, count));
        else if (kind->is_slow)
            change =
                expr_make(graph, OP_FMA,
                          (expr[]){expr_unary(graph, OP_BINADE, y), dither, change, EXPR_ZERO});
        next[i] = expr_add(graph, y, change);
        if (kind->is_sluggish)
            next[count++] = expr_subtract(graph, change, expr_subtract(graph, next[i], y));
    }
}

static void make_mixed_step(compiled_model *model, expr *next)
{
    expr_graph *graph = model->system->graph;
    const int count = model->system->state_count;
    int stored = count;
    for (int i = 0; i < count; i++)
        stored += model->classes[i].is_sluggish;
    expr_rewrite(graph, next, count + 1, roughen, NULL);
    regroup(graph, next, count + 1);
    expr held[HOLD_MAX_TERMS];
    const int held_count = hold_terms(graph, next, count + 1, model->classes, stored, held);
    const expr voltage_change = next[count];
    add_changes(model, next);

    routine_request request = {graph,
                               ROUTINE_MIXED,
                               EXPR_NONE,
                               stored + held_count,
                               &voltage_change,
                               1,
                               next,
                               stored,
                               .own_count = model->own_terms.count};
    model->steps[ROUTINE_MIXED] = routine_make(&request);
    request.result_count = 0;
    request.new_states = held;
    request.new_state_count = held_count;
    request.first_new_state = stored;
    if (held_count > 0)
        model->renewal = routine_make(&request);
}

void make_steps(compiled_model *model, const expr *changes)
{
    const int count = model->system->state_count + 1;
    expr *next = walk_allocate(model->system->graph, 2 * count, sizeof *next);
    if (!next)
        return;
    make_double_step(model, memcpy(next, changes, sizeof *next * (size_t)count));
    make_mixed_step(model, memcpy(next, changes, sizeof *next * (size_t)count));
    free(next);
}
