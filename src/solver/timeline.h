/* Time as a count of steps, and the times of a study put on that grid. */
#ifndef SOLVER_TIMELINE_H
#define SOLVER_TIMELINE_H

#include <stdint.h>

#include "formats/document.h"

#define TIMELINE_MAX_STEPS 1e12

typedef struct {
    double dt_ms;
    int64_t steps; /* in the whole run */

    /* The step as a decimal fraction, so that three steps of 0.05 ms are 0.15 ms to the last bit */
    double ticks_per_step, ticks_per_ms;
} timeline;

/* A timeline with no steps yet. */
timeline timeline_with_step(double dt_ms);

static inline double timeline_ms(const timeline *time, int64_t step)
{
    return (double)step * time->ticks_per_step / time->ticks_per_ms;
}

/* The first multiple of `every` after `step`; INT64_MAX if `every` is 0, which means never. */
static inline int64_t timeline_next_multiple(int64_t step, int64_t every)
{
    return every > 0 ? (step / every + 1) * every : INT64_MAX;
}

static inline bool timeline_is_due(int64_t step, int64_t every)
{
    return every > 0 && step % every == 0;
}

typedef enum {
    TIME_INSTANT, /* may be 0 */
    TIME_LENGTH,  /* is refused if it is shorter than a step */
    TIME_INTERVAL /* between records: becomes one step if it is shorter */
} time_role;

/* Rounds the value of `key` to whole steps, with a warning if that moves it. */
myo_status timeline_steps(const timeline *time, doc_node *key, double ms, time_role role,
                          int64_t *steps, myo_error *error);

/* Gives `key` the time `ms` as its default. */
myo_status timeline_default(doc_node *map, const char *key, double ms, myo_error *error);

#endif
