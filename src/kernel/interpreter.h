/* Runs a program without a C compiler. It is translated for a machine with one accumulator, which
 * holds a strip of cells in registers: a chain of operations touches no memory but its operands,
 * and the cost of deciding what to do is shared by the whole strip. */
#ifndef KERNEL_INTERPRETER_H
#define KERNEL_INTERPRETER_H

#include "kernel/kernel.h"

/* Enough independent work to hide the latency of a multiplication. */
enum { STRIP_VECTORS = 8 };

/* Where a value is: in one of the program's arrays, or in these. */
enum { SPACE_SCRATCH = ARRAY_COUNT, SPACE_ACCUMULATOR };

typedef struct {
    int space;
    int offset; /* in numbers, from the strip's first */
} location;

/* What is done to the accumulator x, with the operands a, b and c. Those of one operand have two
 * forms, and those of two have four: bit 0 is set if a is uniform, and bit 1 if b is. */
typedef enum {
    DO_NOTHING,
    DO_NEGATE,
    DO_ABS,
    DO_FLOOR,
    DO_SQRT,
    DO_EXP,
    DO_EXPM1,
    DO_LOG,
    DO_ROUGH_EXP2,
    DO_ROUGH_LOG2,
    DO_BINADE,
    DO_IF_LESS, /* x < a ? b : c */
    DO_ADD,
    DO_SUBTRACT = DO_ADD + 2,
    DO_SUBTRACT_FROM = DO_SUBTRACT + 2,
    DO_MULTIPLY = DO_SUBTRACT_FROM + 2,
    DO_DIVIDE = DO_MULTIPLY + 2,
    DO_DIVIDE_INTO = DO_DIVIDE + 2,
    DO_MULTIPLY_ADD = DO_DIVIDE_INTO + 2, /* x a + b */
    DO_ADD_PRODUCT = DO_MULTIPLY_ADD + 4  /* a b + x */
} strip_action;

/* Load, act, store. A start or a result in the accumulator costs nothing. */
typedef struct {
    int action;
    location start, operands[EXPR_MAX_OPERANDS - 1], result;
} strip_step;

typedef struct interpreter interpreter;

typedef struct {
    void (*run)(const interpreter *self, const kernel_arrays *arrays, int count, void *scratch);
    int strip_cells;
} interpreter_engine;

ISA_DECLARE(const interpreter_engine, float_engine);
ISA_DECLARE(const interpreter_engine, double_engine);

struct interpreter {
    const interpreter_engine *engine;
    strip_step *steps;
    int step_count;
    int state_slots, exchange_slots;
    int fitted_count, first_fitted_slot, row_slot;
    size_t scratch_bytes;
};

myo_status interpreter_open(const program *code, lane_isa isa, interpreter *out, myo_error *error);

/* Accepts one that is all zero. */
void interpreter_close(interpreter *self);

#endif
