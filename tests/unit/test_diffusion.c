#include "support/testing.h"

#include "grid/diffusion.h"

enum { MOST_NODES = 7 * 7 * 7 };

static const double D[3] = {0.2, 0.05, 0.11};

static grid random_grid(uint64_t *seed, grid_walls walls)
{
    grid box = {.spacing_mm = 0.5, .walls = walls};
    for (int axis = 0; axis < 3; axis++)
        box.size[axis] = 1 + (int64_t)(test_bits(seed) % 7);
    return box;
}

static void fill_randomly(uint64_t *seed, double field[MOST_NODES])
{
    for (int i = 0; i < MOST_NODES; i++)
        field[i] = test_uniform(seed, -90, 50);
}

/* The product over the axes of cos(pi x / L), which has no slope at either wall. */
static double lowest_mode(const grid *box, int64_t index)
{
    const grid_node node = grid_node_at(box, index);
    double value = 1;
    for (int axis = 0; axis < 3; axis++)
        if (box->size[axis] > 1)
            value *= cos(M_PI * grid_position_mm(box, node.at[axis]) / grid_length_mm(box, axis));
    return value;
}

static void a_cosine_is_an_eigenvector_under_both_wall_conventions(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        const diffusion_stencil stencil = diffusion_stencil_for(&box, D, 0.1);
        double factor = 1, from[MOST_NODES], to[MOST_NODES];
        for (int axis = 0; axis < 3; axis++)
            if (box.size[axis] > 1)
                factor -= 4 * D[axis] * 0.1 / 0.25 *
                          pow(sin(M_PI * 0.5 / (2 * grid_length_mm(&box, axis))), 2);
        for (int64_t i = 0; i < grid_count(&box); i++)
            from[i] = lowest_mode(&box, i);
        diffusion_sweep(&stencil, from, to, 0, grid_count(&box));
        for (int64_t i = 0; i < grid_count(&box); i++)
            assert_near(to[i], factor * lowest_mode(&box, i), 1e-14);
    }
}

/* A node on a wall stands for half a voxel. */
static double volume_weighted_sum(const grid *box, const double *field, int power)
{
    double sum = 0;
    for (int64_t i = 0; i < grid_count(box); i++) {
        const grid_node node = grid_node_at(box, i);
        double weight = 1;
        for (int axis = 0; axis < 3 && box->walls == WALLS_AT_NODES; axis++)
            weight *= node.at[axis] == 0 || node.at[axis] == box->size[axis] - 1 ? 0.5 : 1;
        sum += weight * pow(field[i], power);
    }
    return sum;
}

static void at_the_longest_step_the_sum_is_kept_and_the_variance_does_not_grow(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 200; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        const double dt_ms = fmin(diffusion_longest_step_ms(&box, D), 100);
        const diffusion_stencil stencil = diffusion_stencil_for(&box, D, dt_ms);
        double from[MOST_NODES], to[MOST_NODES];
        fill_randomly(&seed, from);
        diffusion_sweep(&stencil, from, to, 0, grid_count(&box));
        assert_near(volume_weighted_sum(&box, to, 1), volume_weighted_sum(&box, from, 1), 1e-9);
        assert_true(volume_weighted_sum(&box, to, 2) <= volume_weighted_sum(&box, from, 2) + 1e-7);
    }
}

static void the_longest_step_counts_only_axes_with_more_than_one_node(void **state)
{
    (void)state;
    assert_near(diffusion_longest_step_ms(&(grid){{9, 1, 2}, 0.5}, D), 0.25 / (2 * 0.31), 1e-15);
    assert_true(isinf(diffusion_longest_step_ms(&(grid){{1, 1, 1}, 0.5}, D)));
}

static void a_sweep_in_pieces_gives_the_same_bits_and_stays_in_its_range(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 200; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        const diffusion_stencil stencil = diffusion_stencil_for(&box, D, 0.1);
        const int64_t count = grid_count(&box);
        const int64_t cut = (int64_t)(test_bits(&seed) % (uint64_t)count);
        double from[MOST_NODES], whole[MOST_NODES], pieces[MOST_NODES] = {0};
        fill_randomly(&seed, from);
        diffusion_sweep(&stencil, from, whole, 0, count);
        diffusion_sweep(&stencil, from, pieces, 0, cut);
        assert_near(pieces[cut], 0, 0);
        diffusion_sweep(&stencil, from, pieces, cut, count);
        assert_memory_equal(pieces, whole, sizeof(double) * (size_t)count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cosine_is_an_eigenvector_under_both_wall_conventions),
        cmocka_unit_test(at_the_longest_step_the_sum_is_kept_and_the_variance_does_not_grow),
        cmocka_unit_test(the_longest_step_counts_only_axes_with_more_than_one_node),
        cmocka_unit_test(a_sweep_in_pieces_gives_the_same_bits_and_stays_in_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
