/* The sampler of lane/binomial.h for one item on a device. It too compares float tails with the
 * coarse 16 bits, and leaves to the definition whatever those cannot decide. */
#ifndef LANE_BINOMIAL_GPU_H
#define LANE_BINOMIAL_GPU_H

#include "lane/inversion.h"
#include "lane/random.h"

enum { DRAW_IN_DOUBT = -1 };

/* K >= 1 needs u < n p. */
LANE_INLINE bool binomial_may_succeed(int n, float p, uint32_t coarse)
{
    return (float)coarse < (float)n * (p * ((1 + 0x1p-20f) * 0x1p16f));
}

/* In units of 2^-24, the first mass is wrong by under 3 n, and each later one by under 6 more. With
 * the sums, no tail is wrong by as much as 10 n + 8. */
LANE_INLINE int binomial_by_floats(int n, float p, uint32_t coarse)
{
    float power = 1 - p, mass = 1;
    const float odds = p / power, error = (float)(10 * n + 8) * 0x1p-24f;
    for (int bits = n; bits; bits >>= 1) {
        mass *= bits & 1 ? power : 1.0f;
        power *= power;
    }
    if (!(p <= 0.5f && mass >= 0x1p-100f))
        return DRAW_IN_DOUBT;
    float margin = (1 - mass) - (float)coarse * 0x1p-16f;
    int k = 0;
    for (; margin >= 0x1p-16f + error && k < n; k++) {
        mass *= odds * (float)(n - k) / (float)(k + 1);
        margin -= mass;
    }
    return margin < -error ? k : DRAW_IN_DOUBT;
}

/* `p` is the probability as the definition has it. */
GPU_APART int binomial_draw(int n, double p, uint32_t coarse, random_stream stream, uint32_t item)
{
    const int k = binomial_by_floats(n, (float)p, coarse);
    return k != DRAW_IN_DOUBT ? k
                              : invert_tails(n, p, (uint16_t)coarse, random_fine(&stream, item));
}

#endif
