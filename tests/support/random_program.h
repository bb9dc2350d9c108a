/* Seeded programs, and the check that a kernel computes what its program says. */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include <stdlib.h>

#include "kernel/kernel.h"
#include "lane/maths.h"
#include "support/testing.h"

enum { MOST_SLOTS = 64, MOST_INSTRUCTIONS = 400, MOST_CELLS = 20 * LANE_GROUP };

static inline int test_below(uint64_t *seed, int limit)
{
    return (int)(test_bits(seed) % (uint64_t)limit);
}

/* Mostly a recent value, as in a real program, and sometimes any. */
static inline int random_operand(uint64_t *seed, int now)
{
    return now - 1 - test_below(seed, now > 3 && test_below(seed, 3) ? 3 : now);
}

/* Stores may take any value, a loaded one too, and may share a slot. */
static inline program random_program(uint64_t seed, int count, bool is_double)
{
    program code = {is_double, calloc((size_t)count, sizeof(instruction)), count,
                    calloc(MOST_SLOTS, sizeof(program_store)), MOST_SLOTS};
    if (!code.instructions || !code.stores)
        abort();
    for (int array = 0; array < ARRAY_COUNT; array++)
        code.slots[array] = 1 + test_below(&seed, count < MOST_SLOTS ? count : MOST_SLOTS);
    for (int i = 0; i < count; i++) {
        instruction *next = &code.instructions[i];
        if (i == 0 || test_below(&seed, 5) < 2) {
            next->op = OP_LEAF;
            next->array = test_below(&seed, ARRAY_COUNT);
            next->slot = test_below(&seed, code.slots[next->array]);
            continue;
        }
        const int least = test_below(&seed, 2) ? OP_ADD : OP_NEGATE;
        next->op = least + test_below(&seed, OP_COUNT - least);
        for (int k = 0; k < expr_operand_count(next->op); k++)
            next->operands[k] = random_operand(&seed, i);
    }
    for (program_store *store = code.stores; store < code.stores + code.store_count; store++) {
        store->value = test_below(&seed, count);
        store->array = ARRAY_STATES + test_below(&seed, 2);
        store->slot = test_below(&seed, code.slots[store->array]);
    }
    return code;
}

/* Rounding a double result gives the float result, except for the operations named here. */
static inline double compute_in_float(expr_op op, const double *x)
{
    const float a = (float)x[0];
    return op == OP_EXP          ? v_exp(a)
           : op == OP_EXPM1      ? v_expm1(a)
           : op == OP_LOG        ? v_log(a)
           : op == OP_ROUGH_EXP2 ? v_rough_exp2(a)
           : op == OP_ROUGH_LOG2 ? v_rough_log2(a)
           : op == OP_BINADE     ? v_binade(a)
           : op == OP_FMA        ? fmaf(a, (float)x[1], (float)x[2])
                                 : (float)expr_compute(op, x);
}

/* Room for the built-in models too. */
enum { ARRAY_SIZE = 256 * MOST_CELLS, MOST_VALUES = 10000 };
typedef double exact_arrays[ARRAY_COUNT][ARRAY_SIZE];

static inline int place_of(const program *code, program_array array, int slot, int cell)
{
    if (array_is_uniform(array))
        return slot;
    return (cell / LANE_GROUP * code->slots[array] + slot) * LANE_GROUP + cell % LANE_GROUP;
}

static inline void compute_cell(const program *code, exact_arrays arrays, int cell)
{
    static double values[MOST_VALUES];
    for (int i = 0; i < code->count; i++) {
        const instruction *now = &code->instructions[i];
        double x[EXPR_MAX_OPERANDS] = {0};
        for (int k = 0; k < expr_operand_count(now->op); k++)
            x[k] = values[now->operands[k]];
        values[i] = now->op == OP_LEAF
                        ? arrays[now->array][place_of(code, now->array, now->slot, cell)]
                    : code->is_double ? expr_compute(now->op, x)
                                      : compute_in_float(now->op, x);
    }
    for (const program_store *to = code->stores; to < code->stores + code->store_count; to++)
        arrays[to->array][place_of(code, to->array, to->slot, cell)] = values[to->value];
}

