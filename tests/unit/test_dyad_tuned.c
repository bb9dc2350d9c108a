/* The tuned kernels against the scalar version and against each other. */
#include "support/dyad_rig.h"
#include "support/each_isa.h"

static rig_options tuned(cells_precision precision)
{
    rig_options options = rig_defaults(VARIANT_TUNED);
    options.machine.isa = tested_isa;
    options.precision = precision;
    return options;
}

static rig open_grid(const int size[3], const char *rest, rig_options options)
{
    char cell[512];
    portable_snprintf(cell, sizeof cell, "{dyads: [%d, %d, %d], start: standard, %s}", size[0],
                      size[1], size[2], rest);
    return rig_open(cell, options);
}

static double scattered(uint64_t *seed, double low, double high)
{
    return (float)exp(test_uniform(seed, log(low), log(high)));
}

/* Every dyad different, in values that single precision holds exactly. */
static void scramble(rig *r, uint64_t seed)
{
    for (int index = 0; index < r->batch->design.typical.grid.count; index++) {
        dyad_state d = {scattered(&seed, 5e-5, 2e-3), scattered(&seed, 5e-5, 0.1),
                        scattered(&seed, 5e-5, 0.4),  scattered(&seed, 0.3, 4),
                        scattered(&seed, 1, 5),       scattered(&seed, 0.01, 0.5),
                        scattered(&seed, 0.01, 1)};
        uint64_t left = (uint64_t)dyad_channels(&r->batch->design.typical, CHANNEL_RYR, index);
        for (int s = 0; s < RYR_STATES; s++) {
            const uint64_t count = s + 1 < RYR_STATES ? test_bits(&seed) % (left + 1) : left;
            d.ryr[(s + index) % RYR_STATES] = (double)count;
            left -= count;
        }
        d.fired_step =
            -r->batch->design.typical.refractory_steps + (int32_t)(test_bits(&seed) % 7) - 3;
        rig_put(r, index, &d);
    }
}

static void assert_same_dyads(const rig *found, const rig *expected, double relative)
{
    for (int index = 0; index < expected->batch->design.typical.grid.count; index++) {
        const dyad_state a = rig_get(found, index), b = rig_get(expected, index);
        assert_memory_equal(a.ryr, b.ryr, sizeof a.ryr);
        assert_int_equal(a.fired_step, b.fired_step);
        assert_near(a.c_i, b.c_i, relative * b.c_i);
        assert_near(a.c_ss, b.c_ss, relative * b.c_ss);
        assert_near(a.c_ds, b.c_ds, relative * (fabs(b.c_ds) + b.c_ss));
        assert_near(a.c_jsr, b.c_jsr, relative * b.c_jsr);
        assert_near(a.c_nsr, b.c_nsr, relative * b.c_nsr);
        assert_near(a.trap, b.trap, relative * b.trap);
        assert_near(a.nca, b.nca, relative * b.nca);
    }
    for (int i = 0; i < SAMPLE_COUNT; i++)
        assert_near(rig_sample(found, i), rig_sample(expected, i),
                    10 * relative * fabs(rig_sample(expected, i)) + 1e-15);
    assert_near(found->V, expected->V, 100 * relative);
}

/* Runs both from one scrambled state, with the same random numbers. */
static void compare_with_scalar(const int size[3], const char *rest, cells_precision precision,
                                int64_t steps, double relative)
{
    rig fast = open_grid(size, rest, tuned(precision));
    rig plain = open_grid(size, rest, rig_defaults(VARIANT_PLAIN_REPLAY));
    scramble(&fast, (uint64_t)size[0]);
    scramble(&plain, (uint64_t)size[0]);
    rig_advance_to(&fast, steps);
    rig_advance_to(&plain, steps);
    assert_same_dyads(&fast, &plain, relative);
    rig_close(&fast);
    rig_close(&plain);
}

/* Odd sizes, every order of the axes, sizes round a tile, and planes of more than one tile. */
static const int grids[][3] = {{1, 1, 1},   {2, 1, 1},   {1, 17, 1},  {1, 1, 33},  {3, 5, 7},
                               {7, 3, 5},   {5, 7, 3},   {511, 1, 1}, {513, 1, 1}, {16, 4, 8},
                               {13, 1, 41}, {2, 2, 900}, {9, 11, 61}, {23, 25, 27}};

/* With strong diffusion and no RyRs, an error in any one neighbour would be some 10 %. The
 * tolerances are a few roundings of the largest neighbour, which may be 2,000 times the own value.
 */
static void diffusion_matches_the_scalar_version_on_random_fields(void **state)
{
    (void)state;
    const char *diffusion = "set: {ryrs: 0, D_Ca: 0.07 um^2/ms, D_sr: 0.11 um^2/ms, z_factor: 2.5}";
    for (int g = 0; g < COUNT_OF(grids); g++) {
        compare_with_scalar(grids[g], diffusion, PRECISION_DOUBLE, 3, 1e-12);
        compare_with_scalar(grids[g], diffusion, PRECISION_MIXED, 3, 2e-5);
    }
}

static void every_draw_matches_the_scalar_version_from_random_states(void **state)
{
    (void)state;
    const char *depolarised = "set: {V_0: 10 mV}";
    const char *unusual =
        "set: {V_0: 0 mV, ryrs: 255, g_rel: 1 /ms, ltype_channels: 40, k_close: 2 /ms, "
        "k_rec: 1.5 /ms, firing_threshold: 70, t_ref: 1 ms}";
    for (int g = 0; g < COUNT_OF(grids) - 2; g++) {
        compare_with_scalar(grids[g], depolarised, PRECISION_DOUBLE, 40, 1e-10);
        compare_with_scalar(grids[g], unusual, PRECISION_DOUBLE, 40, 1e-10);
        compare_with_scalar(grids[g], depolarised, PRECISION_MIXED, 1, 2e-5);
    }
}

