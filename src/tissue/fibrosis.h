/* A region's `fibrosis`: which of its nodes are lost, one by one or in patches. */
#ifndef TISSUE_FIBROSIS_H
#define TISSUE_FIBROSIS_H

#include "tissue/places.h"

typedef enum { FIBROSIS_DIFFUSE, FIBROSIS_PATCHY } fibrosis_pattern;

typedef struct {
    doc_node *key; /* NULL for a region that has none */
    double fraction, size_mm, length_mm;
    int pattern;
    int64_t seed;
} fibrosis_plan;

myo_status fibrosis_read(doc_node *map, uint64_t seed, fibrosis_plan *out, myo_error *error);

static inline bool fibrosis_follows_fibres(const fibrosis_plan *self)
{
    return self->length_mm > self->size_mm;
}

/* Collective. Sets lost[i] to 1 or 0 for each of the rank's own nodes of the place, in their order.
 * The place has `count` in all. */
myo_status fibrosis_choose(const fibrosis_plan *self, const geometry *tissue,
                           const tissue_place *where, int64_t count, uint32_t *lost,
                           myo_error *error);

void fibrosis_describe(text *out);

#endif
