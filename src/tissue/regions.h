/* The study's `regions`: parts of the tissue that have their own cells, diffusion or matter. */
#ifndef TISSUE_REGIONS_H
#define TISSUE_REGIONS_H

#include "tissue/conductivity.h"
#include "tissue/fibrosis.h"
#include "tissue/node_fields.h"

enum { REGIONS_MAX = 250 };

typedef struct {
    doc_node *key;
    const char *name;              /* NULL if it has none; no two are alike */
    doc_node *cell, *dt, *prepace; /* NULL where it has none */
    int64_t node_count;            /* that it covers, whatever later ones do */

    place_keys where_keys;
    tissue_place where;
    conductivity diffusion;
    fibrosis_plan fibrosis;
    bool sets_scar, is_scar;
    node_field_source cell_fields;
} region;

/* Reads all but the places, so that it is known what the anatomy has to bring. */
myo_status regions_read(doc_node *list, uint64_t seed, geometry *tissue, myo_error *error);

/* Collective. Reads the places, and fills the tissue's arrays at the rank's own nodes. `list` may
 * be NULL. */
myo_status regions_apply(doc_node *list, geometry *tissue, myo_error *error);

void regions_describe(text *out);

#endif
