#include "measure/history.h"

#include <stdlib.h>
#include <string.h>

double trace_history_bytes(int curves)
{
    return (double)sizeof(double) * TRACE_POINTS * (curves + 1);
}

myo_status trace_history_start(trace_history *history, int curves, myo_error *error)
{
    *history = (trace_history){.curves = curves, .span = 2, .samples_in_last_span = 2};
    history->t_ms = malloc((size_t)trace_history_bytes(curves));
    if (!history->t_ms)
        return FAIL_NO_MEMORY(error);
    history->values = history->t_ms + TRACE_POINTS;
    return MYO_OK;
}

static double *curve_of(const trace_history *history, int curve)
{
    return history->values + (size_t)curve * TRACE_POINTS;
}

const double *trace_history_curve(const trace_history *history, int curve)
{
    return curve_of(history, curve);
}

/* Keeps `pair` as a span's two extremes, in order of time, when a later value joins the span. */
static void widen(double pair[2], double value)
{
    const double low = pair[0] < pair[1] ? pair[0] : pair[1];
    const double high = pair[0] > pair[1] ? pair[0] : pair[1];
    if (value > high || value < low) {
        pair[0] = value > high ? low : high;
        pair[1] = value;
    }
}

static void join_spans_in_pairs(trace_history *history)
{
    /* The times stand before the first curve, and their extremes are the first and the last. */
    for (int row = 0; row <= history->curves; row++) {
        double *points = history->t_ms + (size_t)row * TRACE_POINTS;
        for (int from = 0; from < TRACE_POINTS; from += 4) {
            double pair[2] = {points[from], points[from + 1]};
            widen(pair, points[from + 2]);
            widen(pair, points[from + 3]);
            memcpy(points + from / 2, pair, sizeof pair);
        }
    }
    history->count /= 2;
    history->span *= 2;
}

static void open_span(trace_history *history, double t_ms, const double *values)
{
    if (history->count == TRACE_POINTS)
        join_spans_in_pairs(history);
    const int64_t at = history->count;
    history->t_ms[at] = t_ms;
    for (int curve = 0; curve < history->curves; curve++)
        curve_of(history, curve)[at] = curve_of(history, curve)[at + 1] = values[curve];
    history->count++;
    history->samples_in_last_span = 1;
}

void trace_history_add(trace_history *history, double t_ms, const double *values)
{
    if (history->samples_in_last_span == history->span) {
        open_span(history, t_ms, values);
        return;
    }
    history->count += history->count % 2;
    history->samples_in_last_span++;
    history->t_ms[history->count - 1] = t_ms;
    for (int curve = 0; curve < history->curves; curve++)
        widen(curve_of(history, curve) + history->count - 2, values[curve]);
}

void trace_history_free(trace_history *history)
{
    free(history->t_ms);
    *history = (trace_history){0};
}

double line_history_bytes(int64_t width)
{
    return (double)sizeof(float) * SCAN_LINES * (double)width;
}

myo_status line_history_start(line_history *history, int64_t width, myo_error *error)
{
    *history = (line_history){.width = width, .every_steps = 1};
    history->values = malloc((size_t)line_history_bytes(width));
    return history->values ? MYO_OK : FAIL_NO_MEMORY(error);
}

float *line_history_next(line_history *history, int64_t step)
{
    if (step != history->count * history->every_steps)
        return NULL;
    if (history->count == SCAN_LINES) {
        history->count /= 2;
        history->every_steps *= 2;
        for (int64_t line = 1; line < history->count; line++)
            memcpy(history->values + line * history->width,
                   history->values + 2 * line * history->width,
                   sizeof(float) * (size_t)history->width);
    }
    return history->values + history->width * history->count++;
}

void line_history_free(line_history *history)
{
    free(history->values);
    *history = (line_history){0};
}
