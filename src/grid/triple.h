/* Points and directions in space. */
#ifndef GRID_TRIPLE_H
#define GRID_TRIPLE_H

#include <math.h>

#include "grid/grid.h"

typedef struct {
    double at[3];
} triple;

#define TRIPLE_OF(array) ((triple){{(array)[0], (array)[1], (array)[2]}})

static inline triple triple_axis(int axis)
{
    return (triple){{axis == 0, axis == 1, axis == 2}};
}

/* a + factor b */
static inline triple triple_plus(triple a, double factor, triple b)
{
    return (triple){
        {a.at[0] + factor * b.at[0], a.at[1] + factor * b.at[1], a.at[2] + factor * b.at[2]}};
}

static inline triple triple_minus(triple a, triple b)
{
    return triple_plus(a, -1, b);
}

static inline triple triple_times(double factor, triple a)
{
    return (triple){{factor * a.at[0], factor * a.at[1], factor * a.at[2]}};
}

static inline double triple_dot(triple a, triple b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline triple triple_cross(triple a, triple b)
{
    return (triple){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                     a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline double triple_length(triple a)
{
    return sqrt(triple_dot(a, a));
}

/* Zero stays zero. */
static inline triple triple_unit(triple a)
{
    const double length = triple_length(a);
    return length > 0 ? triple_times(1 / length, a) : a;
}

/* The direction nearest to `a` at right angles to `unit`; some such one if all are as near. */
static inline triple triple_across(triple a, triple unit)
{
    triple rest = triple_plus(a, -triple_dot(a, unit), unit);
    if (triple_dot(rest, rest) <= 1e-10 * triple_dot(a, a))
        rest = triple_cross(unit, triple_axis(fabs(unit.at[0]) < 0.6 ? 0 : 1));
    return triple_unit(rest);
}

static inline void triple_store(triple a, double *out)
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a.at[axis];
}

static inline void triple_store_floats(triple a, float *out)
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (float)a.at[axis];
}

/* In the study's coordinates. */
static inline triple triple_of_node(const grid *box, grid_node place)
{
    return (triple){{grid_position_mm(box, place.at[0]), grid_position_mm(box, place.at[1]),
                     grid_position_mm(box, place.at[2])}};
}

#endif
