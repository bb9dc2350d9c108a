/* When a sampled signal passes a level. */
#ifndef MEASURE_CROSSING_H
#define MEASURE_CROSSING_H

/* By linear interpolation; the level lies between the two values, which differ. */
static inline double crossing_ms(double from_ms, double from, double to_ms, double to, double level)
{
    return from_ms + (to_ms - from_ms) * (level - from) / (to - from);
}

#endif
