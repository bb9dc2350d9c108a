#include "kernel/schedule.h"

#include <stdlib.h>

/* Looking further ahead hides more waiting, and spills more registers. */
enum { LOOK_AHEAD = 64, SLOTS_PER_CYCLE = 3 };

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
    const program *code;
    program *out;
    int *place; /* of each value in the new order, or -1 */
    int *ready; /* when each value is there, in slots */
} scheduling;

/* Loads wait for their first use. */
static int place_of(scheduling *job, int value)
{
    if (job->place[value] < 0) {
        instruction moved = job->code->instructions[value];
        for (int k = 0; k < expr_operand_count(moved.op); k++)
            moved.operands[k] = place_of(job, moved.operands[k]);
        job->place[value] = job->out->count;
        job->out->instructions[job->out->count++] = moved;
    }
    return job->place[value];
}

static bool is_pending(const scheduling *job, int value)
{
    return job->place[value] < 0 && job->code->instructions[value].op != OP_LEAF;
}

/* -1 if an operand is still to be scheduled. */
static int earliest_start(const scheduling *job, int value, int now)
{
    const instruction *next = &job->code->instructions[value];
    for (int k = 0; k < expr_operand_count(next->op); k++) {
        if (is_pending(job, next->operands[k]))
            return -1;
        now = job->ready[next->operands[k]] > now ? job->ready[next->operands[k]] : now;
    }
    return now;
}

static void schedule(scheduling *job, int ways)
{
    const int count = job->code->count;
    for (int first = 0, now = 0; first < count;) {
        if (!is_pending(job, first)) {
            first++;
            continue;
        }
        int best = first, best_start = earliest_start(job, first, now);
        for (int i = first, seen = 0; i < count && seen * ways < LOOK_AHEAD && best_start > now;
             i++) {
            const int start = is_pending(job, i) ? earliest_start(job, i, now) : -1;
            seen += is_pending(job, i);
            if (start >= 0 && start < best_start) {
                best = i;
                best_start = start;
            }
        }
        const cost taken = cost_of(job->code->instructions[best].op);
        place_of(job, best);
        job->ready[best] = best_start + taken.cycles * SLOTS_PER_CYCLE;
        now = best_start + taken.slots * ways;
    }
}

myo_status program_schedule(const program *code, int ways, program *out, myo_error *error)
{
    const size_t room = (size_t)code->count + 1;
    *out = *code;
    out->count = 0;
    out->instructions = calloc(room, sizeof *out->instructions);
    out->stores = calloc((size_t)code->store_count + 1, sizeof *out->stores);
    scheduling job = {code, out, calloc(room, sizeof(int)), calloc(room, sizeof(int))};
    const bool has_room = out->instructions && out->stores && job.place && job.ready;
    if (has_room) {
        for (int i = 0; i < code->count; i++)
            job.place[i] = -1;
        schedule(&job, ways);
        for (int i = 0; i < code->store_count; i++) {
            out->stores[i] = code->stores[i];
            out->stores[i].value = place_of(&job, code->stores[i].value);
        }
    }
    free(job.place);
    free(job.ready);
    return has_room ? MYO_OK : FAIL_NO_MEMORY(error);
}
