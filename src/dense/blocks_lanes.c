/* A tile of C stays in registers, a panel of A in the first cache, and a block of B in the second.
 * Ragged edges are padded with zeros as the factors are packed. */
#include "dense/blocks.h"

#include <string.h>

#include "lane/lane.h"

/* The sums, a row of B and an entry of A fill 15 of AVX2's 16 registers, 27 of AVX-512's 32, and
 * 29 of NEON's 32. */
enum {
    ROWS = LANE_FLOATS == 16 ? 12 : 6,
    VECTORS = LANE_FLOATS >= 8 ? 2 : 4,
    COLUMNS = VECTORS * LANE_FLOATS
};
_Static_assert(GEMM_ROW_UNIT % ROWS == 0 && GEMM_COLUMN_UNIT % COLUMNS == 0 &&
                   GEMM_BLOCK_ROWS % GEMM_ROW_UNIT == 0 &&
                   GEMM_BLOCK_COLUMNS % GEMM_COLUMN_UNIT == 0,
               "blocks hold whole tiles");

/* Rows stay rows, as the tile reads one entry at a time: the usual A needs only copying. */
static void pack_a(gemm_factor a, int64_t rows, int64_t depth, float *panel)
{
    if (a.column_step == 1)
        for (int64_t i = 0; i < rows; i++)
            memcpy(panel + i * GEMM_PITCH, a.values + i * a.row_step,
                   sizeof *panel * (size_t)depth);
    else
        for (int64_t l = 0; l < depth; l++)
            for (int64_t i = 0; i < rows; i++)
                panel[i * GEMM_PITCH + l] = a.values[l * a.column_step + i];
    for (int64_t i = rows; i < ROWS; i++)
        memset(panel + i * GEMM_PITCH, 0, sizeof *panel * (size_t)depth);
}

/* Rows [first, depth) of one panel, entry by entry. */
static void pack_b_edge(gemm_factor b, int64_t first, int64_t depth, int64_t columns, float *panel)
{
    for (int64_t l = first; l < depth; l++)
        for (int64_t j = 0; j < COLUMNS; j++)
            panel[l * COLUMNS + j] = j < columns ? b.values[l * b.row_step + j * b.column_step] : 0;
}

/* A few rows at a time, so that both the reads and the writes run on. */
static void pack_b_from_rows(gemm_factor b, int64_t depth, int64_t columns, float *block)
{
    enum { ROWS_AT_ONCE = 8 };
    for (int64_t first = 0; first < depth; first += ROWS_AT_ONCE)
        for (int64_t j = 0; j < columns; j += COLUMNS)
            for (int64_t l = first; l < lesser(first + ROWS_AT_ONCE, depth); l++)
#pragma GCC unroll 16
                for (int64_t v = 0; v < COLUMNS; v += LANE_FLOATS)
                    v_store(block + j * depth + l * COLUMNS + v,
                            v_load(b.values + l * b.row_step + j + v));
}

static void pack_b_from_columns(gemm_factor b, int64_t depth, float *panel)
{
    const int64_t whole = depth - depth % LANE_FLOATS;
    for (int64_t j = 0; j < COLUMNS; j += LANE_FLOATS)
        for (int64_t l = 0; l < whole; l += LANE_FLOATS) {
            vfloat square[LANE_FLOATS];
#pragma GCC unroll 16
            for (int i = 0; i < LANE_FLOATS; i++)
                square[i] = v_load(b.values + (j + i) * b.column_step + l);
            v_transpose(square);
#pragma GCC unroll 16
            for (int i = 0; i < LANE_FLOATS; i++)
                v_store(panel + (l + i) * COLUMNS + j, square[i]);
        }
    pack_b_edge(b, whole, depth, COLUMNS, panel);
}

/* Into panels of `depth` rows by COLUMNS. */
static void pack_b(gemm_factor b, int64_t depth, int64_t columns, float *block)
{
    const int64_t whole = columns - columns % COLUMNS;
    if (b.column_step == 1)
        pack_b_from_rows(b, depth, whole, block);
    else
        for (int64_t j = 0; j < whole; j += COLUMNS)
            pack_b_from_columns(gemm_factor_from(b, 0, j), depth, block + j * depth);
    if (whole < columns)
        pack_b_edge(gemm_factor_from(b, 0, whole), 0, depth, columns - whole,
                    block + whole * depth);
}

/* What the tiles of one stretch of the inner dimension share. */
typedef struct {
    int64_t depth;
    float alpha, beta;
} stretch;

