/* A plane through tissue that has holes, scar or regions, as a full rectangle of points. */
#ifndef TISSUE_SLICE_H
#define TISSUE_SLICE_H

#include "measure/plane.h"
#include "report/report.h"
#include "tissue/geometry.h"

enum { SLICE_FAR = 255, SLICE_BYTES_PER_POINT = sizeof(int64_t) + 3 };

/* The arrays have an entry for each point, row by row. Zero is the empty one. */
typedef struct {
    int64_t size[2];
    int64_t *nodes;     /* the nearest muscle node in the plane; -1 if it has none */
    uint8_t *distances; /* to that, in steps along the axes, up to SLICE_FAR */
    uint8_t *kinds;     /* a report_ground_kind */
    uint8_t *zones;     /* 1 + the last region that holds that node */
} tissue_slice;

/* A plain box, or NULL, can be read in place. */
static inline bool slice_is_needed(const geometry *tissue)
{
    return tissue && (!body_is_box(&tissue->body) || tissue->region_count > 0);
}

/* `out` needs slice_free also after a failure. */
myo_status slice_make(const geometry *tissue, const grid_plane *view, tissue_slice *out,
                      myo_error *error);

/* Each point takes its node's value, or NaN if that is further than `reach`. */
void slice_gather(const tissue_slice *self, const double *values, int reach, double *out);

static inline report_ground slice_ground(const tissue_slice *self)
{
    return (report_ground){self->kinds, self->zones, {self->size[0], self->size[1]}};
}

void slice_free(tissue_slice *self);

#endif
