/* Translates a program into the interpreter's steps. */
#include "kernel/interpreter.h"

#include <stdlib.h>

#include "lane/lane.h"

typedef struct {
    location home;
    bool is_stored;
    int last_read; /* the last step that takes it from the scratch, or 0 */
} value_plan;

/* Until slots are assigned, an offset in the scratch is the number of a value. */
typedef struct {
    const program *code;
    interpreter *out;
    value_plan *values;
    int held; /* the value in the accumulator */
} translation;

static const location ACCUMULATOR = {SPACE_ACCUMULATOR};

static location in_array(program_array array, int slot)
{
    return (location){(int)array, array_is_uniform(array) ? slot : slot * LANE_GROUP};
}

static location read_value(translation *work, int value)
{
    value_plan *plan = &work->values[value];
    if (plan->home.space == SPACE_SCRATCH)
        plan->last_read = work->out->step_count;
    return plan->home;
}

static location start_with(translation *work, int value)
{
    return value == work->held ? ACCUMULATOR : read_value(work, value);
}

static void add_step(translation *work, strip_step step, int value)
{
    work->out->steps[work->out->step_count++] = step;
    work->held = value;
}

/* The operand to start from: the one at hand, if the operation can start from it. */
static int leading_operand(const translation *work, const instruction *todo)
{
    for (int k = 0; todo->op != OP_IF_LESS && k < expr_operand_count(todo->op); k++)
        if (todo->operands[k] == work->held)
            return k;
    return 0;
}

static strip_action action_for(expr_op op, int leader)
{
    static const strip_action actions[OP_COUNT][3] = {
        [OP_NEGATE] = {DO_NEGATE},
        [OP_ABS] = {DO_ABS},
        [OP_FLOOR] = {DO_FLOOR},
        [OP_SQRT] = {DO_SQRT},
        [OP_EXP] = {DO_EXP},
        [OP_EXPM1] = {DO_EXPM1},
        [OP_ROUGH_EXP2] = {DO_ROUGH_EXP2},
        [OP_ROUGH_LOG2] = {DO_ROUGH_LOG2},
        [OP_LOG] = {DO_LOG},
        [OP_BINADE] = {DO_BINADE},
        [OP_ADD] = {DO_ADD, DO_ADD},
        [OP_SUBTRACT] = {DO_SUBTRACT, DO_SUBTRACT_FROM},
        [OP_MULTIPLY] = {DO_MULTIPLY, DO_MULTIPLY},
        [OP_DIVIDE] = {DO_DIVIDE, DO_DIVIDE_INTO},
        [OP_FMA] = {DO_MULTIPLY_ADD, DO_MULTIPLY_ADD, DO_ADD_PRODUCT},
        [OP_IF_LESS] = {DO_IF_LESS}};
    return actions[op][leader];
}

static void translate_instruction(translation *work, int value)
{
    const instruction *todo = &work->code->instructions[value];
    value_plan *plan = &work->values[value];
    strip_step step = {.result = {SPACE_SCRATCH, value}};
    if (todo->op == OP_LEAF) {
        step.start = plan->home = in_array(todo->array, todo->slot);
        /* Only what is itself stored needs a copy: another store may overwrite it first. */
        if (!plan->is_stored)
            return;
    } else {
        const int leader = leading_operand(work, todo);
        step.action = (int)action_for(todo->op, leader);
        step.start = start_with(work, todo->operands[leader]);
        for (int k = 0, taken = 0; k < expr_operand_count(todo->op); k++) {
            if (k == leader)
                continue;
            step.operands[taken] = read_value(work, todo->operands[k]);
            if (todo->op != OP_IF_LESS && array_is_uniform(step.operands[taken].space))
                step.action += 1 << taken;
            taken++;
        }
    }
    plan->home = step.result;
    add_step(work, step, value);
}

static void translate(translation *work, const timed_store *stores)
{
    const program *code = work->code;
    for (int i = 0; i < code->store_count; i++)
        work->values[code->stores[i].value].is_stored = true;
    for (int i = 0, done = 0; i < code->count; i++) {
        translate_instruction(work, i);
        for (; done < code->store_count && stores[done].after == i; done++) {
            const program_store store = stores[done].store;
            const strip_step step = {DO_NOTHING, start_with(work, store.value),
                                     .result = in_array(store.array, store.slot)};
            add_step(work, step, store.value);
        }
    }
}

/* Gives each value that is read again the slot freed last, which is still in the cache. Returns
 * the size of the scratch in numbers. */
static size_t assign_slots(const translation *work, int *vacant)
{
    int size = 0, vacant_count = 0;
    for (int i = 0; i < work->out->step_count; i++) {
        strip_step *step = &work->out->steps[i];
        for (int k = 0; k < EXPR_MAX_OPERANDS; k++) {
            location *source = k ? &step->operands[k - 1] : &step->start;
            if (source->space != SPACE_SCRATCH)
                continue;
            value_plan *plan = &work->values[source->offset];
            *source = plan->home;
            if (plan->last_read == i) {
                vacant[vacant_count++] = plan->home.offset;
                plan->last_read = 0;
            }
        }
        if (step->result.space != SPACE_SCRATCH)
            continue;
        value_plan *plan = &work->values[step->result.offset];
        if (!plan->last_read) {
            plan->home = ACCUMULATOR;
        } else if (vacant_count) {
            plan->home.offset = vacant[--vacant_count];
        } else {
            plan->home.offset = size;
            size += work->out->engine->strip_cells;
        }
        step->result = plan->home;
    }
    return (size_t)size;
}

myo_status interpreter_open(const program *code, lane_isa isa, interpreter *out, myo_error *error)
{
    static const interpreter_engine *const engines[2][ISA_COUNT] = {{ISA_TABLE(float_engine)},
                                                                    {ISA_TABLE(double_engine)}};
    const size_t most = (size_t)code->count + (size_t)code->store_count + 1;
    *out = (interpreter){engines[code->is_double][isa],
                         calloc(most, sizeof *out->steps),
                         .state_slots = code->slots[ARRAY_STATES],
                         .exchange_slots = code->slots[ARRAY_EXCHANGE],
                         .fitted_count = code->fitted_count,
                         .first_fitted_slot = code->first_fitted_slot,
                         .row_slot = code->row_slot};
    translation work = {code, out, calloc(most, sizeof *work.values), .held = -1};
    int *vacant = calloc(most, sizeof *vacant);
    timed_store *stores = program_time_stores(code);
    const bool has_room = out->steps && work.values && vacant && stores;
    if (has_room) {
        translate(&work, stores);
        const size_t bytes =
            assign_slots(&work, vacant) * (code->is_double ? sizeof(double) : sizeof(float));
        out->scratch_bytes = (bytes + LANE_ALIGNMENT - 1) / LANE_ALIGNMENT * LANE_ALIGNMENT;
    } else {
        interpreter_close(out);
    }
    free(work.values);
    free(vacant);
    free(stores);
    return has_room ? MYO_OK : FAIL_NO_MEMORY(error);
}

void interpreter_close(interpreter *self)
{
    free(self->steps);
    *self = (interpreter){0};
}
