/* Phase singularities in a plane: the points where an isoline of the voltage crosses the same
 * isoline of the look before (Fenton and Karma 1998). */
#ifndef MEASURE_SINGULARITIES_H
#define MEASURE_SINGULARITIES_H

#include "base/error.h"
#include "measure/plane.h"
#include "measure/voltage_scale.h"

enum { SINGULARITIES_MAX = 4096 };

typedef struct {
    double x_mm, y_mm; /* along the plane's two axes */
    int chirality;     /* +1 if the wave turns anticlockwise, from x towards y; else -1 */
} singularity;

typedef struct {
    grid box;
    grid_plane view;
    plane_share share;
    bool has_looked;
    double level;        /* of the isoline */
    float *now, *before; /* V less the level, over the rows that it reads; partial */
    uint8_t *sides;      /* two rows: which side of each isoline a node is on */
    singularity *list;   /* of the latest look */
    int count;
    bool saw_back; /* some node has fallen through the level since the look before */
} singularities;

/* For each point of the rank's rows. */
enum { SINGULARITIES_POINT_BYTES = 2 * sizeof(float) };
/* `share` is NULL for a process alone. */
myo_status singularities_start(singularities *self, const grid *box, const plane_share *share,
                               voltage_scale units, myo_error *error);

/* A square ends on the row after its own. */
static inline team_range singularities_read_rows(const singularities *self)
{
    return plane_rows_around(&self->view, self->share.rows, 0, 1);
}

/* Collective. Fills the list from the voltages in those rows. The first look finds none. */
myo_status singularities_find(singularities *self, const double *V_mV, myo_error *error);

/* Accepts a finder that is all zero, or that failed to start. */
void singularities_free(singularities *self);

#endif
