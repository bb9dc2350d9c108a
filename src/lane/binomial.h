/* Exact binomial sampling.
 *
 * A draw is defined as the number of the tails P(K >= 1), P(K >= 2), ... that exceed the item's
 * 80-bit uniform number, computed in double precision: binomial_invert. The vector sampler gets
 * the same answer faster. It compares float tails with the coarse 16 bits, and asks
 * binomial_invert about the few items whose answer rounding or the missing bits could change. */
#ifndef LANE_BINOMIAL_H
#define LANE_BINOMIAL_H

#include <stdbool.h>

#include "lane/random.h"

enum {
    BINOMIAL_MAX_TRIALS = 255,
    BINOMIAL_MAX_ITEMS = 512 /* in one call of the vector sampler */
};

/* K ~ Binomial(n, p) for the uniform number (coarse + fine / 2^64) / 2^16. Any p that is not
 * above 0 gives 0, and any from 1 up gives n. */
int binomial_invert(int n, double p, uint16_t coarse, uint64_t fine);

/* The draw of one item of a stream. */
int binomial_sample(int n, double p, const random_stream *stream, uint32_t item);

/* A probability that all items share, with (1 - p)^n tabulated by the octal digits of n. */
typedef struct {
    double p;
    float odds;
    float power[3][8];
} binomial_table;

binomial_table binomial_table_of(double p);

/* One draw for each of a row of items. An item has four pools of up to 255 trials, one in each
 * byte of a word. The successes leave one pool of `pools` and enter one of `arrivals`. */
typedef struct {
    random_stream stream;
    uint32_t first_item;
    int count;              /* a multiple of LANE_GROUP */
    const uint16_t *coarse; /* from random_fill */
    int32_t *pools, *arrivals;
    int from_pool, to_pool;
    int max_trials; /* no pool holds more; the fewer, the faster */

    const binomial_table *table; /* the probability of all, or NULL if each item has its own */
    const float *p;              /* never NULL, but not read where there is a table */
    const double *p_unrounded;   /* what `p` was rounded from, or NULL */

    bool no_early_exit; /* for measuring what the exit gains */
} binomial_row;

typedef void binomial_mover(const binomial_row *row);
ISA_DECLARE(binomial_mover, binomial_move);

#endif
