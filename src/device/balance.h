/* Shares of one kind of work for the workers of a device set, in proportion to their speeds and
 * within their room (after Langguth, Lan, Gaur and Cai 2017). */
#ifndef DEVICE_BALANCE_H
#define DEVICE_BALANCE_H

#include "device/device_set.h"

/* Shares are parts of the whole, and each array is by worker. */
typedef struct {
    int workers;
    int64_t pieces; /* into which the work can be cut */
    double room[DEVICE_MAX_WORKERS];
    double speed[DEVICE_MAX_WORKERS]; /* wholes a second, or the user's factors */
    bool is_measured[DEVICE_MAX_WORKERS];
    int64_t ends[DEVICE_MAX_WORKERS];                /* the pieces are dealt in order */
    double seconds[DEVICE_MAX_WORKERS];              /* busy, since the last review */
    double recent[DEVICE_MAX_WORKERS], recent_steps; /* the same over all reviews, fading */
    double busy_seconds[DEVICE_MAX_WORKERS];
} balance;

/* Sets `ends` from the speeds. The workers must have room for the whole. */
void balance_deal(balance *self);

static inline double balance_share(const balance *self, int worker)
{
    return self->pieces > 0
               ? (double)(self->ends[worker] - (worker > 0 ? self->ends[worker - 1] : 0)) /
                     (double)self->pieces
               : 0;
}

static inline void balance_book(balance *self, int worker, double seconds)
{
    self->seconds[worker] += seconds;
    self->busy_seconds[worker] += seconds;
}

/* Takes the seconds, which were for so many steps, into the speeds. Returns the time that a new
 * deal would save in each step, or 0 if that is within the noise. */
double balance_review(balance *self, int64_t steps);

/* Forgets the seconds since the last review. */
void balance_skip(balance *self);

#endif
