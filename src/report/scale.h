/* An axis as numbers: its limits, its ticks and their labels. */
#ifndef REPORT_SCALE_H
#define REPORT_SCALE_H

#include <math.h>

#include "report/report.h"

typedef struct {
    double low, high;
} span;

#define SPAN_EMPTY ((span){INFINITY, -INFINITY})

/* Finite, and small enough that differences are finite too. */
static inline bool is_drawable(double value)
{
    return fabs(value) < 1e150;
}

static inline void span_include(span *range, double value)
{
    if (!is_drawable(value))
        return;
    if (value < range->low)
        range->low = value;
    if (value > range->high)
        range->high = value;
}

/* The span of the values that are not NaN, but without a few stragglers at the top that would
 * otherwise take up most of it. */
span span_of_most(const float *values, int count);

/* The ticks are at (first + i) * step, for i below count. */
typedef struct {
    double low, high, step, first;
    int count;
} scale;

/* Takes the axis's limits if it has them, or else covers the data, which may be empty or constant.
 * Ticks divide it into at most about `intervals` parts. With `rounded`, limits that come from the
 * data move out to the next tick. */
scale scale_fit(const report_axis *axis, span data, double intervals, bool rounded);

double scale_tick(const scale *ruler, int index);
number_text scale_label(const scale *ruler, int index);

/* 0 at the low limit and 1 at the high one; values beyond a limit stay at it. */
static inline double scale_fraction(const scale *ruler, double value)
{
    const double fraction = (value - ruler->low) / (ruler->high - ruler->low);
    if (fraction > 1)
        return 1;
    return fraction > 0 ? fraction : 0;
}

#endif
