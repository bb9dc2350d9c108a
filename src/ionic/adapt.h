/* A reaction step that adapts to each cell, after Qu and Garfinkel (1999).
 *
 * A cell's stir is how fast its voltage moved over the last step, diffusion included, in units of
 * the speed at which the step is first divided. It fades over a few steps, so that the turn at the
 * peak is not taken for rest. Stirred cells are copied into queues, one for each number of
 * substeps, where they fill whole vectors; the others take the whole step in place. */
#ifndef IONIC_ADAPT_H
#define IONIC_ADAPT_H

#include "ionic/stepper.h"

enum { ADAPT_LEVELS = 2 };

/* For a cell whose past is not known: it takes the shortest steps at first. */
#define ADAPT_UNKNOWN_STIR 8.0f

typedef struct {
    stepper levels[ADAPT_LEVELS];
    int substeps[ADAPT_LEVELS];
    stir_weights weights;
    float *last_mV, *stir; /* of each cell */
} adapter;

typedef struct {
    double V_mV[STRIP_CELLS], stimulus_A_per_F[STRIP_CELLS];
    double *home_mV[STRIP_CELLS];
    int64_t cell[STRIP_CELLS];
    void *states;
    int count;
} adapt_queue;

/* One thread's. */
typedef struct {
    adapt_queue queues[ADAPT_LEVELS];
} adapt_room;

/* Each must be zero, must not move, and needs closing also after a failure. */
myo_status adapter_open(adapter *self, const stepper_setting *setting, double dt_ms,
                        int most_substeps, myo_error *error);
myo_status adapter_start(adapter *self, int64_t count, const double *V_mV, myo_error *error);
myo_status adapt_room_open(adapt_room *room, const program *code, myo_error *error);
void adapter_close(adapter *self);
void adapt_room_close(adapt_room *room);

/* One thread's step on a range of cells. */
typedef struct {
    const adapter *adapter;
    const stepper *whole;
    adapt_room *queues;
    stepper_room *room; /* begun for the whole step */
    void *states;       /* of all cells */
    int64_t step;
} adapt_pass;

/* As stepper_advance, from cell `first`. Some cells may wait in a queue until adapt_finish, and
 * their voltages must stay where they are until then. */
void adapt_advance(const adapt_pass *pass, int64_t first, int count, double *V_mV,
                   const double *stimulus_A_per_F);
void adapt_finish(const adapt_pass *pass);

#endif
