/* Computes what can be recorded of one cell. */
#ifndef IONIC_OBSERVER_H
#define IONIC_OBSERVER_H

#include <pthread.h>

#include "ionic/variety.h"

typedef struct {
    formula all;
    runner_room room;
    pthread_mutex_t lock; /* of the room */

    /* With a variety, the formula reads the cell's own parameters after its states. */
    const compiled_model *model;
    const cell_variety *variety;
    double *parameters; /* room for one cell's */

    /* The first value is `quick_factor` times this state; -1 if it is not of that form. */
    int quick_state;
    double quick_factor;
} observer;

/* NULL on failure. `variety` may be NULL. */
myo_status observer_open(const compiled_model *model, const cell_variety *variety, lane_isa isa,
                         observer **out, myo_error *error);

/* The first `count` values, for a cell among the states of `code`. */
void observer_read(observer *self, const program *code, const void *states, int64_t cell,
                   double t_ms, double V_mV, int count, double *values);

/* Accepts NULL. */
void observer_close(observer *self);

#endif
