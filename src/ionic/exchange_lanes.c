#include "ionic/exchange.h"

LANE_INLINE float *slot_of(exchange array, int cell, int slot)
{
    const size_t group = (size_t)cell / LANE_GROUP, lane = (size_t)cell % LANE_GROUP;
    return array.values + (group * (size_t)array.slots + (size_t)slot) * LANE_GROUP + lane;
}

static bool bring(exchange to, int count, const double *V_mV, const double *stimulus_A_per_F,
                  const voltage_fit *fit)
{
    const float rows_per_mV = fit->rows_per_mV, zero_row = fit->zero_row;
    const float last_row = (float)(fit->row_count - 1);
    const int row_bytes = fit->row_floats * (int)sizeof(float);
    vfloat lowest = last_row - (vfloat){0}, highest = {0};
    FOR_LANES (i, count, LANE_FLOATS) {
        const vfloat V = v_load_narrowed(V_mV + i);
        const vfloat place = place_in_fit(V, rows_per_mV, zero_row, last_row);
        lowest = v_at_most(lowest, place);
        highest = v_at_least(highest, place);
        const vint row = v_int_from_float(place);
        v_store(slot_of(to, i, SLOT_VOLTAGE), V);
        v_store(slot_of(to, i, SLOT_STIMULUS),
                stimulus_A_per_F ? v_load_narrowed(stimulus_A_per_F + i) : (vfloat){0});
        v_store(slot_of(to, i, SLOT_ROW), v_float_of_bits(row * row_bytes));
        v_store(slot_of(to, i, SLOT_PART), place - v_float_from_int(row));
    }
    return !v_any(v_lt(lowest, (float)fit->first_sure_row)) &&
           !v_any(v_ge(highest, (float)fit->end_of_sure_rows));
}

static void take(exchange from, int count, double *V_mV)
{
    FOR_LANES (i, count, LANE_FLOATS)
        v_add_widened(V_mV + i, v_load(slot_of(from, i, SLOT_RESULTS)));
}

static uint64_t stir_cells(int count, const double *V_mV, const double *stimulus_A_per_F,
                           stir_weights weights, float *last_mV, float *stir)
{
    uint64_t stirred = 0;
    FOR_LANES (i, count, LANE_FLOATS) {
        const vfloat now_mV = v_load_narrowed(V_mV + i), rise_mV = now_mV - v_load(last_mV + i);
        const vfloat found = stir_after(
            v_load(stir + i), rise_mV,
            stimulus_A_per_F ? v_load_narrowed(stimulus_A_per_F + i) : (vfloat){0}, weights);
        v_store(last_mV + i, now_mV);
        v_store(stir + i, found);
        stirred |= (uint64_t)v_mask_bits(v_ge(found, DIVIDING_STIR)) << i;
    }
    return stirred;
}

const exchange_code LANE_NAME(exchange_code) = {LANE_FLOATS, bring, take, stir_cells};
