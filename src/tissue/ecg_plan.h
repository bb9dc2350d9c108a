/* What the study's `ecg` asks for. */
#ifndef TISSUE_ECG_PLAN_H
#define TISSUE_ECG_PLAN_H

#include "measure/twelve_leads.h"
#include "solver/timeline.h"
#include "tissue/ecg_map_plan.h"

enum {
    ECG_MAX_ELECTRODES = 256, /* that a study names; as many leads */
    ECG_MAX_NAME_LENGTH = 64,
    ECG_ELECTRODE_ROOM = ECG_MAX_ELECTRODES + STANDARD_ELECTRODES,
    ECG_LEAD_ROOM = ECG_MAX_ELECTRODES + STANDARD_LEADS,
    ECG_CHANNEL_ROOM = ECG_LEAD_ROOM + ECG_ELECTRODE_ROOM
};

typedef struct {
    char text[ECG_MAX_NAME_LENGTH + sizeof "_electrode_mV"];
} ecg_column;

/* The channels are the leads, and then the electrodes. Names belong to the study, or are static. */
typedef struct {
    int64_t every;       /* in steps; 0 if there is no ECG */
    double K_ms_per_mm2; /* from a lead field's integral to mV */
    int electrode_count, lead_count;
    int standard_count; /* the first leads are the standard ones: 0, 6 or 12 */
    const char *electrode_names[ECG_ELECTRODE_ROOM];
    lead_point points[ECG_ELECTRODE_ROOM];
    ecg_lead leads[ECG_LEAD_ROOM];
    ecg_map_plan map;
} ecg_plan;

/* `out` must be zero. */
myo_status ecg_plan_read(doc_node *root, const geometry *tissue, const timeline *time,
                         ecg_plan *out, myo_error *error);

static inline int ecg_channel_count(const ecg_plan *plan)
{
    return plan->lead_count + plan->electrode_count;
}

static inline const char *ecg_channel_name(const ecg_plan *plan, int channel)
{
    return channel < plan->lead_count ? plan->leads[channel].name
                                      : plan->electrode_names[channel - plan->lead_count];
}

/* NAME_mV; but NAME_electrode_mV for an electrode that has a lead's name, as V1 has. */
ecg_column ecg_channel_column(const ecg_plan *plan, int channel);

#endif