/* Not inlined, so that the sums have the registers to themselves. */
static __attribute__((noinline)) void multiply_tile(const stretch *part, const float *a,
                                                    const float *b, float *c, int64_t c_row_step)
{
    vfloat sums[ROWS][VECTORS];
#pragma GCC unroll 16
    for (int i = 0; i < ROWS; i++) {
        __builtin_prefetch(c + i * c_row_step);
        __builtin_prefetch(c + i * c_row_step + COLUMNS / 2);
        __builtin_prefetch(c + i * c_row_step + COLUMNS - 1);
#pragma GCC unroll 16
        for (int v = 0; v < VECTORS; v++)
            sums[i][v] = (vfloat){0};
    }
    const float *const end = a + part->depth;
#pragma GCC unroll 4
    for (; a < end; a++, b += COLUMNS) {
        vfloat row[VECTORS];
#pragma GCC unroll 16
        for (int64_t v = 0; v < VECTORS; v++)
            row[v] = v_load(b + v * LANE_FLOATS);
#pragma GCC unroll 16
        for (int64_t i = 0; i < ROWS; i++)
#pragma GCC unroll 16
            for (int v = 0; v < VECTORS; v++)
                sums[i][v] = v_fma(row[v], a[i * GEMM_PITCH], sums[i][v]);
    }
    const float alpha = part->alpha, beta = part->beta;
#pragma GCC unroll 16
    for (int i = 0; i < ROWS; i++)
#pragma GCC unroll 16
        for (int64_t v = 0; v < VECTORS; v++) {
            float *to = c + i * c_row_step + v * LANE_FLOATS;
            v_store(to,
                    beta == 0 ? sums[i][v] * alpha : v_fma(sums[i][v], alpha, v_load(to) * beta));
        }
}

static void multiply_ragged_tile(const stretch *part, const float *a, const float *b, float *c,
                                 int64_t c_row_step, int64_t rows, int64_t columns)
{
    float tile[ROWS * COLUMNS] = {0};
    const size_t bytes = sizeof *c * (size_t)columns;
    for (int64_t i = 0; part->beta != 0 && i < rows; i++)
        memcpy(tile + i * COLUMNS, c + i * c_row_step, bytes);
    multiply_tile(part, a, b, tile, COLUMNS);
    for (int64_t i = 0; i < rows; i++)
        memcpy(c + i * c_row_step, tile + i * COLUMNS, bytes);
}

static void multiply_panel(const stretch *part, const float *panel, const float *block, float *c,
                           int64_t c_row_step, int64_t rows, int64_t columns)
{
    for (int64_t j = 0; j < columns; j += COLUMNS)
        if (rows == ROWS && j + COLUMNS <= columns)
            multiply_tile(part, panel, block + j * part->depth, c + j, c_row_step);
        else
            multiply_ragged_tile(part, panel, block + j * part->depth, c + j, c_row_step, rows,
                                 lesser(COLUMNS, columns - j));
}

/* Rows [top, bottom) of C gain the stretch that begins at `first`. A panel of A is packed just
 * before its first use. */
static void multiply_stretch(const gemm_product *p, int64_t top, int64_t bottom, int64_t first,
                             float *room)
{
    const stretch part = {lesser(GEMM_DEPTH, p->k - first), p->alpha, first == 0 ? p->beta : 1};
    float *const panels = room + gemm_b_floats(p->n);
    const int64_t kept_pitch = p->n > GEMM_BLOCK_COLUMNS ? GEMM_PITCH : 0;
    for (int64_t j = 0; j < p->n; j += GEMM_BLOCK_COLUMNS) {
        const int64_t columns = lesser(GEMM_BLOCK_COLUMNS, p->n - j);
        pack_b(gemm_factor_from(p->b, first, j), part.depth, columns, room);
        for (int64_t i = top; i < bottom; i += ROWS) {
            const int64_t rows = lesser(ROWS, bottom - i);
            float *panel = panels + (i - top) * kept_pitch;
            if (j == 0)
                pack_a(gemm_factor_from(p->a, i, first), rows, part.depth, panel);
            multiply_panel(&part, panel, room, p->c + i * p->c_row_step + j, p->c_row_step, rows,
                           columns);
        }
    }
}

void LANE_NAME(gemm_kernel)(const gemm_product *product, float *room)
{
    for (int64_t top = 0; top < product->m; top += GEMM_BLOCK_ROWS)
        for (int64_t first = 0; first < product->k; first += GEMM_DEPTH)
            multiply_stretch(product, top, lesser(top + GEMM_BLOCK_ROWS, product->m), first, room);
}
