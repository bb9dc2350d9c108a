/* The keys under `tissue.anatomy`. */
#ifndef ANATOMY_ANATOMY_KEYS_H
#define ANATOMY_ANATOMY_KEYS_H

#include "anatomy/fibre_rule.h"

enum { MAX_LISTED_LABELS = 256 };
enum { AXES_WORLD, AXES_INDEX };

/* Where the fibres, the sheets or the depth come from. The keys are NULL where not given. */
typedef struct {
    doc_node *key, *file, *array;
    int axes;
    bool is_read; /* it is wanted, and to be read if the files have it */
} layer_keys;

typedef struct {
    doc_node *key; /* the whole anatomy */
    doc_node *file, *spacing, *unit, *labels, *array, *apex, *base;
    int species; /* if there is no file */
    double scale, apex_mm[3], base_mm[3];
    int32_t listed[MAX_LISTED_LABELS];
    int listed_count;
    layer_keys fibres, sheets, depth;
    fibre_rules rules; /* `is_used` where the study gives angles */
} anatomy_keys;

myo_status anatomy_keys_read(doc_node *key, const anatomy_request *request, anatomy_keys *out,
                             myo_error *error);

/* Turns to the rules for directions that are wanted and that `found` lacks. */
myo_status anatomy_keys_settle_rules(anatomy_keys *keys, const anatomy_request *request,
                                     const anatomy *found, myo_error *error);

/* The place of a label in `labels`, or -1. */
int anatomy_keys_find_label(const anatomy_keys *keys, double label);

/* Fails if a listed label was not seen. */
myo_status anatomy_keys_check_labels(const anatomy_keys *keys, const bool *is_seen,
                                     myo_error *error);

/* Reads `mm`, `um`, `cm` or `m`. */
myo_status anatomy_keys_read_unit(doc_node *key, double *mm_per_unit, myo_error *error);

#endif
