/* What one node adds to a lead field, for processors and devices alike. */
#ifndef MEASURE_LEAD_TERM_H
#define MEASURE_LEAD_TERM_H

#include "lane/lane.h"

/* The mean of 1 / r over a unit cube is 2.38 at its centre, and less everywhere else. */
LANE_INLINE vfloat lead_term(vfloat source, vfloat x, vfloat y, vfloat z)
{
    const float least_square = 1 / (2.38f * 2.38f);
    return source / v_sqrt(v_at_least(v_fma(z, z, v_fma(y, y, x * x)), least_square));
}

#endif
