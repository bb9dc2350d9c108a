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
    bool has_looked;
    double level;        /* of the isoline */
    float *now, *before; /* V less the level, over the plane */
    uint8_t *sides;      /* two rows: which side of each isoline a node is on */
    singularity *list;   /* of the latest look */
    int count;
    bool saw_back; /* some node has fallen through the level since the look before */
} singularities;

double singularities_bytes(const grid *box);
myo_status singularities_start(singularities *self, const grid *box, voltage_scale units,
                               myo_error *error);

/* Fills the list from the whole box's voltages. The first look finds none. */
void singularities_find(singularities *self, const double *V_mV);

/* Accepts a finder that is all zero, or that failed to start. */
void singularities_free(singularities *self);

#endif
