/* The membrane on a device, before the dyads and after them, with an item for each cell. The
 * exchange has the cells' stimuli, then their voltages, and then the samples. */
#include "dyad/cell_step_gpu.h"
#include "dyad/membrane_currents.h"
#include "dyad/membrane_gates.h"

GPU_KERNEL void step_gates(lot_shape shape, GPU_GLOBAL const dyad_setup *restrict setups,
                           GPU_GLOBAL lot_cell *restrict cells,
                           GPU_GLOBAL cell_step *restrict steps,
                           GPU_GLOBAL const double *restrict exchange)
{
    const int64_t cell = gpu_global_id(0);
    if (cell >= shape.cells)
        return;
    GPU_GLOBAL const dyad_setup *setup = setups + cells[cell].setup;
    double y[MEMBRANE_STATES], drive[DRIVE_COUNT];
    for (int i = 0; i < MEMBRANE_STATES; i++)
        y[i] = cells[cell].membrane[i];
    advance_gates(setup, exchange[shape.cells + cell], y, drive);
    for (int gate = 0; gate < ION_NA; gate++)
        cells[cell].membrane[gate] = y[gate];
    for (int i = 0; i < DRIVE_COUNT; i++)
        steps[cell].drive[i] = drive[i];

    dyad_inputs inputs;
    set_fixed_constants(setup, &inputs.k);
    set_step_constants(setup, drive, shape.step, &inputs.k);
    for (int place = 0; place < 3; place++) {
        inputs.cytosol[place] = (real)setup->lambda_cytosol[setup->grid.order[place]];
        inputs.sr[place] = (real)setup->lambda_sr[setup->grid.order[place]];
    }
    inputs.firing_threshold = (int32_t)setup->p.firing_threshold;
    inputs.recovery_step = shape.step - setup->refractory_steps;
    inputs.ltype_channels = (int32_t)setup->p.ltype_channels;
    inputs.closing = setup->p.k_close * setup->dt;
    inputs.seed = setup->seed;
    inputs.node = (uint64_t)cells[cell].node;
    steps[cell].inputs = inputs;
}

GPU_KERNEL void step_ions(lot_shape shape, GPU_GLOBAL const dyad_setup *restrict setups,
                          GPU_GLOBAL lot_cell *restrict cells,
                          GPU_GLOBAL const cell_step *restrict steps,
                          GPU_GLOBAL double *restrict exchange)
{
    const int64_t cell = gpu_global_id(0);
    if (cell >= shape.cells)
        return;
    GPU_GLOBAL const dyad_setup *setup = setups + cells[cell].setup;
    double drive[DRIVE_COUNT], totals[FEEDBACK_COUNT], means[FEEDBACK_COUNT],
        currents[CURRENT_COUNT];
    for (int i = 0; i < DRIVE_COUNT; i++)
        drive[i] = steps[cell].drive[i];
    for (int i = 0; i < FEEDBACK_COUNT; i++)
        totals[i] = steps[cell].totals[i];
    take_means(setup, drive, totals, FEEDBACK_COUNT, means);

    cell_lanes now;
    now.V = exchange[shape.cells + cell];
    for (int i = 0; i < MEMBRANE_STATES; i++)
        now.y[i] = cells[cell].membrane[i];
    advance_ions(setup, means, exchange[cell], &now, currents);
    exchange[shape.cells + cell] = now.V;
    cells[cell].membrane[ION_NA] = now.y[ION_NA];
    cells[cell].membrane[ION_K] = now.y[ION_K];
    if (cells[cell].sample < 0)
        return;
    GPU_GLOBAL lot_sample *sample =
        (GPU_GLOBAL lot_sample *)(exchange + 2 * (int64_t)shape.cells) + cells[cell].sample;
    for (int i = 0; i < CURRENT_COUNT; i++)
        sample->currents[i] = currents[i];
    sample->Na_i = now.y[ION_NA];
    sample->K_i = now.y[ION_K];
}
