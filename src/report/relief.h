/* A body's shape as smooth fields, in which rays find a surface that has no steps. */
#ifndef REPORT_RELIEF_H
#define REPORT_RELIEF_H

#include "grid/body.h"

/* The share of tissue around the points of a lattice, which has a margin of empty space. */
typedef struct {
    int64_t size[3];
    double cell_mm, first_mm; /* between points; and where the first lies on each axis */
    double soft_mm;           /* the standard deviation of the wider blur */
    float *shape;             /* lightly blurred: the surface is where it is RELIEF_LEVEL */
    float *soft;              /* widely blurred, for normals and shadows */
} relief;

/* Just under a half, so that a wall one node thick still shows. */
#define RELIEF_LEVEL 0.46

double relief_bytes(const grid *box);

/* `out` needs relief_free also after a failure. */
myo_status relief_make(const body *nodes, relief *out, myo_error *error);

/* One of its fields anywhere; 0 beyond the lattice. */
double relief_at(const relief *self, const float *field, const double at_mm[3]);

/* Outwards, and of length 1 unless it is 0. */
void relief_normal(const relief *self, const double at_mm[3], double normal[3]);

void relief_free(relief *self);

#endif
