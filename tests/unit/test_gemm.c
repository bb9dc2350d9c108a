/* The matrix product against double precision, on every instruction set. */
#include <stdlib.h>

#include "dense/blocks.h"
#include "support/each_isa.h"

typedef struct {
    int64_t m, n, k;
    float alpha, beta;
    bool turns_a, turns_b, is_whole;
    int64_t padding;
} shape;

/* The padding is NaN, which would spoil any sum that it entered. The last row has none, so that a
 * sanitizer sees a read beyond it. */
static float *random_matrix(int64_t rows, int64_t columns, const shape *s, uint64_t *seed)
{
    const int64_t step = columns + s->padding, count = greater(rows * step - s->padding, 0);
    float *values = malloc(sizeof *values * (size_t)greater(count, 1));
    assert_non_null(values);
    for (int64_t i = 0; i < count; i++) {
        const double value = test_uniform(seed, -8, 8);
        values[i] = i % step >= columns ? NAN : (float)(s->is_whole ? round(value) : value);
    }
    return values;
}

static gemm_factor random_factor(int64_t rows, int64_t columns, bool is_turned, const shape *s,
                                 uint64_t *seed)
{
    return is_turned
               ? (gemm_factor){random_matrix(columns, rows, s, seed), 1, rows + s->padding}
               : (gemm_factor){random_matrix(rows, columns, s, seed), columns + s->padding, 1};
}

static int64_t c_count(const gemm_product *p)
{
    return p->m > 0 ? (p->m - 1) * p->c_row_step + p->n : 0;
}

/* The same for the same shape. With beta = 0, C is all NaN. */
static gemm_product make_product(shape s)
{
    uint64_t seed = 9;
    gemm_product p = {s.m, s.n, s.k, s.alpha, s.beta, .c_row_step = s.n + s.padding};
    p.a = random_factor(s.m, s.k, s.turns_a, &s, &seed);
    p.b = random_factor(s.k, s.n, s.turns_b, &s, &seed);
    p.c = random_matrix(s.m, s.n, &s, &seed);
    for (int64_t i = 0; i < c_count(&p); i++)
        if (i % p.c_row_step >= p.n)
            p.c[i] = 77;
        else if (s.beta == 0)
            p.c[i] = NAN;
    return p;
}

static void free_product(gemm_product p)
{
    free((void *)p.a.values);
    free((void *)p.b.values);
    free(p.c);
}

static gemm_product multiplied(shape s, lane_isa isa, int threads)
{
    myo_error error;
    const gemm_product p = make_product(s);
    assert_ok(gemm_multiply(&p, isa, threads, &error));
    return p;
}

static void check_against_double(shape s, int threads)
{
    const gemm_product before = make_product(s), p = multiplied(s, tested_isa, threads);
    for (int64_t at = 0; at < c_count(&p); at++) {
        const int64_t i = at / p.c_row_step, j = at % p.c_row_step;
        if (j >= s.n) {
            assert_true(p.c[at] == 77);
            continue;
        }
        double sum = s.beta == 0 ? 0 : (double)s.beta * before.c[at], size = fabs(sum);
        for (int64_t l = 0; l < s.k; l++) {
            const double term = (double)s.alpha * *gemm_factor_from(p.a, i, l).values *
                                *gemm_factor_from(p.b, l, j).values;
            sum += term;
            size += fabs(term);
        }
        /* A rounding for each product, and one each for alpha and beta where they act. */
        const int64_t roundings = s.k + (s.alpha != 1) + 2 * (int64_t)(s.beta != 0);
        assert_near(p.c[at], sum, s.is_whole ? 0 : (double)roundings * 0x1p-24 * size);
    }
    free_product(before);
    free_product(p);
}

static shape random_shape(uint64_t *seed)
{
    static const float factors[] = {0, 1, 1, -2, 0.5f};
    int64_t sizes[3];
    const uint64_t longest = test_bits(seed) % 3;
    for (uint64_t i = 0; i < 3; i++)
        sizes[i] = (int64_t)(test_bits(seed) % (i == longest ? 700 : 50));
    const uint64_t bits = test_bits(seed);
    return (shape){sizes[0],
                   sizes[1],
                   sizes[2],
                   factors[(bits >> 8) % 5],
                   factors[(bits >> 32) % 5],
                   bits & 1,
                   bits & 2,
                   .padding = (int64_t)(bits >> 2 & 3)};
}

static void sizes_of_0_and_1_and_primes_are_within_the_bound(void **state)
{
    (void)state;
    static const int64_t sizes[] = {0, 1, 2, 13, 37};
    for (int i = 0; i < 4 * 125; i++)
        check_against_double((shape){sizes[i % 5], sizes[i / 5 % 5], sizes[i / 25 % 5], 1, 0,
                                     i / 125 & 1, i / 125 & 2},
                             1);
}

static void random_shapes_are_within_the_bound(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 60; i++)
        check_against_double(random_shape(&seed), 1 + i % 3);
}

static void small_integers_are_exact(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 40; i++) {
        shape s = random_shape(&seed);
        s.is_whole = true;
        check_against_double(s, 2);
    }
}

