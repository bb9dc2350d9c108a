/* Small arithmetic on whole numbers. */
#ifndef BASE_BOUNDS_H
#define BASE_BOUNDS_H

#include <stdint.h>

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t lesser_unsigned(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* How many groups of `size` it takes to hold `count`. */
static inline int64_t groups_of(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

#endif
