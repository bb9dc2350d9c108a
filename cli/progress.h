/* How far a run has come: a bar on a terminal, or now and then a plain line in a log. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

#include "myoscale.h"

typedef struct {
    bool draws_bar;
    double began_s, next_s; /* on the wall clock */
    double from_ms;         /* the simulated time at began_s */
} progress;

progress progress_begin(double from_ms);

/* A myo_progress whose context is a `progress`. */
void progress_show(const myo_run *run, void *context);

/* Clears the bar, so that a message can take its line. */
void progress_end(const progress *meter);

/* A wall time for people, such as "4.2 s", "3 min 05 s" or "2 h 40 min". */
typedef struct {
    char text[40];
} time_text;

time_text time_for_people(double seconds);

#endif
