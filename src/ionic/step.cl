/* A step of ordinary cells on a device, with an item for each. Before it stand the model's
 * functions, and the sizes that ionic/lot_source.c writes. */
#include "cells/field_gpu.h"
#include "compiler/slots.h"
#include "ionic/lot_gpu.h"
#include "lane/real.h"

#if FITTED_BATCHES > 0
/* Where the fit does not hold. */
GPU_APART void compute_functions(GPU_GLOBAL const double *constants, double V_mV, float *values)
{
    double exchange[SLOT_RESULTS + 8 * FITTED_BATCHES] = {0};
    const row_places none = {0};
    exchange[SLOT_VOLTAGE] = V_mV;
    model_functions(constants, constants, 0, exchange, none);
    for (int i = 0; i < 8 * FITTED_BATCHES; i++)
        values[i] = (float)exchange[SLOT_RESULTS + i];
}
#endif

/* `places` is NULL for cells in a row. The last two are NULL unless the step adapts. */
GPU_KERNEL void
step_cells(FIELD_PARAMETERS, lot_step job, GPU_GLOBAL const lot_level *restrict levels,
           GPU_GLOBAL const real *restrict constants, GPU_GLOBAL const real *restrict moments,
           GPU_GLOBAL const double *restrict function_constants,
           GPU_GLOBAL const fitted_batch *restrict batches,
           GPU_GLOBAL const int32_t *restrict places, GPU_GLOBAL real *restrict all_states,
           GPU_GLOBAL float *restrict last_mV, GPU_GLOBAL float *restrict stirs)
{
    const int64_t cell = job.first + gpu_global_id(0);
    if (cell >= job.end || fault[FAULTY_STEP] < now.step)
        return;
    const int32_t place = places ? places[cell] : job.first_place + (int32_t)cell;
    if (place < 0)
        return;
    GPU_GLOBAL real *states =
        all_states + cell / LANE_GROUP * (STATE_SLOTS * LANE_GROUP) + cell % LANE_GROUP;
    const double stimulus = stimulus_at(now, stimulus_A_per_F, place);
    double own_mV = V_mV[place];
    real exchange[SLOT_RESULTS + 1] = {0};
    row_places row = {0};
#if RENEWS
    if (job.renews)
        model_renewal(constants + job.renewal_constants, moments, states, exchange, row);
#endif
#if ADAPTS
    const float stir =
        stir_after(stirs[cell], (float)own_mV - last_mV[cell], (float)stimulus, job.weights);
    last_mV[cell] = (float)own_mV;
    stirs[cell] = stir;
    levels += (stir >= DIVIDING_STIR) + (stir >= FULL_STIR);
#endif
    for (int substep = 0; substep < (ADAPTS ? levels->substeps : 1); substep++) {
        exchange[SLOT_VOLTAGE] = (real)own_mV;
        exchange[SLOT_STIMULUS] = (real)stimulus;
#if FITTED_BATCHES > 0
        float exact[8 * FITTED_BATCHES];
        const float in_fit =
            place_in_fit((float)own_mV, levels->rows_per_mV, levels->zero_row, levels->last_row);
        row.row = batches + levels->batches + (int)in_fit * FITTED_BATCHES;
        row.exact = exact;
        row.part = in_fit - (float)(int)in_fit;
        if (isnan(row.row->values[0])) {
            compute_functions(function_constants + levels->function_constants, own_mV, exact);
            row.row = 0;
        }
#endif
        model_step(constants + levels->constants,
                   moments + job.moments + levels->moments + substep * MOMENT_SLOTS, states,
                   exchange, row);
        own_mV += exchange[SLOT_RESULTS];
    }
    hand_over(now, V_mV, copy, fault, place, own_mV);
}
