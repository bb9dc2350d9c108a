/* The binomial law from its formula, and rows of draws from the vector sampler. */
#ifndef TESTS_BINOMIAL_RIG_H
#define TESTS_BINOMIAL_RIG_H

#include "lane/binomial.h"
#include "support/testing.h"

enum { ROW = BINOMIAL_MAX_ITEMS };

static inline long double binomial_mass(int n, long double p, int k)
{
    return expl(lgammal(n + 1) - lgammal(k + 1) - lgammal(n - k + 1) + k * logl(p) +
                (n - k) * log1pl(-p));
}

/* Adds `rows` rows of real draws to a histogram. */
static inline void binomial_tally(lane_isa isa, int n, float p, uint64_t seed, uint32_t rows,
                                  double histogram[BINOMIAL_MAX_TRIALS + 1])
{
    static random_filler *const fill[ISA_COUNT] = {ISA_TABLE(random_fill)};
    static binomial_mover *const move[ISA_COUNT] = {ISA_TABLE(binomial_move)};
    float probabilities[ROW];
    for (int i = 0; i < ROW; i++)
        probabilities[i] = p;
    for (uint32_t step = 0; step < rows; step++) {
        int32_t pools[ROW], arrivals[ROW] = {0};
        uint16_t coarse[ROW];
        for (int i = 0; i < ROW; i++)
            pools[i] = n;
        const binomial_row row = {.stream = {.seed = seed, .step = step},
                                  .count = ROW,
                                  .coarse = coarse,
                                  .pools = pools,
                                  .arrivals = arrivals,
                                  .max_trials = n,
                                  .p = probabilities};
        fill[isa](&row.stream, 0, ROW, coarse);
        move[isa](&row);
        int nonzero = 0;
        for (int i = 0; i < ROW; i++)
            if (arrivals[i]) {
                histogram[arrivals[i]]++;
                nonzero++;
            }
        histogram[0] += ROW - nonzero;
    }
}

/* Every tail, upper and lower, must be a likely count. By the Chernoff bound, a correct sampler
 * passes a relative entropy of 18 in one tail less than once in 30 million. */
static inline void assert_binomial(const double *histogram, int n, double p, double draws)
{
    for (int side = 0; side < 2; side++) {
        double found = 0, expected = 0;
        for (int i = 0; i < n && expected < 0.5 * draws; i++) {
            const int k = side ? i : n - i;
            found += histogram[k];
            expected += draws * (double)binomial_mass(n, p, k);
            const double entropy =
                expected - found + (found > 0 ? found * log(found / expected) : 0);
            if (!(entropy < 18))
                fail_msg("n %d, p %g: the tail to %d has %g draws, not %g", n, p, k, found,
                         expected);
        }
    }
}

#endif
