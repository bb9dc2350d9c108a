#include "base/exact_sum.h"

#include <math.h>
#include <string.h>

enum {
    DIGIT_BITS = 32,
    FRACTION_BITS = 52,
    LEAST_EXPONENT = -1074,
    TERMS_BETWEEN_CARRIES = 1 << 20
};

/* Leaves every digit but the highest from 0 to 2^32 - 1. */
static void carry(exact_sum *self)
{
    for (int i = 0; i + 1 < EXACT_SUM_DIGITS; i++) {
        const int64_t kept = self->digits[i] & UINT32_MAX;
        self->digits[i + 1] += (self->digits[i] - kept) / ((int64_t)1 << DIGIT_BITS);
        self->digits[i] = kept;
    }
}

void exact_sum_add(exact_sum *self, double term)
{
    if (++self->terms % TERMS_BETWEEN_CARRIES == 0)
        carry(self);
    if (!isfinite(term)) {
        self->not_finite++;
        return;
    }
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const uint64_t leading_one = (uint64_t)1 << FRACTION_BITS;
    const int exponent = (int)(bits << 1 >> (FRACTION_BITS + 1));
    const uint64_t whole = (bits & (leading_one - 1)) | (exponent > 0 ? leading_one : 0);
    const int place = exponent > 0 ? exponent - 1 : 0, shift = place % DIGIT_BITS;
    const uint64_t above = whole >> (DIGIT_BITS - shift);
    const int64_t sign = signbit(term) ? -1 : 1;
    int64_t *digits = self->digits + place / DIGIT_BITS;
    digits[0] += sign * (int64_t)(whole << shift & UINT32_MAX);
    digits[1] += sign * (int64_t)(above & UINT32_MAX);
    digits[2] += sign * (int64_t)(above >> DIGIT_BITS);
}

myo_status exact_sums_combine(myo_ranks *ranks, exact_sum *sums, size_t count, myo_error *error)
{
    for (size_t i = 0; ranks && i < count; i++)
        carry(&sums[i]);
    return ranks_combine_integers(ranks, RANKS_SUM, (int64_t *)sums,
                                  count * sizeof *sums / sizeof(int64_t), error);
}

double exact_sum_value(const exact_sum *self)
{
    if (self->not_finite > 0)
        return NAN;
    exact_sum size = *self;
    carry(&size);
    const bool is_negative = size.digits[EXACT_SUM_DIGITS - 1] < 0;
    for (int i = 0; is_negative && i < EXACT_SUM_DIGITS; i++)
        size.digits[i] = -size.digits[i];
    carry(&size);
    double value = 0;
    for (int i = 0; i < EXACT_SUM_DIGITS; i++)
        if (size.digits[i] != 0)
            value += ldexp((double)size.digits[i], LEAST_EXPONENT + DIGIT_BITS * i);
    return is_negative ? -value : value;
}
