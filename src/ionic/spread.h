/* The parameters of a loaded model that are fields over the tissue. */
#ifndef IONIC_SPREAD_H
#define IONIC_SPREAD_H

#include "base/number.h"
#include "cells/cells.h"
#include "ionic/variety.h"

typedef struct {
    doc_node *key;
    number_text unit; /* empty for a plain number */
    key_range range;
    const cell_field *field;
} spread_source;

/* `plain` times the fields whose bits are in `sources`. A part of a current may have two: its own
 * factor, and that of the whole. */
typedef struct {
    int parameter;
    double plain;
    unsigned sources;
} spread_parameter;

/* Zero is the empty one. */
typedef struct {
    spread_source sources[CELLS_MAX_FIELDS];
    int source_count;
    spread_parameter *parameters;
    int parameter_count;
    bool *is_own; /* for each of the model's parameters; NULL if no field varies */
} spread;

/* Reads a field. One that varies gives a `plain` of 1 and its bit in `sources`; another gives its
 * value and no bit. */
myo_status spread_read(spread *self, field_reader *reader, doc_node *key, const key_spec *spec,
                       double *plain, unsigned *sources, myo_error *error);

/* Takes each parameter's bits and its plain value, which it replaces by the mean. */
myo_status spread_finish(spread *self, const unsigned *sources, double *parameters, int count,
                         myo_error *error);

typedef enum { SPREAD_LEAST, SPREAD_GREATEST, SPREAD_MEAN } spread_point;

/* Writes the parameters that vary, with every field at that point. */
void spread_at(const spread *self, spread_point point, double *parameters);

void spread_free(spread *self);

/* The values of one batch. */
typedef struct {
    cell_variety head;
    const spread *spread;
    const cell_field *fields[CELLS_MAX_FIELDS];
    const cell_census *census;
} spread_view;

/* The request's reader has the last word, as it may stand for other cells than those of the load.
 */
myo_status spread_view_open(const spread *self, const cells_request *request, spread_view *out,
                            myo_error *error);

#endif
