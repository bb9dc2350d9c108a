/* The inversion against the binomial law, and the vector sampler against the inversion. */
#include "support/binomial_rig.h"
#include "support/each_isa.h"

static binomial_mover *const movers[ISA_COUNT] = {ISA_TABLE(binomial_move)};

static const int trial_counts[] = {1, 2, 3, 15, 16, 40, 100, 128, 255};
static const double probabilities[] = {1e-9, 2e-8, 1e-6, 1e-4, 0.003, 0.025,    0.15,
                                       0.4,  0.5,  0.71, 0.95, 0.999, 1 - 1e-6, 1 - 1e-9};

static int invert_at(int n, double p, uint64_t uniform)
{
    return binomial_invert(n, p, (uint16_t)(uniform >> 48), uniform << 16);
}

/* The share of all uniform numbers that give k or more, found by bisection, in units of 2^-64. */
static uint64_t share_from(int n, double p, int k)
{
    uint64_t last = 0;
    for (int bit = 63; bit >= 0; bit--)
        if (invert_at(n, p, last | 1ull << bit) >= k)
            last |= 1ull << bit;
    return last;
}

/* Each tail is right to one part in 1e12 of the chance that anything happens, which at p = 1e-9
 * is far below the resolution of the bisection. */
static void inversion_gives_every_tail_its_probability(void **state)
{
    (void)state;
    for (int a = 0; a < COUNT_OF(trial_counts); a++)
        for (int b = 0; b < COUNT_OF(probabilities); b++) {
            const int n = trial_counts[a];
            const double p = probabilities[b];
            const double tolerance = 1e-12 * fmin(1, n * fmin(p, 1 - p)) + 0x1p-62;
            long double upper = 0, lower = 0;
            for (int i = 0; i < n; i += 1) {
                upper += binomial_mass(n, p, n - i);
                lower += binomial_mass(n, p, i);
                if (n > 40 && i % 8 != 0 && i != n - 1)
                    continue;
                if (upper < 0.6)
                    assert_near((double)share_from(n, p, n - i) * 0x1p-64, (double)upper,
                                tolerance);
                if (lower < 0.6)
                    assert_near((double)~share_from(n, p, i + 1) * 0x1p-64, (double)lower,
                                tolerance);
            }
        }
}

static void the_most_extreme_numbers_do_not_open_every_channel(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 10000; trial++) {
        const double p = exp(test_uniform(&seed, log(1e-9), log(0.5)));
        const int most = binomial_invert(100, p, 0, 0);
        assert_true(most >= 1 && binomial_mass(100, p, most - 1) > 1e-18 * p);
        assert_int_equal(binomial_invert(100, 1 - p, UINT16_MAX, UINT64_MAX) > 0, 1);
    }
}

static void certain_and_impossible_draws_are_so(void **state)
{
    (void)state;
    for (int end = 0; end < 2; end++) {
        const uint64_t uniform = end ? UINT64_MAX : 0;
        assert_int_equal(invert_at(0, 0.3, uniform), 0);
        assert_int_equal(invert_at(100, 0, uniform), 0);
        assert_int_equal(invert_at(100, NAN, uniform), 0);
        assert_int_equal(invert_at(100, 1, uniform), 100);
    }
}

typedef struct {
    int n[ROW];
    double p[ROW];
    uint16_t coarse[ROW];
} row_case;

/* Also checks that the successes, and nothing else, move between the two pools. */
static void assert_row_inverts(const row_case *c, binomial_row row, bool tabulated)
{
    const binomial_table table = binomial_table_of(c->p[0]);
    const uint32_t others = 0xa5a5a5a5u & ~(0xffu << 8 * row.from_pool);
    int32_t pools[ROW], arrivals[ROW] = {0};
    float rounded[ROW];
    for (int i = 0; i < ROW; i++) {
        pools[i] = (int32_t)(others | (uint32_t)c->n[i] << 8 * row.from_pool);
        rounded[i] = (float)c->p[i];
    }
    row.coarse = c->coarse;
    row.pools = pools;
    row.arrivals = arrivals;
    row.table = tabulated ? &table : NULL;
    row.p = rounded;
    row.p_unrounded = c->p;
    movers[tested_isa](&row);
    for (int i = 0; i < ROW; i++) {
        const uint64_t fine = random_fine(&row.stream, row.first_item + (uint32_t)i);
        const int k = i < row.count ? binomial_invert(c->n[i], c->p[i], c->coarse[i], fine) : 0;
        if ((uint32_t)arrivals[i] != (uint32_t)k << 8 * row.to_pool ||
            (uint32_t)pools[i] != (others | (uint32_t)(c->n[i] - k) << 8 * row.from_pool))
            fail_msg("n %d, p %.17g, coarse %d: not the exact %d", c->n[i], c->p[i], c->coarse[i],
                     k);
    }
}

