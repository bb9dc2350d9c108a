/* Passes of steps, and the energy between them. */
#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "fdtd/signals.h"
#include "fdtd/state.h"

/* Above this share of the energy, the transforms are cut short by about a per cent. */
static const double most_energy_left = 1e-4;

typedef struct {
    fdtd_state *run;
    int64_t end, count;
    yee_step steps[YEE_MOST_DEPTH];
    myo_status status;
    myo_error *error;
} burst;

static void plan_pass(burst *job)
{
    const fdtd_state *run = job->run;
    const fdtd_plan *plan = &run->plan;
    job->count = job->status == MYO_OK ? lesser(job->end - run->head.step, run->fields.depth) : 0;
    for (int64_t i = 0; i < job->count; i++) {
        const int64_t step = run->head.step + i;
        double *signals = run->signals + i * signal_count(plan);
        signals_take_step(plan, step, run->line, signals);
        yee_step *made = &job->steps[i];
        *made = (yee_step){signals, run->samples + step * plan->slot_count,
                           timeline_is_due(step + 1, plan->sums_every)};
        for (int k = 0; made->adds_to_sums && k < plan->frequency_count; k++) {
            const double complex turn = turn_at(plan->Hz[k], (double)(step + 1) * plan->dt_s);
            made->turns[k][0] = creal(turn);
            made->turns[k][1] = cimag(turn);
        }
    }
}

static myo_status end_pass(burst *job)
{
    fdtd_state *run = job->run;
    myo_ranks *ranks = run->fields.ranks;
    if (run->mirror)
        TRY(yee_mirror_take(run->mirror, job->steps, job->count, job->error));
    run->head.step += job->count;
    if (!ranks)
        return MYO_OK;
    const double began = clock_seconds();
    if (!run->mirror)
        fields_exchange(&run->fields);
    const myo_status status =
        ranks_fill_in(ranks, job->steps->samples,
                      sizeof(double) * (size_t)(job->count * run->plan.slot_count), job->error);
    run->exchange_seconds += clock_seconds() - began;
    return status;
}

/* The team stays together, as to gather it again is slow on a busy machine. */
static void take_passes(const team_member *member, void *context)
{
    burst *job = context;
    if (member->rank == 0)
        plan_pass(job);
    team_barrier(member);
    while (job->count > 0) {
        if (!job->run->mirror)
            passes_take(&job->run->passes, member, job->steps, job->count);
        if (member->rank == 0) {
            job->status = end_pass(job);
            plan_pass(job);
        }
        team_barrier(member);
    }
}

myo_status fdtd_advance(solver *self, int64_t steps, myo_error *error)
{
    fdtd_state *run = (fdtd_state *)self;

    /* A burst ends with a whole pass, as a short one would cost as much. */
    if (self->step + steps < self->time.steps && steps > run->fields.depth)
        steps -= steps % run->fields.depth;
    burst job = {
        run, lesser(self->step + steps, timeline_next_multiple(self->step, run->plan.energy_every)),
        .error = error};
    if (self->step < run->plan.pulse_step)
        job.end = lesser(job.end, run->plan.pulse_step);
    const double began = clock_seconds();
    team_run(run->mirror ? 1 : self->threads, take_passes, &job);
    run->sweep_seconds += clock_seconds() - began;
    TRY(job.status);
    return fdtd_measure(run, error);
}

typedef struct {
    const fdtd_state *run;
    double *by_plane;
} energy_job;

static void sum_share(const team_member *member, void *context)
{
    const energy_job *job = context;
    const team_range own = job->run->fields.own, share = team_share(member, range_length(own));
    for (int64_t plane = own.begin + share.begin; plane < own.begin + share.end; plane++)
        job->by_plane[plane] = job->run->passes.kernels->energy(&job->run->fields, plane);
}

/* The planes are added in order, so nothing depends on threads or ranks. */
static myo_status find_energy(const fdtd_state *run, double *joules, myo_error *error)
{
    const size_t planes = (size_t)run->plan.box.size[2] + 1;
    TRY(yee_mirror_fetch(run->mirror, false, error));
    energy_job job = {run, calloc(planes, sizeof(double))};
    if (!job.by_plane)
        return FAIL_NO_MEMORY(error);
    team_run(run->head.threads, sum_share, &job);
    const myo_status status =
        ranks_fill_in(run->fields.ranks, job.by_plane, sizeof(double) * planes, error);
    *joules = 0;
    for (size_t i = 0; i < planes; i++)
        *joules += job.by_plane[i];
    free(job.by_plane);
    return status;
}

double fdtd_energy_left(const fdtd_state *run)
{
    const int64_t count = fdtd_energy_count(run);
    const double last =
        run->head.step == run->plan.steps ? run->last_energy : run->energies[count - 1];
    double greatest = fmax(last, run->pulse_energy);
    for (int64_t i = 0; i < count; i++)
        greatest = fmax(greatest, run->energies[i]);
    return greatest > 0 ? fmax(last, 0) / greatest : 0;
}

bool fdtd_rings(const fdtd_state *run)
{
    return run->plan.probe_count > 0 && fdtd_energy_left(run) > most_energy_left &&
           (double)run->head.step * run->plan.dt_s > 2 * fdtd_quiet_s(&run->plan);
}

void fdtd_judge_results(const fdtd_state *run)
{
    static const char unsettled[] = "so the results at the frequencies are not settled";
    const fdtd_plan *plan = &run->plan;
    const sample_record record = fdtd_samples(run);
    if (plan->frequency_count == 0)
        return;
    if (record.steps < plan->steps)
        doc_warn(plan->duration_key, "was not reached, %s; resume the run", unsettled);
    else if ((double)record.steps * plan->dt_s < fdtd_quiet_s(plan))
        doc_warn(plan->duration_key,
                 "ends before the sources do, at %.4g ns, %s; resume with a longer one",
                 1e9 * fdtd_quiet_s(plan), unsettled);
    else if (fdtd_energy_left(run) > most_energy_left)
        doc_warn(plan->duration_key,
                 "ends with %.2g of the greatest energy still in the box, %s; %s",
                 fdtd_energy_left(run), unsettled,
                 plan->wave.shape == WAVE_GAUSSIAN
                     ? "a gaussian current leaves a static field, so use a pulse"
                     : "resume with a longer one");
    for (int i = 0; plan->watts > 0 && i < plan->frequency_count; i++)
        if (isnan(spectra_scale(&record, plan->Hz[i])))
            doc_warn(plan->power_key,
                     "cannot be met at %g MHz, where the sources deliver too little to measure; "
                     "the results there have no value",
                     plan->Hz[i] / 1e6);
}

myo_status fdtd_measure(fdtd_state *run, myo_error *error)
{
    const fdtd_plan *plan = &run->plan;
    const int64_t step = run->head.step;
    if (!timeline_is_due(step, plan->energy_every) && step != plan->pulse_step &&
        step < plan->steps)
        return MYO_OK;
    const double began = clock_seconds();
    TRY(find_energy(run, &run->last_energy, error));
    run->survey_seconds += step > 0 ? clock_seconds() - began : 0;
    if (timeline_is_due(step, plan->energy_every))
        run->energies[step / plan->energy_every] = run->last_energy;
    if (step == plan->pulse_step)
        run->pulse_energy = run->last_energy;
    if (!isfinite(run->last_energy))
        return FAIL(error, MYO_DIVERGED,
                    "the run diverged: the energy stopped being finite by step %lld; try a smaller "
                    "courant, weaker sources or precision: double",
                    (long long)step);
    if (step == plan->steps)
        fdtd_judge_results(run);
    return MYO_OK;
}
