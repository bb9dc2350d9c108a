/* Parameters that differ from node to node. A model meets one as a value of `set` or `scale`, and
 * asks the tissue to read it. */
#ifndef CELLS_FIELDS_H
#define CELLS_FIELDS_H

#include <stdint.h>

#include "formats/keys.h"

enum { CELLS_MAX_FIELDS = 16 };

/* In the unit that the model asked for. It outlives the model and its batches. */
typedef struct {
    const float *values;          /* by node; read only at the nodes of the model's cells */
    double least, greatest, mean; /* over those */
} cell_field;

typedef struct field_reader field_reader;

struct field_reader {
    /* Checks the values against the unit and the range of `spec`. A second call for one node gives
     * the same field. */
    myo_status (*read)(field_reader *self, doc_node *value, const key_spec *spec,
                       const cell_field **out, myo_error *error);

    /* Collective, and only for ranks: lets each read all the fields at a node that another owns. */
    myo_status (*fetch)(field_reader *self, int64_t node, myo_error *error);
};

/* Such as {gradient: depth, from: 1, to: 2} or {file: block.nii}. */
static inline bool value_is_field(const doc_node *value)
{
    return doc_type_of(value) == DOC_MAP &&
           (doc_find(value, "gradient") || doc_find(value, "file"));
}

#endif
