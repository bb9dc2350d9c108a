#include "tissue/pauses.h"

#include "base/bounds.h"
#include "tissue/crew_state.h"

static void switch_stimuli(tissue_state *run)
{
    const int64_t step = run->head.step;
    const bool sets_voltages = stimuli_any_sets_voltage(&run->plan.stimuli, step);
    crew_before_stimuli(run->crew, sets_voltages);
    run->stimulated =
        stimuli_fill(&run->plan.stimuli, &run->plan.tissue, step, run->stimulus_A_per_F);
    stimuli_set_voltages(&run->plan.stimuli, &run->plan.tissue, step, run->V_mV);
    crew_after_stimuli(run->crew, sets_voltages);
    for (int i = 0; i < run->plan.record.probe_count; i++)
        probe_note_stimuli(&run->probes[i], step);
    run->next_edge = stimuli_next_edge(&run->plan.stimuli, step);
}

/* Looks back over the steps since the last check, which the probe still holds. */
static int64_t triggered_start(const tissue_state *run, const trigger *cause, int64_t now)
{
    _Static_assert(TRIGGER_CHECK_STEPS < (int)PROBE_HELD_SAMPLES, "a probe holds too little");
    const probe *watched = &run->probes[cause->probe];
    if (!partition_owns(&run->plan.tissue.part, watched->plan->index))
        return INT64_MAX;
    for (int64_t step = now - TRIGGER_CHECK_STEPS + 1; step <= now; step++)
        if (trigger_is_crossed(cause, probe_held(watched, step - 1)->values[0],
                               probe_held(watched, step)->values[0]))
            return greater(now, step + cause->delay);
    return INT64_MAX;
}

static myo_status check_triggers(tissue_state *run, int64_t now, myo_error *error)
{
    stimuli *all = &run->plan.stimuli;
    for (stimulus *train = all->list; train < all->list + all->count; train++)
        if (stimulus_waits(train)) {
            train->start = triggered_start(run, &train->trigger, now);
            TRY(ranks_combine_integers(run_ranks(run), RANKS_LEAST, &train->start, 1, error));
            run->next_edge = lesser(run->next_edge, train->start);
        }
    return MYO_OK;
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

void pause_observe(sweep *job, const team_member *self, int64_t step, const double *V_mV)
{
    tissue_state *run = job->run;
    const int64_t turn = step * run_sweeps_per_step(run);
    myo_error cause;
    myo_status status = self->rank == 0 && timeline_is_due(step, checks_every(run))
                            ? check_triggers(run, step, &cause)
                            : MYO_OK;
    if (crew_has_slabs(run->crew)) {
        if (self->rank == 0)
            crew_observe(run->crew, step);
        team_barrier(self);
    } else if (run_ranks(run) && ecg_next_look(run->plan.ecg, step - 1) == step) {
        if (self->rank == 0)
            borders_refresh(&run->borders, turn);
        team_barrier(self);
    }
    const myo_status looked =
        ecg_look(run->plan.ecg, self, step, turn, status == MYO_OK ? &cause : NULL);
    team_barrier(self);
    if (self->rank == 0) {
        status = status == MYO_OK ? looked : status;
        job->status = status == MYO_OK ? sights_look(&run->sights, step, V_mV, &cause) : status;
        if (job->status != MYO_OK)
            job->cause = cause;
    }
    team_barrier(self);
}
