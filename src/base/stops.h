/* Holding back Ctrl-C and its like on this thread, for long enough to tidy up. */
#ifndef BASE_STOPS_H
#define BASE_STOPS_H

#include <signal.h>
#include <stdbool.h>

/* Returns the signals that it blocked: not those that are ignored, or were blocked already. */
sigset_t stops_hold(void);

bool stops_are_pending(const sigset_t *held);

/* Sleeps for STOPS_PAUSE_MS, and returns stops_are_pending. */
enum { STOPS_PAUSE_MS = 5 };
bool stops_pause(const sigset_t *held);

/* What is pending takes effect now. */
void stops_release(const sigset_t *held);

#endif
