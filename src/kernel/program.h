/* Straight-line code that is applied to many cells. It holds no name and no number of any model.
 * Compiled or interpreted, and on any instruction set, it gives the same bits. */
#ifndef KERNEL_PROGRAM_H
#define KERNEL_PROGRAM_H

#include "model/expression.h"

/* The arrays that a program sees. All hold its kind of number. */
typedef enum {
    ARRAY_CONSTANTS, /* a value for each slot */
    ARRAY_MOMENT,    /* the same, for what changes from step to step */
    ARRAY_STATES,    /* [group][slot][LANE_GROUP], aligned to LANE_ALIGNMENT */
    ARRAY_EXCHANGE,  /* likewise: what the caller brings to a step, and takes from it */
    ARRAY_COUNT
} program_array;

/* The result of instruction i is value i. OP_LEAF loads a slot; OP_NUMBER does not occur. */
typedef struct {
    expr_op op;
    int operands[EXPR_MAX_OPERANDS]; /* earlier values */
    program_array array;
    int slot;
} instruction;

/* Every load sees the arrays as they were before the program began. */
typedef struct {
    int value;
    program_array array; /* the states or the exchange */
    int slot;
} program_store;

typedef struct {
    bool is_double;
    instruction *instructions; /* each soon after its operands */
    int count;
    program_store *stores;
    int store_count;
    int slots[ARRAY_COUNT];

    /* In single precision, the last slots of the exchange may be fitted functions, in whole groups.
     * The kernel reads those from its rows (lane/rows.h), at the place in `row_slot` and the next.
     */
    int fitted_count, first_fitted_slot, row_slot;
} program;

void program_free(program *code);

/* Whether a slot has one value for all cells. */
static inline bool array_is_uniform(program_array array)
{
    return array <= ARRAY_MOMENT;
}

/* Which fitted function an instruction loads, or -1. */
static inline int fitted_function(const program *code, const instruction *load)
{
    const bool is_fitted = code->fitted_count > 0 && load->op == OP_LEAF &&
                           load->array == ARRAY_EXCHANGE && load->slot >= code->first_fitted_slot;
    return is_fitted ? load->slot - code->first_fitted_slot : -1;
}

/* Compiled code reads so many fitted functions at a time. */
enum { FITTED_BATCH = 8 };

typedef struct {
    program_store store;
    int after; /* an instruction */
    int rank;  /* its place in the program's list */
} timed_store;

/* The stores in order of time, each as soon as its value exists and its slot's old one has been
 * used for the last time. The caller frees them. NULL without memory. */
timed_store *program_time_stores(const program *code);

#endif
