/* Diffusion on bodies of any shape, with a tensor for each node. */
#include "support/each_isa.h"

#include "base/hash.h"
#include "grid/coupling.h"

typedef struct {
    uint64_t seed;
    double holes;         /* the share of the voxels */
    double along, across; /* mm^2/ms */
    double fibres[3];
    bool is_wild; /* each node has a direction and a strength of its own, and some have none */
    body nodes;
    coupling links;
} specimen;

static void random_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    specimen *self = context;
    for (int64_t x = 0; x < self->nodes.grid.size[0]; x++)
        is_tissue[x] = x + y + z == 0 || test_uniform(&self->seed, 0, 1) >= self->holes;
}

static diffusion_tensor tensor_at(const void *context, int64_t node)
{
    const specimen *self = context;
    if (!self->is_wild)
        return diffusion_tensor_of(self->along, self->across, self->fibres);
    uint64_t seed = hash_bits(self->seed, (uint64_t)node);
    const double strength = fmax(test_uniform(&seed, -0.1, 1), 0);
    double fibres[3];
    for (int axis = 0; axis < 3; axis++)
        fibres[axis] = test_uniform(&seed, -1, 1);
    return diffusion_tensor_of(strength * self->along, strength * self->across, fibres);
}

static void make(specimen *self, grid box, bool is_double, lane_isa isa)
{
    assert_int_equal(body_build(box, random_row, self, &self->nodes, NULL), MYO_OK);
    const coupling_request request = {&self->nodes, {tensor_at, self}, false, is_double, isa};
    assert_int_equal(coupling_open(&self->links, &request, NULL), MYO_OK);
    assert_int_equal(coupling_start(&self->links, fmin(self->links.longest_step_ms, 100), NULL),
                     MYO_OK);
}

static void unmake(specimen *self)
{
    coupling_close(&self->links);
    body_free(&self->nodes);
}

static grid random_specimen(uint64_t *seed, int trial, specimen *out)
{
    grid box = {.spacing_mm = 0.5, .walls = trial % 4 == 3 ? WALLS_AT_NODES : WALLS_AT_FACES};
    *out = (specimen){test_bits(seed), trial % 2 ? 0 : test_uniform(seed, 0, 0.5), 0.2,
                      trial % 5 ? test_uniform(seed, 0.01, 0.2) : 0, .is_wild = trial % 3 == 0};
    for (int axis = 0; axis < 3; axis++) {
        box.size[axis] = 1 + (int64_t)(test_bits(seed) % (axis == 0 ? 40 : 6));
        out->fibres[axis] = axis == trial % 7 ? 0 : test_uniform(seed, -1, 1);
    }
    return box;
}

static double *fill_randomly(const specimen *self, uint64_t seed)
{
    for (int64_t i = 0; i < self->nodes.count; i++)
        self->links.V[0][i] = test_uniform(&seed, -90, 50);
    return self->links.V[0];
}

static void take_steps(const specimen *self, int steps)
{
    assert_true(coupling_take_in(&self->links, 0, 0, self->nodes.count));
    for (int turn = 0; turn < steps; turn++)
        coupling_sweep(&self->links, turn, 0, self->nodes.count);
}

/* A node on a wall stands for half a voxel. */
static double weighted_sum(const specimen *self, int power)
{
    const grid *box = &self->nodes.grid;
    double sum = 0;
    for (int64_t i = 0; i < self->nodes.count; i++) {
        const grid_node place = body_place_of(&self->nodes, i);
        double weight = 1;
        for (int axis = 0; axis < 3 && box->walls == WALLS_AT_NODES; axis++)
            weight *= place.at[axis] == 0 || place.at[axis] == box->size[axis] - 1 ? 0.5 : 1;
        sum +=
            weight * (power == 1 ? self->links.V[0][i] : self->links.V[0][i] * self->links.V[0][i]);
    }
    return sum;
}

