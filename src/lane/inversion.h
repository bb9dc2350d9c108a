/* The definition of a binomial draw, as lane/binomial.h tells, for processors and devices alike. */
#ifndef LANE_INVERSION_H
#define LANE_INVERSION_H

#include <stdint.h>

/* For p up to 1/2, where (1 - p)^n cannot underflow. */
static inline int count_tails_above(int n, double p, double uniform)
{
    if (!(uniform < n * p))
        return 0;

    /* P(K >= 1) is built up beside its complement, since 1 - (1 - p)^n would cancel. */
    double tail = 0, mass = 1, some = p, none = 1 - p;
    for (int bits = n; bits; bits >>= 1) {
        if (bits & 1) {
            tail += mass * some;
            mass *= none;
        }
        some += none * some;
        none *= none;
    }

    /* Where the terms past the mean are this small, the running tail is rounding error, and to
     * follow it would open every channel. */
    const double negligible = tail * 0x1p-53, odds = p / (1 - p);
    int k = 0;
    while (k < n && tail > uniform && (mass > negligible || k < n * p)) {
        mass *= odds * (n - k) / (k + 1);
        tail -= mass;
        k++;
    }
    return k;
}

static inline double uniform_of(uint16_t coarse, uint64_t fine)
{
    return ((double)coarse + (double)(fine >> 11) * 0x1p-53) * 0x1p-16;
}

static inline int invert_tails(int n, double p, uint16_t coarse, uint64_t fine)
{
    const int flips = p > 0.5;
    const int k = count_tails_above(
        n, flips ? 1 - p : p, uniform_of(flips ? (uint16_t)~coarse : coarse, flips ? ~fine : fine));
    return flips ? n - k : k;
}

#endif
