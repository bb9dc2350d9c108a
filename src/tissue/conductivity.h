/* The study's `diffusion` maps, and the directions that they refer to. */
#ifndef TISSUE_CONDUCTIVITY_H
#define TISSUE_CONDUCTIVITY_H

#include "tissue/points.h"

/* Each kind is the number of diffusivities that it has. */
typedef enum {
    CONDUCTS_AS_BENEATH,
    CONDUCTS_EVENLY,
    CONDUCTS_ALONG_FIBRES,
    CONDUCTS_IN_SHEETS
} conductivity_kind;

typedef struct {
    conductivity_kind kind;
    double D_mm2_per_ms[3]; /* along, across, normal */
    doc_node *scale;        /* a number or a field; NULL for none */
} conductivity;

/* Reads the `diffusion` of a region, or with -1 the tissue's. Velocities go to tissue->wishes. */
myo_status conductivity_read(geometry *tissue, doc_node *key, int region_index, conductivity *out,
                             myo_error *error);

/* What `scale` may be at a node. */
extern const key_spec conductivity_scale_spec;

void conductivity_describe(text *out);

#endif
