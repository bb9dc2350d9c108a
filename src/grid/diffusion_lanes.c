/* The sweep of diffusion. Rows that have the same neighbours are swept as one run, as if there were
 * no walls along x, and then the two ends of each row are put right. */
#include "grid/diffusion.h"

#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "grid/flux.h"

LANE_INLINE vdouble diffused_lanes(const double *node, const double weight[3],
                                   const diffusion_rule *rule, int axes)
{
    const vdouble own = v_load(node);
    vdouble sum = own;
    for (int axis = 0; axis < axes; axis++) {
        const vdouble pair =
            axis == 0 ? v_load(node - 1) + v_load(node + 1)
                      : v_load(node + rule->below[axis]) + v_load(node + rule->above[axis]);
        sum = diffused_along(sum, own, pair, weight[axis]);
    }
    return sum;
}

/* The same operations for one node. */
LANE_INLINE double diffused(const double *node, const double weight[3], const diffusion_rule *rule,
                            int axes)
{
    double sum = *node;
    for (int axis = 0; axis < axes; axis++) {
        const double pair = node[rule->below[axis]] + node[rule->above[axis]];
        sum = fma(fma(*node, -2.0, pair), weight[axis], sum);
    }
    return sum;
}

/* Returns a sum in which every result takes part. The first and the last vector may overlap the
 * others, which lets those be aligned. */
LANE_INLINE double sweep_run(const double *restrict from, double *restrict to, int64_t begin,
                             int64_t end, const double weight[3], const diffusion_rule *rule,
                             int axes)
{
    double total = 0;
    const int64_t last = end - LANE_DOUBLES;
    if (last < begin) {
        for (int64_t i = begin; i < end; i++)
            total += to[i - begin] = diffused(from + i, weight, rule, axes);
        return total;
    }
    const vdouble head = diffused_lanes(from + begin, weight, rule, axes);
    const vdouble tail = diffused_lanes(from + last, weight, rule, axes);
    v_store(to, head);
    vdouble totals = head + tail;
    for (int64_t i = (begin | (LANE_DOUBLES - 1)) + 1; i < last; i += LANE_DOUBLES) {
        const vdouble result = diffused_lanes(from + i, weight, rule, axes);
        v_store(to + (i - begin), result);
        totals += result;
    }
    v_store(to + (last - begin), tail);
    double each[LANE_DOUBLES];
    memcpy(each, &totals, sizeof each);
    for (int lane = 0; lane < LANE_DOUBLES; lane++)
        total += each[lane];
    return total;
}

static inline axis_place place_of(int64_t at, int64_t count)
{
    return at == 0 ? PLACE_LOW_WALL : at == count - 1 ? PLACE_HIGH_WALL : PLACE_INSIDE;
}

LANE_INLINE bool sweep_rows(const diffusion_stencil *stencil, const double *restrict from,
                            double *restrict to, int64_t begin, int64_t end, int axes)
{
    const int64_t *nodes = stencil->grid.size, width = nodes[0], origin = begin;
    const double weight[3] = {stencil->weight[0], stencil->weight[1], stencil->weight[2]};
    const grid_node first = grid_node_at(&stencil->grid, begin);
    int64_t row = begin - first.at[0], y = first.at[1], z = first.at[2];
    double total = 0;
    while (begin < end) {
        const axis_place along_y = place_of(y, nodes[1]);
        const diffusion_rule *rules = stencil->rules[place_of(z, nodes[2])][along_y];
        const int64_t rows = along_y == PLACE_INSIDE ? nodes[1] - 1 - y : 1;
        const int64_t stop = lesser(end, row + rows * width);
        if (width > 2)
            total += sweep_run(from, to + (begin - origin), begin, stop, weight,
                               &rules[PLACE_INSIDE], axes);
        for (; row < stop; row += width) {
            const int64_t last = row + width - 1;
            if (row >= begin)
                total += to[row - origin] =
                    diffused(from + row, weight, &rules[PLACE_LOW_WALL], axes);
            if (last < stop)
                total += to[last - origin] =
                    diffused(from + last, weight, &rules[PLACE_HIGH_WALL], axes);
        }
        begin = stop;
        y += rows;
        if (y == nodes[1]) {
            y = 0;
            z++;
        }
    }
    return isfinite(total);
}

bool LANE_NAME(diffusion_kernel)(const diffusion_stencil *stencil, const double *from, double *to,
                                 int64_t begin, int64_t end)
{
    return stencil->grid.size[2] == 1 ? sweep_rows(stencil, from, to, begin, end, 2)
                                      : sweep_rows(stencil, from, to, begin, end, 3);
}