static void a_body_finds_its_nodes_and_keeps_them_when_trimmed(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        specimen one;
        const grid box = random_specimen(&seed, trial, &one);
        one.holes = trial / 60.0;
        assert_int_equal(body_build(box, random_row, &one, &one.nodes, NULL), MYO_OK);
        int64_t found = 0;
        for (int64_t i = 0; i < grid_count(&box); i++) {
            const int64_t node = body_find(&one.nodes, grid_node_at(&box, i));
            assert_true(node == -1 || node == found++);
            assert_true(node == -1 || grid_index(&box, body_place_of(&one.nodes, node)) == i);
        }
        assert_int_equal(found, one.nodes.count);
        grid_node corner;
        assert_int_equal(body_trim(&one.nodes, &corner, NULL), MYO_OK);
        const grid_node last = body_place_of(&one.nodes, found - 1);
        assert_int_equal(last.at[2], one.nodes.grid.size[2] - 1);
        assert_int_equal(body_find(&one.nodes, last), found - 1);
        body_free(&one.nodes);
    }
}

/* Over many steps a growing mode, however slow, would show. */
static void at_the_longest_step_the_sum_is_kept_and_the_variance_never_grows(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 120; trial++) {
        specimen one;
        const bool is_double = trial % 11 < 6;
        make(&one, random_specimen(&seed, trial, &one), is_double, tested_isa);
        const double rounding = (is_double ? 1e-15 : 1e-7) * (double)one.nodes.count;
        fill_randomly(&one, seed);
        for (int round = 0; round < 8; round++) {
            const double sum = weighted_sum(&one, 1), squares = weighted_sum(&one, 2);
            take_steps(&one, round < 4 ? 1 : 30);
            assert_near(weighted_sum(&one, 1), sum, 3000 * rounding);
            assert_true(weighted_sum(&one, 2) <=
                        squares * (1 + 1e-5 * !is_double) + 1e5 * rounding);
        }
        for (int64_t i = 0; i < one.nodes.count; i++)
            one.links.V[0][i] = -85.23;
        take_steps(&one, 2);
        for (int64_t i = 0; i < one.nodes.count; i++)
            assert_near(one.links.V[0][i], -85.23, 0);
        unmake(&one);
    }
}

static void the_bound_on_the_step_stays_near_the_usual_one(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (int trial = 0; trial < 300; trial++) {
        specimen one;
        grid box = random_specimen(&seed, trial, &one);
        box.size[0] = 1 + box.size[0] % 9;
        one.holes = one.is_wild = 0;
        make(&one, box, trial % 11 < 6, tested_isa);
        const diffusion_tensor D = tensor_at(&one, 0);
        coupling foreseen;
        coupling_request request = one.links.request;
        request.is_uniform = true;
        assert_int_equal(coupling_open(&foreseen, &request, NULL), MYO_OK);
        if (foreseen.kernels) {
            assert_near(foreseen.longest_step_ms / one.links.longest_step_ms, 1, 1e-12);
            assert_true(foreseen.reach >= one.links.reach);
        }
        coupling_close(&foreseen);
        assert_true(one.links.longest_step_ms >= (box.walls == WALLS_AT_FACES ? 0.9 : 0.5) *
                                                     diffusion_longest_step_ms(&box, &D));
        unmake(&one);
    }
}

static void a_sweep_in_pieces_gives_the_generic_bits_and_agrees_with_the_rates(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 100; trial++) {
        specimen whole, pieces;
        const grid box = random_specimen(&seed, trial, &whole);
        pieces = whole;
        make(&whole, box, trial % 11 < 6, ISA_GENERIC);
        make(&pieces, box, trial % 11 < 6, tested_isa);
        const int64_t count = whole.nodes.count,
                      cut = (int64_t)(test_bits(&seed) % (uint64_t)count);
        double *expected = fill_randomly(&whole, seed), *found = fill_randomly(&pieces, seed);
        double rates[40 * 6 * 6];
        take_steps(&pieces, 0);
        coupling_rates(&pieces.links, 0, cut, count, rates + cut);
        coupling_rates(&pieces.links, 0, 0, cut, rates);
        take_steps(&whole, 1);
        for (int64_t i = 0; i < count; i++)
            assert_near(found[i] + rates[i] * pieces.links.step_ms, expected[i], 1e-4);
        coupling_sweep(&pieces.links, 0, cut, count);
        coupling_sweep(&pieces.links, 0, 0, cut);
        assert_memory_equal(found, expected, sizeof(double) * (size_t)count);
        found[cut] = trial % 2 ? NAN : INFINITY;
        assert_false(coupling_take_in(&pieces.links, 0, 0, count));
        unmake(&whole);
        unmake(&pieces);
    }
}

