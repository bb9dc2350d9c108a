/* The interpreter's loop, for one precision and one instruction set. */
#ifndef KERNEL_INTERPRETER_ENGINE_H
#define KERNEL_INTERPRETER_ENGINE_H

#include "kernel/interpreter.h"
#include "lane/maths.h"
#include "lane/real.h"
#include "lane/rows.h"

/* The part of an array that belongs to a strip. */
typedef struct {
    real *first;
    size_t group_stride;
} strip_view;

/* `width` is a constant wherever this is used, so that the accumulator lives in registers. */
#define ACROSS_STRIP(statement) _Pragma("GCC unroll 8") for (int i = 0; i < width; i++) statement

LANE_INLINE real *vector_at(strip_view view, int vector)
{
    const size_t cell = (size_t)vector * LANE_REALS;
    return view.first + cell / LANE_GROUP * view.group_stride + cell % LANE_GROUP;
}

LANE_INLINE strip_view view_at(const strip_view *views, location where)
{
    return (strip_view){views[where.space].first + where.offset, views[where.space].group_stride};
}

LANE_INLINE vreal fetch(strip_view view, bool is_uniform, int vector)
{
    return is_uniform ? *view.first - (vreal){0} : v_load(vector_at(view, vector));
}

/* Out of line, because these need all the registers. */
static __attribute__((noinline)) void apply_function(int action, vreal *x, int width)
{
    if (action == DO_EXP)
        for (int i = 0; i < width; i++)
            x[i] = v_exp(x[i]);
    else if (action == DO_EXPM1)
        for (int i = 0; i < width; i++)
            x[i] = v_expm1(x[i]);
    else if (action == DO_ROUGH_EXP2)
        for (int i = 0; i < width; i++)
            x[i] = v_rough_exp2(x[i]);
    else if (action == DO_ROUGH_LOG2)
        for (int i = 0; i < width; i++)
            x[i] = v_rough_log2(x[i]);
    else
        for (int i = 0; i < width; i++)
            x[i] = v_log(x[i]);
}

LANE_INLINE void call_function(int action, vreal *x, int width)
{
    vreal spilled[STRIP_VECTORS];
    ACROSS_STRIP(spilled[i] = x[i]);
    apply_function(action, spilled, width);
    ACROSS_STRIP(x[i] = spilled[i]);
}

LANE_INLINE void load_strip(const strip_view *views, location from, vreal *x, int width)
{
    const strip_view view = view_at(views, from);
    if (array_is_uniform(from.space)) {
        ACROSS_STRIP(x[i] = fetch(view, true, i));
    } else {
        ACROSS_STRIP(x[i] = fetch(view, false, i));
    }
}

LANE_INLINE void choose(const strip_step *step, const strip_view *views, vreal *x, int width)
{
    vreal limit[STRIP_VECTORS], where_less[STRIP_VECTORS], elsewhere[STRIP_VECTORS];
    load_strip(views, step->operands[0], limit, width);
    load_strip(views, step->operands[1], where_less, width);
    load_strip(views, step->operands[2], elsewhere, width);
    ACROSS_STRIP(x[i] = v_select(v_lt(x[i], limit[i]), where_less[i], elsewhere[i]));
}

/* The cases of an action, by which of its operands are uniform. */
#define OPERAND(k) fetch(view_at(views, step->operands[k]), (form >> (k)) & 1, i)
#define FORM(action, number, result)                                                               \
    case (action) + (number): {                                                                    \
        enum { form = (number) };                                                                  \
        ACROSS_STRIP(x[i] = (result));                                                             \
    } break
#define TWO_FORMS(action, result)                                                                  \
    FORM(action, 0, result);                                                                       \
    FORM(action, 1, result)
#define FOUR_FORMS(action, result)                                                                 \
    TWO_FORMS(action, result);                                                                     \
    FORM(action, 2, result);                                                                       \
    FORM(action, 3, result)

