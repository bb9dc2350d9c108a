/* Cuts the samples of one cell into beats, and measures each. It needs no look back at the trace.
 *
 * A window opens when a stimulus begins on the cell, or at the foot of an upstroke that no such
 * stimulus caused, which for a pacemaker is the low point of its diastole. It closes when the next
 * opens. docs/results.md gives the thresholds. */
#ifndef MEASURE_BEATS_H
#define MEASURE_BEATS_H

#include "measure/window.h"

/* What a model's voltage has shown itself to be so far. It can only move down this list. */
typedef enum {
    VOLTAGE_UNITLESS,  /* from 0 at rest to about 1 */
    VOLTAGE_FROM_REST, /* in mV, but 0 at rest */
    VOLTAGE_ABSOLUTE
} voltage_kind;

typedef struct {
    window_rules rules;
    voltage_kind kind;
    double last_upstroke_ms; /* among the closed beats */
    beat *list;              /* the closed beats, with room for one more */
    int64_t closed, capacity;
    bool out_of_memory;

    beat_window current;
    bool is_open, stimulated, fired;
    double stimulus_ends_ms; /* of the latest stimulus */

    bool is_excitable; /* V has been low since it last fired */
    bool is_rising, is_steep;
    double foot_ms;   /* where the present rise last became steep */
    beat_window rise; /* opened at the foot of the present rise, in case that becomes a beat */
    beat before_rise; /* the current beat as it stood there */
} beat_tracker;

myo_status beats_start(beat_tracker *tracker, window_rules rules, const cell_sample *first,
                       myo_error *error);

/* For a cell that starts in any state, such as within a beat: says where its model starts. */
void beats_start_away_from(beat_tracker *tracker, double rest_mV, double V_mV);

/* Says that a stimulus begins at the latest sample. Pulses that overlap or touch are one. */
void beats_stimulate(beat_tracker *tracker, const cell_sample *latest, double ends_ms);

void beats_add(beat_tracker *tracker, const cell_sample *previous, const cell_sample *now);

/* The beats so far, the open one included. The list lasts until the tracker is next used. */
myo_status beats_list(const beat_tracker *tracker, const beat **list, int64_t *count,
                      myo_error *error);

/* Accepts a tracker that is all zero. */
void beats_free(beat_tracker *tracker);

#endif
