#include "grid/diffusion.h"

#include <math.h>

bool diffusion_is_oblique(const grid *box, const diffusion_tensor *D)
{
    bool is_oblique = false;
    for (int a = 0; a < 3; a++)
        for (int b = a + 1; b < 3; b++)
            is_oblique |= D->cross[tensor_plane(a, b)] != 0 && box->size[a] > 1 && box->size[b] > 1;
    return is_oblique;
}

double diffusion_longest_step_ms(const grid *box, const diffusion_tensor *D)
{
    double trace = 0;
    for (int axis = 0; axis < 3; axis++)
        trace += box->size[axis] > 1 ? D->diagonal[axis] : 0;
    return trace > 0 ? box->spacing_mm * box->spacing_mm / (2 * trace) : INFINITY;
}

/* Beyond a wall stands the node itself, which passes nothing, or its neighbour's mirror. */
static diffusion_rule rule_at(const grid *box, const axis_place place[3])
{
    diffusion_rule rule;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t stride = box->size[axis] > 1 ? grid_stride(box, axis) : 0;
        const int64_t mirror = box->walls == WALLS_AT_NODES ? stride : 0;
        rule.below[axis] = place[axis] == PLACE_LOW_WALL ? mirror : -stride;
        rule.above[axis] = place[axis] == PLACE_HIGH_WALL ? -mirror : stride;
    }
    return rule;
}

void diffusion_stencil_make(diffusion_stencil *stencil, const grid *box, const diffusion_tensor *D,
                            double dt_ms, lane_isa isa)
{
    static diffusion_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(diffusion_kernel)};
    const double squared_mm2 = box->spacing_mm * box->spacing_mm;
    *stencil = (diffusion_stencil){.grid = *box, .reach = 1, .kernel = kernels[isa]};
    for (int axis = 0; axis < 3; axis++) {
        stencil->weight[axis] = D->diagonal[axis] * dt_ms / squared_mm2;
        if (box->size[axis] > 1)
            stencil->reach = grid_stride(box, axis);
    }
    for (axis_place z = 0; z < PLACE_COUNT; z++)
        for (axis_place y = 0; y < PLACE_COUNT; y++)
            for (axis_place x = 0; x < PLACE_COUNT; x++)
                stencil->rules[z][y][x] = rule_at(box, (axis_place[]){x, y, z});
}