static void vectors_invert_every_coarse_number_exactly(void **state)
{
    (void)state;
    static const struct {
        int n;
        double p;
    } cases[] = {{100, 1e-9},    {100, 2e-8}, {100, 1e-4}, {100, 0.025}, {100, 0.15},
                 {255, 0.23},    {15, 0.07},  {15, 0.71},  {30, 0.9},    {2, 0.9999},
                 {15, 1 - 1e-9}, {7, 1},      {7, 0}};
    static row_case c;
    for (int which = 0; which < COUNT_OF(cases); which++)
        for (uint32_t first = 0; first <= UINT16_MAX; first += ROW) {
            for (int i = 0; i < ROW; i++) {
                c.n[i] = cases[which].n;
                c.p[i] = cases[which].p;
                c.coarse[i] = (uint16_t)(first + (uint32_t)i);
            }
            const binomial_row row = {
                .first_item = first, .count = ROW, .max_trials = cases[which].n};
            assert_row_inverts(&c, row, false);
            assert_row_inverts(&c, row, true);
        }
}

static double any_probability(uint64_t *seed)
{
    const double small = exp(test_uniform(seed, log(1e-9), 0));
    const uint64_t kind = test_bits(seed) % 4;
    return kind == 0 ? 1 - small : kind == 1 ? small : test_uniform(seed, 0, kind == 2 ? 1 : 0.1);
}

/* Neighbours differ wildly, and half of the numbers lie within three steps of a tail, where a
 * float's rounding would decide. */
static void vectors_invert_mixed_rows_exactly(void **state)
{
    (void)state;
    static row_case c;
    uint64_t seed = 2;
    for (int trial = 0; trial < 180; trial++) {
        const bool tabulated = trial % 4 == 0;
        const binomial_row row = {.stream = {.seed = test_bits(&seed)},
                                  .first_item = (uint32_t)trial * ROW,
                                  .count = 16 * (1 + (int)(test_bits(&seed) % (ROW / 16))),
                                  .from_pool = (int)(test_bits(&seed) % 4),
                                  .to_pool = (int)(test_bits(&seed) % 4),
                                  .max_trials = trial_counts[trial % COUNT_OF(trial_counts)],
                                  .no_early_exit = trial % 5 == 0};
        for (int i = 0; i < ROW; i++) {
            c.n[i] = (int)(test_bits(&seed) % (uint64_t)(row.max_trials + 1));
            c.p[i] = tabulated && i > 0 ? c.p[0] : any_probability(&seed);
            c.coarse[i] = (uint16_t)test_bits(&seed);
            const int k = binomial_invert(c.n[i], c.p[i], c.coarse[i], 0);
            for (int bit = 15; test_bits(&seed) % 32 != 0 && i % 2 && bit >= 0; bit--)
                if (binomial_invert(c.n[i], c.p[i], (uint16_t)(c.coarse[i] + (1 << bit)), 0) == k)
                    c.coarse[i] += 1 << bit;
            c.coarse[i] += (int)(test_bits(&seed) % 7) - 3;
        }
        assert_row_inverts(&c, row, tabulated);
    }
}

static void real_draws_follow_the_binomial_law(void **state)
{
    (void)state;
    enum { ROWS = 128 };
    for (int b = 0; b < COUNT_OF(probabilities) - 1; b++)
        for (int n = 15; n <= 100; n += 85) {
            const float p = (float)probabilities[b];
            double histogram[BINOMIAL_MAX_TRIALS + 1] = {0};
            binomial_tally(tested_isa, n, p, (uint64_t)b, ROWS, histogram);
            assert_binomial(histogram, n, p, ROWS * ROW);
        }
}

int main(void)
{
    const struct CMUnitTest once[] = {
        cmocka_unit_test(inversion_gives_every_tail_its_probability),
        cmocka_unit_test(the_most_extreme_numbers_do_not_open_every_channel),
        cmocka_unit_test(certain_and_impossible_draws_are_so),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vectors_invert_every_coarse_number_exactly),
        cmocka_unit_test(vectors_invert_mixed_rows_exactly),
        cmocka_unit_test(real_draws_follow_the_binomial_law),
    };
    return cmocka_run_group_tests(once, NULL, NULL) + run_for_each_isa(tests);
}
