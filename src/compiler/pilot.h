/* One accurate beat of a model, which shows how fast its states are and what its voltage spans. */
#ifndef COMPILER_PILOT_H
#define COMPILER_PILOT_H

#include "compiler/formula.h"

enum { OUTLINE_CROSSINGS = 3 };

/* When the voltage first rises through one level, then falls through another, then rises again. */
typedef struct {
    double rise_mV, fall_mV;
    double crossings_ms[OUTLINE_CROSSINGS];
    int crossing_count;
    double peak_mV; /* between the first two */
} beat_outline;

/* Takes in one step. */
void outline_add(beat_outline *outline, double from_ms, double from_mV, double to_ms, double to_mV);

typedef struct {
    double pulse_ms, pulse_A_per_F; /* a stimulus from t = 0; none for a pacemaker */
    double end_ms;
    bool is_complete; /* false if the integration broke down before the end */
    double low_mV, high_mV;
    double height_mV;     /* from one to the other, or more if that is implausibly little */
    beat_outline outline; /* at half height, and at 90 % of the way down */
    double *fastest_per_ms, *slowest_per_ms; /* for each state, of -d(rate)/d(state) */
    double *relative_per_ms;                 /* for each state, the greatest |rate / state| */
} pilot_beat;

/* `rates` holds those of the states and then the voltage's. The beat must be zero, and needs
 * pilot_free also after a failure. */
myo_status pilot_run(const formula_setting *setting, const expr *rates, pilot_beat *out,
                     myo_error *error);

/* Puts the beat at other parameters in its place. A state keeps its speeds unless the new ones go
 * well beyond them, so that most changes of a parameter need no other kernel. */
myo_status pilot_revise(const formula_setting *setting, const expr *rates, pilot_beat *beat,
                        myo_error *error);

void pilot_free(pilot_beat *self);

#endif
