/* The start of a stimulus, given as a crossing of a level by the voltage at a probe. */
#ifndef TISSUE_TRIGGER_H
#define TISSUE_TRIGGER_H

#include "tissue/recording.h"

/* Crossings are looked for after every so many steps, since nodes are in step only at a pause. */
enum { TRIGGER_CHECK_STEPS = 10 };

typedef struct {
    doc_node *key; /* NULL for a stimulus that has none */
    const char *probe_name;
    int probe; /* its index in the recording */
    bool rises;
    double level_mV;
    int64_t delay; /* in steps */
} trigger;

myo_status trigger_read(doc_node *map, const timeline *time, trigger *out, myo_error *error);
myo_status trigger_find_probe(trigger *self, const recording *record, myo_error *error);

static inline bool trigger_is_crossed(const trigger *self, double before_mV, double after_mV)
{
    return self->rises ? before_mV <= self->level_mV && after_mV > self->level_mV
                       : before_mV >= self->level_mV && after_mV < self->level_mV;
}

void trigger_describe(text *out);

#endif
