#include "support/each_isa.h"

#include "grid/diffusion.h"

enum { MOST_NODES = 23 * 7 * 7 };

/* Fields, with the margins that a sweep needs. */
static double room[3][MOST_NODES + 2 * DIFFUSION_MARGIN];
static double *const from = room[0] + DIFFUSION_MARGIN, *const to = room[1] + DIFFUSION_MARGIN,
                     *const other = room[2] + DIFFUSION_MARGIN;

static const diffusion_tensor diagonal = {{0.2, 0.05, 0.11}};

static grid random_grid(uint64_t *seed, grid_walls walls)
{
    grid box = {.spacing_mm = 0.5, .walls = walls};
    for (int axis = 0; axis < 3; axis++)
        box.size[axis] = 1 + (int64_t)(test_bits(seed) % (axis == 0 ? 23 : 7));
    return box;
}

static diffusion_tensor random_tensor(uint64_t *seed)
{
    diffusion_tensor D = {{0}};
    for (int axis = 0; axis < 3; axis++)
        D.diagonal[axis] = test_uniform(seed, 0.02, 0.2);
    return D;
}

static bool sweep(const grid *box, const diffusion_tensor *D, double dt_ms, lane_isa isa,
                  double *out, int64_t begin, int64_t end)
{
    diffusion_stencil stencil;
    diffusion_stencil_make(&stencil, box, D, dt_ms, isa);
    return diffusion_sweep(&stencil, from, out + begin, begin, end);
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
        double factor = 1;
        for (int axis = 0; axis < 3; axis++)
            if (box.size[axis] > 1)
                factor -= 4 * diagonal.diagonal[axis] * 0.1 / 0.25 *
                          pow(sin(M_PI * 0.5 / (2 * grid_length_mm(&box, axis))), 2);
        for (int64_t i = 0; i < grid_count(&box); i++)
            from[i] = lowest_mode(&box, i);
        sweep(&box, &diagonal, 0.1, tested_isa, to, 0, grid_count(&box));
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
        const diffusion_tensor D = random_tensor(&seed);
        const double dt_ms = fmin(diffusion_longest_step_ms(&box, &D), 100);
        fill_randomly(&seed, from);
        sweep(&box, &D, dt_ms, tested_isa, to, 0, grid_count(&box));
        assert_near(volume_weighted_sum(&box, to, 1), volume_weighted_sum(&box, from, 1), 1e-9);
        assert_true(volume_weighted_sum(&box, to, 2) <= volume_weighted_sum(&box, from, 2) + 1e-7);
    }
}

static void the_longest_step_counts_only_axes_with_more_than_one_node(void **state)
{
    (void)state;
    assert_near(diffusion_longest_step_ms(&(grid){{9, 1, 2}, 0.5}, &diagonal), 0.25 / (2 * 0.31),
                1e-15);
    assert_true(isinf(diffusion_longest_step_ms(&(grid){{1, 1, 1}, 0.5}, &diagonal)));
}

/* The scheme as it is defined: one flux through each face, from one voxel into the next. */
static void plain_sweep(const grid *box, const diffusion_tensor *D, double dt_ms, double *out)
{
    memcpy(out, from, sizeof(double) * (size_t)grid_count(box));
    for (int64_t i = 0; i < grid_count(box); i++)
        for (int axis = 0; axis < 3; axis++) {
            const int64_t at = grid_node_at(box, i).at[axis], next = i + grid_stride(box, axis);
            if (at == box->size[axis] - 1)
                continue;
            double flux = D->diagonal[axis] * (from[next] - from[i]);
            flux *= dt_ms / (box->spacing_mm * box->spacing_mm);
            const bool halved = box->walls == WALLS_AT_NODES;
            out[i] += halved && at == 0 ? 2 * flux : flux;
            out[next] -= halved && at == box->size[axis] - 2 ? 2 * flux : flux;
        }
}

static void a_sweep_agrees_with_the_plain_sum_of_fluxes(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int trial = 0; trial < 400; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        const diffusion_tensor D = random_tensor(&seed);
        fill_randomly(&seed, from);
        assert_true(sweep(&box, &D, 0.1, tested_isa, to, 0, grid_count(&box)));
        plain_sweep(&box, &D, 0.1, other);
        for (int64_t i = 0; i < grid_count(&box); i++)
            assert_near(to[i], other[i], 1e-12); /* twenty roundings of values near 100 */
    }
}

static void a_uniform_field_stays_the_same_to_the_last_bit(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int trial = 0; trial < 50; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        const diffusion_tensor D = random_tensor(&seed);
        for (int64_t i = 0; i < grid_count(&box); i++)
            from[i] = -85.23;
        sweep(&box, &D, 0.1, tested_isa, to, 0, grid_count(&box));
        assert_memory_equal(to, from, sizeof(double) * (size_t)grid_count(&box));
    }
}

static void a_sweep_in_pieces_gives_the_generic_bits_and_stays_in_its_range(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 400; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        const diffusion_tensor D = random_tensor(&seed);
        const int64_t count = grid_count(&box);
        const int64_t cut = (int64_t)(test_bits(&seed) % (uint64_t)count);
        fill_randomly(&seed, from);
        sweep(&box, &D, 0.1, ISA_GENERIC, to, 0, count);
        other[cut] = 0;
        sweep(&box, &D, 0.1, tested_isa, other, 0, cut);
        assert_near(other[cut], 0, 0);
        sweep(&box, &D, 0.1, tested_isa, other, cut, count);
        assert_memory_equal(other, to, sizeof(double) * (size_t)count);
    }
}

static void a_sweep_tells_of_any_value_that_is_not_finite(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (int trial = 0; trial < 400; trial++) {
        const grid box = random_grid(&seed, (grid_walls)(trial % 2));
        fill_randomly(&seed, from);
        from[test_bits(&seed) % (uint64_t)grid_count(&box)] = trial % 3 ? NAN : -INFINITY;
        assert_false(sweep(&box, &diagonal, 0.1, tested_isa, to, 0, grid_count(&box)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cosine_is_an_eigenvector_under_both_wall_conventions),
        cmocka_unit_test(at_the_longest_step_the_sum_is_kept_and_the_variance_does_not_grow),
        cmocka_unit_test(the_longest_step_counts_only_axes_with_more_than_one_node),
        cmocka_unit_test(a_sweep_agrees_with_the_plain_sum_of_fluxes),
        cmocka_unit_test(a_uniform_field_stays_the_same_to_the_last_bit),
        cmocka_unit_test(a_sweep_in_pieces_gives_the_generic_bits_and_stays_in_its_range),
        cmocka_unit_test(a_sweep_tells_of_any_value_that_is_not_finite),
    };
    return run_for_each_isa(tests);
}
