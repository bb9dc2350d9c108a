#include "device/balance.h"

#include <math.h>
#include <string.h>

/* How much of the past a review keeps, and the least gain that counts, as a part of a step. */
static const double fading = 0.9, least_gain = 0.015;

/* Whoever is full leaves the rest to the others. */
static void find_shares(const balance *self, double *shares)
{
    bool is_full[DEVICE_MAX_WORKERS] = {false};
    for (bool goes_on = true; goes_on;) {
        double rest = 1, speed = 0;
        for (int i = 0; i < self->workers; i++) {
            rest -= is_full[i] ? self->room[i] : 0;
            speed += is_full[i] ? 0 : self->speed[i];
        }
        goes_on = false;
        for (int i = 0; i < self->workers; i++) {
            shares[i] = is_full[i] ? self->room[i] : rest * self->speed[i] / speed;
            if (shares[i] > self->room[i])
                goes_on = is_full[i] = true;
        }
    }
}

static void find_ends(balance *self)
{
    double shares[DEVICE_MAX_WORKERS], sum = 0;
    find_shares(self, shares);
    for (int i = 0; i < self->workers; i++) {
        sum += shares[i];
        self->ends[i] =
            i == self->workers - 1 ? self->pieces : llround(fmin(sum, 1) * (double)self->pieces);
    }
}

void balance_deal(balance *self)
{
    find_ends(self);
    balance_skip(self);
    memset(self->recent, 0, sizeof self->recent);
    self->recent_steps = 0;
}

void balance_skip(balance *self)
{
    memset(self->seconds, 0, sizeof self->seconds);
}

static double step_seconds(const balance *self)
{
    double longest = 0;
    for (int i = 0; i < self->workers; i++)
        longest = fmax(longest, balance_share(self, i) / self->speed[i]);
    return longest;
}

/* One that has never had work is taken to be as slow as the slowest. */
static void find_speeds(balance *self)
{
    double slowest = INFINITY;
    for (int i = 0; i < self->workers; i++) {
        if (self->recent[i] > 0 && balance_share(self, i) > 0) {
            self->speed[i] = balance_share(self, i) * self->recent_steps / self->recent[i];
            self->is_measured[i] = true;
        }
        if (self->is_measured[i])
            slowest = fmin(slowest, self->speed[i]);
    }
    for (int i = 0; i < self->workers; i++)
        if (!self->is_measured[i] && isfinite(slowest))
            self->speed[i] = slowest;
}

double balance_review(balance *self, int64_t steps)
{
    for (int i = 0; i < self->workers; i++)
        self->recent[i] = fading * self->recent[i] + self->seconds[i];
    self->recent_steps = fading * self->recent_steps + (double)steps;
    balance_skip(self);
    find_speeds(self);
    balance anew = *self;
    find_ends(&anew);
    const double gain = step_seconds(self) - step_seconds(&anew);
    return gain > least_gain * step_seconds(self) ? gain : 0;
}
