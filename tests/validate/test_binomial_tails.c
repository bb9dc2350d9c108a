/* Enough real draws to see the far tails, and the rare openings that start sparks. */
#include "support/binomial_rig.h"

static void check(int n, float p, double draws)
{
    const uint32_t rows = (uint32_t)(draws / ROW);
    double histogram[BINOMIAL_MAX_TRIALS + 1] = {0};
    binomial_tally(isa_best(), n, p, 1, rows, histogram);
    assert_binomial(histogram, n, p, (double)rows * ROW);
    const int rarer = p < 0.5 ? 0 : n;
    print_message("n %d, p %.9g: %.0f of %.3g draws are not %d; the law gives %.1f\n", n, p,
                  (double)rows * ROW - histogram[rarer], draws, rarer,
                  (double)((1 - binomial_mass(n, p, rarer)) * rows * ROW));
}

static void rare_openings_come_at_their_rate(void **state)
{
    (void)state;
    check(100, 1e-9f, 1e10);
    check(100, 2e-8f, 2e9);
    check(100, 1e-5f, 1e9);
}

static void both_tails_are_right_to_one_in_a_hundred_million(void **state)
{
    (void)state;
    check(100, 0.025f, 3e8);
    check(100, 0.15f, 3e8);
    check(15, 0.07f, 3e8);
    check(15, 0.71f, 3e8);
}

static void rare_failures_come_at_their_rate(void **state)
{
    (void)state;
    check(15, 0.999f, 1e8);
    check(15, 1 - 0x1p-20f, 1e8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rare_openings_come_at_their_rate),
        cmocka_unit_test(both_tails_are_right_to_one_in_a_hundred_million),
        cmocka_unit_test(rare_failures_come_at_their_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
