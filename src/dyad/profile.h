/* Where a step's time goes. The parts are too short to time always, so a few steps are timed. */
#ifndef DYAD_PROFILE_H
#define DYAD_PROFILE_H

#include <stdint.h>

#include "base/clock.h"

typedef enum {
    PART_MEMBRANE,
    PART_PROBABILITIES,
    PART_RANDOM,
    PART_SAMPLING,
    PART_CONCENTRATIONS,
    PART_DIFFUSION,
    PART_COUNT
} step_part;

typedef struct {
    double seconds[PART_COUNT];
    int64_t laps[PART_COUNT]; /* so that the cost of reading the clock can be taken off */
    double lap_began;
} dyad_profile;

/* Starts a lap, and forgets the time since the last. Accepts NULL. */
static inline void profile_resume(dyad_profile *profile)
{
    if (profile)
        profile->lap_began = clock_seconds();
}

/* Gives the time since the last lap to a part. Accepts NULL. */
static inline void profile_lap(dyad_profile *profile, step_part part)
{
    if (__builtin_expect(!profile, 1))
        return;
    const double now = clock_seconds();
    profile->seconds[part] += now - profile->lap_began;
    profile->laps[part]++;
    profile->lap_began = now;
}

#endif
