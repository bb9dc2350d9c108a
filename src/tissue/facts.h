/* What pictures show of single nodes. The first rank draws them all, and asks the others for the
 * nodes that can be seen. */
#ifndef TISSUE_FACTS_H
#define TISSUE_FACTS_H

#include "tissue/geometry.h"

typedef enum {
    FACT_MATTER,      /* a node_matter */
    FACT_LAST_REGION, /* 1 + the index of the last region that holds it, or 0 */
    FACT_HELIX_DEGREES,
    FACT_ACTIVATION_MS,
    FACT_REPOLARISATION_MS,
    FACT_APD_MS
} node_fact;

typedef struct {
    const geometry *tissue;
    const double *activation_ms; /* as in an activation_map; NULL if no time is asked for */
    const float *APD_ms;
} node_facts;

typedef myo_status facts_work(void *context, myo_error *error);

/* Collective. The first rank does the work, in which it makes no collective call but facts_ask. */
myo_status facts_enquire(const node_facts *self, facts_work *work, void *context, myo_error *error);

/* A node of -1 gives NaN. */
myo_status facts_ask(const node_facts *self, node_fact fact, const int64_t *nodes, int64_t count,
                     float *out, myo_error *error);

#endif
