/* The study's `probes` and `record` maps: what to write down, where and how often. */
#ifndef TISSUE_RECORDING_H
#define TISSUE_RECORDING_H

#include "measure/activation.h"
#include "solver/timeline.h"
#include "tissue/geometry.h"

/* Intervals are in steps, and 0 means never. */
typedef struct {
    const char *name; /* safe as a file name */
    grid_node node;
    int64_t index; /* of that node in the body; it is muscle */
    int region;    /* that gives the node its cell, or -1 */
    int64_t dyads_every;
} probe_plan;

typedef struct {
    int64_t traces_every, fields_every, tips_every, movie_every;
    bool fields_are_vtkhdf;
    activation_levels levels;
    probe_plan *probes; /* the caller frees them, also after a failure */
    int probe_count;
} recording;

/* What the keys are checked against. */
typedef struct {
    const geometry *tissue;
    const timeline *time;
    bool single_cell;
    bool has_dyads; /* some cell model has an interior */
} recording_context;

/* Reads `record`, and `probes` unless it is a single cell, from the study's root. */
myo_status recording_read(doc_node *root, const recording_context *context, recording *out,
                          myo_error *error);

/* The number of records in a whole run, the one at t = 0 included. */
static inline int64_t recording_count(const timeline *time, int64_t every)
{
    return every > 0 ? time->steps / every + 1 : 0;
}

void recording_describe(text *out);

#endif
