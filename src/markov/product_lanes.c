/* The product of a chain's matrix and a vector. */
#include "base/bounds.h"
#include "lane/lane.h"
#include "markov/layout.h"

enum { PARTS = SLICE_ROWS / LANE_DOUBLES };

#define FOR_PARTS(part)                                                                            \
    _Pragma("GCC unroll 8") for (ptrdiff_t part = 0; (part) < PARTS;                               \
                                 (part)++) /* NOLINT(bugprone-macro-parentheses) */

static void multiply_slices(const product_matrix *matrix, const double *from, const double *base,
                            double factor, double *to, int64_t begin, int64_t end)
{
    const slice_term *term = matrix->terms + matrix->block_terms[begin / BLOCK_ROWS];
    const slice_head *head = matrix->heads + begin / SLICE_ROWS;
    const double *rates = matrix->rates[0];
    for (int64_t row = begin; row < end; row += SLICE_ROWS, head++) {
        vdouble sums[PARTS] = {0};
        const slice_term *const spreads = term + head->runs, *const last = spreads + head->spreads;
        for (; term < spreads; term++)
            FOR_PARTS (part)
                sums[part] =
                    v_fma(v_load(rates + (size_t)term->rates * SLICE_ROWS + part * LANE_DOUBLES),
                          v_load(from + term->column + part * LANE_DOUBLES), sums[part]);
        for (; term < last; term++)
            FOR_PARTS (part)
                sums[part] =
                    v_fma(v_load(rates + (size_t)term->rates * SLICE_ROWS + part * LANE_DOUBLES),
                          from[term->column], sums[part]);
        FOR_PARTS (part)
            v_store(to + row + part * LANE_DOUBLES,
                    v_fma(sums[part], factor, v_load(base + row + part * LANE_DOUBLES)));
    }
}

static void multiply_rows(const flow_matrix *flows, const double *from, const double *base,
                          double factor, double *to, int64_t begin, int64_t end)
{
    const int64_t *starts = flows->starts;
    const int32_t *sources = flows->sources;
    const double *rates = flows->rates, *exits = flows->exits;
    for (int64_t row = begin, i = starts[begin]; row < end; row++) {
        double sum = -exits[row] * from[row];
        for (; i < starts[row + 1]; i++)
            sum += rates[i] * from[sources[i]];
        to[row] = base[row] + factor * sum;
    }
}

static void multiply(const product_matrix *matrix, const double *from, const double *base,
                     double factor, double *to, int64_t begin, int64_t end)
{
    if (matrix->heads)
        multiply_slices(matrix, from, base, factor, to, begin, end);
    else
        multiply_rows(matrix->flows, from, base, factor, to, begin,
                      lesser(end, matrix->flows->count));
}

static void add(const double *x, double weight, double *sum, int64_t begin, int64_t end)
{
    for (int64_t i = begin; i < end; i += LANE_DOUBLES)
        v_store(sum + i, v_fma(v_load(x + i), weight, v_load(sum + i)));
}

static double dot(const double *x, const double *y, int64_t begin, int64_t end)
{
    vdouble sums[PARTS] = {0};
    for (int64_t row = begin; row < end; row += SLICE_ROWS)
        FOR_PARTS (part)
            sums[part] = v_fma(v_load(x + row + part * LANE_DOUBLES),
                               v_load(y + row + part * LANE_DOUBLES), sums[part]);
    double lanes[SLICE_ROWS], total = 0;
    FOR_PARTS (part)
        v_store(lanes + part * LANE_DOUBLES, sums[part]);
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        total += lanes[lane];
    return total;
}

const product_kernels LANE_NAME(product_kernels) = {multiply, add, dot};
