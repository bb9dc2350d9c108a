#include <math.h>

#include "base/clock.h"
#include "lane/lane.h"
#include "peak.h"

/* Enough independent sums to fill every pipeline, and few enough to stay in registers. */
enum { CHAINS = 12, PASSES = 1 << 20, TRIALS = 20 };

double LANE_NAME(peak_flops)(void)
{
    static volatile float unknown = 0.5f; /* so that the compiler can fold nothing away */
    double fastest_seconds = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        const vfloat factor = unknown - (vfloat){0};
        vfloat sums[CHAINS];
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = factor * (float)chain;
        const double began = clock_seconds();
        for (int pass = 0; pass < PASSES; pass++)
#pragma GCC unroll 12
            for (int chain = 0; chain < CHAINS; chain++)
                sums[chain] = v_fma(sums[chain], factor, factor);
        for (int chain = 0; chain < CHAINS; chain++)
            unknown = v_any(v_lt(sums[chain], 0.0f)) ? 0.25f : 0.5f;
        fastest_seconds = fmin(fastest_seconds, clock_seconds() - began);
    }
    return 2.0 * LANE_FLOATS * CHAINS * PASSES / fastest_seconds;
}
