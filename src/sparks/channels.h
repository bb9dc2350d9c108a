/* The RyRs: the two switches of each (Stern et al. 1999). Every rank has them all.
 *
 * A switch has a budget, an exponential random number, from which its rate is spent, and flips when
 * that is gone. So a rate of 1e-12 a step is as right as any. */
#ifndef SPARKS_CHANNELS_H
#define SPARKS_CHANNELS_H

#include "sparks/plan.h"

typedef struct {
    double activation_budget, inactivation_budget;
    int64_t activation_draws, inactivation_draws;
    bool is_active, is_inactivated;
} ryr_state;

static inline bool ryr_is_open(const ryr_state *self)
{
    return self->is_active && !self->is_inactivated;
}

/* At t = 0. With `keeps_switches` they stay as they are, but for the protocol's. */
void channels_start(const spark_plan *plan, bool keeps_switches, ryr_state *states);

/* Gates one RyR over an interval, at the calcium of its cleft. */
void channel_gate(const spark_plan *plan, int32_t index, double c_uM, ryr_state *state);

#endif
