/* The matrix product of the public API: its arguments are checked here. */
#include <inttypes.h>

#include "base/bounds.h"
#include "dense/gemm.h"
#include "study/study.h"

/* Of a matrix as it lies in memory. */
typedef struct {
    const char *name, *step_name;
    const float *values;
    int64_t rows, columns, step;
} stored_matrix;

/* Far beyond any memory, and far below where an index would overflow. */
static const int64_t most_entries = (int64_t)1 << 56;

static myo_status check_size(const char *name, int64_t size, myo_error *error)
{
    if (size < 0 || size > most_entries)
        return FAIL(error, MYO_BAD_INPUT, "myo_sgemm: %s is %" PRId64 "; it must be from 0 to 2^56",
                    name, size);
    return MYO_OK;
}

static myo_status check_transpose(const char *name, myo_transpose value, myo_error *error)
{
    if (value != MYO_AS_STORED && value != MYO_TRANSPOSED)
        return FAIL(error, MYO_BAD_INPUT,
                    "myo_sgemm: %s is %d; it must be MYO_AS_STORED or MYO_TRANSPOSED", name,
                    (int)value);
    return MYO_OK;
}

static myo_status check_matrix(stored_matrix matrix, bool is_used, myo_error *error)
{
    if (matrix.step < matrix.columns)
        return FAIL(error, MYO_BAD_INPUT,
                    "myo_sgemm: %s is %" PRId64 "; it must be at least %" PRId64
                    ", the length of a stored row of %s",
                    matrix.step_name, matrix.step, matrix.columns, matrix.name);
    if (matrix.step > most_entries / greater(matrix.rows, 1))
        return FAIL(error, MYO_BAD_INPUT,
                    "myo_sgemm: %s is %" PRId64 ", so %s would not fit in any memory",
                    matrix.step_name, matrix.step, matrix.name);
    if (is_used && !matrix.values)
        return FAIL(error, MYO_BAD_INPUT, "myo_sgemm: %s is NULL", matrix.name);
    return MYO_OK;
}

static gemm_factor factor_of(const float *values, int64_t step, bool is_transposed)
{
    return is_transposed ? (gemm_factor){values, 1, step} : (gemm_factor){values, step, 1};
}

myo_status myo_sgemm(myo_transpose transpose_a, myo_transpose transpose_b, int64_t m, int64_t n,
                     int64_t k, float alpha, const float *a, int64_t lda, const float *b,
                     int64_t ldb, float beta, float *c, int64_t ldc, int threads, myo_error *error)
{
    TRY(check_transpose("transpose_a", transpose_a, error));
    TRY(check_transpose("transpose_b", transpose_b, error));
    TRY(check_size("m", m, error));
    TRY(check_size("n", n, error));
    TRY(check_size("k", k, error));
    const bool turns_a = transpose_a == MYO_TRANSPOSED, turns_b = transpose_b == MYO_TRANSPOSED;
    const bool writes = m > 0 && n > 0, reads = writes && k > 0 && alpha != 0;
    TRY(check_matrix((stored_matrix){"a", "lda", a, turns_a ? k : m, turns_a ? m : k, lda}, reads,
                     error));
    TRY(check_matrix((stored_matrix){"b", "ldb", b, turns_b ? n : k, turns_b ? k : n, ldb}, reads,
                     error));
    TRY(check_matrix((stored_matrix){"c", "ldc", c, m, n, ldc}, writes, error));
    if (threads < 0 || threads > MAX_THREADS)
        return FAIL(error, MYO_BAD_INPUT,
                    "myo_sgemm: threads is %d; it must be from 1 to %d, or 0 for the default",
                    threads, MAX_THREADS);
    const gemm_product product = {
        m, n,  reads ? k : 0, alpha, beta, factor_of(a, lda, turns_a), factor_of(b, ldb, turns_b),
        c, ldc};
    return gemm_multiply(&product, isa_best(), threads > 0 ? threads : myo_default_threads(),
                         error);
}
