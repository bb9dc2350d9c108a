/* What the study's `ecg.map` asks for: a grid of electrodes, around the chest or in a plane. */
#ifndef TISSUE_ECG_MAP_PLAN_H
#define TISSUE_ECG_MAP_PLAN_H

#include "measure/twelve_leads.h"
#include "tissue/geometry.h"

enum { ECG_MAP_MAX_ELECTRODES = 4096 };

/* Electrodes are numbered row by row, from the lower left. */
typedef struct {
    int columns, rows; /* 0 if there is no map */
    bool is_plane;
    lead_point corners[3]; /* of a plane: lower left, lower right, upper left */
    chest_frame chest;     /* and the rest, of a vest */
    double radius_mm, height_mm;
} ecg_map_plan;

/* `out` must be zero. `key` may be NULL. */
myo_status ecg_map_plan_read(doc_node *key, const geometry *tissue, ecg_map_plan *out,
                             myo_error *error);

static inline int ecg_map_count(const ecg_map_plan *plan)
{
    return plan->columns * plan->rows;
}

lead_point ecg_map_electrode(const ecg_map_plan *plan, int electrode);

/* Writes the keys as Markdown. */
void ecg_map_describe(text *out);

#endif
