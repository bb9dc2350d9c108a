#include "kernel/program.h"

#include <stdlib.h>

void program_free(program *code)
{
    free(code->instructions);
    free(code->stores);
    *code = (program){0};
}

/* Numbers the slots of the states and the exchange together. */
static int varying_slot(const program *code, program_array array, int slot)
{
    return slot + (array == ARRAY_EXCHANGE ? code->slots[ARRAY_STATES] : 0);
}

static void note_use(const program *code, int value, int now, int *busy_until)
{
    const instruction *source = &code->instructions[value];
    if (source->op == OP_LEAF && !array_is_uniform(source->array))
        busy_until[varying_slot(code, source->array, source->slot)] = now;
}

static int compare_times(const void *first, const void *second)
{
    const timed_store *a = first, *b = second;
    return a->after != b->after ? a->after - b->after : a->rank - b->rank;
}

timed_store *program_time_stores(const program *code)
{
    const int slots = code->slots[ARRAY_STATES] + code->slots[ARRAY_EXCHANGE];
    int *busy_until = calloc((size_t)slots + 1, sizeof *busy_until);
    timed_store *stores = calloc((size_t)code->store_count + 1, sizeof *stores);
    if (!busy_until || !stores) {
        free(busy_until);
        free(stores);
        return NULL;
    }
    for (int i = 0; i < code->count; i++) {
        note_use(code, i, i, busy_until);
        for (int k = 0; k < expr_operand_count(code->instructions[i].op); k++)
            note_use(code, code->instructions[i].operands[k], i, busy_until);
    }
    for (int i = 0; i < code->store_count; i++) {
        const program_store store = code->stores[i];
        int *busy = &busy_until[varying_slot(code, store.array, store.slot)];
        *busy = store.value > *busy ? store.value : *busy;
        stores[i] = (timed_store){store, *busy, i};
    }
    free(busy_until);
    qsort(stores, (size_t)code->store_count, sizeof *stores, compare_times);
    return stores;
}
