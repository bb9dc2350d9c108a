#include "kernel/schedule.h"

#include <stdlib.h>

/* Looking further ahead hides more waiting, and spills more registers. */
enum { LOOK_AHEAD = 128, SLOTS_PER_CYCLE = 2 };

typedef struct {
    int slots, cycles;
} cost;

/* Typical of vector units. */
static cost cost_of(expr_op op)
{
    switch (op) {
    case OP_NEGATE:
        return (cost){0, 0};
    case OP_ABS:
    case OP_BINADE:
        return (cost){1, 1};
    case OP_DIVIDE:
    case OP_SQRT:
        return (cost){2, 12};
    case OP_ROUGH_EXP2:
    case OP_ROUGH_LOG2:
        return (cost){12, 36};
    case OP_EXP:
    case OP_EXPM1:
    case OP_LOG:
        return (cost){22, 55};
    default:
        return (cost){1, 4};
    }
}

typedef struct {
    int waiting_users; /* -1 once it is scheduled */
    int needed_by;     /* how long before the end its first user starts, in slots */
    int batches;       /* of fitted functions, that the program has read by then */
    int place;         /* in the new order, or -1 */
} value_plan;

static void count_users(const program *code, value_plan *plans)
{
    for (int i = 0, batches = 0; i < code->count; i++) {
        const instruction *now = &code->instructions[i];
        while (batches * FITTED_BATCH <= fitted_function(code, now))
            batches++;
        plans[i] = (value_plan){now->op == OP_LEAF ? -1 : 0, .batches = batches, .place = -1};
        for (int k = 0; k < expr_operand_count(now->op); k++)
            plans[now->operands[k]].waiting_users +=
                code->instructions[now->operands[k]].op != OP_LEAF;
    }
}

static int latest_start(const program *code, const value_plan *plans, int value, int now)
{
    const int start =
        plans[value].needed_by + cost_of(code->instructions[value].op).cycles * SLOTS_PER_CYCLE;
    return start > now ? start : now;
}

/* Works back from the end, so that nothing is computed sooner than it must be and then has to be
 * kept. Nothing passes the reading of a batch, which takes most of the registers. Returns the first
 * of the order, which ends with the list. */
static int *choose_order(const program *code, value_plan *plans, int *end)
{
    for (int last = code->count - 1, now = 0; last >= 0;) {
        if (plans[last].waiting_users < 0) {
            last--;
            continue;
        }
        int best = last, best_start = latest_start(code, plans, last, now);
        for (int i = last, seen = 0; i >= 0 && seen < LOOK_AHEAD && best_start > now &&
                                     plans[i].batches == plans[last].batches;
             i--) {
            seen += plans[i].waiting_users >= 0;
            if (plans[i].waiting_users == 0 && latest_start(code, plans, i, now) < best_start) {
                best = i;
                best_start = latest_start(code, plans, i, now);
            }
        }
        const instruction *chosen = &code->instructions[best];
        now = best_start + cost_of(chosen->op).slots;
        plans[best].waiting_users = -1;
        for (int k = 0; k < expr_operand_count(chosen->op); k++) {
            plans[chosen->operands[k]].waiting_users--;
            plans[chosen->operands[k]].needed_by = now;
        }
        *--end = best;
    }
    return end;
}

/* Loads wait for their first use. */
static int place_of(const program *code, value_plan *plans, int value, program *out)
{
    if (plans[value].place < 0) {
        instruction moved = code->instructions[value];
        for (int k = 0; k < expr_operand_count(moved.op); k++)
            moved.operands[k] = place_of(code, plans, moved.operands[k], out);
        plans[value].place = out->count;
        out->instructions[out->count++] = moved;
    }
    return plans[value].place;
}

myo_status program_schedule(const program *code, program *out, myo_error *error)
{
    const size_t room = (size_t)code->count + 1;
    *out = *code;
    out->count = 0;
    out->instructions = calloc(room, sizeof *out->instructions);
    out->stores = calloc((size_t)code->store_count + 1, sizeof *out->stores);
    value_plan *plans = calloc(room, sizeof *plans);
    int *order = calloc(room, sizeof *order);
    const bool has_room = out->instructions && out->stores && plans && order;
    if (has_room) {
        count_users(code, plans);
        for (const int *next = choose_order(code, plans, order + room); next < order + room; next++)
            place_of(code, plans, *next, out);
        for (int i = 0; i < code->store_count; i++) {
            out->stores[i] = code->stores[i];
            out->stores[i].value = place_of(code, plans, code->stores[i].value, out);
        }
    }
    free(plans);
    free(order);
    return has_room ? MYO_OK : FAIL_NO_MEMORY(error);
}
