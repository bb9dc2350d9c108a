#include "support/testing.h"

#include "tissue/division.h"

static const cells full_cell = {.step_seconds = 60e-6, .grain = 1, .sharing_threads = 10};
static const cells tiny_cell = {.step_seconds = 0.3e-6, .grain = 1, .sharing_threads = 1};

static void assert_division(const cells *batch, int64_t count, int threads, int used, int64_t alone)
{
    const division work = division_for(batch, count, &(machine){threads});
    assert_int_equal(work.threads, used);
    assert_int_equal(work.alone, alone);
}

static void cells_left_over_after_whole_rounds_are_shared_where_that_is_quicker(void **state)
{
    (void)state;
    assert_division(&full_cell, 1, 1, 1, 1);
    assert_division(&full_cell, 1, 2, 2, 0);
    assert_division(&full_cell, 1, 64, 10, 0);
    assert_division(&full_cell, 5, 2, 2, 4);
    assert_division(&full_cell, 1000, 2, 2, 1000);
    assert_division(&full_cell, 15, 16, 15, 15);
}

static void little_work_gets_few_threads(void **state)
{
    (void)state;
    assert_division(&tiny_cell, 8, 16, 1, 8);
    assert_division(&tiny_cell, 64, 16, 4, 64);
}

static void whole_grains_give_way_to_an_even_load_only_where_they_are_few(void **state)
{
    (void)state;
    const cells batch = {.step_seconds = 10e-6, .grain = 8, .sharing_threads = 1};
    const division few = division_for(&batch, 24, &(machine){2});
    assert_int_equal(division_tile(&few, 0).end, 12);
    assert_int_equal(division_for(&batch, 1000, &(machine){2}).grain, 8);
}

static void tiles_cover_the_cells_once_in_whole_grains(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        const cells batch = {.step_seconds = pow(10, test_uniform(&seed, -9, -3)),
                             .grain = 1 + (int64_t)(test_bits(&seed) % 17),
                             .needs_grain = trial % 5 == 0,
                             .sharing_threads = 1 + (int)(test_bits(&seed) % 9)};
        const machine use = {1 + (int)(test_bits(&seed) % 9),
                             .sharing = (thread_sharing)(trial % 3)};
        const int64_t count = (int64_t)pow(10, test_uniform(&seed, 0, trial % 50 ? 3 : 12));
        const division work = division_for(&batch, count, &use);
        int64_t next = 0;
        for (int64_t tile = 0; tile < work.tiles; tile++) {
            const team_range range = division_tile(&work, tile);
            assert_true(range.begin == next && range.begin % work.grain == 0 && range.end > next);
            next = range.end;
        }
        assert_int_equal(next, work.alone);
        if (batch.needs_grain)
            assert_true(work.alone == count && work.grain == batch.grain);
        else
            assert_in_range(work.alone, use.sharing == SHARING_OVER_CELLS ? count : 0,
                            use.sharing == SHARING_WITHIN_CELLS ? 0 : count);
        assert_in_range(work.threads, 1, use.threads);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_left_over_after_whole_rounds_are_shared_where_that_is_quicker),
        cmocka_unit_test(little_work_gets_few_threads),
        cmocka_unit_test(whole_grains_give_way_to_an_even_load_only_where_they_are_few),
        cmocka_unit_test(tiles_cover_the_cells_once_in_whole_grains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
