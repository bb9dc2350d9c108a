/* What the sources put out in a step: a signal for each, and then the E and the H of a plane wave
 * at each place along its way. That wave is computed on a line of the same cells, so it has the
 * grid's own speed, and cancels outside its region to rounding. */
#ifndef FDTD_SIGNALS_H
#define FDTD_SIGNALS_H

#include "fdtd/plan.h"

/* Of the line's E, and of its H, with the lossy end; 0 without a plane wave. */
int64_t line_length(const fdtd_plan *plan);

static inline int signal_count(const fdtd_plan *plan)
{
    return plan->source_count + 2 * (int)line_length(plan);
}

/* Gives the signals of a step, and takes the line, E and then H, through it. */
void signals_take_step(const fdtd_plan *plan, int64_t step, double *line, double *signals);

/* Of a source, in A or V. */
static inline double source_at(const fdtd_plan *plan, const edge_source *source, int64_t step)
{
    return source->amplitude == 0
               ? 0
               : source->amplitude *
                     waveform_at(&plan->wave, ((double)step + 0.5) * plan->dt_s - source->delay_s);
}

#endif
