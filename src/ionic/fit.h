/* A model's functions of the voltage, as straight pieces. All of them stand in one row for each
 * piece, so a cell reads a few cache lines and needs no exp. */
#ifndef IONIC_FIT_H
#define IONIC_FIT_H

#include "compiler/formula.h"

/* A row holds, for each `width` functions, their values at the piece's low end and then their
 * rises over it. Where the fit does not hold the first value is NaN, as in the first and last rows,
 * which stand for all voltages beyond. */
typedef struct {
    float *rows;
    int row_count, row_floats, width;
    double low_mV, piece_mV;
} voltage_fit;

/* The height of a beat. One that failed to fire says little, so a voltage that is not scaled to a
 * small range gets at least a usual height. */
double fit_span_mV(double low_mV, double high_mV);

/* Fits the results of the formula around the voltages of a beat, for vectors of `width` floats.
 * The caller frees the rows. */
myo_status fit_make(const formula *functions, int count, double low_mV, double high_mV, int width,
                    voltage_fit *out, myo_error *error);

#endif