static void along_the_axes_a_web_is_the_stencil_of_a_box(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int trial = 0; trial < 40; trial++) {
        specimen one;
        const grid box = random_specimen(&seed, trial, &one);
        one = (specimen){.along = 0.2, .across = 0.03};
        one.fibres[trial % 3] = 1;
        make(&one, box, true, tested_isa);
        coupling plain;
        coupling_request request = one.links.request;
        request.is_uniform = true;
        assert_int_equal(coupling_open(&plain, &request, NULL), MYO_OK);
        assert_int_equal(coupling_start(&plain, one.links.step_ms, NULL), MYO_OK);
        memcpy(plain.V[0], fill_randomly(&one, seed), sizeof(double) * (size_t)one.nodes.count);
        take_steps(&one, 1);
        coupling_sweep(&plain, 0, 0, one.nodes.count);
        for (int64_t i = 0; i < one.nodes.count; i++)
            assert_near(one.links.V[0][i], plain.V[1][i], 1e-12);
        coupling_close(&plain);
        unmake(&one);
    }
}

/* With the slope D^-1 t for a tangent t, the current runs along the wall, and so nothing changes
 * there. To hold the slope through the wall at 0 instead would fail this. */
static void no_current_crosses_a_wall_that_the_fibres_meet_obliquely(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int trial = 0; trial < 40; trial++) {
        specimen one = {.along = 0.2, .across = 0.05};
        for (int axis = 0; axis < 3; axis++)
            one.fibres[axis] = test_uniform(&seed, -1, 1);
        const grid box = {{9, 9, 4}, 0.5, (grid_walls)(trial % 2)};
        make(&one, box, true, tested_isa);
        const diffusion_tensor inverse =
            diffusion_tensor_of(1 / one.along, 1 / one.across, one.fibres);
        for (int64_t i = 0; i < one.nodes.count; i++) {
            const grid_node place = grid_node_at(&box, i);
            one.links.V[0][i] = inverse.diagonal[0] * (double)place.at[0] +
                                inverse.cross[0] * (double)place.at[1] +
                                inverse.cross[1] * (double)place.at[2];
        }
        take_steps(&one, 0);
        for (int64_t z = 0; z < 4; z++) {
            const int64_t node = grid_index(&box, (grid_node){{4, 4, z}});
            double rate;
            coupling_rates(&one.links, 0, node, node + 1, &rate);
            assert_near(rate, 0, 1e-11);
        }
        unmake(&one);
    }
}

/* Its covariance is 2 D t. */
static double gaussian(const specimen *self, int64_t node, double t_ms, int axes)
{
    const grid *box = &self->nodes.grid;
    const diffusion_tensor inverse =
        diffusion_tensor_of(1 / self->along, 1 / self->across, self->fibres);
    double r[3], form = 0;
    for (int a = 0; a < 3; a++) {
        r[a] = grid_position_mm(box, grid_node_at(box, node).at[a]) - grid_length_mm(box, a) / 2;
        form += inverse.diagonal[a] * r[a] * r[a];
        for (int b = 0; b < a; b++)
            form += 2 * inverse.cross[tensor_plane(a, b)] * r[a] * r[b];
    }
    return exp(-form / (4 * t_ms)) / pow(t_ms, axes / 2.0);
}

/* From 1 to 1.5 ms, in steps that shrink as the spacing squared. */
static double gaussian_error(int axes, int64_t nodes)
{
    specimen one = {.along = 0.2, .across = 0.05, .fibres = {3, -2, axes == 3 ? 1.5 : 0}};
    make(&one, (grid){{nodes, nodes, axes == 3 ? nodes : 1}, 5.6 / (double)nodes}, false,
         tested_isa);
    const int steps = (int)(nodes * nodes / 32);
    one.links.step_ms = 0.5 / steps;
    for (int64_t i = 0; i < one.nodes.count; i++)
        one.links.V[0][i] = gaussian(&one, i, 1, axes);
    take_steps(&one, steps);
    double squares = 0;
    for (int64_t i = 0; i < one.nodes.count; i++)
        squares +=
            pow(one.links.V[0][i] - gaussian(&one, i, 1.5, axes), 2) / (double)one.nodes.count;
    unmake(&one);
    return sqrt(squares);
}

