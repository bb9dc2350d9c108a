#include "fdtd/signals.h"

#include <math.h>
#include <string.h>

enum { LOSSY_CELLS = 100 };

int64_t line_length(const fdtd_plan *plan)
{
    return plan->incident.V_per_m != 0 ? plan->box.size[plan->incident.axis] + 1 + LOSSY_CELLS : 0;
}

/* E and H lose alike, so the end is matched to the vacuum. */
static double after_step(double value, double change, double cells_from_end, double cells_per_step)
{
    const double depth = fmax(0, 1 - cells_from_end / LOSSY_CELLS),
                 loss = 0.25 * cells_per_step * depth * depth * depth * depth;
    return ((1 - loss) * value + change) / (1 + loss);
}

void signals_take_step(const fdtd_plan *plan, int64_t step, double *line, double *signals)
{
    for (int i = 0; i < plan->source_count; i++)
        *signals++ = source_at(plan, &plan->sources[i], step);
    const int64_t length = line_length(plan), last = length - 1;
    if (length == 0)
        return;
    double *e = line, *h = line + length;
    const double cells_per_step =
        LIGHT_M_PER_S * plan->dt_s / plan->box.side_m[plan->incident.axis];
    for (int64_t i = 0; i < last; i++)
        h[i] = after_step(h[i], cells_per_step / ETA_0 * (e[i] - e[i + 1]),
                          (double)(last - i) - 0.5, cells_per_step);
    memcpy(signals, line, 2 * sizeof *line * (size_t)length);
    for (int64_t i = 1; i < last; i++)
        e[i] = after_step(e[i], cells_per_step * ETA_0 * (h[i - 1] - h[i]), (double)(last - i),
                          cells_per_step);
    e[0] = plan->incident.V_per_m * waveform_at(&plan->wave, (double)(step + 1) * plan->dt_s);
}
