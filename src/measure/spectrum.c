#include "measure/spectrum.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SAMPLES = 8 };

static const double pi = 3.14159265358979323846;

/* Well above the window's side lobes, which reach 0.0007. */
static const double least_peak_share = 0.01;

/* A real signal is transformed as half as many complex numbers. */
static int64_t pair_count(int64_t samples, int padding)
{
    int64_t pairs = LEAST_SAMPLES / 2;
    while (2 * pairs < samples * padding)
        pairs *= 2;
    return pairs;
}

double spectrum_bytes(int64_t samples, int padding)
{
    return (double)sizeof(double) * (double)(samples + 6 * (pair_count(samples, padding) + 1));
}

myo_status spectrum_start(spectrum *self, int64_t samples, double every_ms, spectrum_band band,
                          int padding, myo_error *error)
{
    const int64_t pairs = pair_count(samples, padding), bins = pairs + 1;
    const double rate_Hz = 1000 / every_ms;
    *self = (spectrum){.samples = samples,
                       .band = {fmax(band.low_Hz, 2 * rate_Hz / fmax((double)samples, 1)),
                                fmin(band.high_Hz, rate_Hz / 2)},
                       .bins = bins,
                       .bin_Hz = rate_Hz / (double)(2 * pairs)};
    self->power = calloc((size_t)(5 * bins + samples), sizeof *self->power);
    self->shuffled = calloc((size_t)pairs, sizeof *self->shuffled);
    if (!self->power || !self->shuffled)
        return FAIL_NO_MEMORY(error);
    self->cosines = self->power + bins;
    self->sines = self->cosines + bins;
    self->real = self->sines + bins;
    self->imaginary = self->real + bins;
    self->window = self->imaginary + bins;
    for (int64_t i = 0; i < samples; i++)
        self->window[i] = (1 - cos(2 * pi * ((double)i + 0.5) / (double)samples)) / (double)samples;
    for (int64_t k = 0; k < bins; k++) {
        self->cosines[k] = cos(pi * (double)k / (double)pairs);
        self->sines[k] = -sin(pi * (double)k / (double)pairs);
    }
    for (int64_t i = 1; i < pairs; i++)
        self->shuffled[i] = self->shuffled[i / 2] / 2 + i % 2 * (pairs / 2);
    return MYO_OK;
}

/* Puts the windowed signal in the order of reversed bits, unless it has no spectrum. */
static bool load(spectrum *self, const float *signal, int64_t stride, double flat)
{
    double mean = 0;
    float low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < self->samples; i++) {
        const float value = signal[i * stride];
        mean += value * self->window[i];
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    if (self->samples < LEAST_SAMPLES || !isfinite(mean) || (double)high - low <= flat)
        return false;
    memset(self->real, 0, sizeof(double) * (size_t)self->bins);
    memset(self->imaginary, 0, sizeof(double) * (size_t)self->bins);
    for (int64_t i = 0; i < self->samples; i++)
        (i % 2 ? self->imaginary : self->real)[self->shuffled[i / 2]] =
            (signal[i * stride] - mean) * self->window[i];
    return true;
}

/* Cooley and Tukey's, in place. */
static void transform(spectrum *self)
{
    const int64_t pairs = self->bins - 1;
    double *restrict re = self->real, *restrict im = self->imaginary;
    for (int64_t half = 1; half < pairs; half *= 2) {
        const int64_t turn = pairs / half;
        for (int64_t k = 0; k < half; k++) {
            const double c = self->cosines[k * turn], s = self->sines[k * turn];
            for (int64_t a = k, b = k + half; a < pairs; a += 2 * half, b += 2 * half) {
                const double x = re[b] * c - im[b] * s, y = re[b] * s + im[b] * c;
                re[b] = re[a] - x;
                im[b] = im[a] - y;
                re[a] += x;
                im[a] += y;
            }
        }
    }
}

/* Parts the transforms of the even and the odd samples, and joins them. Returns the greatest. */
static double fill_power(spectrum *self)
{
    const int64_t pairs = self->bins - 1;
    double *re = self->real, *im = self->imaginary, greatest = 0;
    re[pairs] = re[0];
    im[pairs] = im[0];
    for (int64_t k = 0; k <= pairs; k++) {
        const double odd_x = im[k] + im[pairs - k], odd_y = re[pairs - k] - re[k];
        const double x = re[k] + re[pairs - k] + odd_x * self->cosines[k] - odd_y * self->sines[k];
        const double y = im[k] - im[pairs - k] + odd_x * self->sines[k] + odd_y * self->cosines[k];
        self->power[k] = (x * x + y * y) / 2;
        greatest = self->power[k] > greatest ? self->power[k] : greatest;
    }
    return greatest;
}

double spectrum_dominant_Hz(spectrum *self, const float *signal, int64_t stride, double flat)
{
    if (!load(self, signal, stride, flat)) {
        memset(self->power, 0, sizeof(double) * (size_t)self->bins);
        return NAN;
    }
    transform(self);
    const double *power = self->power, least = least_peak_share * fill_power(self);
    double best_Hz = NAN, best_height = -INFINITY;
    for (int64_t k = 1; k < self->bins - 1; k++) {
        if (power[k] < least || power[k] <= power[k - 1] || power[k] < power[k + 1])
            continue;
        /* The window's peak is nearly Gaussian, so a parabola fits its logarithm. The floor keeps
         * an empty neighbour from lifting the parabola. */
        const double before = log(fmax(power[k - 1] / power[k], 0.02));
        const double after = log(fmax(power[k + 1] / power[k], 0.02));
        const double shift = before + after < 0 ? (before - after) / (2 * (before + after)) : 0;
        const double height = log(power[k]) + (after - before) * shift / 4;
        const double Hz = ((double)k + shift) * self->bin_Hz;
        if (height > best_height && Hz >= self->band.low_Hz && Hz <= self->band.high_Hz) {
            best_height = height;
            best_Hz = Hz;
        }
    }
    /* Else a rhythm too slow for the record would be given the frequency of a harmonic. */
    for (int64_t k = 0; k < self->bins && (double)k * self->bin_Hz < self->band.low_Hz; k++)
        if (log(power[k]) > best_height)
            return NAN;
    return best_Hz;
}

void spectrum_free(spectrum *self)
{
    free(self->power);
    free(self->shuffled);
    *self = (spectrum){0};
}
