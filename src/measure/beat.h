/* What is measured of one beat. docs/results.md gives the definitions. */
#ifndef MEASURE_BEAT_H
#define MEASURE_BEAT_H

#include <stdbool.h>

enum { BEAT_MAX_MEASURES = 32 };

/* A number that could not be measured is NaN. */
typedef struct {
    double start_ms; /* when the beat's window opened */
    bool stimulated; /* by a stimulus on this very node */
    bool fired;      /* false for a stimulus that did not capture */
    double V_rest_mV, V_peak_mV;
    double t_up_ms;            /* from start_ms */
    double APD50_ms, APD90_ms; /* from the upstroke */
    double dVdt_max_V_per_s;
    double cycle_length_ms;             /* to the upstroke, from that of the last beat that fired */
    double measures[BEAT_MAX_MEASURES]; /* one for each of the model's beat_measures */
} beat;

#endif
