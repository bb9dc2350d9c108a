#include "measure/beats.h"

#include <math.h>
#include <stdlib.h>

#include "measure/voltage_scale.h"

typedef struct {
    /* Above any DAD, and above where a usual stimulus leaves a cell that does not answer. */
    double firing;
    /* Below the take-off of an EAD, and above that of the next beat in a fast rhythm. */
    double excitable;
    /* Faster than the drift at rest, and slower than the foot of a wave or of a DAD. */
    double rising_per_ms;
    /* Beats of re-entry may peak below `firing`, but climb by themselves and faster than a DAD. */
    double weak_firing, weak_per_ms;
    /* A climb that keeps this pace and gains this much is a pacemaker's diastole. */
    double diastolic_per_ms, diastolic_gain;
} thresholds;

static const thresholds thresholds_of[] = {
    [VOLTAGE_UNITLESS] = {0.7, 0.3, 2e-4, 0.55, 0.01, 1e-5, 0.03},
    [VOLTAGE_FROM_REST] = {60, 20, 0.02, 40, 1, 0.001, 3},
    [VOLTAGE_ABSOLUTE] = {-10, -50, 0.02, -30, 1, 0.001, 3}};

/* No undershoot goes this far below rest. */
static const double deepest_undershoot_mV = -25;
/* Near the threshold, V may sag after the stimulus and only then take off. */
static const double longest_latency_ms = 20;

myo_status beats_start(beat_tracker *tracker, window_rules rules, const cell_sample *first,
                       myo_error *error)
{
    const double V_mV = first->values[0];
    const voltage_kind kind = voltage_may_be_normalised(V_mV) ? VOLTAGE_UNITLESS : VOLTAGE_ABSOLUTE;
    *tracker = (beat_tracker){.rules = rules,
                              .kind = kind,
                              .last_upstroke_ms = NAN,
                              .list = malloc(sizeof(beat)),
                              .capacity = 1,
                              .is_excitable = V_mV < thresholds_of[kind].firing};
    return tracker->list ? MYO_OK : FAIL_NO_MEMORY(error);
}

static beat current_beat(const beat_tracker *tracker)
{
    beat result =
        window_result(&tracker->current, &tracker->rules, tracker->stimulated, tracker->fired);
    result.cycle_length_ms = result.start_ms + result.t_up_ms - tracker->last_upstroke_ms;
    return result;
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
    if (closed.fired)
        tracker->last_upstroke_ms = closed.start_ms + closed.t_up_ms;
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
    tracker->fired = tracker->is_rising = tracker->is_steep = false;
    tracker->stimulus_ends_ms = ends_ms;
}

static void begin_rise(beat_tracker *tracker, const cell_sample *foot)
{
    window_open(&tracker->rise, &tracker->rules, foot);
    if (tracker->is_open)
        tracker->before_rise = current_beat(tracker);
}

static void follow_rise(beat_tracker *tracker, const cell_sample *previous, const cell_sample *now,
                        bool fires)
{
    const thresholds *limit = &thresholds_of[tracker->kind];
    const double step_mV = now->values[0] - previous->values[0];
    const bool was_rising = tracker->is_rising, was_steep = tracker->is_steep;
    tracker->is_steep =
        fires || (tracker->is_excitable && step_mV > limit->rising_per_ms * tracker->rules.dt_ms);
    tracker->is_rising =
        tracker->is_steep || (tracker->is_excitable && !tracker->rules.has_steep_dads &&
                              step_mV > limit->diastolic_per_ms * tracker->rules.dt_ms);
    if (!tracker->is_rising)
        return;
    const bool is_foot = tracker->is_steep && !was_steep;
    if (is_foot)
        tracker->foot_ms = previous->t_ms;
    if (!was_rising ||
        (is_foot && previous->values[0] - tracker->rise.rest_mV < limit->diastolic_gain))
        begin_rise(tracker, previous);
    window_add(&tracker->rise, &tracker->rules, previous, now);
}