static void products_of_several_blocks_are_exact(void **state)
{
    (void)state;
    const int64_t m = GEMM_BLOCK_ROWS + 7, n = GEMM_BLOCK_COLUMNS + 35, k = 2 * GEMM_DEPTH + 3;
    check_against_double((shape){m, n, 3, 2, -1, false, true, true, 1}, 1);
    check_against_double((shape){m, 5, k, 1, 0, true, false, true, 0}, 1);
    check_against_double((shape){29, 2 * n, k, -1, 3, false, false, true, 5}, 2);
}

static void the_bits_are_those_of_one_generic_thread(void **state)
{
    (void)state;
    const shape shapes[] = {{101, 131, 307, 0.3f, -1.7f, false, true, false, 3},
                            {23, 601, 523, 1, 0, true, false, false, 0}};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const gemm_product expected = multiplied(shapes[i], ISA_GENERIC, 1);
        for (int threads = 1; threads <= 7; threads++) {
            const gemm_product found = multiplied(shapes[i], tested_isa, threads);
            assert_memory_equal(found.c, expected.c, sizeof(float) * (size_t)c_count(&found));
            free_product(found);
        }
        free_product(expected);
    }
}

static void the_public_call_takes_rows_and_transposes(void **state)
{
    (void)state;
    myo_error error;
    const float a[2][6] = {{1, 2, 3, 4, 5, 6}, {1, 4, 2, 5, 3, 6}};
    const float b[2][6] = {{7, 8, 9, 10, 11, 12}, {7, 9, 11, 8, 10, 12}};
    for (int i = 0; i < 4; i++) {
        const int turn_a = i & 1, turn_b = i >> 1;
        float c[5] = {1, 1, 9, 1, 1};
        assert_ok(myo_sgemm((myo_transpose)turn_a, (myo_transpose)turn_b, 2, 2, 3, 2, a[turn_a],
                            3 - turn_a, b[turn_b], 2 + turn_b, -1, c, 3, 0, &error));
        assert_memory_equal(c, ((float[]){115, 127, 9, 277, 307}), sizeof c);
    }
}

static void factors_that_do_not_count_may_be_null(void **state)
{
    (void)state;
    myo_error error;
    const myo_transpose as = MYO_AS_STORED;
    float c = 3;
    assert_ok(myo_sgemm(as, as, 1, 1, 4, 0, NULL, 4, NULL, 1, 2, &c, 1, 1, &error));
    assert_ok(myo_sgemm(as, as, 1, 1, 0, 1, NULL, 0, NULL, 1, 2, &c, 1, 1, &error));
    assert_ok(myo_sgemm(as, as, 0, 1, 4, 1, NULL, 4, NULL, 1, 2, NULL, 1, 1, &error));
    assert_true(c == 12);
}

#define assert_refused(words, ...)                                                                 \
    do {                                                                                           \
        assert_int_equal(myo_sgemm(__VA_ARGS__, &error), MYO_BAD_INPUT);                           \
        assert_contains(error.message, words);                                                     \
    } while (0)

static void bad_arguments_are_named(void **state)
{
    (void)state;
    myo_error error;
    const myo_transpose as = MYO_AS_STORED, turned = MYO_TRANSPOSED;
    const float x[12] = {0};
    float c[6] = {5};
    assert_refused("transpose_b is 111", as, (myo_transpose)111, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3,
                   1);
    assert_refused("n is -3", as, as, 2, -3, 4, 1, x, 4, x, 3, 0, c, 3, 1);
    assert_refused("lda is 2; it must be at least 4", as, as, 2, 3, 4, 1, x, 2, x, 3, 0, c, 3, 1);
    assert_refused("ldb is 3; it must be at least 4", as, turned, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3,
                   1);
    assert_refused("ldc is 2", as, as, 2, 3, 4, 1, x, 4, x, 3, 0, c, 2, 1);
    assert_refused("would not fit", as, as, 2, 3, 4, 1, x, INT64_MAX, x, 3, 0, c, 3, 1);
    assert_refused("b is NULL", as, as, 2, 3, 4, 1, x, 4, NULL, 3, 0, c, 3, 1);
    assert_refused("c is NULL", as, as, 2, 3, 4, 1, x, 4, x, 3, 0, NULL, 3, 1);
    assert_refused("threads is -1", as, as, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3, -1);
    assert_true(c[0] == 5);
}

int main(void)
{
    const struct CMUnitTest kernels[] = {
        cmocka_unit_test(sizes_of_0_and_1_and_primes_are_within_the_bound),
        cmocka_unit_test(random_shapes_are_within_the_bound),
        cmocka_unit_test(small_integers_are_exact),
        cmocka_unit_test(products_of_several_blocks_are_exact),
        cmocka_unit_test(the_bits_are_those_of_one_generic_thread)};
    const struct CMUnitTest calls[] = {cmocka_unit_test(the_public_call_takes_rows_and_transposes),
                                       cmocka_unit_test(factors_that_do_not_count_may_be_null),
                                       cmocka_unit_test(bad_arguments_are_named)};
    return run_for_each_isa(kernels) + cmocka_run_group_tests(calls, NULL, NULL);
}
