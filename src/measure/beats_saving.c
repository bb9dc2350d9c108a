/* A beat tracker in a checkpoint. The model's measures are stored under their keys. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "measure/saving.h"

enum { MOST_BEATS = 1 << 28 };

static const record_column beat_columns[] = {{RECORD_MEMBER(beat, start_ms)},
                                             {RECORD_MEMBER(beat, stimulated)},
                                             {RECORD_MEMBER(beat, fired)},
                                             {RECORD_MEMBER(beat, V_rest_mV)},
                                             {RECORD_MEMBER(beat, V_peak_mV)},
                                             {RECORD_MEMBER(beat, t_up_ms)},
                                             {RECORD_MEMBER(beat, APD50_ms)},
                                             {RECORD_MEMBER(beat, APD90_ms)},
                                             {RECORD_MEMBER(beat, dVdt_max_V_per_s)},
                                             {RECORD_MEMBER(beat, cycle_length_ms)}};

static const record_column climb_columns[] = {{RECORD_MEMBER(climb, from_ms)},
                                              {RECORD_MEMBER(climb, from_mV)},
                                              {RECORD_MEMBER(climb, to_ms)},
                                              {RECORD_MEMBER(climb, to_mV)}};

static const record_column window_columns[] = {
    {RECORD_MEMBER(beat_window, start_ms)},
    {RECORD_MEMBER(beat_window, rest_mV)},
    {RECORD_MEMBER(beat_window, peak_mV)},
    {RECORD_MEMBER(beat_window, largest_rise_mV)},
    {RECORD_MEMBER(beat_window, peak_ms)},
    {RECORD_MEMBER(beat_window, last_ms)},
    {RECORD_MEMBER(beat_window, fall50_ms)},
    {RECORD_MEMBER(beat_window, fall90_ms)},
    {RECORD_MEMBER(beat_window, first_climb), 0, WINDOW_MAX_CLIMBS},
    {RECORD_MEMBER(beat_window, end_climb), 0, WINDOW_MAX_CLIMBS}};

_Static_assert(sizeof(voltage_kind) == sizeof(int32_t), "it is stored as one");

static const record_column tracker_columns[] = {
    {"voltage_kind", STORED_INT32, offsetof(beat_tracker, kind), 0, VOLTAGE_ABSOLUTE},
    {RECORD_MEMBER(beat_tracker, closed), 0, MOST_BEATS},
    {RECORD_MEMBER(beat_tracker, last_upstroke_ms)},
    {RECORD_MEMBER(beat_tracker, out_of_memory)},
    {RECORD_MEMBER(beat_tracker, is_open)},
    {RECORD_MEMBER(beat_tracker, stimulated)},
    {RECORD_MEMBER(beat_tracker, fired)},
    {RECORD_MEMBER(beat_tracker, stimulus_ends_ms)},
    {RECORD_MEMBER(beat_tracker, is_excitable)},
    {RECORD_MEMBER(beat_tracker, is_rising)},
    {RECORD_MEMBER(beat_tracker, is_steep)},
    {RECORD_MEMBER(beat_tracker, foot_ms)}};

/* Adds to `fixed` a column for each measure, whose values begin at `offset`. */
static void archive_with_measures(archive *file, const char *name, record_layout fixed,
                                  const window_rules *rules, size_t offset, void *records,
                                  int64_t count)
{
    record_column columns[RECORD_MAX_COLUMNS];
    for (int i = 0; i < fixed.count; i++)
        columns[i] = fixed.columns[i];
    fixed.columns = columns;
    for (int i = 0; i < rules->measure_count; i++)
        columns[fixed.count++] =
            (record_column){rules->measures[i].key, STORED_DOUBLE,
                            offset + sizeof(double) * (size_t)i, .is_optional = true};
    archive_records(file, name, fixed, records, fixed.count > 0 ? count : 0);
}

static void archive_beats(archive *file, const char *name, const window_rules *rules, beat *list,
                          int64_t count)
{
    archive_with_measures(file, name, RECORD_LAYOUT(beat, beat_columns), rules,
                          offsetof(beat, measures), list, count);
}

/* The window's code stays within its climbs only if each ends higher than all before. */
static bool climbs_rise(const beat_window *window)
{
    double reached_mV = window->rest_mV;
    for (int i = window->first_climb; i < window->end_climb; i++) {
        if (!(window->climbs[i].to_mV > reached_mV))
            return false;
        reached_mV = window->climbs[i].to_mV;
    }
    return isfinite(reached_mV - window->rest_mV) && reached_mV == window->peak_mV;
}

static void archive_window(beat_window *window, const window_rules *rules, archive *file,
                           const char *group)
{
    archive_enter(file, group);
    archive_with_measures(file, "window", RECORD_LAYOUT(beat_window, window_columns), rules,
                          offsetof(beat_window, statistics), window, 1);
    archive_with_measures(file, "maxima", (record_layout){.record_size = sizeof *window}, rules,
                          offsetof(beat_window, maxima), window, 1);
    archive_require(file, window->first_climb < window->end_climb || window->end_climb == 0, group);
    archive_records(file, "climbs", RECORD_LAYOUT(climb, climb_columns),
                    window->climbs + window->first_climb, window->end_climb - window->first_climb);
    archive_require(file, climbs_rise(window), group);
    archive_leave(file);
}

static void make_room(beat_tracker *tracker, archive *file)
{
    beat *list = realloc(tracker->list, sizeof *list * (size_t)(tracker->closed + 1));
    if (list) {
        tracker->list = list;
        tracker->capacity = tracker->closed + 1;
    } else {
        archive_refuse(file, "has more beats than fit in memory");
    }
}

void beats_archive(beat_tracker *tracker, archive *file)
{
    const window_rules *rules = &tracker->rules;
    archive_records(file, "tracker", RECORD_LAYOUT(beat_tracker, tracker_columns), tracker, 1);
    if (archive_is_reading(file) && archive_is_sound(file))
        make_room(tracker, file);
    archive_beats(file, "beats", rules, tracker->list, tracker->closed);
    if (tracker->is_open)
        archive_window(&tracker->current, rules, file, "open_beat");
    /* Any other rise is opened anew before it is used. */
    if (tracker->is_rising) {
        archive_window(&tracker->rise, rules, file, "rise");
        archive_beats(file, "before_rise", rules, &tracker->before_rise, 1);
    }
}
