/* Takes steps of one length with one model's kernel, on states that the caller keeps. */
#ifndef IONIC_STEPPER_H
#define IONIC_STEPPER_H

#include "compiler/compiled.h"
#include "ionic/exchange.h"

typedef struct {
    const compiled_model *model;
    const routine *step;
    const kernel *kernel;
    const double *parameters;
    lane_isa isa;
    int threads;
} stepper_setting;

typedef struct {
    runner runner;
    const exchange_code *exchange;
    formula functions; /* of the voltage, for the fit and for where it does not hold */
    voltage_fit fit;   /* no rows if there are no functions */
} stepper;

/* One thread's. It serves every stepper of one setting. */
typedef struct {
    runner_room step, functions;
    int thread;
} stepper_room;

/* Each must be zero, must not move, and needs closing also after a failure. */
myo_status stepper_open(stepper *self, const stepper_setting *setting, double dt_ms,
                        myo_error *error);
myo_status stepper_room_open(stepper_room *room, const stepper *user, int thread, myo_error *error);
void stepper_close(stepper *self);
void stepper_room_close(stepper_room *room);

/* Readies the room for a step, which is counted in this stepper's own. */
void stepper_begin(const stepper *self, stepper_room *room, int64_t step);

/* Advances up to STRIP_CELLS cells. The arrays have room for whole groups. */
void stepper_advance(const stepper *self, stepper_room *room, void *states, int count, double *V_mV,
                     const double *stimulus_A_per_F);

#endif
