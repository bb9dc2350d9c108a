#include "grid/diffusion.h"

#include <math.h>

static const int plane_axes[DIFFUSION_PLANES][2] = {{0, 1}, {0, 2}, {1, 2}};

/* Two first differences along one axis, which both take two nodes: the neighbours, or the node
 * itself where a wall stands. */
typedef struct {
    int64_t offset[2];
    double slope[2];
    double outflow[2]; /* of a flux that is given at the nodes, and is 0 through a wall */
} differences;

diffusion_tensor diffusion_tensor_of(double along, double across, const double fibres[3])
{
    const double largest = fmax(fabs(fibres[0]), fmax(fabs(fibres[1]), fabs(fibres[2])));
    const double f[3] = {fibres[0] / largest, fibres[1] / largest, fibres[2] / largest};
    const double squared = f[0] * f[0] + f[1] * f[1] + f[2] * f[2];
    diffusion_tensor D;
    for (int axis = 0; axis < 3; axis++) {
        const double share = f[axis] * f[axis] / squared;
        D.diagonal[axis] = share * along + (1 - share) * across;
    }
    for (int plane = 0; plane < DIFFUSION_PLANES; plane++)
        D.cross[plane] =
            (along - across) * f[plane_axes[plane][0]] * f[plane_axes[plane][1]] / squared;
    return D;
}

static bool couples(const grid *box, const diffusion_tensor *D, int plane)
{
    return D->cross[plane] != 0 && box->size[plane_axes[plane][0]] > 1 &&
           box->size[plane_axes[plane][1]] > 1;
}

double diffusion_longest_step_ms(const grid *box, const diffusion_tensor *D)
{
    double trace = 0;
    for (int axis = 0; axis < 3; axis++)
        trace += box->size[axis] > 1 ? D->diagonal[axis] : 0;
    if (couples(box, D, 0) && couples(box, D, 1))
        trace *= 4.0 / 3; /* the worst case: 2 x 2 x 2 nodes on the walls, fibres on the diagonal */
    return trace > 0 ? box->spacing_mm * box->spacing_mm / (2 * trace) : INFINITY;
}

static differences differences_at(const grid *box, int axis, axis_place place)
{
    const int64_t stride = grid_stride(box, axis);
    /* A node on a wall has half a voxel to fill. */
    const double share = box->walls == WALLS_AT_NODES ? 1 : 0.5;
    if (box->size[axis] == 1)
        return (differences){{0}};
    if (place == PLACE_LOW_WALL)
        return (differences){{0, stride}, {-1, 1}, {share, share}};
    if (place == PLACE_HIGH_WALL)
        return (differences){{-stride, 0}, {-1, 1}, {-share, -share}};
    return (differences){{-stride, stride}, {-0.5, 0.5}, {-0.5, 0.5}};
}

static diffusion_rule rule_at(const grid *box, const double cross_weight[DIFFUSION_PLANES],
                              const axis_place place[3])
{
    diffusion_rule rule;
    differences along[3];
    for (int axis = 0; axis < 3; axis++) {
        along[axis] = differences_at(box, axis, place[axis]);
        /* Beyond a wall stands the node itself, which passes nothing, or its neighbour's mirror. */
        const int64_t below = along[axis].offset[0], above = along[axis].offset[1];
        const bool mirrors = box->walls == WALLS_AT_NODES;
        rule.below[axis] = mirrors && below == 0 ? above : below;
        rule.above[axis] = mirrors && above == 0 ? below : above;
    }
    for (int corner = 0; corner < DIFFUSION_CORNERS; corner++) {
        const int plane = corner / 4, i = corner % 2, j = corner / 2 % 2;
        const differences *a = &along[plane_axes[plane][0]], *b = &along[plane_axes[plane][1]];
        rule.corner[corner] = a->offset[i] + b->offset[j];
        rule.corner_weight[corner] =
            cross_weight[plane] * (a->outflow[i] * b->slope[j] + a->slope[i] * b->outflow[j]);
    }
    return rule;
}

void diffusion_stencil_make(diffusion_stencil *stencil, const grid *box, const diffusion_tensor *D,
                            double dt_ms, lane_isa isa)
{
    static diffusion_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(diffusion_kernel)};
    const double squared_mm2 = box->spacing_mm * box->spacing_mm;
    *stencil = (diffusion_stencil){.grid = *box, .reach = 1, .kernel = kernels[isa]};
    double cross_weight[DIFFUSION_PLANES];
    for (int plane = 0; plane < DIFFUSION_PLANES; plane++) {
        cross_weight[plane] = D->cross[plane] * dt_ms / squared_mm2;
        stencil->is_oblique |= couples(box, D, plane);
    }
    for (int axis = 0; axis < 3; axis++) {
        stencil->weight[axis] = D->diagonal[axis] * dt_ms / squared_mm2;
        if (axis > 0 && box->size[axis] > 1)
            stencil->reach = grid_stride(box, axis) + (stencil->is_oblique ? stencil->reach : 0);
    }
    for (axis_place z = 0; z < PLACE_COUNT; z++)
        for (axis_place y = 0; y < PLACE_COUNT; y++)
            for (axis_place x = 0; x < PLACE_COUNT; x++)
                stencil->rules[z][y][x] = rule_at(box, cross_weight, (axis_place[]){x, y, z});
}