static void fire(beat_tracker *tracker)
{
    if (!awaits_capture(tracker, tracker->foot_ms)) {
        if (tracker->is_open)
            keep(tracker, tracker->before_rise);
        tracker->current = tracker->rise;
        tracker->is_open = true;
        tracker->stimulated = false;
    }
    tracker->fired = true;
    tracker->is_excitable = tracker->is_rising = tracker->is_steep = false;
}

static voltage_kind kind_after(const beat_tracker *tracker, double V_mV)
{
    if (tracker->kind == VOLTAGE_ABSOLUTE || V_mV < deepest_undershoot_mV)
        return VOLTAGE_ABSOLUTE;
    return voltage_may_be_normalised(V_mV) ? tracker->kind : VOLTAGE_FROM_REST;
}

void beats_start_away_from(beat_tracker *tracker, double rest_mV, double V_mV)
{
    tracker->kind = voltage_may_be_normalised(rest_mV) ? VOLTAGE_UNITLESS : VOLTAGE_ABSOLUTE;
    tracker->kind = kind_after(tracker, V_mV);
    tracker->is_excitable = V_mV < thresholds_of[tracker->kind].weak_firing;
}

/* Takes back whatever seemed to fire by the thresholds that proved wrong. */
static void change_kind(beat_tracker *tracker, voltage_kind kind, double V_mV)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < tracker->closed; i++) {
        beat *one = &tracker->list[i];
        one->fired = false;
        one->t_up_ms = one->APD50_ms = one->APD90_ms = one->cycle_length_ms = NAN;
        if (one->stimulated)
            tracker->list[kept++] = *one;
    }
    tracker->closed = kept;
    tracker->last_upstroke_ms = NAN;
    if (tracker->is_open && !tracker->stimulated) {
        tracker->rise = tracker->current;
        tracker->is_open = false;
        tracker->is_rising = tracker->is_steep = true;
    }
    tracker->fired = false;
    tracker->is_excitable = kind == VOLTAGE_FROM_REST || V_mV < thresholds_of[kind].excitable;
    tracker->kind = kind;
}

static bool fires_now(const beat_tracker *tracker, const cell_sample *previous,
                      const cell_sample *now)
{
    const thresholds *limit = &thresholds_of[tracker->kind];
    const double V_mV = now->values[0];
    if (tracker->is_excitable && V_mV >= limit->firing)
        return true;
    if (tracker->rules.has_steep_dads || V_mV < limit->weak_firing)
        return false;
    if (tracker->is_excitable)
        return previous->t_ms >= tracker->stimulus_ends_ms &&
               V_mV - previous->values[0] > limit->weak_per_ms * tracker->rules.dt_ms;
    /* A stimulus on the tail of the beat before. */
    return V_mV >= limit->firing && awaits_capture(tracker, now->t_ms) &&
           tracker->current.rest_mV < limit->weak_firing;
}

static bool has_recovered(const beat_tracker *tracker, double V_mV)
{
    const thresholds *limit = &thresholds_of[tracker->kind];
    if (V_mV < limit->excitable)
        return true;
    /* A pacemaker's diastole may never be that low. */
    return !tracker->rules.has_steep_dads && V_mV < limit->weak_firing &&
           (!tracker->is_open || (tracker->fired && !isnan(tracker->current.fall90_ms)));
}

void beats_add(beat_tracker *tracker, const cell_sample *previous, const cell_sample *now)
{
    const double V_mV = now->values[0];
    const voltage_kind kind = kind_after(tracker, V_mV);
    if (kind != tracker->kind)
        change_kind(tracker, kind, V_mV);
    const bool fires = fires_now(tracker, previous, now);
    follow_rise(tracker, previous, now, fires);
    if (tracker->is_open)
        window_add(&tracker->current, &tracker->rules, previous, now);
    if (fires)
        fire(tracker);
    else if (has_recovered(tracker, V_mV))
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