enum { TEST_ROWS = 5, TEST_ROW_FLOATS = 512 };

/* Puts the cells in random rows, those of the first group all in one, and the values that they
 * should read there into `expected`. */
static inline const float *place_in_rows(const program *code, int width, float *exchange,
                                         double *expected)
{
    static float rows[TEST_ROWS][TEST_ROW_FLOATS];
    uint64_t seed = 9;
    assert_true(2 * (code->fitted_count + width) <= TEST_ROW_FLOATS);
    for (int row = 0; row < TEST_ROWS; row++)
        for (int i = 0; i < TEST_ROW_FLOATS; i++)
            rows[row][i] = (float)test_uniform(&seed, -1, 4);
    for (int cell = 0; cell < MOST_CELLS; cell++) {
        const int row = cell < LANE_GROUP ? 1 : test_below(&seed, TEST_ROWS);
        const int at = place_of(code, ARRAY_EXCHANGE, code->row_slot, cell);
        memcpy(&exchange[at], &(uint32_t){row * sizeof *rows}, sizeof(float));
        expected[at] = exchange[at];
        for (int f = 0; f < code->fitted_count; f++) {
            const float *value = &rows[row][f / width * 2 * width + f % width];
            expected[place_of(code, ARRAY_EXCHANGE, code->first_fitted_slot + f, cell)] =
                fmaf(value[width], exchange[at + LANE_GROUP], *value);
        }
    }
    return rows[0];
}

/* Whether `count` cells get the program's bits (any NaN for a NaN), and later groups are left.
 * Fitted functions are laid out for vectors of `width` floats. */
static inline bool kernel_is_exact_at_width(const kernel *runner, const program *code, int count,
                                            int width)
{
    static exact_arrays expected;
    static _Alignas(LANE_ALIGNMENT) union {
        float single[ARRAY_SIZE];
        double twice[ARRAY_SIZE];
    } found[ARRAY_COUNT];
    uint64_t seed = (uint64_t)count;
    assert_true(code->count <= MOST_VALUES);
    for (int array = 0; array < ARRAY_COUNT; array++) {
        const int size = code->slots[array] * (array_is_uniform(array) ? 1 : MOST_CELLS);
        assert_true(size <= ARRAY_SIZE);
        for (int i = 0; i < size; i++) {
            const double value = test_below(&seed, 16) ? test_uniform(&seed, -1, 4) : -0.0;
            expected[array][i] = code->is_double ? (found[array].twice[i] = value)
                                                 : (found[array].single[i] = (float)value);
        }
    }
    const float *rows =
        code->fitted_count > 0
            ? place_in_rows(code, width, found[ARRAY_EXCHANGE].single, expected[ARRAY_EXCHANGE])
            : NULL;
    void *room = aligned_alloc(LANE_ALIGNMENT, kernel_scratch_bytes(runner));
    kernel_run(runner, &(kernel_arrays){found, found + 1, found + 2, found + 3, rows}, count, room);
    free(room);

    bool is_exact = true;
    for (int cell = 0; cell < MOST_CELLS; cell++) {
        if (cell < count)
            compute_cell(code, expected, cell);
        else if (count > 0 && cell / LANE_GROUP == (count - 1) / LANE_GROUP)
            continue;
        for (int array = ARRAY_STATES; array < ARRAY_COUNT; array++)
            for (int slot = 0; slot < (rows && array == ARRAY_EXCHANGE ? code->first_fitted_slot
                                                                       : code->slots[array]);
                 slot++) {
                const int i = place_of(code, array, slot, cell);
                const double a = code->is_double ? found[array].twice[i] : found[array].single[i],
                             b = expected[array][i];
                is_exact &= isnan(b) ? isnan(a) != 0 : a == b && !signbit(a) == !signbit(b);
            }
    }
    return is_exact;
}

static inline bool kernel_is_exact(const kernel *runner, const program *code, int count)
{
    return kernel_is_exact_at_width(runner, code, count, 1);
}

#endif