static void oblique_fibres_converge_to_the_gaussian_at_second_order(void **state)
{
    (void)state;
    for (int axes = 2; axes <= (tested_isa == isa_best() ? 3 : 2); axes++) {
        const int64_t coarse = axes == 2 ? 40 : 24;
        const double order = log2(gaussian_error(axes, coarse) / gaussian_error(axes, 2 * coarse));
        print_message("order %.3f in %d dimensions\n", order, axes);
        assert_near(order, 2, 0.1);
    }
}

/* A layer with a share of the conductance, in tissue whose fibres are oblique to every axis. */
static diffusion_tensor with_weak_layer(const void *context, int64_t node)
{
    const double strength = node / 16 == 1 ? *(const double *)context : 1;
    return diffusion_tensor_of(0.2 * strength, 0.05 * strength, (double[]){3, 2, 1});
}

static void in_single_precision_a_weak_layer_keeps_its_links(void **state)
{
    (void)state;
    const body block = body_of_box((grid){{4, 4, 3}, 1});
    for (int power = 0; power < 60; power++) {
        const double strength = pow(0.8, power);
        double rates[2][48];
        for (int is_double = 0; is_double < 2; is_double++) {
            coupling links;
            const coupling_request request = {
                &block, {with_weak_layer, &strength}, false, is_double, tested_isa};
            assert_int_equal(coupling_open(&links, &request, NULL), MYO_OK);
            assert_int_equal(coupling_start(&links, 1, NULL), MYO_OK);
            for (int i = 0; i < 16; i++)
                links.V[0][i] = 1;
            assert_true(coupling_take_in(&links, 0, 0, 48));
            coupling_rates(&links, 0, 0, 48, rates[is_double]);
            coupling_close(&links);
        }
        for (int i = 16; i < 32; i++)
            assert_near(rates[0][i], rates[1][i], 0.05 * rates[1][i]);
    }
}

static diffusion_tensor two_layers(const void *context, int64_t node)
{
    (void)context;
    return (diffusion_tensor){{node < 3 ? 0.2 : 0.01}};
}

static void unlike_tissues_conduct_in_series(void **state)
{
    (void)state;
    const body cable = body_of_box((grid){{6, 1, 1}, 1});
    coupling links;
    assert_int_equal(
        coupling_open(&links, &(coupling_request){&cable, {two_layers}, false, true, tested_isa},
                      NULL),
        MYO_OK);
    assert_int_equal(coupling_start(&links, 1, NULL), MYO_OK);
    /* A steady current of 1, which comes in at one end and leaves at the other. */
    for (int i = 0; i < 6; i++)
        links.V[0][i] = (i - 2.5) / two_layers(NULL, i).diagonal[0];
    double rates[6];
    assert_true(coupling_take_in(&links, 0, 0, 6));
    coupling_rates(&links, 0, 0, 6, rates);
    for (int i = 0; i < 6; i++)
        assert_near(rates[i], (i == 0) - (i == 5), 1e-12);
    coupling_close(&links);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_finds_its_nodes_and_keeps_them_when_trimmed),
        cmocka_unit_test(at_the_longest_step_the_sum_is_kept_and_the_variance_never_grows),
        cmocka_unit_test(the_bound_on_the_step_stays_near_the_usual_one),
        cmocka_unit_test(a_sweep_in_pieces_gives_the_generic_bits_and_agrees_with_the_rates),
        cmocka_unit_test(along_the_axes_a_web_is_the_stencil_of_a_box),
        cmocka_unit_test(no_current_crosses_a_wall_that_the_fibres_meet_obliquely),
        cmocka_unit_test(oblique_fibres_converge_to_the_gaussian_at_second_order),
        cmocka_unit_test(in_single_precision_a_weak_layer_keeps_its_links),
        cmocka_unit_test(unlike_tissues_conduct_in_series),
    };
    return run_for_each_isa(tests);
}
