#include "anatomy/landmarks.h"

#include "anatomy/chambers.h"
#include "anatomy/direction_sum.h"
#include "anatomy/walk.h"

static direction_sum spread_of(const body *nodes, triple *centre)
{
    *centre = (triple){{0}};
    FOR_EACH_NODE (walk, nodes)
        *centre = triple_plus(*centre, 1, triple_of_node(&nodes->grid, walk.place));
    *centre = triple_times(1 / (double)nodes->count, *centre);
    direction_sum spread = {0};
    FOR_EACH_NODE (walk, nodes)
        direction_sum_add(&spread, 1,
                          triple_minus(triple_of_node(&nodes->grid, walk.place), *centre));
    /* Rounding must not choose between equal axes: x counts as the longest, and z as the least. */
    for (int axis = 0; axis < 3; axis++)
        spread.rows[axis].at[axis] *= 1 - 1e-4 * axis;
    return spread;
}

triple landmarks_thinnest(const body *nodes)
{
    triple centre;
    direction_sum rest = spread_of(nodes, &centre);
    const double trace = direction_sum_trace(&rest);
    for (int axis = 0; axis < 3; axis++)
        rest.rows[axis] =
            triple_plus(triple_times(-1, rest.rows[axis]),
                        nodes->grid.size[axis] > 1 ? 1.1 * trace : 0, triple_axis(axis));
    return direction_sum_main(rest);
}

triple landmarks_upward(const anatomy *self)
{
    return triple_unit(triple_minus(TRIPLE_OF(self->base_mm), TRIPLE_OF(self->apex_mm)));
}

/* The node at the middle of the tip that lies farthest along a direction. */
static triple tip_of(const body *nodes, triple direction)
{
    double low = INFINITY, high = -INFINITY, count = 0, least = INFINITY;
    FOR_EACH_NODE (walk, nodes) {
        const double along = triple_dot(triple_of_node(&nodes->grid, walk.place), direction);
        low = along < low ? along : low;
        high = along > high ? along : high;
    }
    const double cut = high - fmax(0.04 * (high - low), 0.9 * nodes->grid.spacing_mm);
    triple middle = {{0}}, tip = {{0}};
    FOR_EACH_NODE (walk, nodes) {
        const triple here = triple_of_node(&nodes->grid, walk.place);
        if (triple_dot(here, direction) >= cut)
            middle = triple_plus(middle, 1, here), count++;
    }
    middle = triple_times(1 / count, middle);
    middle = triple_plus(middle, high - triple_dot(middle, direction), direction);
    FOR_EACH_NODE (walk, nodes) {
        const triple here = triple_of_node(&nodes->grid, walk.place);
        const triple gap = triple_minus(here, middle);
        if (triple_dot(gap, gap) < least)
            least = triple_dot(gap, gap), tip = here;
    }
    return tip;
}

static void find_ends(const body *nodes, const chamber_map *map, triple *apex, triple *base)
{
    if (map->openings == 1) {
        /* The base may be cut at a slant, so the cavity gives the direction, not the opening. */
        *base = map->opening_centre;
        *apex = tip_of(nodes, triple_unit(triple_minus(map->left_centre, *base)));
    } else if (map->openings == 2) {
        const double length = triple_dot(
            triple_minus(tip_of(nodes, map->upward), tip_of(nodes, triple_times(-1, map->upward))),
            map->upward);
        *apex = triple_plus(map->left_centre, -(length + nodes->grid.spacing_mm) / 2, map->upward);
        *base = triple_plus(*apex, length + nodes->grid.spacing_mm, map->upward);
    } else {
        triple centre;
        const triple longest = direction_sum_main(spread_of(nodes, &centre));
        *apex = tip_of(nodes, triple_times(-1, longest));
        const double length = triple_dot(triple_minus(tip_of(nodes, longest), *apex), longest);
        *base = triple_plus(*apex, fmax(length, nodes->grid.spacing_mm / 2), longest);
    }
}

myo_status landmarks_find(const body *nodes, const double *apex_mm, const double *base_mm,
                          anatomy *self, myo_error *error)
{
    triple apex, base, upward = {{0}};
    if (apex_mm && base_mm)
        upward = triple_unit(triple_minus(TRIPLE_OF(base_mm), TRIPLE_OF(apex_mm)));
    chamber_map map;
    const myo_status status = chambers_find(nodes, upward, &map, error);
    if (status == MYO_OK) {
        find_ends(nodes, &map, &apex, &base);
        triple_store(apex_mm ? TRIPLE_OF(apex_mm) : apex, self->apex_mm);
        triple_store(base_mm ? TRIPLE_OF(base_mm) : base, self->base_mm);
        self->has_cavity = map.has_left;
        if (map.has_right)
            triple_store(triple_across(triple_minus(map.left_centre, map.right_centre),
                                       landmarks_upward(self)),
                         self->to_left);
    }
    chambers_free(&map);
    return status;
}
