#include "lane/binomial.h"

/* For p up to 1/2, where (1 - p)^n cannot underflow. */
static int count_tails_above(int n, double p, double uniform)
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

static double uniform_of(uint16_t coarse, uint64_t fine)
{
    return ((double)coarse + (double)(fine >> 11) * 0x1p-53) * 0x1p-16;
}

int binomial_invert(int n, double p, uint16_t coarse, uint64_t fine)
{
    if (p > 0.5)
        return n - count_tails_above(n, 1 - p, uniform_of((uint16_t)~coarse, ~fine));
    return count_tails_above(n, p, uniform_of(coarse, fine));
}

int binomial_sample(int n, double p, const random_stream *stream, uint32_t item)
{
    return binomial_invert(n, p, random_coarse(stream, item), random_fine(stream, item));
}

binomial_table binomial_table_of(double p)
{
    binomial_table table = {.p = p, .odds = p < 1 ? (float)(p / (1 - p)) : 0};
    double base = 1 - p;
    for (int digit = 0; digit < 3; digit++) {
        double power = 1;
        for (int value = 0; value < 8; value++) {
            table.power[digit][value] = (float)power;
            power *= base;
        }
        base = power;
    }
    return table;
}
