/* What the kernels that src/kernel/emitter.c writes have in common. */
#ifndef LANE_GENERATED_H
#define LANE_GENERATED_H

#include "lane/maths.h"
#include "lane/real.h"

#define KERNEL_HEAD(name)                                                                          \
    void LANE_NAME(name)(const void *all_constants, const void *all_moment, void *all_states,      \
                         void *all_exchange, int count)
#define KERNEL(name)                                                                               \
    KERNEL_HEAD(name);                                                                             \
    KERNEL_HEAD(name)

/* Hides that a pointer is the same in every round. The compiler would otherwise widen all
 * constants before the loop, into more of the cache than the cells take. */
LANE_INLINE const real *afresh(const real *pointer)
{
    __asm__ volatile("" : "+r"(pointer));
    return pointer;
}

LANE_INLINE real *of_cell(void *array, size_t slots, size_t cell)
{
    return (real *)array + cell / LANE_GROUP * slots * LANE_GROUP + cell % LANE_GROUP;
}

#define BEGIN_CELL(state_slots, exchange_slots)                                                    \
    const real *restrict constants = afresh(all_constants), *restrict moment = afresh(all_moment); \
    real *restrict states = of_cell(all_states, state_slots, cell), *restrict exchange = of_cell(  \
                                                                        all_exchange,              \
                                                                        exchange_slots, cell)

/* A second vector beside the first, where a group has one. */
#ifdef LANE_AVX512
#define PAIR_REALS LANE_REALS
#define SECOND(...)
#else
#define PAIR_REALS (2 * LANE_REALS)
#define SECOND(...) __VA_ARGS__
#endif

#define UNIFORM(number) ((number) - (vreal){0})

#endif
