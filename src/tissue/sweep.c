#include "tissue/sweep.h"

#include <string.h>

#include <math.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/number.h"
#include "tissue/crew_state.h"
#include "tissue/passes.h"
#include "tissue/pauses.h"
#include "tissue/reaction.h"

/* With one batch, the deal of cells does it all. Otherwise a deal of whole blocks follows. */
static void advance_cells(sweep *job, const team_member *self, int64_t step)
{
    const tissue_state *run = job->run;
    const bool deals = react_next_deal(run, step) == step;
    if (deals)
        react_in_deal(job, self, step);
    if (run_has_one_batch(run))
        return;
    if (deals)
        team_barrier(self);
    react_in_parts(job, self, step, run_nodes(run));
}

/* The nodes that a member diffuses and measures. Rank 0 has the voltages of shared cells. */
static team_range nodes_of(const team_member *self, const partition *part)
{
    if (partition_own_count(part) >= self->size)
        return partition_share(part, self);
    return self->rank == 0 ? part->own : (team_range){part->own.end, part->own.end};
}

static void diffuse(const tissue_state *run, int64_t turn, team_range nodes)
{
    if (nodes.begin < nodes.end)
        (void)coupling_sweep(&run->plan.coupling, turn, nodes.begin, nodes.end);
}

/* Inner nodes go first, while the voltages of other ranks travel. */
static void diffuse_across_borders(tissue_state *run, const team_member *self, int64_t turn,
                                   team_range nodes, stopwatch *watch)
{
    const team_range inner = run->borders.inner;
    if (self->rank == 0)
        borders_post(&run->borders, turn);
    diffuse(run, turn, range_overlap(nodes, inner));
    stopwatch_lap(watch, PHASE_DIFFUSION);
    if (self->rank == 0)
        borders_wait(&run->borders);
    team_barrier(self);
    stopwatch_lap(watch, PHASE_EXCHANGE);
    diffuse(run, turn, range_overlap(nodes, (team_range){0, inner.begin}));
    diffuse(run, turn, range_overlap(nodes, (team_range){inner.end, INT64_MAX}));
}

/* The whole team finishes each stage before the next. After a barrier, a member heeds only faults
 * from before it, so that all stop at the same one. */
static void take_steps_together(const team_member *self, sweep *job)
{
    tissue_state *run = job->run;
    const team_range nodes = nodes_of(self, &run->plan.tissue.part);
    const int64_t sweeps = run_sweeps_per_step(run);
    for (int64_t step = run->head.step; step < job->end; step++) {
        stopwatch watch = stopwatch_for_round(run, self);
        advance_cells(job, self, step);
        team_barrier(self);
        stopwatch_lap(&watch, PHASE_CELLS);
        if (sweep_fault_moment(job) <= moment_of(step, FAULT_IN_CELL))
            return;
        if (self->rank == 0 && borders_exist(&run->borders))
            job->faces_taken = job->faces_done = 0;
        for (int64_t substep = 0; substep < sweeps; substep++) {
            if (substep > 0)
                team_barrier(self);
            if (borders_exist(&run->borders))
                diffuse_across_borders(run, self, step * sweeps + substep, nodes, &watch);
            else
                diffuse(run, step * sweeps + substep, nodes);
            stopwatch_lap(&watch, PHASE_DIFFUSION);
        }
        stage_measure(job, step, run_voltages(run, (step + 1) * sweeps), nodes, true);
        team_barrier(self);
        stopwatch_lap(&watch, PHASE_MEASUREMENT);
        if (sweep_fault_moment(job) <= moment_of(step, FAULT_IN_SAMPLE))
            return;
    }
}

/* A step of one ordinary cell is too short to bear the cost of dividing it. */
static void take_steps_of_one_cell(const team_member *self, sweep *job)
{
    tissue_state *run = job->run;
    const team_range only = {0, 1};
    for (int64_t step = run->head.step; step < job->end && sweep_fault_moment(job) == INT64_MAX;
         step++) {
        stopwatch watch = stopwatch_for_round(run, self);
        react_directly(run, run->plan.kinds[0].cells, self, step, run->V_mV, only);
        stopwatch_lap(&watch, PHASE_CELLS);
        if (isfinite(run->V_mV[0]))
            stage_measure(job, step, run->V_mV, only, true);
        else
            sweep_note_fault(job, step, FAULT_IN_CELL, 0);
        stopwatch_lap(&watch, PHASE_MEASUREMENT);
    }
}

static myo_status diverged(const sweep *job, myo_error *error)
{
    const tissue_plan *plan = &job->run->plan;
    const grid_node place = body_place_of(&plan->tissue.body, job->fault_node);
    const double t_ms = timeline_ms(&plan->time, job->fault_moment / FAULT_KINDS + 1);
    return FAIL(error, MYO_DIVERGED,
                "the run diverged: %s stopped being finite in node (%lld, %lld, %lld) at %s ms; "
                "try a smaller dt, such as %g ms,%s and check the parameters and the stimuli",
                job->fault_name, (long long)place.at[0], (long long)place.at[1],
                (long long)place.at[2], number_exact(t_ms).text, plan->time.dt_ms / 2,
                strcmp(plan->precision, "double") ? " or precision: double," : "");
}

