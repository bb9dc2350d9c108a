/* The blocks of a matrix product, and the kernel that works through them. */
#ifndef DENSE_BLOCKS_H
#define DENSE_BLOCKS_H

#include "base/bounds.h"
#include "dense/gemm.h"

enum {
    /* Multiples of the sides of every instruction set's tile. */
    GEMM_ROW_UNIT = 12,
    GEMM_COLUMN_UNIT = 32,

    GEMM_DEPTH = 256,         /* the longest stretch; changing it changes the bits */
    GEMM_BLOCK_ROWS = 2052,   /* of A, for the last cache */
    GEMM_BLOCK_COLUMNS = 256, /* of B, for the second */

    /* Between packed rows of A. The extra line spreads them over the first cache's sets. */
    GEMM_PITCH = GEMM_DEPTH + 16
};

/* The room holds a block of B, and then one of A. */
static inline int64_t gemm_b_floats(int64_t n)
{
    return GEMM_DEPTH *
           lesser(groups_of(n, GEMM_COLUMN_UNIT) * GEMM_COLUMN_UNIT, GEMM_BLOCK_COLUMNS);
}

/* With a single block of columns, a panel of A is used once, and the next takes its place. */
static inline int64_t gemm_a_floats(int64_t m, int64_t n)
{
    const int64_t most = n > GEMM_BLOCK_COLUMNS ? GEMM_BLOCK_ROWS : GEMM_ROW_UNIT;
    return GEMM_PITCH * lesser(groups_of(m, GEMM_ROW_UNIT) * GEMM_ROW_UNIT, most);
}

/* The factor from entry (row, column) on. */
static inline gemm_factor gemm_factor_from(gemm_factor whole, int64_t row, int64_t column)
{
    whole.values += row * whole.row_step + column * whole.column_step;
    return whole;
}

/* No size is 0. */
typedef void gemm_kernel(const gemm_product *product, float *room);
ISA_DECLARE(gemm_kernel, gemm_kernel);

#endif
