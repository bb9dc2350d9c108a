/* Slices of the free calcium, the SR and the dye, for the report and for frames. */
#ifndef SPARKS_SLICES_H
#define SPARKS_SLICES_H

#include "sparks/fields.h"

enum { SLICE_SPECIES = 3, SLICE_MOST_CELLS = 256 /* along an axis; of more, only some are kept */ };

/* One along the cell through the line scan, and one across it through the nearest plane's cleft,
 * or for the SR its junction. */
typedef enum { SLICE_ALONG, SLICE_ACROSS, SLICE_VIEWS } slice_view;

typedef struct {
    float values[SLICE_VIEWS][SLICE_SPECIES]
                [SLICE_MOST_CELLS * SLICE_MOST_CELLS]; /* NaN where there is none */
} spark_slices;

/* Collective. */
myo_status slices_take(const spark_fields *fields, int64_t step, spark_slices *out,
                       myo_error *error);

/* The pixels of a picture along an axis. */
static inline int64_t slice_pixels(const spark_plan *plan, int axis)
{
    return plan->box.voxels[axis] < SLICE_MOST_CELLS ? plan->box.voxels[axis] : SLICE_MOST_CELLS;
}

/* The axis beside x. */
static inline int slice_axis(slice_view view)
{
    return view == SLICE_ALONG ? 2 : 1;
}

/* Interpolates a slice onto even pixels, x fastest. */
void slices_draw(const spark_plan *plan, const spark_slices *self, slice_view view, int index,
                 float *pixels);

/* NULL if there is no plane. */
const spark_plane *slices_plane(const spark_plan *plan);

#endif
