/* The steady field at one frequency, and the power that it leaves in the materials. */
#ifndef FDTD_ABSORPTION_H
#define FDTD_ABSORPTION_H

#include "fdtd/fields.h"
#include "fdtd/spectra.h"

enum { SAR_MASSES = 2 }; /* 1 g and 10 g */

/* NaN if there is none. */
typedef struct {
    double W_per_kg;
    int64_t cell[3];
} sar_peak;

typedef struct {
    double watts, kg, peak_W_per_kg;
    int64_t cell_count;
} medium_uptake;

/* Zero is the empty one. Fields are multiplied by `scale`, for the study's `power`. Each rank has
 * the whole. */
typedef struct {
    double complex waveform_sum;
    double scale, source_watts, absorbed_watts;
    medium_uptake by_medium[MOST_MEDIA];
    sar_peak peak, averaged[SAR_MASSES];

    /* By cell, x fastest. The SAR is NaN where there is no density, and in the absorbing layers. */
    float *V_per_m, *W_per_kg;
    uint8_t *media;
} absorption;

/* For all of a study's frequencies. */
double absorption_bytes(const fdtd_plan *plan);

/* Collective. It needs absorption_free also after a failure. */
myo_status absorption_find(const yee_fields *fields, const sample_record *record, int frequency,
                           int threads, absorption *out, myo_error *error);
void absorption_free(absorption *self);

/* The size of the present E at a cell's centre. */
double fields_strength_at(const yee_fields *self, const int64_t cell[3]);

/* Fills `averaged` from the maps (averaging.c). */
myo_status absorption_average(const fdtd_plan *plan, int threads, absorption *self,
                              myo_error *error);

#endif
