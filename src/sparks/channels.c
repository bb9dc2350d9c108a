#include "sparks/channels.h"

#include "sparks/chance.h"

static double new_budget(const spark_plan *plan, chance_use use, int32_t index, int64_t *draws)
{
    return -v_log_double(chance_uniform(plan->seed, use, (uint64_t)index, (uint64_t)(*draws)++));
}

static double inactivation_per_ms(const spark_parameters *p, double c_uM)
{
    return chance_power(c_uM / p->K_i, p->n_i);
}

void channels_start(const spark_plan *plan, bool keeps_switches, ryr_state *states)
{
    const double resting = inactivation_per_ms(&plan->p, plan->p.c0),
                 share = resting / (resting + plan->p.rho_r);
    const bool is_forced = plan->forced_steps >= 0;
    for (int32_t i = 0; i < plan->box.ryr_count; i++) {
        ryr_state made = {.is_active = plan->is_chosen[i] ||
                                       (keeps_switches && !is_forced && states[i].is_active)};
        made.is_inactivated =
            !is_forced && (keeps_switches ? states[i].is_inactivated
                                          : plan->starts_inactivated && !plan->is_chosen[i] &&
                                                chance_uniform(plan->seed, CHANCE_OF_START,
                                                               (uint64_t)i, 0) < share);
        /* With the same seed, a study that starts from another must not repeat its numbers. */
        made.activation_draws = keeps_switches ? states[i].activation_draws : 0;
        made.inactivation_draws = keeps_switches ? states[i].inactivation_draws : 0;
        made.activation_budget = new_budget(plan, CHANCE_OF_ACTIVATION, i, &made.activation_draws);
        made.inactivation_budget =
            new_budget(plan, CHANCE_OF_INACTIVATION, i, &made.inactivation_draws);
        states[i] = made;
    }
}

void channel_gate(const spark_plan *plan, int32_t index, double c_uM, ryr_state *state)
{
    const spark_parameters *p = &plan->p;
    const double dt_ms = (double)plan->gating_every * plan->time.dt_ms;
    state->activation_budget -=
        dt_ms * (state->is_active
                     ? p->beta
                     : fmin(p->alpha_0 + chance_power(c_uM / p->K_a, p->n_a), p->alpha_max));
    state->inactivation_budget -=
        dt_ms * (state->is_inactivated ? p->rho_r : inactivation_per_ms(p, c_uM));
    if (state->activation_budget <= 0) {
        state->is_active = !state->is_active;
        state->activation_budget =
            new_budget(plan, CHANCE_OF_ACTIVATION, index, &state->activation_draws);
    }
    if (state->inactivation_budget <= 0) {
        state->is_inactivated = !state->is_inactivated;
        state->inactivation_budget =
            new_budget(plan, CHANCE_OF_INACTIVATION, index, &state->inactivation_draws);
    }
}
