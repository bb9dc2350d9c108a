#include "lane/maths.h"
#include "lane/real.h"
#include "unit/lane_probe.h"

/* The same text for both precisions. */
#define APPLY(op, a, b, c, whole)                                                                  \
    ((op) == OP_EXP               ? v_exp(a)                                                       \
     : (op) == OP_EXPM1           ? v_expm1(a)                                                     \
     : (op) == OP_LOG             ? v_log(a)                                                       \
     : (op) == OP_FMA             ? v_fma(a, b, c)                                                 \
     : (op) == OP_FNMA            ? v_fnma(a, b, c)                                                \
     : (op) == OP_AT_MOST         ? v_at_most(a, b)                                                \
     : (op) == OP_AT_LEAST        ? v_at_least(a, b)                                               \
     : (op) == OP_SELECT_LESS     ? v_select(v_lt(a, b), c, a)                                     \
     : (op) == OP_SELECT_NOT_LESS ? v_select(v_ge(a, b), c, a)                                     \
     : (op) == OP_SQRT            ? v_sqrt(a)                                                      \
     : (op) == OP_FLOOR           ? v_floor(a)                                                     \
     : (op) == OP_ABS             ? v_abs(a)                                                       \
     : (op) == OP_BINADE          ? v_binade(a)                                                    \
                                  : (whole))

static void apply_real(real_op op, probe_arrays *x)
{
    FOR_LANES (i, PROBE_ITEMS, LANE_FLOATS) {
        const vfloat a = v_load(x->single[0] + i), b = v_load(x->single[1] + i),
                     c = v_load(x->single[2] + i);
        v_store(x->single_out + i, APPLY(op, a, b, c, v_float_from_int(v_load(x->whole[0] + i))));
    }
    FOR_LANES (i, PROBE_ITEMS, LANE_DOUBLES) {
        const vdouble a = v_load(x->twice[0] + i), b = v_load(x->twice[1] + i),
                      c = v_load(x->twice[2] + i);
        v_store(x->twice_out + i,
                APPLY(op, a, b, c, v_double_from_int(v_load_int_half(x->whole[0] + i))));
    }
}

LANE_INLINE vint integer_result(integer_op op, const probe_arrays *x, int i)
{
    const vint a = v_load(x->whole[0] + i), b = v_load(x->whole[1] + i);
    switch (op) {
    case OP_MIN_SIGNED:
        return v_min_int(a, b);
    case OP_MIN_UNSIGNED:
        return v_min_unsigned(a, b);
    case OP_SELECT_INT:
        return v_select_int(v_lt_int(a, b), b, a);
    case OP_COUNT:
        return v_count(a >> 1, v_lt_int(a, b));
    case OP_SELECT_BY_BIT:
        return v_bits_of_float(
            v_select_by_bit(a, 5, v_load(x->single[0] + i), v_load(x->single[1] + i)));
    case OP_LOOKUP:
        return v_bits_of_float(v_lookup8(x->single[0], a));
    case OP_SHIFT_ADD:
        return v_add_wrapping(v_shift_left(a, 24), b);
    case OP_TRUNCATE:
        return v_int_from_float(v_load(x->single[0] + i));
    default:
        return v_load_uint16(x->small + i);
    }
}

static void apply_integer(integer_op op, probe_arrays *x)
{
    FOR_LANES (i, PROBE_ITEMS, LANE_FLOATS) {
        v_store(x->whole_out + i, integer_result(op, x, i));
        const unsigned bits =
            v_mask_bits(v_lt_int(v_load(x->whole[0] + i), v_load(x->whole[1] + i)));
        for (int lane = 0; op == OP_MASK_BITS && lane < LANE_FLOATS; lane++)
            x->whole_out[i + lane] = (int32_t)(bits >> lane & 1);
    }
}

static float sum(const float *terms, int count)
{
    lane_sum total = {0};
    FOR_LANES (i, count, LANE_REALS)
        lane_sum_add(&total, i, v_load(terms + i));
    return lane_sum_total(&total);
}

static float least(const float *group)
{
    vreal smallest = v_load(group);
    FOR_LANES (i, LANE_GROUP, LANE_REALS)
        smallest = v_at_most(smallest, v_load(group + i));
    return v_least(smallest);
}

static void change_precision(probe_arrays *x)
{
    FOR_LANES (i, PROBE_ITEMS, LANE_FLOATS) {
        v_store(x->single_out + i, v_load_narrowed(x->twice[0] + i));
        v_add_widened(x->twice_out + i, v_load(x->single[1] + i));
    }
}

static int transpose(float *square)
{
    vfloat rows[LANE_FLOATS];
    for (int i = 0; i < LANE_FLOATS; i++)
        rows[i] = v_load(square + i * LANE_FLOATS);
    v_transpose(rows);
    for (int i = 0; i < LANE_FLOATS; i++)
        v_store(square + i * LANE_FLOATS, rows[i]);
    return LANE_FLOATS;
}

const lane_probe LANE_NAME(lane_probe) = {apply_real, apply_integer,    sum,
                                          least,      change_precision, transpose};
