#include "solver/timeline.h"

#include <math.h>

#include "base/number.h"

/* Relative; what a conversion of units can leave behind. */
static const double rounding = 1e-12;

timeline timeline_with_step(double dt_ms)
{
    double ticks_per_ms = 1;
    for (int decimals = 0; decimals <= 12; decimals++) {
        const double ticks = dt_ms * ticks_per_ms;
        if (fabs(ticks - round(ticks)) <= rounding * ticks)
            return (timeline){.dt_ms = round(ticks) / ticks_per_ms,
                              .ticks_per_step = round(ticks),
                              .ticks_per_ms = ticks_per_ms};
        ticks_per_ms *= 10;
    }
    return (timeline){.dt_ms = dt_ms, .ticks_per_step = dt_ms, .ticks_per_ms = 1};
}

myo_status timeline_steps(const timeline *time, doc_node *key, double ms, time_role role,
                          int64_t *steps, myo_error *error)
{
    const double exact = ms / time->dt_ms;
    if (exact > TIMELINE_MAX_STEPS)
        return DOC_FAIL(key, error, "is %s, which is %.3g steps of %g ms; the limit is %.0e steps",
                        doc_text(key), exact, time->dt_ms, TIMELINE_MAX_STEPS);
    if (role == TIME_LENGTH && exact < 1 - rounding)
        return DOC_FAIL(key, error,
                        "is %s, shorter than a step of %g ms; lengthen it, or shorten dt",
                        doc_text(key), time->dt_ms);
    *steps = role != TIME_INSTANT && exact < 1 ? 1 : llround(exact);
    if (fabs(exact - (double)*steps) > rounding * exact)
        doc_warn(key, "is %s, not a whole number of steps of %g ms; it becomes %s ms",
                 doc_text(key), time->dt_ms, number_exact(timeline_ms(time, *steps)).text);
    return MYO_OK;
}

myo_status timeline_default(doc_node *map, const char *key, double ms, myo_error *error)
{
    char yaml[sizeof(number_text) + sizeof " ms"];
    portable_snprintf(yaml, sizeof yaml, "%s ms", number_exact(ms).text);
    return doc_default(map, key, yaml, error);
}
