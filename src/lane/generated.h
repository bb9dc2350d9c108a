/* What the kernels that src/kernel/emitter.c writes have in common. */
#ifndef LANE_GENERATED_H
#define LANE_GENERATED_H

#include "lane/maths.h"
#include "lane/real.h"
#include "lane/rows.h"

#define KERNEL_HEAD(name)                                                                          \
    void LANE_NAME(name)(const void *all_constants, const void *all_moment, void *all_states,      \
                         void *all_exchange, const void *rows, int count)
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
    (void)rows;                                                                                    \
    const real *restrict constants = afresh(all_constants), *restrict moment = afresh(all_moment); \
    real *restrict states = of_cell(all_states, state_slots, cell), *restrict exchange = of_cell(  \
                                                                        all_exchange,              \
                                                                        exchange_slots, cell)

/* Reads eight functions, or with wider vectors sixteen at every other call. The states are then
 * loaded anew, which is cheaper than keeping them. */
#define READ_FITTED(first)                                                                         \
    _Pragma("GCC unroll 8") for (int k = (first); k < (first) + 8; k++) if (k % LANE_FLOATS == 0)  \
        read_rows(places, k, fitted + k);                                                          \
    states = (real *)afresh(states)

#define UNIFORM(number) ((number) - (vreal){0})

#endif
