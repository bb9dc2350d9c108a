#include "measure/beats.h"

#include <math.h>
#include <stdlib.h>

/* Above any DAD, and above where a usual stimulus leaves a cell that does not answer. */
static const double firing_mV = -10;
/* Below the take-off of an EAD, and above that of the next beat in a fast rhythm. */
static const double excitable_mV = -50;
/* Faster than the drift at rest, and slower than the foot of a wave or of a DAD. */
static const double rising_mV_per_ms = 0.02;
/* Near the threshold, V may sag after the stimulus and only then take off. */
static const double longest_latency_ms = 20;

myo_status beats_start(beat_tracker *tracker, window_rules rules, const cell_sample *first,
                       myo_error *error)
{
    *tracker = (beat_tracker){.rules = rules,
                              .list = malloc(sizeof(beat)),
                              .capacity = 1,
                              .is_excitable = first->values[0] < firing_mV};
    return tracker->list ? MYO_OK : FAIL_NO_MEMORY(error);
}

static beat current_beat(const beat_tracker *tracker)
{
    return window_result(&tracker->current, &tracker->rules, tracker->stimulated, tracker->fired);
}

static void keep(beat_tracker *tracker, beat closed)
{
    if (tracker->closed + 1 == tracker->capacity) {
        beat *list = realloc(tracker->list, sizeof(beat) * 2 * (size_t)tracker->capacity);
        if (!list) {
            tracker->out_of_memory = true;
            return;
        }
        tracker->list = list;
        tracker->capacity *= 2;
    }
    tracker->list[tracker->closed++] = closed;
}

static bool awaits_capture(const beat_tracker *tracker, double t_ms)
{
    return tracker->is_open && !tracker->fired &&
           t_ms <= tracker->stimulus_ends_ms + longest_latency_ms;
}

/* A pulse may be built of several. Pulses that come later on a holding current stand alone. */
static bool continues_stimulus(const beat_tracker *tracker, double t_ms)
{
    return tracker->is_open && tracker->stimulated && t_ms <= tracker->stimulus_ends_ms &&
           t_ms <= tracker->current.start_ms + longest_latency_ms;
}

void beats_stimulate(beat_tracker *tracker, const cell_sample *latest, double ends_ms)
{
    if (continues_stimulus(tracker, latest->t_ms)) {
        tracker->stimulus_ends_ms = fmax(tracker->stimulus_ends_ms, ends_ms);
        return;
    }
    if (tracker->is_open)
        keep(tracker, current_beat(tracker));
    window_open(&tracker->current, &tracker->rules, latest);
    tracker->is_open = tracker->stimulated = true;
    tracker->fired = tracker->is_rising = false;
    tracker->stimulus_ends_ms = ends_ms;
}

static void begin_rise(beat_tracker *tracker, const cell_sample *foot)
{
    window_open(&tracker->rise, &tracker->rules, foot);
    if (tracker->is_open)
        tracker->before_rise = current_beat(tracker);
}

static void fire(beat_tracker *tracker)
{
    if (!awaits_capture(tracker, tracker->rise.start_ms)) {
        if (tracker->is_open)
            keep(tracker, tracker->before_rise);
        tracker->current = tracker->rise;
        tracker->is_open = true;
        tracker->stimulated = false;
    }
    tracker->fired = true;
    tracker->is_excitable = tracker->is_rising = false;
}

void beats_add(beat_tracker *tracker, const cell_sample *previous, const cell_sample *now)
{
    const double V_mV = now->values[0];
    const bool fires = tracker->is_excitable && V_mV >= firing_mV;
    const bool is_steep = V_mV - previous->values[0] > rising_mV_per_ms * tracker->rules.dt_ms;
    const bool was_rising = tracker->is_rising;
    tracker->is_rising = fires || (tracker->is_excitable && is_steep);
    if (tracker->is_rising && !was_rising)
        begin_rise(tracker, previous);
    if (tracker->is_rising)
        window_add(&tracker->rise, &tracker->rules, previous, now);
    if (tracker->is_open)
        window_add(&tracker->current, &tracker->rules, previous, now);
    if (fires)
        fire(tracker);
    else if (V_mV < excitable_mV)
        tracker->is_excitable = true;
}

myo_status beats_list(const beat_tracker *tracker, const beat **list, int64_t *count,
                      myo_error *error)
{
    if (tracker->out_of_memory)
        return FAIL_NO_MEMORY(error);
    if (tracker->is_open)
        tracker->list[tracker->closed] = current_beat(tracker);
    *list = tracker->list;
    *count = tracker->closed + tracker->is_open;
    return MYO_OK;
}

void beats_free(beat_tracker *tracker)
{
    free(tracker->list);
    tracker->list = NULL;
}
