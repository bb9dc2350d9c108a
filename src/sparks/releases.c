#include "sparks/releases.h"

#include <stdlib.h>
#include <string.h>

static const double quiet_ms = 1, quiet_after_spark_ms = 10;

static unit_release none_in(int32_t unit)
{
    return (unit_release){unit, .start_step = -1, -1, -1};
}

myo_status releases_start(release_log *self, const spark_plan *plan, myo_error *error)
{
    *self = (release_log){plan, calloc((size_t)plan->box.unit_count + 1, sizeof(unit_release))};
    for (int32_t i = 0; self->current && i < plan->box.unit_count; i++)
        self->current[i] = none_in(i);
    return self->current ? MYO_OK : FAIL_NO_MEMORY(error);
}

void releases_free(release_log *self)
{
    free(self->current);
    text_free(&self->ended);
}

void releases_note_switch(release_log *self, int32_t unit, bool opens, int64_t step)
{
    unit_release *own = &self->current[unit];
    own->open += opens ? 1 : -1;
    own->shut_step = opens ? own->shut_step : step;
    if (own->start_step < 0) {
        own->start_step = step;
        self->begun++;
        self->under_way++;
    }
}

myo_status releases_review(release_log *self, int64_t step, myo_error *error)
{
    for (unit_release *own = self->current; own < self->current + self->plan->box.unit_count;
         own++) {
        own->most_open = own->open > own->most_open ? own->open : own->most_open;
        if (own->fired_step < 0 && own->open >= SPARK_LEAST_OPEN)
            own->fired_step = step;
        if (own->start_step < 0 || own->open > 0 ||
            timeline_ms(&self->plan->time, step - own->shut_step) <
                (own->fired_step < 0 ? quiet_ms : quiet_after_spark_ms))
            continue;
        if (own->fired_step >= 0)
            text_add_bytes(&self->ended, (const char *)own, sizeof *own);
        *own = none_in(own->unit);
        self->under_way--;
    }
    return text_status(&self->ended, error);
}

static int by_firing(const void *a, const void *b)
{
    const unit_release *first = a, *second = b;
    return first->fired_step != second->fired_step
               ? (first->fired_step > second->fired_step ? 1 : -1)
               : first->unit - second->unit;
}

unit_release *releases_list_sparks(const release_log *self, int64_t *count)
{
    *count = (int64_t)(self->ended.length / sizeof(unit_release));
    unit_release *list = calloc((size_t)(*count + self->plan->box.unit_count + 1), sizeof *list);
    if (!list)
        return NULL;
    memcpy(list, text_string(&self->ended), self->ended.length);
    for (const unit_release *own = self->current; own < self->current + self->plan->box.unit_count;
         own++)
        if (own->fired_step >= 0)
            list[(*count)++] = *own;
    qsort(list, (size_t)*count, sizeof *list, by_firing);
    return list;
}

double releases_wave_speed(const spark_plan *plan, const unit_release *sparks, int64_t count,
                           int64_t *units_fired)
{
    const release_unit *units = plan->box.units;
    bool *has_fired = calloc((size_t)plan->box.unit_count + 1, sizeof *has_fired);
    double n = 0, t = 0, x = 0, xx = 0, xt = 0;
    for (const unit_release *each = sparks; has_fired && each < sparks + count; each++) {
        if (has_fired[each->unit])
            continue;
        const double ms = timeline_ms(&plan->time, each->fired_step - sparks->fired_step),
                     nm = unit_distance_nm(&units[each->unit], &units[sparks->unit]);
        has_fired[each->unit] = true;
        n++;
        t += ms;
        x += nm;
        xx += nm * nm;
        xt += nm * ms;
    }
    free(has_fired);
    *units_fired = (int64_t)n;
    return n >= 3 && n * xt > x * t ? (n * xx - x * x) / (n * xt - x * t) : NAN;
}
