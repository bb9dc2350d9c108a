/* A depth-first search, with a stack of its own, over variables and nodes as one graph. */
#include <stdlib.h>

#include "base/text.h"
#include "model/model.h"

enum { UNSEEN, OPEN, CONSTANT, VARYING };

/* An item is a variable's index, or a node's plus the number of variables. */
typedef struct {
    const ode_model *model;
    unsigned char *marks;
    int *stack, depth;
    int *order, listed;
} search;

static int item_of(const search *job, expr node)
{
    return job->model->variable_count + node;
}

static bool is_variable(const search *job, int item)
{
    return item < job->model->variable_count;
}

/* The variable whose equation is being searched. */
static const model_variable *user_of_top(const search *job)
{
    int at = job->depth - 1;
    while (!is_variable(job, job->stack[at]))
        at--;
    return &job->model->variables[job->stack[at]];
}

typedef struct {
    int items[EXPR_MAX_OPERANDS], count;
    bool varies; /* whatever the items do */
} needs;

static myo_status needs_of_leaf(const search *job, expr_node leaf, needs *out, myo_error *error)
{
    const model_variable *used = &job->model->variables[leaf.index];
    if (used->kind == VARIABLE_UNDEFINED)
        return MODEL_FAIL(user_of_top(job)->place, error, "%s uses %s, which has no value",
                          user_of_top(job)->name, used->name);
    if (leaf.leaf == LEAF_RATE && used->kind != VARIABLE_STATE)
        return MODEL_FAIL(user_of_top(job)->place, error,
                          "%s uses the derivative of %s, which is not a state",
                          user_of_top(job)->name, used->name);
    out->varies = used->kind != VARIABLE_DEFINED;
    if (leaf.leaf == LEAF_RATE || used->kind == VARIABLE_DEFINED)
        out->items[out->count++] = leaf.index;
    return MYO_OK;
}

static myo_status needs_of(const search *job, int item, needs *out, myo_error *error)
{
    *out = (needs){0};
    if (is_variable(job, item)) {
        const model_variable *variable = &job->model->variables[item];
        if (variable->kind == VARIABLE_DEFINED || variable->kind == VARIABLE_STATE)
            out->items[out->count++] = item_of(job, variable->definition);
        if (variable->kind == VARIABLE_STATE)
            out->items[out->count++] = item_of(job, variable->initial);
        return MYO_OK;
    }
    const expr_node node = expr_at(&job->model->graph, item - job->model->variable_count);
    if (node.op == OP_LEAF)
        return needs_of_leaf(job, node, out, error);
    for (int i = 0; i < expr_operand_count(node.op); i++)
        out->items[out->count++] = item_of(job, node.operands[i]);
    return MYO_OK;
}

static myo_status refuse_cycle(const search *job, int item, myo_error *error)
{
    enum { SHOWN_BYTES = 200 };
    int at = job->depth - 1;
    while (job->stack[at] != item)
        at--;
    while (!is_variable(job, job->stack[at]))
        at++;
    const model_variable *first = &job->model->variables[job->stack[at]];
    text names = {0};
    for (; at < job->depth && names.length < SHOWN_BYTES; at++)
        if (is_variable(job, job->stack[at]))
            text_printf(&names, "%s -> ", job->model->variables[job->stack[at]].name);
    model_write_error(first->place, error, "the definitions form a cycle: %s%s",
                      text_string(&names), at < job->depth ? "..." : first->name);
    text_free(&names);
    return MYO_BAD_INPUT;
}

static void push(search *job, int item)
{
    job->marks[item] = OPEN;
    job->stack[job->depth++] = item;
}

/* Opens something that the top item needs, or else finishes that item. */
static myo_status advance(search *job, myo_error *error)
{
    const int item = job->stack[job->depth - 1];
    needs needed;
    TRY(needs_of(job, item, &needed, error));
    for (int i = 0; i < needed.count; i++) {
        const int mark = job->marks[needed.items[i]];
        if (mark == OPEN)
            return refuse_cycle(job, needed.items[i], error);
        if (mark == UNSEEN) {
            push(job, needed.items[i]);
            return MYO_OK;
        }
        needed.varies |= mark == VARYING;
    }
    job->marks[item] = needed.varies ? VARYING : CONSTANT;
    job->depth--;
    if (is_variable(job, item))
        job->order[job->listed++] = item;
    return MYO_OK;
}

static myo_status search_all(search *job, myo_error *error)
{
    for (int i = 0; i < job->model->variable_count; i++) {
        if (job->marks[i] == UNSEEN)
            push(job, i);
        while (job->depth > 0)
            TRY(advance(job, error));
        const model_variable *variable = &job->model->variables[i];
        if (variable->kind == VARIABLE_STATE &&
            job->marks[item_of(job, variable->initial)] == VARYING)
            return MODEL_FAIL(variable->place, error,
                              "the initial value of %s depends on time or on a state; it must be "
                              "a constant",
                              variable->name);
    }
    return MYO_OK;
}

static myo_status check_states(const ode_model *model, myo_error *error)
{
    for (int i = 0, states = 0; i < model->variable_count; i++) {
        const model_variable *variable = &model->variables[i];
        if (variable->kind != VARIABLE_STATE)
            continue;
        if (variable->initial == EXPR_NONE)
            return MODEL_FAIL(variable->place, error, "the state %s has no initial value",
                              variable->name);
        if (++states > MODEL_MAX_STATES)
            return MODEL_FAIL(variable->place, error, "%s is a state too many; a model may have %d",
                              variable->name, MODEL_MAX_STATES);
    }
    return MYO_OK;
}

myo_status model_order(ode_model *model, int **order, myo_error *error)
{
    *order = NULL;
    TRY(expr_status(&model->graph, model->file ? model->file : "model", error));
    TRY(check_states(model, error));
    const size_t items = (size_t)model->variable_count + (size_t)model->graph.count + EXPR_ONE + 1;
    search job = {model, .marks = calloc(items, 1), .stack = calloc(items, sizeof(int)),
                  .order = calloc((size_t)model->variable_count + 1, sizeof(int))};
    const myo_status status =
        job.marks && job.stack && job.order ? search_all(&job, error) : FAIL_NO_MEMORY(error);
    free(job.marks);
    free(job.stack);
    if (status == MYO_OK)
        *order = job.order;
    else
        free(job.order);
    return status;
}
