/* What the functions that src/kernel/emitter.c writes mean on a device, where a vector is one cell.
 * The states are laid out as on a processor, and the exchange is the cell's own. */
#ifndef LANE_GENERATED_GPU_H
#define LANE_GENERATED_GPU_H

#include "lane/maths.h"

/* Eight fitted functions over one piece of the voltage; a device loads four floats at a time. */
typedef struct __attribute__((aligned(16))) {
    float values[8], rises[8];
} fitted_batch;

/* Where a cell finds its fitted functions. */
typedef struct {
    GPU_GLOBAL const fitted_batch *row; /* NULL where the fit does not hold */
    const float *exact;                 /* in its place */
    float part;                         /* of the way across the piece */
} row_places;

#define CELL_FUNCTION(name, type)                                                                  \
    LANE_INLINE void name(GPU_GLOBAL const type *restrict constants,                               \
                          GPU_GLOBAL const type *restrict moment,                                  \
                          GPU_GLOBAL type *restrict states, type *exchange, row_places rows)

#define row_places_at(rows, starts) (rows)

LANE_INLINE void read_fitted(row_places cell, int first, float *values)
{
    if (cell.row) {
        const fitted_batch batch = cell.row[first / 8];
#pragma unroll
        for (int k = 0; k < 8; k++)
            values[k] = v_fma(cell.part, batch.rises[k], batch.values[k]);
    } else {
#pragma unroll
        for (int k = 0; k < 8; k++)
            values[k] = cell.exact[first + k] + 0.0f; /* as a piece that has no rise */
    }
}

#define READ_FITTED(first) read_fitted(places, first, fitted + (first))
#define UNIFORM(number) (number)

/* They must serve every address space. */
#define v_load_float v_load
#define v_load_double v_load
#define v_store_float v_store
#define v_store_double v_store

#endif
