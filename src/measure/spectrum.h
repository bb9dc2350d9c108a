/* The power spectrum and the dominant frequency of evenly sampled signals. */
#ifndef MEASURE_SPECTRUM_H
#define MEASURE_SPECTRUM_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    double low_Hz, high_Hz;
} spectrum_band;

/* From a slow human heart to fibrillation in a mouse. */
#define SPECTRUM_CARDIAC_BAND ((spectrum_band){0.5, 60})

/* Serves any number of signals of one length, on one thread at a time. Zero is the empty one. */
typedef struct {
    int64_t samples;
    spectrum_band band; /* as asked, but from two cycles in the signal to half the sampling rate */

    /* Of the latest signal, at 0, bin_Hz, 2 bin_Hz, ... A sine of amplitude A peaks at A^2 / 2. */
    double *power;
    int64_t bins;
    double bin_Hz;

    double *window, *cosines, *sines, *real, *imaginary;
    int64_t *shuffled;
} spectrum;

/* Signals are padded with zeros to at least `padding` times their length. 1 is enough for the
 * dominant frequency, and 8 draws a smooth curve. It needs spectrum_free also after a failure. */
myo_status spectrum_start(spectrum *self, int64_t samples, double every_ms, spectrum_band band,
                          int padding, myo_error *error);
double spectrum_bytes(int64_t samples, int padding);

/* Takes the mean from signal[0], signal[stride], ..., applies a Hann window, and fills `power`.
 * Returns the frequency of the highest peak in the band, refined between bins. That is NaN if the
 * signal spans no more than `flat`, is not finite, has under 8 samples, is stronger below the band,
 * or has no peak in it of a hundredth of its greatest power. */
double spectrum_dominant_Hz(spectrum *self, const float *signal, int64_t stride, double flat);

void spectrum_free(spectrum *self);

#endif
