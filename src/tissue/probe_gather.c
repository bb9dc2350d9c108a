/* Copies of what probes on other ranks have measured, for the summary and the report. */
#include <stdlib.h>
#include <string.h>

#include "tissue/probe.h"

static myo_status append(void *context, int from, const void *bytes, size_t count, myo_error *error)
{
    (void)from;
    (void)error;
    char **next = context;
    memcpy(*next, bytes, count);
    *next += count;
    return MYO_OK;
}

/* From `bytes` where the probe lives to `bytes` on the first rank. */
static myo_status bring(const probe *self, void *bytes, size_t size, myo_error *error)
{
    char *next = bytes;
    return ranks_funnel(self->study->tissue.part.ranks, bytes, self->is_dormant ? 0 : size, 1,
                        append, &next, error);
}

/* Its pointers mean nothing on another rank. */
typedef struct {
    beat_tracker beats;
    trace_history traces;
    line_history scan;
} findings;

/* Takes the sizes and the counts, with room for the lists. */
static myo_status take_over(probe *self, const findings *found, myo_error *error)
{
    beats_free(&self->beats);
    trace_history_free(&self->traces);
    line_history_free(&self->scan);
    self->beats = found->beats;
    self->beats.rules.measures = self->kind->cells->measures;
    self->beats.capacity = found->beats.closed + 1;
    if (!(self->beats.list = malloc(sizeof(beat) * (size_t)self->beats.capacity)))
        return FAIL_NO_MEMORY(error);
    if (found->traces.t_ms)
        TRY(trace_history_start(&self->traces, found->traces.curves, error));
    self->traces.count = found->traces.count;
    if (found->scan.values)
        TRY(line_history_start(&self->scan, found->scan.width, error));
    self->scan.count = found->scan.count;
    self->scan.every_steps = found->scan.every_steps;
    return MYO_OK;
}

static myo_status gather(probe *self, myo_error *error)
{
    findings found = {self->beats, self->traces, self->scan};
    TRY(bring(self, &found, sizeof found, error));
    if (ranks_is_first(self->study->tissue.part.ranks))
        TRY(take_over(self, &found, error));
    const double trace_bytes = self->traces.t_ms ? trace_history_bytes(self->traces.curves) : 0;
    TRY(bring(self, self->beats.list, sizeof(beat) * (size_t)self->beats.closed, error));
    TRY(bring(self, self->traces.t_ms, (size_t)trace_bytes, error));
    return bring(self, self->scan.values,
                 sizeof(float) * (size_t)(self->scan.count * self->scan.width), error);
}

myo_status probes_gather(probe *list, int count, myo_error *error)
{
    for (probe *each = list; each < list + count; each++)
        if (partition_owner(&each->study->tissue.part, each->plan->index) > 0)
            TRY(gather(each, error));
    return MYO_OK;
}
