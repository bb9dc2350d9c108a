/* The products of triple.h, for points and directions that are plain arrays. */
#ifndef GRID_VECTOR_H
#define GRID_VECTOR_H

#include "grid/triple.h"

static inline double vector_dot(const double a[3], const double b[3])
{
    return triple_dot(TRIPLE_OF(a), TRIPLE_OF(b));
}

static inline void vector_cross(const double a[3], const double b[3], double out[3])
{
    triple_store(triple_cross(TRIPLE_OF(a), TRIPLE_OF(b)), out);
}

#endif
