#include "anatomy/element_hull.h"

static void offer_plane(const element_points *element, triple normal, triple through, double slack,
                        element_hull *hull)
{
    normal = triple_unit(normal);
    const double level = triple_dot(normal, through);
    bool has_above = false, has_below = false;
    for (int i = 0; i < element->count; i++) {
        const double height = triple_dot(normal, element->points[i]) - level;
        has_above |= height > slack;
        has_below |= height < -slack;
    }
    if (has_above == has_below)
        return;
    hull->normals[hull->count] = triple_times(has_above ? -1 : 1, normal);
    hull->limits[hull->count++] = (has_above ? -level : level) + slack;
}

void element_hull_find(const element_points *element, int flat_axis, double slack,
                       element_hull *hull)
{
    hull->count = 0;
    for (int i = 0; i < element->count; i++)
        for (int j = i + 1; j < element->count; j++) {
            const triple from = element->points[i], edge = triple_minus(element->points[j], from);
            if (flat_axis >= 0)
                offer_plane(element, triple_cross(edge, triple_axis(flat_axis)), from, slack, hull);
            for (int k = j + 1; flat_axis < 0 && k < element->count; k++)
                offer_plane(element, triple_cross(edge, triple_minus(element->points[k], from)),
                            from, slack, hull);
        }
}

bool element_hull_holds(const element_hull *hull, triple point)
{
    for (int plane = 0; plane < hull->count; plane++)
        if (triple_dot(hull->normals[plane], point) > hull->limits[plane])
            return false;
    return hull->count > 0;
}
