/* The rare openings at rest that start sparks. */
#include "support/dyad_rig.h"

/* An independent program found release within 50 ms in 219 of 1,000 runs; a sampler that loses
 * probabilities near 1e-8 gave 61. */
static void check_early_release(cells_precision precision)
{
    rig_options options = rig_defaults(VARIANT_TUNED);
    options.precision = precision;
    int released = 0;
    for (options.seed = 1; options.seed <= 1000; options.seed++) {
        rig r = rig_open("{dyads: [100, 1, 1], start: standard}", options);
        rig_advance_to(&r, 1000);
        released += rig_sample(&r, SAMPLE_C_I) > 0.0865;
        rig_close(&r);
    }
    print_message("%d of 1000 runs released\n", released);
    assert_in_range(released, 150, 290);
}

static void rare_openings_start_sparks_in_mixed_precision(void **state)
{
    (void)state;
    check_early_release(PRECISION_MIXED);
}

static void rare_openings_start_sparks_in_double_precision(void **state)
{
    (void)state;
    check_early_release(PRECISION_DOUBLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rare_openings_start_sparks_in_mixed_precision),
        cmocka_unit_test(rare_openings_start_sparks_in_double_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
