#include "ionic/exchange.h"

LANE_INLINE float *slot_of(exchange array, int cell, int slot)
{
    const size_t group = (size_t)cell / LANE_GROUP, lane = (size_t)cell % LANE_GROUP;
    return array.values + (group * (size_t)array.slots + (size_t)slot) * LANE_GROUP + lane;
}

static void bring(exchange to, int count, const double *V_mV, const double *stimulus_A_per_F)
{
    FOR_LANES (i, count, LANE_FLOATS) {
        v_store(slot_of(to, i, SLOT_VOLTAGE), v_load_narrowed(V_mV + i));
        v_store(slot_of(to, i, SLOT_STIMULUS),
                stimulus_A_per_F ? v_load_narrowed(stimulus_A_per_F + i) : (vfloat){0});
    }
}

/* Cells in one piece, as at rest, read its row together. */
LANE_INLINE void read_one_row(const float *row, int row_floats, vfloat part, float *out)
{
    for (const float *at = row; at < row + row_floats; at += (ptrdiff_t)2 * LANE_FLOATS) {
#pragma GCC unroll 16
        for (int k = 0; k < LANE_FLOATS; k++, out += LANE_GROUP)
            v_store(out, v_fma(part, at[LANE_FLOATS + k], at[k]));
    }
}

/* A vector of functions for each cell, turned into a vector of cells for each function. */
LANE_INLINE void read_rows(const float *rows, int row_floats, const int32_t *starts,
                           const float *parts, float *out)
{
    for (const float *at = rows; at < rows + row_floats; at += (ptrdiff_t)2 * LANE_FLOATS) {
        vfloat square[LANE_FLOATS];
#pragma GCC unroll 16
        for (int k = 0; k < LANE_FLOATS; k++) {
            const float *values = (const float *)((const char *)at + (uint32_t)starts[k]);
            square[k] = v_fma(v_load(values + LANE_FLOATS), parts[k], v_load(values));
        }
        v_transpose(square);
#pragma GCC unroll 16
        for (int k = 0; k < LANE_FLOATS; k++, out += LANE_GROUP)
            v_store(out, square[k]);
    }
}

static bool look_up(exchange to, int count, const voltage_fit *fit, int first_slot)
{
    _Alignas(LANE_ALIGNMENT) int32_t starts[STRIP_CELLS]; /* of the rows, in bytes */
    _Alignas(LANE_ALIGNMENT) float parts[STRIP_CELLS];
    const float per_mV = (float)(1 / fit->piece_mV), zero_row = (float)(-fit->low_mV * per_mV);
    const float last_row = (float)fit->row_count - 1, *const rows = fit->rows;
    const int row_floats = fit->row_floats;
    FOR_LANES (i, count, LANE_FLOATS) {
        vfloat place = v_fma(v_load(slot_of(to, i, SLOT_VOLTAGE)), per_mV, zero_row);
        place = v_at_most(v_select(v_ge(place, 0.0f), place, 0.0f), last_row);
        const vint row = v_int_from_float(place);
        v_store(starts + i, row * (row_floats * (int)sizeof(float)));
        v_store(parts + i, place - v_float_from_int(row));
    }
    vfloat firsts = {0};
    FOR_LANES (i, count, LANE_FLOATS) {
        float *out = slot_of(to, i, first_slot);
        if (v_any(v_lt_int((vint){0}, v_load(starts + i) ^ starts[i])))
            read_rows(rows, row_floats, starts + i, parts + i, out);
        else
            read_one_row(rows + starts[i] / sizeof(float), row_floats, v_load(parts + i), out);
        firsts += v_load(out);
    }
    return v_mask_bits(v_ge(firsts, firsts)) == (1u << LANE_FLOATS) - 1;
}

static void take(exchange from, int count, double *V_mV)
{
    FOR_LANES (i, count, LANE_FLOATS)
        v_add_widened(V_mV + i, v_load(slot_of(from, i, SLOT_RESULTS)));
}

static uint64_t stir_cells(int count, const double *V_mV, const double *stimulus_A_per_F,
                           const float weights[4], float *last_mV, float *stir)
{
    const float of_rise = weights[WEIGHT_OF_RISE], of_fall = weights[WEIGHT_OF_FALL];
    const float of_stimulus = weights[WEIGHT_OF_STIMULUS], of_past = weights[WEIGHT_OF_PAST];
    uint64_t stirred = 0;
    FOR_LANES (i, count, LANE_FLOATS) {
        const vfloat now_mV = v_load_narrowed(V_mV + i), rise_mV = now_mV - v_load(last_mV + i);
        vfloat found = v_at_least(rise_mV * of_rise, rise_mV * -of_fall);
        if (stimulus_A_per_F)
            found = v_at_least(found, v_abs(v_load_narrowed(stimulus_A_per_F + i)) * of_stimulus);
        found = v_at_least(found, v_load(stir + i) * of_past);
        v_store(last_mV + i, now_mV);
        v_store(stir + i, found);
        stirred |= (uint64_t)v_mask_bits(v_ge(found, 1.0f)) << i;
    }
    return stirred;
}

const exchange_code LANE_NAME(exchange_code) = {LANE_FLOATS, bring, look_up, take, stir_cells};
