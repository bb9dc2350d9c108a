/* Pacing cells alone before a run, so that tissue starts from a paced state. */
#ifndef TISSUE_PREPACE_H
#define TISSUE_PREPACE_H

#include "cells/cells.h"

/* Zero is none. */
typedef struct {
    doc_node *key; /* for messages */
    int64_t beats;
    double period_ms, duration_ms, strength_A_per_F;
    bool is_silent; /* it gives no warnings about the beats */
} prepacing;

/* `key` may be NULL. */
myo_status prepacing_read(doc_node *key, prepacing *out, myo_error *error);

static inline bool prepacing_is_on(const prepacing *pacing)
{
    return pacing->beats > 0;
}

/* The keys, as Markdown under a heading. */
void prepacing_describe(text *out);

/* Collective. Gives every cell of a started batch, which `cell` and `request` configured, the state
 * of a lone cell at the end of its last cycle. Does nothing if the pacing is off. */
myo_status prepace_cells(const prepacing *pacing, doc_node *cell, const cells_request *request,
                         cells *batch, double *V_mV, myo_error *error);

#endif
