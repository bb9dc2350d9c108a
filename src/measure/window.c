#include "measure/window.h"

#include <math.h>
#include <string.h>

#include "measure/crossing.h"

void window_open(beat_window *window, const window_rules *rules, const cell_sample *first)
{
    window->start_ms = window->peak_ms = window->last_ms = first->t_ms;
    window->rest_mV = window->peak_mV = first->values[0];
    window->largest_rise_mV = -INFINITY;
    window->fall50_ms = window->fall90_ms = NAN;
    window->first_climb = window->end_climb = 0;
    for (int i = 0; i < rules->measure_count; i++) {
        const beat_statistic statistic = rules->measures[i].statistic;
        window->maxima[i] = first->values[1 + rules->measures[i].variable];
        window->statistics[i] =
            statistic == BEAT_INTEGRAL || statistic == BEAT_TIME_OF_MAXIMUM ? 0 : window->maxima[i];
    }
}

static void add_to_statistics(beat_window *window, const window_rules *rules,
                              const cell_sample *now)
{
    for (int i = 0; i < rules->measure_count; i++) {
        const double value = now->values[1 + rules->measures[i].variable];
        double *kept = &window->statistics[i];
        switch (rules->measures[i].statistic) {
        case BEAT_AT_START:
            break;
        case BEAT_AT_END:
            *kept = value;
            break;
        case BEAT_MAXIMUM:
            *kept = value > *kept ? value : *kept;
            break;
        case BEAT_MINIMUM:
            *kept = value < *kept ? value : *kept;
            break;
        case BEAT_TIME_OF_MAXIMUM:
            if (value > window->maxima[i]) {
                window->maxima[i] = value;
                *kept = now->t_ms - window->start_ms;
            }
            break;
        case BEAT_INTEGRAL:
            *kept += value * rules->dt_ms;
            break;
        }
    }
}

/* The voltage at which the given fraction of the way from the peak back to rest is done. */
static double level_mV(const beat_window *window, double fraction)
{
    return window->peak_mV - fraction * (window->peak_mV - window->rest_mV);
}

/* Drops the climbs that are out of the running. If most remain, which takes a very slow rise,
 * neighbours that gain little are joined; that halves their number and spares a steep upstroke. */
static void make_room_for_a_climb(beat_window *window)
{
    climb *climbs = window->climbs;
    if (window->first_climb > 0) {
        window->end_climb -= window->first_climb;
        memmove(climbs, climbs + window->first_climb, sizeof *climbs * (size_t)window->end_climb);
        window->first_climb = 0;
    }
    if (window->end_climb < WINDOW_MAX_CLIMBS / 2)
        return;
    const double small_mV = 8 * (window->peak_mV - climbs[0].to_mV) / WINDOW_MAX_CLIMBS;
    int kept = 1;
    for (int i = 1; i < window->end_climb; i++) {
        if (kept > 1 && climbs[i].to_mV - climbs[kept - 2].to_mV <= small_mV) {
            climbs[kept - 1].to_ms = climbs[i].to_ms;
            climbs[kept - 1].to_mV = climbs[i].to_mV;
        } else {
            climbs[kept++] = climbs[i];
        }
    }
    window->end_climb = kept;
}

static void add_peak(beat_window *window, climb latest)
{
    window->peak_ms = latest.to_ms;
    window->peak_mV = latest.to_mV;
    window->fall50_ms = window->fall90_ms = NAN;
    if (window->end_climb == WINDOW_MAX_CLIMBS)
        make_room_for_a_climb(window);
    window->climbs[window->end_climb++] = latest;
    while (window->climbs[window->first_climb].to_mV < level_mV(window, 0.5))
        window->first_climb++;
}

static void note_fall(double *fall_ms, double level, const cell_sample *previous,
                      const cell_sample *now)
{
    if (isnan(*fall_ms) && now->values[0] < level)
        *fall_ms =
            crossing_ms(previous->t_ms, previous->values[0], now->t_ms, now->values[0], level);
}

void window_add(beat_window *window, const window_rules *rules, const cell_sample *previous,
                const cell_sample *now)
{
    const double before_mV = previous->values[0], V_mV = now->values[0];
    window->last_ms = now->t_ms;
    if (V_mV - before_mV > window->largest_rise_mV)
        window->largest_rise_mV = V_mV - before_mV;
    if (V_mV > window->peak_mV) {
        add_peak(window, (climb){previous->t_ms, before_mV, now->t_ms, V_mV});
    } else {
        note_fall(&window->fall50_ms, level_mV(window, 0.5), previous, now);
        note_fall(&window->fall90_ms, level_mV(window, 0.9), previous, now);
    }
    add_to_statistics(window, rules, now);
}

beat window_result(const beat_window *window, const window_rules *rules, bool stimulated,
                   bool fired)
{
    const bool has_peaked = window->peak_ms < window->last_ms;
    double up_ms = NAN;
    if (fired && has_peaked && window->end_climb > 0) {
        const climb *up = &window->climbs[window->first_climb];
        up_ms = crossing_ms(up->from_ms, up->from_mV, up->to_ms, up->to_mV, level_mV(window, 0.5));
    }
    beat result = {.start_ms = window->start_ms,
                   .stimulated = stimulated,
                   .fired = fired,
                   .V_rest_mV = window->rest_mV,
                   .V_peak_mV = has_peaked ? window->peak_mV : NAN,
                   .t_up_ms = up_ms - window->start_ms,
                   .APD50_ms = window->fall50_ms - up_ms,
                   .APD90_ms = window->fall90_ms - up_ms,
                   .dVdt_max_V_per_s = window->last_ms > window->start_ms
                                           ? window->largest_rise_mV / rules->dt_ms
                                           : NAN};
    memcpy(result.measures, window->statistics, sizeof(double) * (size_t)rules->measure_count);
    return result;
}
