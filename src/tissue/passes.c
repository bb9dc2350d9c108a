#include "tissue/passes.h"

#include "base/bounds.h"
#include "tissue/reaction.h"

typedef struct {
    sweep *job;
    const team_member *self;
    int64_t first_step, steps;
} pass;

/* After n sweeps, each end has moved inwards by n times `narrowing`. */
typedef struct {
    int64_t low, high, narrowing;
} stretch;

/* The part of the stretch under a window that begins at `position` before the first sweep. */
static team_range under_window(const tissue_state *run, stretch part, int64_t position,
                               int64_t sweeps)
{
    const int64_t begin = position - sweeps * run->tiling.lag, inset = sweeps * part.narrowing;
    return (team_range){
        greater(greater(begin, part.low + inset), 0),
        lesser(lesser(begin + run->tiling.window, part.high - inset), run->map.count)};
}

static void step_under_window(const pass *now, stretch part, int64_t position, int64_t step,
                              stopwatch *watch)
{
    const tissue_state *run = now->job->run;
    const coupling *links = &run->plan.coupling;
    const int64_t substeps = run->plan.diffusion_substeps;
    int64_t sweeps = (step - now->first_step) * substeps, turn = step * substeps;
    team_range nodes = under_window(run, part, position, sweeps);
    if (nodes.begin < nodes.end)
        react_at_nodes(run, now->self, step, nodes);
    stopwatch_lap(watch, PHASE_CELLS);
    if (nodes.begin < nodes.end)
        stage_hand_over(now->job, step, nodes);
    for (int64_t substep = 0; substep < substeps; substep++, turn++) {
        nodes = under_window(run, part, position, ++sweeps);
        if (nodes.begin < nodes.end && !coupling_sweep(links, turn, nodes.begin, nodes.end) &&
            substep == 0)
            stage_check(now->job, step, run_voltages(run, turn),
                        (team_range){greater(nodes.begin - links->reach, 0),
                                     lesser(nodes.end + links->reach, run->map.count)});
    }
    stopwatch_lap(watch, PHASE_DIFFUSION);
    if (nodes.begin < nodes.end)
        stage_measure(now->job, step, run_voltages(run, turn), nodes, false);
    stopwatch_lap(watch, PHASE_MEASUREMENT);
}

/* The step of a fault is finished everywhere, to find the lowest node, and no later one is begun.
 */
static void cross(const pass *now, stretch part)
{
    tissue_state *run = now->job->run;
    const int64_t sweeps = now->steps * run->plan.diffusion_substeps;
    const int64_t end = part.high + sweeps * (run->tiling.lag - part.narrowing);
    for (int64_t position = part.low; position < end; position += run->tiling.window) {
        stopwatch watch = stopwatch_for_round(run, now->self);
        for (int64_t step = now->first_step; step < now->first_step + now->steps; step++)
            if (sweep_fault_moment(now->job) >= moment_of(step, FAULT_IN_CELL))
                step_under_window(now, part, position, step, &watch);
    }
}

static void take_pass(const pass *now)
{
    const tiling *cut = &now->job->run->tiling;
    if (cut->tiles == 1) {
        if (now->self->rank == 0)
            cross(now, (stretch){0, now->job->run->map.count, 0});
        team_barrier(now->self);
        return;
    }
    team_deal tiles = {now->self, cut->tiles};
    for (int64_t i = team_deal_next(&tiles); i >= 0; i = team_deal_next(&tiles))
        cross(now, (stretch){tiling_border(cut, i), tiling_border(cut, i + 1), cut->lag});
    team_barrier(now->self);
    team_deal wedges = {now->self, cut->tiles + 1};
    for (int64_t i = team_deal_next(&wedges); i >= 0; i = team_deal_next(&wedges))
        cross(now, (stretch){tiling_border(cut, i), tiling_border(cut, i), -cut->lag});
    team_barrier(now->self);
}

/* Resolved cells are too costly to be left to whichever thread has their nodes, so they take their
 * steps between passes. Returns the step of their next. */
static int64_t advance_resolved(const team_member *self, sweep *job, int64_t step)
{
    tissue_state *run = job->run;
    if (run->dealt_count > 0 && react_next_deal(run, step) == step) {
        team_barrier(self); /* probes look inside the cells while they catch up */
        stopwatch watch = stopwatch_for_deal(run, self);
        react_in_deal(job, self, step);
        team_barrier(self);
        stopwatch_lap(&watch, PHASE_CELLS);
    }
    return react_next_deal(run, step + 1);
}

void passes_take_steps(const team_member *self, sweep *job)
{
    tissue_state *run = job->run;
    const int64_t end = job->end;
    const team_range probes = team_share(self, run->plan.record.probe_count);
    pass now = {job, self, run->head.step};
    for (; now.first_step < end; now.first_step += now.steps) {
        const int64_t left =
            lesser(end, advance_resolved(self, job, now.first_step)) - now.first_step;
        now.steps = groups_of(left, groups_of(left, run->tiling.depth));
        take_pass(&now);

        /* Others may be in the next pass by now, but what they note there is later than this. */
        const int64_t finished = moment_of(now.first_step + now.steps, FAULT_IN_CELL);
        const int64_t reached = lesser(finished, sweep_fault_moment(job));
        for (int64_t i = probes.begin; i < probes.end; i++)
            probe_catch_up(&run->probes[i], groups_of(reached, FAULT_KINDS));
        if (reached < finished)
            return;
    }
}
