/* The tips of spiral waves, and their paths: singularities linked from look to look. One that is
 * gone again within 10 ms is no tip, and leaves no trace. */
#ifndef MEASURE_TIPS_H
#define MEASURE_TIPS_H

#include "measure/singularities.h"

#define TIPS_DEFAULT_EVERY_MS 2.0

enum { TIPS_MAX_POINTS = 1 << 18 };

typedef struct {
    int64_t look; /* at look * every_ms */
    int64_t path; /* from 1, in the order in which they came of age; negative until then */
    singularity at;
} tip_point;

typedef struct {
    int64_t born; /* its first look */
    tip_point latest;
} tip_path;

/* All zero is a tracker that was not started. */
typedef struct {
    singularities finder;
    double every_ms;
    int64_t looks;
    double back_seen_ms; /* when a node last repolarised */

    tip_path *alive, *next_alive;
    int alive_count;
    int64_t births, paths;           /* all that were born, and those that lasted */
    int64_t sightings, longest_life; /* of those that lasted, in looks */
    int64_t greatest_before_thinning;

    /* In order of time. When they fill the memory, only every other look is kept from then on. */
    tip_point *points;
    int64_t point_count, looks_per_point;
} tip_tracker;

/* Whether there is a plane to look in: false for a cell and a cable. */
bool tips_are_possible(const grid *box);

/* Besides SINGULARITIES_POINT_BYTES. */
double tips_bytes(void);
myo_status tips_start(tip_tracker *self, const grid *box, const plane_share *share,
                      voltage_scale units, double every_ms, myo_error *error);

/* Collective. Takes the box's voltages. Call it at t = 0 and at each multiple of the interval. */
myo_status tips_add(tip_tracker *self, const double *V_mV, myo_error *error);

typedef struct {
    int64_t at_end, greatest, paths;
    double mean, longest_life_ms;
} tip_totals;

tip_totals tips_totals(const tip_tracker *self);

/* Accepts a tracker that is all zero, or that failed to start. */
void tips_free(tip_tracker *self);

#endif
