/* What a report shows of a run of any length, in bounded memory. When a history is full it halves
 * its resolution. */
#ifndef MEASURE_HISTORY_H
#define MEASURE_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum {
    TRACE_POINTS = 4008, /* a multiple of 4, and far from a power of 2, which would crowd a cache */
    SCAN_LINES = 1024
};

/* Curves over time. Each pair of points stands for a span of samples: it has the span's first and
 * last times, and each curve's two extremes in the order in which they came. No peak is lost. */
typedef struct {
    int curves;
    int64_t count; /* of points */
    double *t_ms;
    double *values; /* read them through trace_history_curve */
    int64_t span, samples_in_last_span;
} trace_history;

double trace_history_bytes(int curves);
myo_status trace_history_start(trace_history *history, int curves, myo_error *error);
void trace_history_add(trace_history *history, double t_ms, const double *values);
/* The `count` values of one curve. */
const double *trace_history_curve(const trace_history *history, int curve);
void trace_history_free(trace_history *history);

/* A line of values over time. Line i was taken at step i * every_steps. */
typedef struct {
    int64_t width, count; /* values in a line; lines */
    int64_t every_steps;
    float *values; /* line after line */
} line_history;

double line_history_bytes(int64_t width);
myo_status line_history_start(line_history *history, int64_t width, myo_error *error);
/* Call it at every step from 0. Returns the line to fill, or NULL if this step is left out. */
float *line_history_next(line_history *history, int64_t step);
void line_history_free(line_history *history);

#endif
