#include "compiler/routine.h"

#include <stdlib.h>

#include "lane/lane.h"

/* A function of the voltage is fitted if computing it takes more operations than this. */
enum { FITTING_COST = 3, COSTLY = 100 };

typedef struct {
    const routine_request *request;
    expr_walk walk;
    int *cost;  /* of each function of the voltage */
    int *uses;  /* by the program, which does not look inside what it loads */
    int *value; /* the instruction that gives the node, or -1 */
    routine *out;
} assembly;

static void estimate_costs(assembly *job)
{
    const expr_graph *graph = job->request->graph;
    for (int i = 0; i < job->walk.count; i++) {
        const expr_node node = expr_at(graph, job->walk.nodes[i]);
        if (variation_of(graph, job->walk.nodes[i]) != VARIES_WITH_VOLTAGE || node.op == OP_LEAF)
            continue;
        const bool is_cheap = node.op == OP_ADD || node.op == OP_SUBTRACT ||
                              node.op == OP_MULTIPLY || node.op == OP_NEGATE;
        int cost = is_cheap ? 1 : COSTLY;
        for (int k = 0; k < expr_operand_count(node.op); k++)
            cost += job->cost[job->walk.place[node.operands[k]]];
        job->cost[i] = cost < COSTLY ? cost : COSTLY;
    }
}

static bool is_loaded(const assembly *job, int place)
{
    const expr_graph *graph = job->request->graph;
    const expr node = job->walk.nodes[place];
    return expr_at(graph, node).op == OP_LEAF || variation_of(graph, node) <= VARIES_IN_TIME ||
           (job->request->precision == ROUTINE_MIXED && job->cost[place] > FITTING_COST);
}

static void count_program_uses(assembly *job, const expr *roots, int count)
{
    for (int i = 0; i < count; i++)
        job->uses[job->walk.place[roots[i]]]++;
    for (int i = job->walk.count - 1; i >= 0; i--) {
        const expr_node node = expr_at(job->request->graph, job->walk.nodes[i]);
        for (int k = 0; job->uses[i] && !is_loaded(job, i) && k < expr_operand_count(node.op); k++)
            job->uses[job->walk.place[node.operands[k]]]++;
    }
}

static int emit(assembly *job, instruction next)
{
    program *code = &job->out->code;
    code->instructions[code->count] = next;
    return code->count++;
}

static int append(expr_list *to, expr node)
{
    to->list[to->count] = node;
    return to->count++;
}

static int emit_load(assembly *job, expr at)
{
    routine *out = job->out;
    const expr_node node = expr_at(out->graph, at);
    const variation kind = variation_of(out->graph, at);
    instruction load = {OP_LEAF, .array = ARRAY_EXCHANGE};
    if (kind <= VARIES_IN_TIME) {
        load.array = kind == VARIES_NEVER ? ARRAY_CONSTANTS : ARRAY_MOMENT;
        load.slot = append(kind == VARIES_NEVER ? &out->constants : &out->moment, at);
    } else if (node.op != OP_LEAF) {
        load.slot = out->code.first_fitted_slot + append(&out->functions, at);
    } else if (node.leaf == LEAF_STATE || node.leaf == LEAF_OWN) {
        load.array = ARRAY_STATES;
        load.slot = node.index + (node.leaf == LEAF_OWN ? job->request->state_count : 0);
    } else {
        load.slot = node.leaf == LEAF_VOLTAGE ? SLOT_VOLTAGE : SLOT_STIMULUS;
    }
    return emit(job, load);
}

/* Loads wait for their first use. */
static int value_of(assembly *job, expr node)
{
    int *value = &job->value[job->walk.place[node]];
    if (*value < 0)
        *value = emit_load(job, node);
    return *value;
}

static int negated_value_of(assembly *job, expr node)
{
    expr_graph *graph = job->request->graph;
    if (variation_of(graph, node) == VARIES_NEVER)
        return emit_load(job, expr_unary(graph, OP_NEGATE, node));
    return emit(job, (instruction){OP_NEGATE, {value_of(job, node)}});
}

/* Which operand of a sum or difference is a product to be fused with it, or -1. */
static int fused_operand(const assembly *job, expr_node sum)
{
    for (int k = 1; k >= 0 && (sum.op == OP_ADD || sum.op == OP_SUBTRACT); k--) {
        const int place = job->walk.place[sum.operands[k]];
        if (expr_at(job->request->graph, sum.operands[k]).op == OP_MULTIPLY &&
            job->uses[place] == 1 && !is_loaded(job, place))
            return k;
    }
    return -1;
}

static int emit_fused(assembly *job, expr_node sum, int side)
{
    const expr_graph *graph = job->request->graph;
    const expr_node product = expr_at(graph, sum.operands[side]);
    const expr *factors = product.operands;
    const int first = variation_of(graph, factors[1]) == VARIES_NEVER;
    const expr parts[] = {factors[first], factors[!first], sum.operands[!side]};
    const int negated = sum.op == OP_ADD ? -1 : side == 1 ? 0 : 2;
    instruction fused = {OP_FMA};
    for (int k = 0; k < COUNT_OF(parts); k++)
        fused.operands[k] =
            k == negated ? negated_value_of(job, parts[k]) : value_of(job, parts[k]);
    return emit(job, fused);
}

