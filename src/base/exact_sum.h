/* Sums of doubles without rounding, which therefore depend on no order, and on no division of the
 * terms among ranks (Kulisch and Miranker 1986, SIAM Review 28:1). */
#ifndef BASE_EXACT_SUM_H
#define BASE_EXACT_SUM_H

#include <stdint.h>

#include "base/ranks.h"

enum { EXACT_SUM_DIGITS = 68 };

/* Zero is the empty one. */
typedef struct {
    int64_t digits[EXACT_SUM_DIGITS]; /* of 32 bits, from 2^-1074 up, with room for carries */
    int64_t terms, not_finite;        /* how many were added */
} exact_sum;

void exact_sum_add(exact_sum *self, double term);

/* Collective. Each sum becomes that over all ranks. */
myo_status exact_sums_combine(myo_ranks *ranks, exact_sum *sums, size_t count, myo_error *error);

/* Within a unit in the last place; NaN if a term was not finite. */
double exact_sum_value(const exact_sum *self);

/* NaN if it has no terms. */
static inline double exact_sum_mean(const exact_sum *self)
{
    return exact_sum_value(self) / (double)self->terms;
}

#endif
