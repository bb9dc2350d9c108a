/* A device's sampler decides only what the definition would. Its text compiles here as C. */
#include "lane/binomial.h"
#include "lane/lane.h"
#include "support/testing.h"

#define GPU_APART static inline
#include "lane/binomial_gpu.h"

static void floats_agree_with_the_inversion_at_both_ends_of_every_coarse_part(void **state)
{
    (void)state;
    int doubts = 0, draws = 0;
    for (uint64_t trial = 0; trial < 120; trial++) {
        const int n = trial % 4 == 0 ? BINOMIAL_MAX_TRIALS : 1 + (int)(hash_mix(trial) % 120);
        const double u = (double)(hash_mix(trial + 1000) >> 11) * 0x1p-53;
        const double p = trial % 3 == 0 ? u : exp(-12 * u);
        for (uint32_t coarse = 0; coarse <= UINT16_MAX; coarse++) {
            const int k = binomial_may_succeed(n, (float)p, coarse)
                              ? binomial_by_floats(n, (float)p, coarse)
                              : 0;
            draws += p < 0.1;
            doubts += p < 0.1 && k == DRAW_IN_DOUBT;
            if (k != DRAW_IN_DOUBT && (binomial_invert(n, p, (uint16_t)coarse, 0) != k ||
                                       binomial_invert(n, p, (uint16_t)coarse, UINT64_MAX) != k))
                fail_msg("%d of %d at p = %.17g, for the coarse part %u", k, n, p, coarse);
        }
    }
    assert_true(doubts < draws / 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_agree_with_the_inversion_at_both_ends_of_every_coarse_part)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