static const char *const mapped =
    "set: {V_0: 10 mV}, maps: [{fraction: 0.4, ltype: {mean: 20, sd: 25}}, "
    "{fraction: 0.6, ryrs: {mean: 120, sd: 90}}]";

static void every_draw_matches_the_scalar_version_with_maps(void **state)
{
    (void)state;
    for (int g = 2; g < COUNT_OF(grids) - 3; g += 2) {
        compare_with_scalar(grids[g], mapped, PRECISION_DOUBLE, 20, 1e-10);
        compare_with_scalar(grids[g], mapped, PRECISION_MIXED, 1, 2e-5);
    }
}

/* Rest, release, plateau, and waves after an early recovery. */
static void a_whole_beat_in_double_matches_the_scalar_version(void **state)
{
    (void)state;
    const char *cell = "{dyads: [12, 2, 2], start: standard, set: {t_ref: 330 ms, K_open: 2 uM}}";
    rig fast = rig_open(cell, tuned(PRECISION_DOUBLE));
    rig plain = rig_open(cell, rig_defaults(VARIANT_PLAIN_REPLAY));
    for (int64_t step = 500; step <= 10000; step += 500) {
        rig_advance_to(&fast, step);
        rig_advance_to(&plain, step);
        assert_same_dyads(&fast, &plain, 1e-8);
    }
    rig_close(&fast);
    rig_close(&plain);
}

static uint64_t hash_after_an_upstroke(const int size[3], const char *rest, rig_options options,
                                       int64_t steps)
{
    options.stimulus_step = 4;
    rig r = open_grid(size, rest, options);
    rig_advance_to(&r, steps / 2);
    scramble(&r, 9);
    rig_advance_to(&r, steps);
    uint64_t hash = rig_hash(&r);
    for (int i = 0; i < SAMPLE_COUNT; i++)
        hash = hash_double(hash, rig_sample(&r, i));
    rig_close(&r);
    return hash;
}

static void the_instruction_set_and_laziness_change_no_bit(void **state)
{
    (void)state;
    const int size[3] = {25, 5, 5};
    for (int i = 0; i < 4; i++) {
        const cells_precision precision = i % 2 ? PRECISION_DOUBLE : PRECISION_MIXED;
        const char *rest = i < 2 ? "set: {}" : mapped;
        rig_options generic = tuned(precision), eager = tuned(precision);
        generic.machine.isa = ISA_GENERIC;
        eager.machine.variant = VARIANT_EAGER;
        const uint64_t hash = hash_after_an_upstroke(size, rest, tuned(precision), 80);
        assert_int_equal(hash, hash_after_an_upstroke(size, rest, generic, 80));
        assert_int_equal(hash, hash_after_an_upstroke(size, rest, eager, 80));
        generic.seed++;
        assert_int_not_equal(hash, hash_after_an_upstroke(size, rest, generic, 80));
    }
}

/* A bound on n p is put to the test where all dyads are alike and a tile has about one event a
 * step: a bound that was too low would then lose some of them. */
static void bounds_on_a_tile_lose_no_event(void **state)
{
    (void)state;
    static const char *const rare[] = {
        "set: {g_rel: 0 /ms, K_open: 1 uM}",
        "set: {g_rel: 0 /ms, c_jsr_0: 1.5 mM, c_nsr_0: 1.5 mM}",
        "set: {V_0: -55 mV, g_Na: 0 mS/uF, g_K1: 0 mS/uF, ryrs: 0, trap_0: 0}",
        "set: {V_0: -55 mV, g_Na: 0 mS/uF, g_K1: 0 mS/uF, ryrs: 0, trap_0: 1}"};
    for (int i = 0; i < COUNT_OF(rare); i++) {
        rig_options options = tuned(PRECISION_MIXED);
        rig lazy = open_grid((int[]){8, 8, 8}, rare[i], options);
        options.machine.variant = VARIANT_EAGER;
        rig eager = open_grid((int[]){8, 8, 8}, rare[i], options);
        rig_advance_to(&lazy, 200);
        rig_advance_to(&eager, 200);
        assert_int_equal(rig_hash(&lazy), rig_hash(&eager));
        rig_close(&lazy);
        rig_close(&eager);
    }
}

static void threads_that_share_a_cell_change_no_bit(void **state)
{
    (void)state;
    static const int sizes[][3] = {{5, 5, 5}, {2049, 1, 1}, {100, 10, 10}, {23, 25, 27}};
    for (int g = 0; g < COUNT_OF(sizes); g++) {
        rig_options options = tuned(g % 2 ? PRECISION_MIXED : PRECISION_DOUBLE);
        const char *rest = g == 1 ? mapped : "set: {}";
        const uint64_t alone = hash_after_an_upstroke(sizes[g], rest, options, 4);
        for (options.machine.threads = 2; options.machine.threads <= 11;
             options.machine.threads += options.machine.threads / 2)
            assert_int_equal(hash_after_an_upstroke(sizes[g], rest, options, 4), alone);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diffusion_matches_the_scalar_version_on_random_fields),
        cmocka_unit_test(every_draw_matches_the_scalar_version_from_random_states),
        cmocka_unit_test(every_draw_matches_the_scalar_version_with_maps),
        cmocka_unit_test(a_whole_beat_in_double_matches_the_scalar_version),
        cmocka_unit_test(the_instruction_set_and_laziness_change_no_bit),
        cmocka_unit_test(bounds_on_a_tile_lose_no_event),
        cmocka_unit_test(threads_that_share_a_cell_change_no_bit),
    };
    return run_for_each_isa(tests);
}
