/* Dividing nodes among ranks, partial arrays, and sums that depend on no order. */
#include <float.h>

#include "base/exact_sum.h"
#include "grid/partition.h"
#include "support/testing.h"

enum { NODES = 500 };

static int64_t listed_cost(const void *context, int64_t node)
{
    return ((const int64_t *)context)[node];
}

static void no_part_costs_more_than_its_share_and_one_node(void **state)
{
    (void)state;
    const partition whole = partition_whole(NODES);
    for (uint64_t trial = 0, seed = 11; trial < 200; trial++) {
        int64_t costs[NODES], borders[NODES + 1], total = 0, dearest = 0;
        const double dear_share = test_uniform(&seed, 0, 0.2);
        for (int node = 0; node < NODES; node++) {
            total += costs[node] = test_uniform(&seed, 0, 1) < dear_share ? 5000 : 1 + node % 3;
            dearest = costs[node] > dearest ? costs[node] : dearest;
        }
        const int parts = trial == 0 ? NODES : (int)test_uniform(&seed, 1, 60);
        assert_int_equal(
            partition_find_borders(&whole, (node_costs){listed_cost, costs}, parts, borders, NULL),
            MYO_OK);
        assert_int_equal(borders[0], 0);
        assert_int_equal(borders[parts], NODES);
        for (int part = 0; part < parts; part++) {
            int64_t cost = 0;
            for (int64_t node = borders[part]; node < borders[part + 1]; node++)
                cost += costs[node];
            assert_in_range(cost, 1, total / parts + dearest + 1);
        }
    }
}

static void even_shares_cover_counts_past_32_bits(void **state)
{
    (void)state;
    const int64_t count = 1000000000007;
    int64_t next = 0;
    for (int part = 0; part < 77; part++) {
        const team_range share = partition_even_share(count, 77, part);
        assert_int_equal(share.begin, next);
        assert_in_range(range_length(share), count / 77, count / 77 + 1);
        next = share.end;
    }
    assert_int_equal(next, count);
}

static void random_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    (void)y, (void)z;
    for (int x = 0; x < 9; x++)
        is_tissue[x] = test_uniform(context, 0, 1) < 0.7;
}

static void the_range_around_some_nodes_holds_all_their_neighbours(void **state)
{
    (void)state;
    uint64_t seed = 5;
    body nodes;
    assert_int_equal(body_build((grid){{9, 6, 12}, 1}, random_row, &seed, &nodes, NULL), MYO_OK);
    for (int64_t node = 0; node < nodes.count; node++) {
        const team_range around = partition_around(&nodes, (team_range){node, node + 1}, 2);
        assert_true(range_length(around) < nodes.count / 2);
        for (int i = 0; i < 125; i++) {
            grid_node place = body_place_of(&nodes, node);
            place.at[0] += i % 5 - 2, place.at[1] += i / 5 % 5 - 2, place.at[2] += i / 25 - 2;
            const int64_t other = body_find(&nodes, place);
            assert_true(other < 0 || range_holds(around, other));
        }
    }
    body_free(&nodes);
}

static void a_partial_array_may_be_far_larger_than_memory(void **state)
{
    (void)state;
    const size_t bytes = (size_t)1 << 38, at = bytes / 3;
    char *array = partial_allocate(bytes, at, at + 100);
    assert_non_null(array);
    array[at + 99] = 7;
    assert_true(partial_hold(array, 2 * at, 2 * at + 1));
    assert_int_equal(array[2 * at], 0);
    partial_keep_only(array, at + 99, at + 100);
    assert_int_equal(array[at + 99], 7);
    partial_free(array);
}

/* Arrays begin at different places in their pages, so several are tried. */
static void a_partial_array_gives_back_the_memory_on_both_sides(void **state)
{
    (void)state;
    const size_t bytes = 1 << 22;
    for (int trial = 0; trial < 8; trial++) {
        char *array = partial_allocate(bytes, 0, bytes);
        assert_non_null(array);
        array[bytes / 4] = array[bytes / 2] = array[bytes - 1] = 7;
        partial_keep_only(array, bytes / 2, bytes / 2 + 1);
        assert_true(partial_hold(array, 0, bytes));
        assert_int_equal(array[bytes / 4], 0);
        assert_int_equal(array[bytes / 2], 7);
        assert_int_equal(array[bytes - 1], 0);
        partial_free(array);
    }
}

static void terms_that_cancel_leave_the_smallest_whole(void **state)
{
    (void)state;
    enum { TERMS = 1000 };
    for (uint64_t trial = 0, seed = 2; trial < 50; trial++) {
        double terms[TERMS];
        const double rest = ldexp(test_uniform(&seed, -1, 1), (int)test_uniform(&seed, -900, 900));
        exact_sum sum = {0};
        for (int i = 0; i < TERMS; i++) {
            terms[i] = ldexp(test_uniform(&seed, -1, 1), (int)test_uniform(&seed, -1070, 1023));
            exact_sum_add(&sum, terms[i]);
        }
        exact_sum_add(&sum, rest);
        for (int i = 0; i < TERMS; i++)
            exact_sum_add(&sum, -terms[i * 7 % TERMS]);
        assert_true(exact_sum_value(&sum) == rest);
    }
}

static void a_long_exact_sum_does_not_drift(void **state)
{
    (void)state;
    exact_sum sum = {0};
    assert_true(isnan(exact_sum_mean(&sum)));
    for (int i = 0; i < 1 << 22; i++)
        exact_sum_add(&sum, -0.1);
    assert_true(exact_sum_mean(&sum) == -0.1);
    exact_sum_add(&sum, DBL_MAX);
    exact_sum_add(&sum, INFINITY);
    assert_true(isnan(exact_sum_value(&sum)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_part_costs_more_than_its_share_and_one_node),
        cmocka_unit_test(even_shares_cover_counts_past_32_bits),
        cmocka_unit_test(the_range_around_some_nodes_holds_all_their_neighbours),
        cmocka_unit_test(a_partial_array_may_be_far_larger_than_memory),
        cmocka_unit_test(a_partial_array_gives_back_the_memory_on_both_sides),
        cmocka_unit_test(terms_that_cancel_leave_the_smallest_whole),
        cmocka_unit_test(a_long_exact_sum_does_not_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
