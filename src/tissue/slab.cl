/* A slab of tissue on a device: diffusion with the activation map, the voltages of resolved cells,
 * and the ECG. WEB_DIRECTIONS is 0 for a box, whose `real` is double. */
#include "grid/flux.h"
#include "grid/web_layout.h"
#include "measure/lead_block.h"
#include "measure/lead_term.h"
#include "tissue/slab_gpu.h"

/* `from` is the field that a sweep reads. The others are NULL in a box. */
#define STENCIL_PARAMETERS                                                                         \
    slab_stencil stencil, GPU_GLOBAL const real *from, GPU_GLOBAL const real *restrict groups,     \
        GPU_GLOBAL const web_strand *restrict strands,                                             \
        GPU_GLOBAL const int32_t *restrict group_strands

#if WEB_DIRECTIONS > 0
LANE_INLINE real inflow_to(int32_t place, STENCIL_PARAMETERS)
{
    const web_layout layout = {WEB_DIRECTIONS, WEB_IS_PACKED};
    const int32_t group = place / LANE_GROUP - stencil.first / LANE_GROUP;
    GPU_GLOBAL const web_strand *strand = strands + group_strands[group];
    while (strand[1].first <= stencil.origin + place)
        strand++;
    groups += (int64_t)group * LANE_GROUP * web_group_rows(WEB_DIRECTIONS, WEB_IS_PACKED);
    return inflow_at(groups + place % LANE_GROUP, strand->distances, from + place, layout);
}
#else
/* Beyond a wall stands the node itself, which passes nothing, or its neighbour's mirror. */
LANE_INLINE double diffused_at(int32_t place, slab_stencil stencil, GPU_GLOBAL const double *from)
{
    const double own = from[place];
    double sum = own;
    uint32_t rest = (uint32_t)(place - stencil.first);
    int32_t next_stride = 1;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t size = (uint32_t)stencil.size[axis];
        rest += (uint32_t)stencil.first_at[axis];
        const uint32_t at = axis < 2 ? rest % size : rest;
        const int32_t stride = size > 1 ? next_stride : 0,
                      mirror = stencil.mirrors_at_walls ? stride : 0;
        const double pair = from[place + (at == 0 ? mirror : -stride)] +
                            from[place + (at == size - 1 ? -mirror : stride)];
        if (axis < stencil.axes)
            sum = diffused_along(sum, own, pair, stencil.weight[axis]);
        rest /= size;
        next_stride = (int32_t)((uint32_t)next_stride * size);
    }
    return sum;
}
#endif

/* In a web `to` is the other copy; in a box the result goes to `V_mV` alone. The map's arrays
 * begin with the slab's first node. */
GPU_KERNEL void diffuse(STENCIL_PARAMETERS, slab_sweep sweep, GPU_GLOBAL real *to,
                        GPU_GLOBAL double *V_mV, GPU_GLOBAL const int32_t *fault,
                        GPU_GLOBAL double *restrict previous_mV,
                        GPU_GLOBAL double *restrict activation_ms,
                        GPU_GLOBAL double *restrict latest_ms, GPU_GLOBAL float *restrict APD_ms,
                        GPU_GLOBAL float *restrict activations,
                        GPU_GLOBAL uint8_t *restrict is_active)
{
    if (gpu_global_id(0) >= sweep.end - sweep.begin || fault[FAULTY_STEP] <= sweep.step)
        return;
    const int32_t place = sweep.begin + (int32_t)gpu_global_id(0), i = place - stencil.first;
#if WEB_DIRECTIONS > 0
    const double new_mV =
        V_mV[place] + inflow_to(place, stencil, from, groups, strands, group_strands) *
                          (real)stencil.sweep_factor;
    to[place] = (real)new_mV;
#else
    const double new_mV = diffused_at(place, stencil, from);
#endif
    V_mV[place] = new_mV;
    if (!sweep.measures)
        return;
    const double old_mV = previous_mV[i];
    previous_mV[i] = new_mV;
    if (!activation_rises(sweep.levels, old_mV, new_mV) &&
        !activation_falls(sweep.levels, old_mV, new_mV))
        return;
    const node_beats before = {activation_ms[i], latest_ms[i], APD_ms[i], activations[i],
                               is_active[i] != 0};
    const node_beats after =
        activation_after(before, sweep.levels, sweep.from_ms, old_mV, sweep.to_ms, new_mV);
    activation_ms[i] = after.activation_ms;
    latest_ms[i] = after.latest_ms;
    APD_ms[i] = after.APD_ms;
    activations[i] = after.activations;
    is_active[i] = after.is_active;
}

/* The values are the cells' new voltages. With a `dt_ms` above 0 they are what slow cells owe. */
GPU_KERNEL void settle(FIELD_PARAMETERS, int32_t count, GPU_GLOBAL const int64_t *restrict places,
                       GPU_GLOBAL const double *restrict values, double dt_ms)
{
    const int64_t i = gpu_global_id(0);
    if (i >= count || fault[FAULTY_STEP] < now.step)
        return;
    const int32_t place = (int32_t)places[i];
    hand_over(now, V_mV, copy, fault, place,
              dt_ms > 0
                  ? V_mV[place] + (values[i] + stimulus_at(now, stimulus_A_per_F, place) * dt_ms)
                  : values[i]);
}

/* A group takes a block, and each 16 of its items a point, in the processor's order. */
GPU_KERNEL void sum_leads(STENCIL_PARAMETERS, int32_t begin, int32_t end, int32_t point_count,
                          GPU_GLOBAL const lead_block *restrict blocks,
                          GPU_GLOBAL const float *restrict points, GPU_GLOBAL double *restrict sums)
{
    GPU_SHARED float sources[LEAD_BLOCK_NODES], parts[SLAB_GROUP_SIZE];
    GPU_GLOBAL const lead_block *block = blocks + gpu_group_id(0);
    const int item = gpu_local_id(0), count = block->count;
    for (int i = item; i < count; i += SLAB_GROUP_SIZE) {
        const int32_t place = begin + gpu_group_id(0) * LEAD_BLOCK_NODES + i;
#if WEB_DIRECTIONS > 0
        const double change =
            place < end ? inflow_to(place, stencil, from, groups, strands, group_strands) : 0;
#else
        const double change = place < end ? diffused_at(place, stencil, from) - from[place] : 0;
#endif
        sources[i] = block->source[i] * (float)(change * stencil.rate_factor);
    }
    for (int first = 0; first < point_count; first += SLAB_GROUP_SIZE / LANE_GROUP) {
        const bool has_point = first + item / LANE_GROUP < point_count;
        const int64_t point = (int64_t)gpu_group_id(0) * point_count + first + item / LANE_GROUP;
        float part = 0;
        gpu_barrier();
        for (int i = item % LANE_GROUP; has_point && i < count; i += LANE_GROUP)
            part += lead_term(sources[i], block->place[0][i] - points[3 * point],
                              block->place[1][i] - points[3 * point + 1],
                              block->place[2][i] - points[3 * point + 2]);
        parts[item] = part;
        gpu_barrier();
        if (has_point && item % LANE_GROUP == 0) {
            double total = 0;
            for (int i = 0; i < LANE_GROUP; i++)
                total += parts[item + i];
            sums[point] = total;
        }
    }
}
