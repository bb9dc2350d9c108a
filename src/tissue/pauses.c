#include "tissue/pauses.h"

#include "base/bounds.h"

static void switch_stimuli(tissue_state *run)
{
    const int64_t step = run->head.step;
    run->stimulated =
        stimuli_fill(&run->plan.stimuli, &run->plan.tissue, step, run->stimulus_A_per_F);
    stimuli_set_voltages(&run->plan.stimuli, &run->plan.tissue, step, run->V_mV);
    for (int i = 0; i < run->plan.record.probe_count; i++)
        probe_note_stimuli(&run->probes[i], step);
    run->next_edge = stimuli_next_edge(&run->plan.stimuli, step);
}

/* Looks back over the steps since the last check, which the probes still hold. */
static void check_triggers(tissue_state *run, int64_t now)
{
    _Static_assert(TRIGGER_CHECK_STEPS < (int)PROBE_HELD_SAMPLES, "a probe holds too little");
    stimuli *all = &run->plan.stimuli;
    for (stimulus *train = all->list; train < all->list + all->count; train++)
        for (int64_t step = now - TRIGGER_CHECK_STEPS + 1; stimulus_waits(train) && step <= now;
             step++) {
            const probe *watched = &run->probes[train->trigger.probe];
            if (trigger_is_crossed(&train->trigger, probe_held(watched, step - 1)->values[0],
                                   probe_held(watched, step)->values[0])) {
                train->start = greater(now, step + train->trigger.delay);
                run->next_edge = lesser(run->next_edge, train->start);
            }
        }
}

static int64_t checks_every(const tissue_state *run)
{
    return stimuli_any_waits(&run->plan.stimuli) ? TRIGGER_CHECK_STEPS : 0;
}

int64_t pause_prepare(tissue_state *run)
{
    const int64_t step = run->head.step;
    if (step == run->next_edge)
        switch_stimuli(run);
    return lesser(lesser(run->next_edge, timeline_next_multiple(step, checks_every(run))),
                  lesser(sights_next_look(&run->sights, step), ecg_next_look(run->plan.ecg, step)));
}

void pause_observe(tissue_state *run, const team_member *self, int64_t step, const double *V_mV)
{
    if (self->rank == 0 && timeline_is_due(step, checks_every(run)))
        check_triggers(run, step);
    ecg_look(run->plan.ecg, self, step, step * run_sweeps_per_step(run));
    team_barrier(self);
    sights_look(&run->sights, self, step, V_mV);
    team_barrier(self);
}
