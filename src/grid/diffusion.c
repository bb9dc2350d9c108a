#include "grid/diffusion.h"

#include <math.h>

/* The differences in index from a node to its two neighbours along one axis. */
typedef struct {
    int64_t below, above;
} neighbours;

diffusion_stencil diffusion_stencil_for(const grid *box, const double D_mm2_per_ms[3], double dt_ms)
{
    diffusion_stencil stencil = {.grid = *box};
    for (int axis = 0; axis < 3; axis++)
        stencil.weight[axis] = D_mm2_per_ms[axis] * dt_ms / (box->spacing_mm * box->spacing_mm);
    return stencil;
}

double diffusion_longest_step_ms(const grid *box, const double D_mm2_per_ms[3])
{
    double trace = 0;
    for (int axis = 0; axis < 3; axis++)
        trace += box->size[axis] > 1 ? D_mm2_per_ms[axis] : 0;
    return trace > 0 ? box->spacing_mm * box->spacing_mm / (2 * trace) : INFINITY;
}

/* Beyond a wall stands the node itself, which passes nothing, or the mirror of its neighbour. */
static neighbours neighbours_of(const grid *box, int axis, int64_t at)
{
    const int64_t stride = grid_stride(box, axis), last = box->size[axis] - 1;
    const int64_t mirror = box->walls == WALLS_AT_NODES && last > 0 ? stride : 0;
    return (neighbours){at > 0 ? -stride : mirror, at < last ? stride : -mirror};
}

static inline double curvature(const double *node, neighbours along)
{
    return (node[along.below] - node[0]) + (node[along.above] - node[0]);
}

static inline double diffused(const double *node, const double weight[3], neighbours x,
                              neighbours y, neighbours z)
{
    return node[0] + (weight[0] * curvature(node, x) + weight[1] * curvature(node, y) +
                      weight[2] * curvature(node, z));
}

void diffusion_sweep(const diffusion_stencil *stencil, const double *restrict from,
                     double *restrict to, int64_t begin, int64_t end)
{
    const grid *box = &stencil->grid;
    const double *weight = stencil->weight;
    const int64_t last_x = box->size[0] - 1;
    const neighbours inner = {-1, 1};
    for (int64_t i = begin; i < end;) {
        const grid_node first = grid_node_at(box, i);
        const neighbours y = neighbours_of(box, 1, first.at[1]);
        const neighbours z = neighbours_of(box, 2, first.at[2]);
        const int64_t last_in_row = i - first.at[0] + last_x;
        to[i] = diffused(from + i, weight, neighbours_of(box, 0, first.at[0]), y, z);
        const int64_t inner_end = last_in_row < end ? last_in_row : end;
        for (i++; i < inner_end; i++)
            to[i] = diffused(from + i, weight, inner, y, z);
        if (i == last_in_row && i < end) {
            to[i] = diffused(from + i, weight, neighbours_of(box, 0, last_x), y, z);
            i++;
        }
    }
}
