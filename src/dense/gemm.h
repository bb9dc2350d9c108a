/* The matrix product C = alpha A B + beta C in single precision, after Goto and van de Geijn 2008,
 * ACM TOMS 34:12.
 *
 * The inner dimension is cut into stretches that depend on its length alone. Within one, an entry
 * is a chain of fused multiply-adds in order. So its bits depend on neither the threads, the
 * instruction set, nor the other rows and columns. */
#ifndef DENSE_GEMM_H
#define DENSE_GEMM_H

#include <stddef.h>
#include <stdint.h>

#include "lane/isa.h"

/* Entry (i, j) is values[i * row_step + j * column_step]. One of the steps is 1. */
typedef struct {
    const float *values;
    int64_t row_step, column_step;
} gemm_factor;

/* A is m by k, B is k by n, and C is m by n with contiguous rows. */
typedef struct {
    int64_t m, n, k;
    float alpha, beta;
    gemm_factor a, b;
    float *c;
    int64_t c_row_step;
} gemm_product;

/* On up to `threads` threads. It fails only for want of memory, and then leaves C as it was. */
myo_status gemm_multiply(const gemm_product *product, lane_isa isa, int threads, myo_error *error);

/* The room that gemm_multiply_alone needs for these sizes or less: whole cache lines. */
size_t gemm_room_floats(int64_t m, int64_t n);

/* For one member of a team. `room` is aligned to a cache line. */
void gemm_multiply_alone(const gemm_product *product, lane_isa isa, float *room);

#endif
