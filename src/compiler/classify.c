#include "compiler/classify.h"

#include <stdlib.h>

#include "compiler/hold.h"

/* Forward Euler keeps a state positive while rate times step is below 1, and steps reach 0.1 ms. */
static const double stiff_per_ms = 10;

/* At a step of 0.001 ms, a float that relaxes at this rate stalls 0.03 % short of its goal. */
static const double slow_per_ms = 0.1;

typedef struct {
    expr_graph *graph;
    const expr *rates;
    int count;
    bool *is_affine; /* in itself */
    bool *uses;      /* [i][j]: the rate of i uses state j */
    bool *reaches;   /* [i][j]: j feeds i, as one state of a chain feeds another */
} state_relations;

static bool *cell_of(const state_relations *all, bool *table, int i, int j)
{
    return table + (size_t)i * (size_t)all->count + (size_t)j;
}

static expr state(const state_relations *all, int index)
{
    return expr_leaf(all->graph, LEAF_STATE, index);
}

static void find_uses(state_relations *all, int i)
{
    expr_walk walk = walk_from(all->graph, &all->rates[i], 1);
    for (int k = 0; k < walk.count; k++) {
        const expr_node node = expr_at(all->graph, walk.nodes[k]);
        if (node.op == OP_LEAF && node.leaf == LEAF_STATE)
            *cell_of(all, all->uses, i, node.index) = true;
    }
    walk_free(&walk);
    all->is_affine[i] =
        *cell_of(all, all->uses, i, i) && is_affine_in(all->graph, all->rates[i], state(all, i));
}

static bool feeds(const state_relations *all, int j, int i)
{
    expr_graph *graph = all->graph;
    return i != j && all->is_affine[i] && all->is_affine[j] && *cell_of(all, all->uses, i, j) &&
           is_affine_in(graph, all->rates[i], state(all, j)) &&
           !expr_uses(graph, derivative_of(graph, all->rates[i], state(all, j)), state(all, i));
}

static void find_chains(state_relations *all)
{
    for (int i = 0; i < all->count; i++)
        for (int j = 0; j < all->count; j++)
            *cell_of(all, all->reaches, i, j) = feeds(all, j, i);
    for (int via = 0; via < all->count; via++)
        for (int i = 0; i < all->count; i++)
            for (int j = 0; *cell_of(all, all->reaches, i, via) && j < all->count; j++)
                *cell_of(all, all->reaches, i, j) |= *cell_of(all, all->reaches, via, j);
}

static int chain_of(const state_relations *all, int i)
{
    for (int j = 0; j < all->count; j++)
        if (*cell_of(all, all->reaches, i, j) && *cell_of(all, all->reaches, j, i))
            return j;
    return -1;
}

/* Whether another rate has a flux of this state, as calcium has that of a buffer. The exact update
 * of a gate would then lose what the two exchange. */
static bool shares_flux(const state_relations *all, int i)
{
    expr_graph *graph = all->graph;
    expr_walk own = walk_from(graph, &all->rates[i], 1);
    bool shares = false;
    for (int k = 0; k < own.count && !shares; k++) {
        const expr_op op = expr_at(graph, own.nodes[k]).op;
        if ((op != OP_MULTIPLY && op != OP_DIVIDE) ||
            !expr_uses(graph, own.nodes[k], state(all, i)))
            continue;
        for (int j = 0; j < all->count; j++)
            shares |= j != i && *cell_of(all, all->uses, j, i) &&
                      expr_uses(graph, all->rates[j], own.nodes[k]);
    }
    walk_free(&own);
    return shares;
}

static state_class class_of(const state_relations *all, const pilot_beat *beat, int i)
{
    state_class found = {.chain = chain_of(all, i)};
    bool is_solitary = true;
    for (int j = 0; j < all->count; j++)
        is_solitary &= j == i || !*cell_of(all, all->uses, i, j);
    if (found.chain >= 0)
        found.scheme = SCHEME_CHAIN;
    else if (all->is_affine[i] && (is_solitary || !shares_flux(all, i)))
        found.scheme = SCHEME_GATE;
    else if (!beat->is_complete || beat->fastest_per_ms[i] > stiff_per_ms)
        found.scheme = SCHEME_STIFF;
    found.is_slow =
        found.scheme != SCHEME_GATE || !beat->is_complete || beat->slowest_per_ms[i] < slow_per_ms;
    found.can_run_away = beat->slowest_per_ms[i] < 0;
    found.is_sluggish = found.scheme == SCHEME_EXPLICIT &&
                        beat->fastest_per_ms[i] * HOLD_MS < 0.2 &&
                        beat->relative_per_ms[i] < SLUGGISH_PER_MS;
    return found;
}

void classify_states(expr_graph *graph, const expr *rates, int count, const pilot_beat *beat,
                     state_class *classes)
{
    state_relations all = {graph,
                           rates,
                           count,
                           walk_allocate(graph, count, sizeof(bool)),
                           walk_allocate(graph, count * count, sizeof(bool)),
                           walk_allocate(graph, count * count, sizeof(bool))};
    if (all.is_affine && all.uses && all.reaches) {
        for (int i = 0; i < count; i++)
            find_uses(&all, i);
        find_chains(&all);
        for (int i = 0; i < count; i++)
            classes[i] = class_of(&all, beat, i);
    }
    free(all.is_affine);
    free(all.uses);
    free(all.reaches);
}