LANE_INLINE void act(const strip_step *step, const strip_view *views, vreal *x, int width)
{
    switch (step->action) {
        FORM(DO_NEGATE, 0, -x[i]);
        FORM(DO_ABS, 0, v_abs(x[i]));
        FORM(DO_FLOOR, 0, v_floor(x[i]));
        FORM(DO_SQRT, 0, v_sqrt(x[i]));
        FORM(DO_BINADE, 0, v_binade(x[i]));
        TWO_FORMS(DO_ADD, x[i] + OPERAND(0));
        TWO_FORMS(DO_SUBTRACT, x[i] - OPERAND(0));
        TWO_FORMS(DO_SUBTRACT_FROM, OPERAND(0) - x[i]);
        TWO_FORMS(DO_MULTIPLY, x[i] * OPERAND(0));
        TWO_FORMS(DO_DIVIDE, x[i] / OPERAND(0));
        TWO_FORMS(DO_DIVIDE_INTO, OPERAND(0) / x[i]);
        FOUR_FORMS(DO_MULTIPLY_ADD, v_fma(x[i], OPERAND(0), OPERAND(1)));
        FOUR_FORMS(DO_ADD_PRODUCT, v_fma(OPERAND(0), OPERAND(1), x[i]));
    case DO_EXP:
    case DO_EXPM1:
    case DO_LOG:
    case DO_ROUGH_EXP2:
    case DO_ROUGH_LOG2:
        call_function(step->action, x, width);
        break;
    case DO_IF_LESS:
        choose(step, views, x, width);
        break;
    default:
        break;
    }
}

LANE_INLINE void run_strip(const interpreter *self, const strip_view *views, int width)
{
    vreal x[STRIP_VECTORS] = {0};
    for (const strip_step *step = self->steps, *end = step + self->step_count; step < end; step++) {
        if (step->start.space != SPACE_ACCUMULATOR)
            load_strip(views, step->start, x, width);
        act(step, views, x, width);
        if (step->result.space != SPACE_ACCUMULATOR) {
            const strip_view result = view_at(views, step->result);
            ACROSS_STRIP(v_store(vector_at(result, i), x[i]));
        }
    }
}

static strip_view view_from(void *array, int slots, int vector)
{
    const strip_view whole = {array, (size_t)slots * LANE_GROUP};
    return slots ? (strip_view){vector_at(whole, vector), whole.group_stride} : whole;
}

static void fill_fitted(const interpreter *self, const kernel_arrays *arrays, int first, int count)
{
#ifdef REAL_IS_DOUBLE
    (void)self, (void)arrays, (void)first, (void)count;
#else
    for (int vector = first; self->fitted_count > 0 && vector < first + count; vector++) {
        float *slots = view_from(arrays->exchange, self->exchange_slots, vector).first;
        const row_places places =
            row_places_at(arrays->rows, slots + (size_t)self->row_slot * LANE_GROUP);
        float *out = slots + (size_t)self->first_fitted_slot * LANE_GROUP;
        FOR_LANES (function, self->fitted_count, LANE_FLOATS) {
            vfloat values[LANE_FLOATS];
            read_rows(places, (size_t)function, values);
#pragma GCC unroll 16
            for (int k = 0; k < LANE_FLOATS; k++, out += LANE_GROUP)
                v_store(out, values[k]);
        }
    }
#endif
}

static void run_steps(const interpreter *self, const kernel_arrays *arrays, int count,
                      void *scratch)
{
    const int vectors = (count + LANE_REALS - 1) / LANE_REALS;
    /* Strips narrow towards the end, so that each begins at a multiple of its width. */
    for (int done = 0, width = STRIP_VECTORS; done < vectors; done += width) {
        while (width > vectors - done)
            width /= 2;
        fill_fitted(self, arrays, done, width);
        const strip_view views[] = {
            [ARRAY_CONSTANTS] = {(real *)arrays->constants},
            [ARRAY_MOMENT] = {(real *)arrays->moment},
            [ARRAY_STATES] = view_from(arrays->states, self->state_slots, done),
            [ARRAY_EXCHANGE] = view_from(arrays->exchange, self->exchange_slots, done),
            [SPACE_SCRATCH] = {scratch, LANE_GROUP}};
        if (width == 8)
            run_strip(self, views, 8);
        else if (width == 4)
            run_strip(self, views, 4);
        else if (width == 2)
            run_strip(self, views, 2);
        else
            run_strip(self, views, 1);
    }
}

#endif
