/* What diffusion brings to a node, for processors and devices alike. */
#ifndef GRID_FLUX_H
#define GRID_FLUX_H

#include "lane/real.h"
#include "lane/spaces.h"

/* In a box: adds what comes along one axis, from two neighbours whose sum is `pair`. Written with
 * differences from the node, so that a uniform field stays exactly so. */
LANE_INLINE vdouble diffused_along(vdouble sum, vdouble own, vdouble pair, double weight)
{
    return v_fma(v_fma(own, -2.0, pair), weight, sum);
}

/* Of a web. Known at compile time, so that the loops unroll. */
typedef struct {
    int directions;
    bool is_packed;
} web_layout;

/* `scales` is the vector's place in the first row of its group. */
LANE_INLINE void load_links(GPU_GLOBAL const real *scales, int64_t direction, web_layout layout,
                            vreal *ahead, vreal *behind)
{
#ifndef REAL_IS_DOUBLE
    if (layout.is_packed) {
        const vint both = v_load((GPU_GLOBAL const int32_t *)scales + (1 + direction) * LANE_GROUP);
        *ahead = v_float_from_int(both & ~0xffff);
        *behind = v_float_from_int(v_shift_left(both, 16));
        return;
    }
#endif
    (void)layout;
    *ahead = v_load(scales + (1 + 2 * direction) * LANE_GROUP);
    *behind = v_load(scales + (2 + 2 * direction) * LANE_GROUP);
}

/* A link gives its two nodes the same flux, with opposite signs. */
LANE_INLINE vreal inflow_at(GPU_GLOBAL const real *scales, GPU_GLOBAL const int32_t *distances,
                            GPU_GLOBAL const real *field, web_layout layout)
{
    const vreal own = v_load(field);
    vreal ahead, behind;
    load_links(scales, 0, layout, &ahead, &behind);
    vreal from_ahead = ahead * (v_load(field + 1) - own),
          from_behind = behind * (v_load(field - 1) - own);
#pragma GCC unroll 8
    for (int direction = 1; direction < layout.directions; direction++, distances += 2) {
        load_links(scales, direction, layout, &ahead, &behind);
        from_ahead = v_fma(ahead, v_load(field + distances[0]) - own, from_ahead);
        from_behind = v_fma(behind, v_load(field + distances[1]) - own, from_behind);
    }
    return (from_ahead + from_behind) * v_load(scales);
}

#endif
