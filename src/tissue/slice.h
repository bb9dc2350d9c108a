/* A plane through tissue as a full rectangle of points, for pictures. A plane with more nodes than
 * a picture has pixels gives a point to every few. */
#ifndef TISSUE_SLICE_H
#define TISSUE_SLICE_H

#include "measure/plane.h"
#include "report/report.h"
#include "tissue/facts.h"

enum { SLICE_LONGEST_SIDE = 1024 };

/* The arrays have an entry for each point, row by row. Zero is the empty one. */
typedef struct {
    int64_t size[2], merged[2]; /* in points; and the nodes to a point */
    int64_t *nodes;             /* the nearest muscle node in the plane; -1 if it has none */
    uint8_t *kinds;             /* a report_ground_kind */
    uint8_t *zones;             /* 1 + the last region that holds that node */
} tissue_slice;

/* Whether it is more than a box of muscle with no regions. */
static inline bool slice_has_ground(const geometry *tissue)
{
    return !body_is_box(&tissue->body) || tissue->region_count > 0;
}

double slice_bytes(const grid_plane *view);

/* Within facts_enquire. `out` needs slice_free also after a failure. */
myo_status slice_make(const node_facts *facts, const grid_plane *view, tissue_slice *out,
                      myo_error *error);

/* The nearest muscle to node (i, j) of the plane. */
static inline int64_t slice_node_at(const tissue_slice *self, int64_t i, int64_t j)
{
    return self->nodes[i / self->merged[0] + j / self->merged[1] * self->size[0]];
}

static inline report_ground slice_ground(const tissue_slice *self)
{
    return (report_ground){self->kinds, self->zones, {self->size[0], self->size[1]}};
}

void slice_free(tissue_slice *self);

#endif
