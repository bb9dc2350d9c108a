/* A crew's steps. The member of rank 0 gives the devices their work before it does its own. */
#include "tissue/crew_state.h"
#include "tissue/reaction.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name that the loop declares */
#define FOR_SLABS(each, all)                                                                       \
    for (const slab *each = (all)->slabs; each < (all)->slabs + (all)->slab_count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

void crew_begin_errands(crew *self, int64_t step)
{
    if (!self)
        return;
    crew_start_clocks(self);
    for (const errand *each = self->errands; each < self->errands + self->errand_count; each++) {
        const cell_kind *kind = each->dealt->kind;
        cell_lot *lot = each->lot;
        if (kind_next_due(kind, step) != step)
            continue;
        react_gather(self->run, kind, step, lot->cells, lot->V_mV, lot->stimulus_A_per_F);
        kind->model->courier->begin(
            lot, (team_range){kind_steps_before(kind, step), kind_steps_before(kind, step + 1)});
    }
    self->host_since = clock_seconds();
}

void crew_end_errands(crew *self, sweep *job, int64_t step)
{
    if (!self)
        return;
    const tissue_state *run = self->run;
    crew_book_host(self, WORK_OF_RESOLVED, &self->host_reaction_seconds);
    for (const errand *each = self->errands; each < self->errands + self->errand_count; each++) {
        const cell_kind *kind = each->dealt->kind;
        cell_lot *lot = each->lot;
        if (kind_next_due(kind, step) != step)
            continue;
        kind->model->courier->end(lot);
        const int64_t first = census_node(kind->request.census, lot->cells.begin);
        if (device_wait(lot->device, DEVICE_MAIN, NULL) != MYO_OK)
            sweep_note_fault(job, step, FAULT_IN_CELL, first);
        react_scatter(run, each->dealt, step, lot->cells, lot->V_mV, lot->stimulus_A_per_F);
        if (run_has_one_batch(run))
            stage_hand_over_checked(job, step,
                                    (team_range){first, first + range_length(lot->cells)});
    }
    crew_stop_clocks(self, WORK_OF_RESOLVED);
}

/* The devices queue the next turn too, so that they have work while the host diffuses. */
static void exchange(const crew *all, slab_turn now, const slab_turn *next)
{
    tissue_state *run = all->run;
    const int64_t turn = slab_turn_number(run, now);
    FOR_SLABS (each, all)
        slab_give_edges(each, turn);
    borders_post(&run->borders, turn);
    borders_wait(&run->borders);
    FOR_SLABS (each, all) {
        slab_take_halos(each, turn);
        slab_end_turn(each, now);
        if (next)
            slab_begin_turn(each, *next);
    }
}

static void take_turn(const team_member *self, sweep *job, slab_turn now, const slab_turn *next)
{
    tissue_state *run = job->run;
    crew *all = run->crew;
    const bool leads = self->rank == 0;
    if (leads)
        all->host_since = clock_seconds();
    if (now.substep == 0)
        react_in_parts(job, self, now.step, all->host_nodes);
    team_barrier(self);
    if (leads) {
        crew_book_host(all, WORK_OF_SLABS, &all->host_reaction_seconds);
        exchange(all, now, next);
        all->host_since = clock_seconds();
    }
    team_barrier(self);
    const team_range share = team_share(self, range_length(all->host_nodes));
    const team_range nodes = {all->host_nodes.begin + share.begin,
                              all->host_nodes.begin + share.end};
    if (nodes.begin < nodes.end && run_sweeps_per_step(run) > 0)
        (void)coupling_sweep(&run->plan.coupling, slab_turn_number(run, now), nodes.begin,
                             nodes.end);
    if (nodes.begin < nodes.end && slab_turn_ends_step(run, now) &&
        sweep_fault_moment(job) > moment_of(now.step, FAULT_IN_CELL))
        stage_measure(job, now.step, run_voltages(run, (now.step + 1) * run_sweeps_per_step(run)),
                      nodes, false);
    team_barrier(self);
    if (leads)
        crew_book_host(all, WORK_OF_SLABS, &all->host_diffusion_seconds);
}

/* A device's fault is seen only at the end, so all go on until then, and keep nothing after it. */
static void take_pass(const team_member *self, sweep *job, team_range steps)
{
    tissue_state *run = job->run;
    crew *all = run->crew;
    slab_turn now = {steps.begin};
    if (self->rank == 0) {
        crew_start_clocks(all);
        FOR_SLABS (each, all) {
            slab_begin_pass(each, steps.begin);
            slab_begin_turn(each, now);
        }
    }
    for (slab_turn next; now.step < steps.end; now = next) {
        next = slab_turn_ends_step(run, now) ? (slab_turn){now.step + 1, 0, now.row + 1}
                                             : (slab_turn){now.step, now.substep + 1, now.row};
        take_turn(self, job, now, next.step < steps.end ? &next : NULL);
    }
    if (self->rank > 0)
        return;
    FOR_SLABS (each, all)
        slab_end_pass(each, job, steps);
    crew_stop_clocks(all, WORK_OF_SLABS);
    const int64_t reached = lesser(moment_of(steps.end, FAULT_IN_CELL), sweep_fault_moment(job));
    for (int i = 0; i < run->plan.record.probe_count; i++)
        probe_catch_up(&run->probes[i], groups_of(reached, FAULT_KINDS));
}

void crew_take_steps(const team_member *self, sweep *job)
{
    const tissue_state *run = job->run;
    for (team_range steps = {0, run->head.step}; steps.end < job->end;) {
        steps.begin = steps.end;
        steps.end = lesser(lesser(job->end, steps.begin + SLAB_MOST_STEPS),
                           react_next_deal(run, steps.begin + 1));
        if (react_next_deal(run, steps.begin) == steps.begin) {
            react_in_deal(job, self, steps.begin);
            team_barrier(self);
        }
        take_pass(self, job, steps);
        team_barrier(self);
        if (sweep_fault_moment(job) < moment_of(steps.end, FAULT_IN_CELL))
            return;
    }
}

void crew_before_stimuli(const crew *self, bool sets_voltages)
{
    if (self && sets_voltages)
        FOR_SLABS (each, self)
            slab_fetch_voltages(each, self->run->head.step);
}

void crew_after_stimuli(const crew *self, bool sets_voltages)
{
    if (self)
        FOR_SLABS (each, self) {
            slab_send_stimulus(each);
            if (sets_voltages)
                slab_send_voltages(each);
        }
}

void crew_observe(const crew *self, int64_t step)
{
    const tissue_state *run = self->run;
    const int64_t turn = step * run_sweeps_per_step(run);
    if (sights_next_look(&run->sights, step - 1) == step ||
        sights_next_write(&run->sights, step - 1) == step)
        FOR_SLABS (each, self)
            slab_fetch_voltages(each, step);
    if (ecg_next_look(run->plan.ecg, step - 1) != step)
        return;
    FOR_SLABS (each, self)
        slab_leads_give_field(each, turn);
    borders_refresh(&run->borders, turn);
    FOR_SLABS (each, self) {
        slab_take_halos(each, turn);
        slab_leads_sum(each, turn);
    }
}
