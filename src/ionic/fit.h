/* A model's functions of the voltage, as straight pieces. All of them stand in one row for each
 * piece, so a cell reads a few cache lines and needs no exp. */
#ifndef IONIC_FIT_H
#define IONIC_FIT_H

#include "compiler/formula.h"

/* The rows are those of lane/rows.h. Where the fit does not hold the first value is NaN, as in the
 * first and last rows, which stand for all voltages beyond. Spare rows follow, for the caller. */
typedef struct {
    float *rows;
    int row_count, row_floats, width;
    float rows_per_mV, zero_row;
    int first_sure_row, end_of_sure_rows; /* the longest run in which the fit holds */
} voltage_fit;

static inline float *fit_row(const voltage_fit *fit, int row)
{
    return fit->rows + (size_t)row * (size_t)fit->row_floats;
}

/* Of a function's value in a row. Its rise is `width` further on. */
static inline int fit_column(const voltage_fit *fit, int function)
{
    return function / fit->width * 2 * fit->width + function % fit->width;
}

/* Fits the results of the formula around the voltages of a beat, for vectors of `width` floats.
 * The caller frees the rows. */
myo_status fit_make(const formula *functions, int count, double low_mV, double span_mV, int width,
                    int spare_rows, voltage_fit *out, myo_error *error);

#endif
