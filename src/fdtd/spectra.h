/* From the samples of probes and sources to phasors, impedances and resonances. Phasors go with
 * exp(+j w t), and are the peak response to sines of the sources' amplitudes. */
#ifndef FDTD_SPECTRA_H
#define FDTD_SPECTRA_H

#include <complex.h>
#include <math.h>

#include "fdtd/plan.h"

typedef struct {
    const fdtd_plan *plan;
    const double *values; /* the slots, step after step */
    int64_t steps;
} sample_record;

static inline double complex turn_at(double Hz, double seconds)
{
    return cos(TWO_PI * Hz * seconds) - I * sin(TWO_PI * Hz * seconds);
}

static inline double squared_size(double complex value)
{
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

/* The waveform's own Fourier sum, over so many steps. */
double complex spectra_of_waveform(const fdtd_plan *plan, double Hz, int64_t steps);

/* `waveform_sum` is that. */
double complex spectra_phasor(const sample_record *record, int slot, double Hz,
                              double complex waveform_sum);

/* What a source drives into the field. */
typedef struct {
    double complex volts, amperes;
} source_load;

source_load spectra_load(const sample_record *record, const edge_source *source, double Hz,
                         double complex waveform_sum);

static inline double load_watts(source_load load)
{
    return creal(load.volts * conj(load.amperes)) / 2;
}

/* What all but the loads deliver. */
double spectra_source_watts(const sample_record *record, double Hz, double complex waveform_sum);

/* The factor of the fields for the study's `power`: 1 without one, and NaN if the sources deliver
 * nothing that can be told from rounding. */
double spectra_scale(const sample_record *record, double Hz);

/* S11 of a port. */
static inline double load_reflection_dB(source_load load, double ohms)
{
    return 10 * log10(squared_size(load.volts - ohms * load.amperes) /
                      squared_size(load.volts + ohms * load.amperes));
}

enum { MOST_RESONANCES = 50 };

/* The power of E at all probes once the sources are over. Zero is the empty one. */
typedef struct {
    double *dB; /* below the greatest */
    int64_t bins;
    double bin_Hz;
    double Hz[MOST_RESONANCES], peak_dB[MOST_RESONANCES]; /* the lowest resonances */
    int count;
} ringing;

double ringing_bytes(const fdtd_plan *plan);

/* Its `dB` needs freeing also after a failure. */
myo_status ringing_find(const sample_record *record, ringing *out, myo_error *error);

#endif
