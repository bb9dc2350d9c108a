#include "compiler/eliminate.h"

#include <limits.h>
#include <stdlib.h>

/* The pivot that can add the fewest new entries (Markowitz 1957). */
static int next_pivot(const expr *matrix, const bool *is_done, int size)
{
    int best = 0, least_fill = INT_MAX;
    for (int k = 0; k < size; k++) {
        int in_row = 0, in_column = 0;
        for (int j = 0; j < size; j++) {
            in_row += j != k && !is_done[j] && matrix[k * size + j] != EXPR_ZERO;
            in_column += j != k && !is_done[j] && matrix[j * size + k] != EXPR_ZERO;
        }
        if (!is_done[k] && in_row * in_column < least_fill) {
            best = k;
            least_fill = in_row * in_column;
        }
    }
    return best;
}

static expr less_product(expr_graph *graph, expr from, expr a, expr b)
{
    return expr_subtract(graph, from, expr_multiply(graph, a, b));
}

/* Scales row k to a pivot of 1, and clears the pivot's column in the rows that are not done. */
static void clear_column(expr_graph *graph, expr *matrix, expr *x, const bool *is_done, int size,
                         int k)
{
    expr *top = matrix + (size_t)k * (size_t)size;
    const expr inverse = expr_divide(graph, EXPR_ONE, top[k]);
    top[k] = EXPR_ZERO;
    x[k] = expr_multiply(graph, x[k], inverse);
    for (int j = 0; j < size; j++)
        top[j] = expr_multiply(graph, top[j], inverse);
    for (int i = 0; i < size; i++) {
        expr *row = matrix + (size_t)i * (size_t)size;
        if (is_done[i] || row[k] == EXPR_ZERO)
            continue;
        for (int j = 0; j < size; j++)
            row[j] = less_product(graph, row[j], row[k], top[j]);
        x[i] = less_product(graph, x[i], row[k], x[k]);
        row[k] = EXPR_ZERO;
    }
}

void eliminate(expr_graph *graph, expr *matrix, expr *x, int size)
{
    int *order = walk_allocate(graph, size, sizeof *order);
    bool *is_done = walk_allocate(graph, size, sizeof *is_done);
    for (int n = 0; order && is_done && n < size; n++) {
        order[n] = next_pivot(matrix, is_done, size);
        is_done[order[n]] = true;
        clear_column(graph, matrix, x, is_done, size, order[n]);
    }
    for (int n = size - 1; order && is_done && n >= 0; n--)
        for (int j = 0, k = order[n]; j < size; j++)
            x[k] = less_product(graph, x[k], matrix[k * size + j], x[j]);
    free(order);
    free(is_done);
}
