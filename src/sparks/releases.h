/* What the release units do. A release begins when a RyR of a quiet unit opens, and ends once all
 * have been shut for a while. It is a spark if five were open at once. */
#ifndef SPARKS_RELEASES_H
#define SPARKS_RELEASES_H

#include <math.h>

#include "sparks/plan.h"

enum { SPARK_LEAST_OPEN = 5 };

/* Steps are -1 until the event. */
typedef struct {
    int32_t unit, open, most_open;
    int64_t start_step, fired_step, shut_step; /* the last is that of the latest RyR to shut */
    double charge_fC, peak_pA;
    double recent_fC; /* of the charge, not yet counted as a current */
} unit_release;

/* Zero is the empty one. */
typedef struct {
    const spark_plan *plan;
    unit_release *current; /* by unit */
    text ended;            /* the sparks that have, as unit_release */
    int64_t begun, under_way;
} release_log;

/* It needs releases_free also after a failure. */
myo_status releases_start(release_log *self, const spark_plan *plan, myo_error *error);
void releases_free(release_log *self);

/* A RyR of the unit opens or shuts, from this step on. */
void releases_note_switch(release_log *self, int32_t unit, bool opens, int64_t step);

/* Once all of a step's switches are noted. */
myo_status releases_review(release_log *self, int64_t step, myo_error *error);

/* All sparks so far in the order of their firing, in memory to free; NULL without memory. */
unit_release *releases_list_sparks(const release_log *self, int64_t *count);

/* From the units' first sparks: 1 over the slope of their times against their distance from the
 * first, in µm/s. NaN for fewer than three, or if the further ones are no later. */
double releases_wave_speed(const spark_plan *plan, const unit_release *sparks, int64_t count,
                           int64_t *units_fired);

static inline double unit_distance_nm(const release_unit *a, const release_unit *b)
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++)
        squared += (a->at_nm[axis] - b->at_nm[axis]) * (a->at_nm[axis] - b->at_nm[axis]);
    return sqrt(squared);
}

#endif