static void emit_operations(assembly *job, bool *is_fused)
{
    const expr_graph *graph = job->request->graph;
    for (int i = 0; i < job->walk.count; i++) {
        const expr_node node = expr_at(graph, job->walk.nodes[i]);
        const int side = job->uses[i] && !is_loaded(job, i) ? fused_operand(job, node) : -1;
        if (side >= 0)
            is_fused[job->walk.place[node.operands[side]]] = true;
        job->value[i] = -1;
    }
    for (int i = 0; i < job->walk.count; i++) {
        if (!job->uses[i] || is_loaded(job, i) || is_fused[i])
            continue;
        const expr_node node = expr_at(graph, job->walk.nodes[i]);
        const int side = fused_operand(job, node);
        instruction plain = {node.op};
        for (int k = 0; side < 0 && k < expr_operand_count(node.op); k++)
            plain.operands[k] = value_of(job, node.operands[k]);
        job->value[i] = side < 0 ? emit(job, plain) : emit_fused(job, node, side);
    }
}

static void emit_stores(assembly *job, const expr *roots, int count)
{
    program *code = &job->out->code;
    const int results = job->request->result_count;
    for (int i = 0; i < count; i++)
        code->stores[code->store_count++] = (program_store){
            value_of(job, roots[i]), i < results ? ARRAY_EXCHANGE : ARRAY_STATES,
            i < results ? SLOT_RESULTS + i : job->request->first_new_state + i - results};
}

/* Whether it is a state's new value, and needs no other state: that of a gate, as a rule. */
static bool stands_alone(expr_graph *graph, expr root)
{
    expr_walk walk = walk_from(graph, &root, 1);
    int states = 0;
    for (int i = 0; i < walk.count; i++) {
        const expr_node node = expr_at(graph, walk.nodes[i]);
        states += node.op == OP_LEAF && node.leaf == LEAF_STATE;
    }
    walk_free(&walk);
    return states == 1;
}

/* Gates come last, when the registers are free for their many fitted functions. */
static expr_walk walk_in_order(expr_graph *graph, const expr *roots, int count)
{
    expr *ordered = walk_allocate(graph, count, sizeof *ordered);
    int placed = 0;
    for (int pass = 0; ordered && pass < 2; pass++)
        for (int i = 0; i < count; i++)
            if (stands_alone(graph, roots[i]) == pass)
                ordered[placed++] = roots[i];
    const expr_walk walk = walk_from(graph, ordered, placed);
    free(ordered);
    return walk;
}

static void assemble(const routine_request *request, const expr *roots, int count, routine *out)
{
    expr_graph *graph = request->graph;
    assembly job = {request, walk_in_order(graph, roots, count), .out = out};
    const int nodes = job.walk.count;
    job.cost = walk_allocate(graph, nodes, sizeof(int));
    job.uses = walk_allocate(graph, nodes, sizeof(int));
    job.value = walk_allocate(graph, nodes, sizeof(int));
    bool *is_fused = walk_allocate(graph, nodes, sizeof(bool));
    /* A fused difference adds a negation, and drops a product. */
    out->code.instructions = walk_allocate(graph, nodes, sizeof(instruction));
    out->code.stores = walk_allocate(graph, count, sizeof(program_store));
    out->constants.list = walk_allocate(graph, nodes, sizeof(expr));
    out->moment.list = walk_allocate(graph, nodes, sizeof(expr));
    out->functions.list = walk_allocate(graph, nodes, sizeof(expr));
    if (!graph->out_of_memory) {
        estimate_costs(&job);
        count_program_uses(&job, roots, count);
        emit_operations(&job, is_fused);
        emit_stores(&job, roots, count);
    }
    free(is_fused);
    free(job.value);
    free(job.uses);
    free(job.cost);
    walk_free(&job.walk);
}

routine routine_make(const routine_request *request)
{
    expr_graph *graph = request->graph;
    const bool is_double = request->precision == ROUTINE_DOUBLE;
    routine out = {graph,
                   {is_double, .first_fitted_slot = SLOT_RESULTS + request->result_count,
                    .row_slot = SLOT_ROW}};
    const int count = request->result_count + request->new_state_count;
    expr *roots = walk_allocate(graph, count, sizeof *roots);
    if (!roots)
        return out;
    for (int i = 0; i < count; i++)
        roots[i] = i < request->result_count ? request->results[i]
                                             : request->new_states[i - request->result_count];
    if (is_double)
        expr_replace(graph, roots, count, expr_leaf(graph, LEAF_VOLTAGE, 0), request->safe_voltage);
    assemble(request, roots, count, &out);
    free(roots);

    /* Fitted functions arrive in whole vectors of any width. */
    const int function_slots = (out.functions.count + LANE_GROUP - 1) / LANE_GROUP * LANE_GROUP;
    out.code.fitted_count = out.functions.count;
    out.code.slots[ARRAY_CONSTANTS] = out.constants.count;
    out.code.slots[ARRAY_MOMENT] = out.moment.count;
    out.code.slots[ARRAY_STATES] = request->state_count + request->own_count;
    out.code.slots[ARRAY_EXCHANGE] = out.code.first_fitted_slot + function_slots;
    return out;
}

void routine_free(routine *self)
{
    program_free(&self->code);
    free(self->constants.list);
    free(self->moment.list);
    free(self->functions.list);
}
