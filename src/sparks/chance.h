/* Random numbers and powers whose bits are the same on every machine. */
#ifndef SPARKS_CHANCE_H
#define SPARKS_CHANCE_H

#include "lane/maths.h"
#include "lane/random.h"

typedef enum {
    CHANCE_OF_GROWTH,
    CHANCE_OF_ACTIVATION,
    CHANCE_OF_INACTIVATION,
    CHANCE_OF_START,
    CHANCE_OF_PHOTONS
} chance_use;

/* Number `count` of an owner, such as a RyR. It is above 0 and below 1. */
static inline double chance_uniform(uint64_t seed, chance_use use, uint64_t owner, uint64_t count)
{
    const random_stream stream = {seed, owner, (uint32_t)(count >> 32), (uint8_t)use};
    return ((double)(random_fine(&stream, (uint32_t)count) >> 12) + 0.5) * 0x1p-52;
}

static inline double chance_power(double base, double exponent)
{
    if (exponent == 4 || exponent == 2 || exponent == 1)
        return exponent == 4 ? (base * base) * (base * base) : exponent == 2 ? base * base : base;
    return base > 0 ? v_exp_double(exponent * v_log_double(base)) : 0;
}

#endif