static void run_team(tissue_state *run, void (*work)(const team_member *, void *), int64_t end,
                     sweep *job)
{
    *job = (sweep){run, end, end, INT64_MAX, .lock = PTHREAD_MUTEX_INITIALIZER};
    const double began = clock_seconds();
    team_run(run->head.threads, work, job);
    run->sweep_seconds += clock_seconds() - began;
    pthread_mutex_destroy(&job->lock);
}

static myo_status outcome_of(const sweep *job, myo_error *error)
{
    if (job->status != MYO_OK)
        return FAIL(error, job->status, "%s", job->cause.message);
    return job->fault_moment == INT64_MAX ? MYO_OK : diverged(job, error);
}

/* A rank that met a fault cannot tell the others before they reach the pause. */
static void meet_other_ranks(const team_member *self, sweep *job)
{
    tissue_state *run = job->run;
    if (self->rank == 0) {
        const double began = clock_seconds();
        borders_catch_up(&run->borders, job->end * run_sweeps_per_step(run));
        sweep_agree_on_fault(job);
        run->phase_seconds[PHASE_EXCHANGE] += (clock_seconds() - began) / rounds_per_timed(run);
    }
    team_barrier(self);
}

static void finish_stretch(const team_member *self, sweep *job)
{
    tissue_state *run = job->run;
    const int64_t end = job->end;
    double *V_mV = run_voltages(run, end * run_sweeps_per_step(run));
    const double began = self->rank == 0 ? clock_seconds() : 0;
    pause_observe(job, self, end, V_mV);
    if (self->rank > 0)
        return;
    run->V_mV = V_mV;
    run->head.step = end;
    run->phase_seconds[PHASE_MEASUREMENT] += (clock_seconds() - began) / rounds_per_timed(run);
}

/* The team stays together over the pauses, as to gather it again is slow on a busy machine. */
static void take_stretches(const team_member *self, void *context)
{
    sweep *job = context;
    tissue_state *run = job->run;
    for (bool is_last = false; !is_last;) {
        if (self->rank == 0) {
            job->end = lesser(pause_prepare(run), job->last_end);
            run->borders.next_turn = run->head.step * run_sweeps_per_step(run);
        }
        team_barrier(self);
        if (job->status != MYO_OK)
            return;
        is_last = job->end == job->last_end;
        if (crew_has_slabs(run->crew))
            crew_take_steps(self, job);
        else if (run->tiling.depth > 0)
            passes_take_steps(self, job);
        else if (run->plan.tissue.body.count == 1 && run_has_one_batch(run) &&
                 run->dealt[0].work.alone == 1 && !run->crew)
            take_steps_of_one_cell(self, job);
        else
            take_steps_together(self, job);
        team_barrier(self);
        if (run_ranks(run))
            meet_other_ranks(self, job);
        if (sweep_fault_moment(job) != INT64_MAX)
            return;
        finish_stretch(self, job);
    }
}

/* Collective. A device that has failed takes the state with it, as a divergence does. All ranks
 * must note that or none, so it is told apart from any other failure of a rank. */
static myo_status check_devices(tissue_state *run, myo_error *error)
{
    if (!run->crew)
        return MYO_OK;
    bool has_failed = device_set_wait(run->crew->set, NULL) != MYO_OK;
    TRY(ranks_any(run_ranks(run), &has_failed, error));
    if (!has_failed)
        return MYO_OK;
    if (!run->has_diverged)
        run->fault_hash = hash_mix((uint64_t)run->head.step);
    run->has_diverged = true;
    return crew_status(run->crew, error);
}

myo_status sweep_until(tissue_state *run, int64_t end, myo_error *error)
{
    sweep job;
    if (run->crew) {
        const myo_status prepared = crew_prepare(run->crew, error);
        TRY(check_devices(run, error));
        TRY(ranks_agree(run_ranks(run), prepared, error));
    }
    run_team(run, take_stretches, end, &job);
    if (job.fault_moment != INT64_MAX) {
        (void)crew_fetch(run->crew, NULL);
        run->head.step = job.fault_moment / FAULT_KINDS;
        run->fault_hash = hash_bits((uint64_t)job.fault_moment, (uint64_t)job.fault_node);
        run->has_diverged = true;
        const int64_t measured_steps = groups_of(job.fault_moment, FAULT_KINDS);
        activation_map_rewind(&run->map, timeline_ms(&run->plan.time, measured_steps));
    }
    /* A device that fails stops the steps as a fault does. */
    TRY(check_devices(run, error));
    return outcome_of(&job, error);
}

static void look_for_faults(const team_member *self, void *context)
{
    sweep *job = context;
    const tissue_plan *plan = &job->run->plan;
    stage_check(job, job->end - 1, job->run->V_mV, partition_share(&plan->tissue.part, self));
    char name[FAULT_NAME_SIZE];
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        const team_range own = team_share(self, kind->roster.cell_count);
        for (int64_t i = own.begin; i < own.end; i++)
            if (kind->cells->model->find_fault(kind->cells, i, name, sizeof name))
                sweep_note_fault(job, job->end - 1, FAULT_IN_CELL,
                                 census_node(kind->request.census, i));
    }
}

myo_status sweep_check_cells(tissue_state *run, myo_error *error)
{
    sweep job;
    (void)crew_fetch(run->crew, NULL);
    TRY(check_devices(run, error));
    run_team(run, look_for_faults, run->head.step, &job);
    sweep_agree_on_fault(&job);
    return outcome_of(&job, error);
}
