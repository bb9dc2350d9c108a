/* Values that differ from node to node: gradients, and images. */
#ifndef TISSUE_NODE_FIELDS_H
#define TISSUE_NODE_FIELDS_H

#include "cells/fields.h"
#include "tissue/points.h"

typedef struct {
    cell_field field; /* it has the mean where it does not apply */
    const doc_node *key;
    char name[128];   /* the last two keys, such as "scale.IKs" or "diffusion.scale" */
    char unit[64];    /* empty for a plain number */
    int region_index; /* or -1 */
    bool is_of_cell;  /* or else of a diffusion */
} node_field;

/* What geometry_fields hands out. */
typedef struct {
    field_reader reader;
    geometry *tissue;
    int region_index;
    bool is_of_cell;
} node_field_source;

node_field_source node_field_source_of(geometry *tissue, int region_index, bool is_of_cell);

/* Whether the node has the cell that the field belongs to, or lies in the diffusion's region. */
bool node_field_applies(const node_field *self, const geometry *tissue, int64_t node);

void node_fields_free(geometry *tissue);
void node_fields_describe(text *out);

#endif
