/* The measurements of one beat's window, kept up to date sample by sample. */
#ifndef MEASURE_WINDOW_H
#define MEASURE_WINDOW_H

#include "cells/cells.h"
#include "measure/beat.h"

enum { WINDOW_MAX_CLIMBS = 512 };

/* A cell at one time: V in mV, then the model's variables. */
typedef struct {
    double t_ms;
    double values[1 + CELLS_MAX_VARIABLES];
} cell_sample;

/* What a model wants measured, and the time from one sample to the next. */
typedef struct {
    const beat_measure *measures;
    int measure_count;
    double dt_ms;
    bool has_steep_dads; /* as in `cells` */
} window_rules;

/* A stretch of V that ended higher than all before it. */
typedef struct {
    double from_ms, from_mV, to_ms, to_mV;
} climb;

typedef struct {
    double start_ms, rest_mV, peak_mV, largest_rise_mV;
    double peak_ms, last_ms;
    double fall50_ms, fall90_ms; /* NaN until V has fallen that far from the peak */
    double statistics[BEAT_MAX_MEASURES];
    double maxima[BEAT_MAX_MEASURES]; /* that go with BEAT_TIME_OF_MAXIMUM */

    /* The upstroke is timed at half the peak, which is not known until later. These are the climbs
     * that may yet turn out to cross that level; the first crosses it now. */
    climb climbs[WINDOW_MAX_CLIMBS];
    int first_climb, end_climb;
} beat_window;

void window_open(beat_window *window, const window_rules *rules, const cell_sample *first);
void window_add(beat_window *window, const window_rules *rules, const cell_sample *previous,
                const cell_sample *now);

/* The beat, were the window to close now. */
beat window_result(const beat_window *window, const window_rules *rules, bool stimulated,
                   bool fired);

#endif
