/* Shares follow speeds and stay within room. The workers here are simulated. */
#include "device/balance.h"
#include "support/testing.h"

static double uniform(uint64_t *seed)
{
    return (double)(hash_mix(++*seed) >> 11) * 0x1p-53;
}

static void shares_are_whole_in_proportion_and_within_room(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        balance work = {2 + trial % 5, 1000000};
        for (int i = 0; i < work.workers; i++) {
            work.room[i] = i == trial % work.workers ? 1 : uniform(&seed);
            work.speed[i] = exp(6 * uniform(&seed));
        }
        balance_deal(&work);
        assert_int_equal(work.ends[work.workers - 1], work.pieces);
        const int roomy = trial % work.workers;
        const double seconds = balance_share(&work, roomy) / work.speed[roomy];
        for (int i = 0; i < work.workers; i++)
            assert_near(balance_share(&work, i), fmin(work.room[i], seconds * work.speed[i]), 1e-3);
    }
}

/* The device also takes a fixed time for each step, and each measurement is wrong by up to 10 %. */
static void measured_speeds_even_out_the_busy_times(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int doublings = -5; doublings <= 7; doublings++) {
        balance work = {2, 10000, {1, 1}, {1, 1}};
        const double speed = ldexp(1, doublings), latency = 0.1 / (1 + speed);
        double seconds[2];
        int deals = 0;
        balance_deal(&work);
        for (int review = 0; review < 200; review++) {
            seconds[0] = balance_share(&work, 0);
            seconds[1] = balance_share(&work, 1) / speed + latency;
            for (int i = 0; i < 2; i++)
                balance_book(&work, i, seconds[i] * (0.9 + 0.2 * uniform(&seed)));
            if (balance_review(&work, 1) > 0 && review % 20 == 19) {
                balance_deal(&work);
                deals++;
            }
        }
        assert_in_range(deals, 1, 9);
        assert_near(fmax(seconds[0], seconds[1]) / ((1 + latency * speed) / (1 + speed)), 1, 0.05);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_are_whole_in_proportion_and_within_room),
        cmocka_unit_test(measured_speeds_even_out_the_busy_times)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
