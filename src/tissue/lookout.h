/* The voltages in the plane where tips are looked for, gathered row by row, for tissue in which
 * they cannot be read in place. Each rank has the rows that begin among its nodes. */
#ifndef TISSUE_LOOKOUT_H
#define TISSUE_LOOKOUT_H

#include "grid/halo.h"
#include "measure/plane.h"
#include "tissue/geometry.h"

enum { LOOKOUT_POINT_BYTES = sizeof(int64_t) + 2 * sizeof(double) };

/* Zero is the empty one. The arrays are partial, by point of the plane. */
typedef struct {
    grid_plane view;
    plane_share share;
    partition points;
    halo around;
    int64_t *nodes;    /* -1 where there is no muscle; NULL if the points are the nodes */
    double *taken_mV;  /* NaN there */
    double *filled_mV; /* NULL if there is muscle everywhere */
} lookout;

static inline bool lookout_is_needed(const geometry *tissue)
{
    return !body_is_box(&tissue->body) || tissue->matter || tissue->part.ranks;
}

/* Collective. It needs lookout_close also after a failure. */
myo_status lookout_open(lookout *self, const geometry *tissue, myo_error *error);
void lookout_close(lookout *self);

/* Collective. Gives the rank's rows and the next one. Tips are followed across specks of fibrosis,
 * but none is found within an obstacle: a point beside muscle has its voltage, and others NaN. */
myo_status lookout_gather(const lookout *self, const double *V_mV, const double **plane_mV,
                          myo_error *error);

#endif
