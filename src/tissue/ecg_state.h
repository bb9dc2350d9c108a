/* What an ECG holds, for the files that record it and report on it. */
#ifndef TISSUE_ECG_STATE_H
#define TISSUE_ECG_STATE_H

#include "formats/csv.h"
#include "measure/history.h"
#include "tissue/ecg.h"
#include "tissue/ecg_map.h"

enum { ECG_KEPT_SAMPLES = 16384, ECG_SPECTRUM_PADDING = 8 };

struct ecg {
    ecg_plan plan;
    const partition *part;
    const timeline *time;
    lead_field field;

    int64_t samples; /* taken so far; sample i is at step i * plan.every */
    double latest_mV[ECG_CHANNEL_ROOM], least_mV[ECG_CHANNEL_ROOM], greatest_mV[ECG_CHANNEL_ROOM];

    /* The last `kept` samples of each channel, twice over, so that they always lie in a row. */
    float *recent_mV;
    int64_t kept;

    trace_history whole; /* of the channel ecg_rhythm_channel */
    csv_table table;     /* on the first rank */

    ecg_map map;
};

/* Lead II if there is one. */
static inline int ecg_rhythm_channel(const ecg_plan *plan)
{
    return plan->standard_count > 0 ? 1 : 0;
}

/* The last `count` samples of a channel; no more than have been taken and kept. */
static inline const float *ecg_recent(const ecg *self, int channel, int64_t count)
{
    return self->recent_mV + 2 * self->kept * channel + (self->samples - count) % self->kept;
}

#endif
