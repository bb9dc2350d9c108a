/* The parts of the Markov solver: Poisson weights, and passes of products on any matrix. */
#include <stdlib.h>

#include "base/bounds.h"
#include "markov/ordering.h"
#include "markov/poisson.h"
#include "markov/wavefront.h"
#include "support/testing.h"

static void poisson_windows_are_those_of_the_table(void **state)
{
    (void)state;
    static const double table[][4] = {{0.5, 0, 10, 7.7e-12},
                                      {10, 0, 37, 1.2e-11},
                                      {100, 43, 172, 6.9e-11},
                                      {1e4, 9360, 10664, 7.2e-11},
                                      {1e6, 993536, 1006581, 7.3e-11}};
    for (int i = 0; i < COUNT_OF(table); i++) {
        const double mean = table[i][0];
        const poisson_window window = poisson_find_window(mean, 1e-10);
        assert_int_equal(window.left, table[i][1]);
        assert_int_equal(window.right, table[i][2]);
        assert_true(window.dropped >= 0.95 * table[i][3] && window.dropped <= 1e-10);
        double *weights = test_calloc((size_t)(window.right - window.left + 1), sizeof *weights);
        poisson_weights(mean, window, weights);
        for (int64_t k = window.left; k <= window.right; k++)
            assert_near(log(weights[k - window.left]),
                        (double)k * log(mean) - mean - lgamma((double)k + 1), 1e-7);
        test_free(weights);
    }
}

enum { VECTORS = 4, GAINED = 2, OBSERVED = 3, STAGES = 13, MOST_STATES = 20000 };

static double storage[VECTORS][MOST_STATES + 3 * SLICE_ROWS];
static double *const vectors[VECTORS] = {storage[0] + SLICE_ROWS, storage[1] + SLICE_ROWS,
                                         storage[2] + SLICE_ROWS, storage[3] + SLICE_ROWS};

/* Diagonals with gaps, states that lead to many, and if it is irregular, moves anywhere nearby. */
static flow_matrix random_flows(uint64_t *seed, int64_t count, bool is_irregular)
{
    const int64_t reach = 1 + (int64_t)(test_bits(seed) % 1500);
    const int64_t offsets[] = {1, -1, reach, -reach / 2};
    move_list moves = {0};
    for (int64_t from = 0; from < count; from++) {
        for (int i = 0; i < COUNT_OF(offsets); i++) {
            const int64_t to =
                from + (is_irregular
                            ? (int64_t)test_uniform(seed, -1.0 * (double)reach, (double)reach)
                            : offsets[i]);
            if (to >= 0 && to < count && test_bits(seed) % 8 != 0)
                moves_add(&moves, from, to, test_uniform(seed, 0, 1));
        }
        for (int64_t to = from; from % 200 == 0 && to < lesser(from + 40, count); to++)
            moves_add(&moves, from, to, 0.02);
    }
    myo_error error;
    flow_matrix flows;
    assert_ok(flows_build(count, &moves, &flows, &error));
    return flows;
}

static void fill_vectors(int64_t count)
{
    uint64_t seed = 5;
    memset(storage, 0, sizeof storage);
    for (int i = 0; i < VECTORS; i++)
        for (int64_t row = 0; row < count; row++)
            vectors[i][row] = test_uniform(&seed, 0, 1);
}

static void multiply_plainly(const flow_matrix *flows, double *found)
{
    fill_vectors(flows->count);
    for (int stage = 0; stage < STAGES; stage++) {
        const double *from = vectors[stage % 2];
        found[stage] = 0;
        for (int64_t row = 0; row < flows->count; row++) {
            double sum = -flows->exits[row] * from[row];
            for (int64_t i = flows->starts[row]; i < flows->starts[row + 1]; i++)
                sum += flows->rates[i] * from[flows->sources[i]];
            const double result = vectors[1 - stage % 2][row] = from[row] + 0.2 * sum;
            vectors[GAINED][row] += 0.5 * result;
            found[stage] += result * vectors[OBSERVED][row];
        }
    }
}

