/* The parts of the report of a cell or tissue run, which tissue_report puts in order. */
#ifndef TISSUE_TISSUE_REPORT_H
#define TISSUE_TISSUE_REPORT_H

#include "tissue/tissue_results.h"

/* The activation map: a curve for a cable, an image for a sheet, three cuts for a slab. Its first
 * figure is half a row wide, and any others fill a row of their own. */
myo_status tissue_report_activation(const tissue_results *results, report *page, myo_error *error);

/* The section on beats: how they change, and their table. */
myo_status tissue_report_beats(const tissue_results *results, report *page, myo_error *error);

/* The index of one of the model's beat measures, or -1. */
int tissue_report_measure(const cells *batch, const char *key);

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
