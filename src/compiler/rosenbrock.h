/* Integration of one cell with error control, by the L-stable Rosenbrock pair of Shampine and
 * Reichelt (1997). The last variable is the voltage. */
#ifndef COMPILER_ROSENBROCK_H
#define COMPILER_ROSENBROCK_H

#include "compiler/formula.h"

typedef struct {
    formula rates;
    runner_room room;
    int size;
    double t_ms, h_ms, longest_ms, stimulus_A_per_F;
    double *y;
    double *slope, *jacobian; /* at the start of the last step; the second by rows */
    double *largest;          /* of each |y| so far */
    double *matrix, *vectors;
    int *pivots;
} rosenbrock;

/* `rates` holds those of the states and then the voltage's. It must be zero, must not move, and
 * needs rosenbrock_close also after a failure. */
myo_status rosenbrock_open(rosenbrock *self, const formula_setting *setting, const expr *rates,
                           myo_error *error);

/* Goes to t = 0. */
void rosenbrock_start(rosenbrock *self, const double *states, double V_mV);

/* Takes one step, but not past `end_ms`. Returns false if even the shortest is not finite. */
bool rosenbrock_step(rosenbrock *self, double end_ms);

void rosenbrock_close(rosenbrock *self);

#endif