/* Returns whether the matrix was laid out in slices. */
static bool multiply_in_passes(const flow_matrix *flows, machine use, double *found)
{
    static const pass_gain gain = {GAINED, 0.5};
    myo_error error;
    wavefront front;
    fill_vectors(flows->count);
    assert_ok(wavefront_open(&front, flows, &use, &error));
    for (int first = 0; first < STAGES; first += front.depth) {
        product_pass pass = {.count = (int)lesser(front.depth, STAGES - first), OBSERVED, 1};
        for (int i = 0, from = first % 2; i < pass.count; i++, from = 1 - from)
            pass.stages[i] = (pass_stage){from, from, 1 - from, 0.2, &gain, 1, true};
        wavefront_take(&front, vectors, &pass);
        for (int i = 0; i < pass.count; i++)
            found[first + i] = pass.found[i][0];
    }
    const bool has_slices = front.matrix.heads != NULL;
    wavefront_close(&front);
    return has_slices;
}

static uint64_t hash_results(const double *found)
{
    uint64_t hash = 0;
    for (int row = 0; row < MOST_STATES; row++)
        hash = hash_double(hash, vectors[GAINED][row]);
    for (int stage = 0; stage < STAGES; stage++)
        hash = hash_double(hash, found[stage]);
    return hash;
}

static void passes_give_the_plain_product_with_the_same_bits_on_any_machine(void **state)
{
    (void)state;
    static double expected[MOST_STATES];
    uint64_t seed = 1;
    int sliced = 0;
    for (int trial = 0; trial < 24; trial++) {
        const int64_t count = 1 + (int64_t)(test_bits(&seed) % (trial < 6 ? 20 : MOST_STATES));
        flow_matrix flows = random_flows(&seed, count, trial % 3 == 0);
        double plain[STAGES], found[STAGES] = {0};
        multiply_plainly(&flows, plain);
        memcpy(expected, vectors[GAINED], sizeof expected);
        sliced += multiply_in_passes(&flows, (machine){1, ISA_GENERIC, .steps_per_pass = 1}, found);
        for (int row = 0; row < MOST_STATES; row++)
            assert_near(vectors[GAINED][row], expected[row], 1e-12);
        for (int stage = 0; stage < STAGES; stage++)
            assert_near(found[stage], plain[stage], 1e-12 * (double)count);
        const uint64_t first = hash_results(found);
        for (int threads = 1; threads <= 3; threads++) {
            const int depth = (int)(test_bits(&seed) % 9);
            (void)multiply_in_passes(
                &flows, (machine){threads, isa_best(), .steps_per_pass = depth}, found);
            assert_int_equal(hash_results(found), first);
        }
        flows_free(&flows);
    }
    assert_in_range(sliced, 10, 20);
}

static void a_scattered_path_is_numbered_along_itself(void **state)
{
    (void)state;
    const int64_t count = 100003;
    myo_error error;
    move_list moves = {0};
    flow_matrix flows;
    int32_t *places, *path = test_calloc((size_t)count, sizeof *path);
    for (int32_t i = 0; i < count; i++) {
        const uint64_t other = hash_mix((uint64_t)i) % ((uint64_t)i + 1);
        path[i] = path[other];
        path[other] = i;
    }
    for (int64_t i = 1; i < count; i++)
        moves_add(&moves, path[i - 1], path[i], 1);
    assert_ok(flows_build(count, &moves, &flows, &error));
    assert_ok(ordering_find(&flows, &places, &error));
    assert_non_null(places);
    for (int64_t i = 1; i < count; i++)
        assert_int_equal(abs(places[path[i]] - places[path[i - 1]]), 1);
    free(places);
    test_free(path);
    flows_free(&flows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poisson_windows_are_those_of_the_table),
        cmocka_unit_test(passes_give_the_plain_product_with_the_same_bits_on_any_machine),
        cmocka_unit_test(a_scattered_path_is_numbered_along_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
