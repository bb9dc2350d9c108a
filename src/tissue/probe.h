/* One watched cell: its samples, its beats and its files.
 *
 * It lives on the rank that owns its node. On the others it is dormant: it has its plan and its
 * kind, is never sampled, and the calls that would change it do nothing. */
#ifndef TISSUE_PROBE_H
#define TISSUE_PROBE_H

#include "formats/csv.h"
#include "formats/frames.h"
#include "measure/beats.h"
#include "measure/history.h"
#include "tissue/plan.h"

enum { PROBE_HELD_SAMPLES = 32 };

typedef struct {
    const tissue_plan *study;
    const probe_plan *plan;
    const cell_kind *kind;
    bool is_dormant;
    int64_t cell;                            /* in the batch of that kind */
    cell_sample samples[PROBE_HELD_SAMPLES]; /* those of the latest steps, in a ring */
    int64_t step;                            /* of the latest that was taken in */
    _Atomic int64_t faulty_step;             /* whose sample was not finite */
    int64_t next_whole_step;                 /* at which all variables are sampled */
    beat_tracker beats;

    /* The rest is used only by a run that has a folder. */
    csv_table table;
    int64_t next_row_step, next_history_step, history_every;
    trace_history traces;
    line_history scan;
    frames *dyads;
} probe;

const cell_kind *probe_kind(const tissue_plan *study, const probe_plan *plan);

/* What a probe needs in this rank's memory, and on disk over the whole run. */
double probe_memory_bytes(const tissue_plan *study, const probe_plan *plan);
double probe_output_bytes(const tissue_plan *study, const probe_plan *plan);

/* Takes the sample at t = 0. `self` must be zero, and needs probe_close also after a failure. */
myo_status probe_start(probe *self, const tissue_plan *study, const probe_plan *plan,
                       const double *V_mV, myo_error *error);

/* Begins the probe's files, with the sample at t = 0. */
myo_status probe_record_to(probe *self, const char *folder, myo_error *error);

/* In place of that, for a probe whose `step` is that of a checkpoint: checks its files, and readies
 * them to go on. It changes none. */
myo_status probe_reopen(probe *self, archive *from, const char *folder, myo_error *error);

/* Opens a beat if a pulse begins on the probe's node at `step`, which is about to be taken. */
void probe_note_stimuli(probe *self, int64_t step);

/* Samples the cell after `step` steps; call it for each step in turn. Returns false if the sample
 * is not finite. */
bool probe_sample(probe *self, int64_t step, double V_mV);

/* Takes the samples up to `step` into the beats and the records, but stops before a faulty one.
 * It writes no file; the table must have room for the rows. */
void probe_catch_up(probe *self, int64_t step);

/* The sample of a recent step. Only its time, voltage and quick variables are sure to be set. */
static inline const cell_sample *probe_held(const probe *self, int64_t step)
{
    return &self->samples[(uint64_t)step % PROBE_HELD_SAMPLES];
}

/* Writes a frame of the cell's dyads if one is due after `step` steps. */
myo_status probe_write_dyads(probe *self, int64_t step, myo_error *error);

/* The latest value of V, which is curve 0, or of a variable, as a trace would have it. */
double probe_latest(const probe *self, int curve);

/* Collective. The latest value in a column of the trace. */
myo_status probe_value(const probe *self, const char *column, double *value, myo_error *error);

/* Collective. Gives the first rank's dormant probes copies of the beats, the history and the scan.
 */
myo_status probes_gather(probe *list, int count, myo_error *error);

void probe_close(probe *self);

#endif
