/* What a tissue is made of, and what each of its regions did, for the summary and the report. */
#ifndef TISSUE_MAKEUP_H
#define TISSUE_MAKEUP_H

#include "tissue/plan.h"
#include "tissue/tissue_results.h"

static inline double makeup_myocytes_per_node(const grid *box, const cells *batch)
{
    return box->spacing_mm * box->spacing_mm * box->spacing_mm / batch->cell_volume_mm3;
}

/* Collective. Fills an entry for each of the study's regions. */
myo_status makeup_measure_regions(const tissue_plan *plan, const activation_map *map,
                                  region_results *out, myo_error *error);

/* The study's own model. */
void makeup_summarise_model(const tissue_results *results, summary_map out);

/* The tissue's size, matter, tuned diffusivities and regions. */
void makeup_summarise(const tissue_results *results, summary_map out);

#endif
