/* The parts of the report of a cell or tissue run, which tissue_report puts in order. */
#ifndef TISSUE_TISSUE_REPORT_H
#define TISSUE_TISSUE_REPORT_H

#include <math.h>

#include "tissue/tissue_results.h"

/* How many of the maps of activation, repolarisation and APD have anything to show: 1 or 3. */
static inline int tissue_report_map_count(const tissue_results *results)
{
    return results->has_APD ? 3 : 1;
}

/* The maps: curves for a cable, images for a sheet or a slab. A slab's further cuts of the
 * activation map then fill a row of their own. */
myo_status tissue_report_maps(const tissue_results *results, report *page, report_width width,
                              myo_error *error);

/* One figure, half a row wide: the movie, or for a cable a picture of space and time. */
myo_status tissue_report_movie(const tissue_results *results, report *page, myo_error *error);

/* The section for a run that had tips: the movie, their paths and their count. */
myo_status tissue_report_spirals(const tissue_results *results, report *page, myo_error *error);

/* The probes' voltages, as one figure. */
void tissue_report_voltage(const tissue_results *results, report *page, report_width width);

/* The sections on calcium, currents and concentrations, for each model that has a probe. */
myo_status tissue_report_traces(const tissue_results *results, report *page, myo_error *error);

/* The section on beats: how they change, and their table. */
myo_status tissue_report_beats(const tissue_results *results, report *page, myo_error *error);

/* The index of one of the model's beat measures, or -1. */
int tissue_report_measure(const cells *batch, const char *key);

/* From the outer edge of the first node to that of the last. */
report_axis tissue_report_axis(const grid *box, int axis);

typedef struct {
    char text[96];
} plane_title;

/* For a slab it says which plane is shown. */
plane_title tissue_report_title(const char *what, const grid *box, const grid_plane *view);

/* The last frame if waves still turn in it, or else the one with the most contrast. */
int tissue_report_still_frame(const tissue_results *results);

/* The map of a sheet or a slab, half a row wide; and what a solid anatomy's shares with it. The
 * axis spans at least a tenth of the median, so that one rhythm looks even. */
void tissue_report_frequency(const tissue_results *results, report *page);
plane_title tissue_report_frequency_caption(const tissue_results *results);
report_axis tissue_report_frequency_axis(const tissue_results *results);

/* The sections on the voltage, the ECG and the maps, for tissue that suits a portrait. */
myo_status tissue_report_heart(const tissue_results *results, report *page, myo_error *error);

static inline number_text tissue_report_level(double mV)
{
    return report_number(mV, mV == round(mV) ? 0 : 2);
}

static inline report_axis tissue_report_time(const tissue_results *results)
{
    return (report_axis){"Time", "ms", 0, fmax(results->time_ms, results->dt_ms)};
}

/* A probe's name in a legend; NULL where the only probe is the cell itself. */
static inline const char *probe_label(const tissue_results *results, int probe)
{
    return results->single_cell ? NULL : results->probes[probe].name;
}

static inline int plotted_probes(const tissue_results *results)
{
    return results->probe_count < REPORT_MAX_SERIES ? results->probe_count : REPORT_MAX_SERIES;
}

#endif
