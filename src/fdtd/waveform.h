/* The course in time that all sources share. */
#ifndef FDTD_WAVEFORM_H
#define FDTD_WAVEFORM_H

#include "formats/keys.h"

typedef enum { WAVE_PULSE, WAVE_BURST, WAVE_GAUSSIAN, WAVE_SINE } wave_shape;

typedef struct {
    int shape;
    double Hz, width_s;
} waveform;

/* `usual_Hz` is for one that names neither frequency nor width; or 0. */
myo_status waveform_read(doc_node *map, double usual_Hz, double dt_s, waveform *out,
                         myo_error *error);
void waveform_describe(text *out);

double waveform_at(const waveform *self, double seconds);

/* When it is over; infinite for a sine. */
double waveform_end_s(const waveform *self);

/* Above this, its spectrum is under 1e-5 of its peak. */
double waveform_top_Hz(const waveform *self);

/* Its spectrum's share of the peak. */
double waveform_strength(const waveform *self, double Hz);

#endif
