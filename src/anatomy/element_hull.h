/* An element of a mesh as the convex hull of its points. So their order does not matter, and
 * warped faces leave no gap between neighbours. */
#ifndef ANATOMY_ELEMENT_HULL_H
#define ANATOMY_ELEMENT_HULL_H

#include "formats/mesh.h"
#include "grid/triple.h"

enum { MAX_HULL_PLANES = 56 }; /* the triples among eight points */

static inline int element_point_count(element_type type)
{
    static const int counts[] = {
        [ELEMENT_LINE] = 2,        [ELEMENT_TRIANGLE] = 3, [ELEMENT_QUADRILATERAL] = 4,
        [ELEMENT_TETRAHEDRON] = 4, [ELEMENT_PYRAMID] = 5,  [ELEMENT_PRISM] = 6,
        [ELEMENT_HEXAHEDRON] = 8};
    return counts[type];
}

typedef struct {
    triple points[8], low, high;
    int count;
} element_points;

/* A point is inside if its product with each normal is at most the limit. */
typedef struct {
    triple normals[MAX_HULL_PLANES];
    double limits[MAX_HULL_PLANES];
    int count;
} element_hull;

/* `flat_axis` is the axis across a flat element, or -1. The hull is wider by `slack`. */
void element_hull_find(const element_points *element, int flat_axis, double slack,
                       element_hull *hull);

/* An element of no volume holds nothing. */
bool element_hull_holds(const element_hull *hull, triple point);

#endif
