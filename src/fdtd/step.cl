/* A step on a device, with an item for each node, and after each field one for each contact. The
 * groups go through a plane along their first axis, and through the planes along the second. */
#include "fdtd/equations.h"

LANE_INLINE bool find_node(const yee_layout *at, int32_t first_plane, int64_t node[3])
{
    node[0] = gpu_global_id(0) % at->pitch;
    node[1] = gpu_global_id(0) / at->pitch;
    node[2] = first_plane + gpu_group_id(1);
    /* The last column is padding, and its neighbour would be another component. */
    return node[1] < at->rows && node[0] + 1 < at->pitch;
}

GPU_KERNEL void step_field(yee_layout at, int32_t field, double per_x, double per_y, double per_z,
                           GPU_GLOBAL const real *restrict profiles,
                           GPU_GLOBAL const real *restrict blocks,
                           GPU_GLOBAL const uint32_t *restrict block_numbers,
                           GPU_GLOBAL real *values)
{
    int64_t node[3];
    if (!find_node(&at, at.first_plane, node))
        return;
    const yee_strides by = strides_of(&at);
    GPU_GLOBAL real *own = values + yee_place(&at, node[1], node[2], 0) + node[0];
    GPU_GLOBAL const real *block = blocks;
    if (field == YEE_E) {
        block +=
            (int64_t)block_numbers[(yee_row_number(&at, node[1], node[2]) * at.pitch + node[0]) /
                                   YEE_GROUP] *
                YEE_BLOCK +
            node[0] % YEE_GROUP;
        store_triple(
            own, by.component,
            next_electric(own, by, (vector_triple){(real)per_x, (real)per_y, (real)per_z}, block));
    } else {
        const vector_triple rate = {profiles[yee_profile(&at, 0, PROFILE_H_RATE) + node[0]],
                                    profiles[yee_profile(&at, 1, PROFILE_H_RATE) + node[1]],
                                    profiles[yee_profile(&at, 2, PROFILE_H_RATE) + node[2]]};
        store_triple(own + YEE_H * by.component, by.component, next_magnetic(own, by, rate));
    }
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        if (layer_holds(at.layers[axis], node[axis])) {
            const int64_t stride = yee_memory_stride(&at, axis);
            GPU_GLOBAL const real *keep =
                profiles +
                yee_profile(&at, axis, field == YEE_E ? PROFILE_E_KEEP : PROFILE_H_KEEP) +
                node[axis];
            absorb(own, by, field, axis,
                   values + yee_memory_place(&at, axis, node[0], node[1], node[2]) +
                       (field == YEE_E ? 0 : 2 * stride),
                   stride, keep[0], keep[at.profile_length], block);
        }
}

/* The first of the contacts at a place makes them all, in order. */
GPU_KERNEL void step_contacts(yee_layout at, int32_t field, int32_t count, int64_t first_signal,
                              int64_t first_sample, GPU_GLOBAL const yee_contact *restrict contacts,
                              GPU_GLOBAL const double *restrict signals,
                              GPU_GLOBAL double *restrict samples, GPU_GLOBAL real *restrict values)
{
    int64_t i = gpu_global_id(0);
    if (i >= count || (i > 0 && contacts[i - 1].place == contacts[i].place))
        return;
    const int64_t place = contacts[i].place,
                  component = place % at.plane_stride / at.pitch % YEE_COMPONENTS;
    for (; (component >= YEE_H) == (field == YEE_H) && i < count && contacts[i].place == place; i++)
        make_contact(contacts[i], values, signals + first_signal, samples + first_sample);
}

GPU_KERNEL void step_sums(yee_layout at, int32_t frequency, double cosine, double sine,
                          GPU_GLOBAL const real *restrict values, GPU_GLOBAL real *restrict sums)
{
    int64_t node[3];
    if (find_node(&at, at.first_summed, node))
        add_to_sums(values + yee_place(&at, node[1], node[2], 0) + node[0], at.pitch,
                    sums + yee_sum_place(&at, frequency, node[1], node[2]) + node[0], (real)cosine,
                    (real)sine);
}
