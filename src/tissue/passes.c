#include "tissue/passes.h"

#include "base/bounds.h"
#include "tissue/reaction.h"

typedef struct {
    sweep *job;
    const team_member *self;
    int64_t first_step, steps;
    int64_t border_sweeps; /* that are done; only the member of rank 0 knows */
} pass;

/* After n sweeps, each end has moved inwards by n times `narrowing`. */
typedef struct {
    int64_t low, high, narrowing;
} stretch;

static int64_t sweeps_of(const pass *now)
{
    return now->steps * now->job->run->plan.diffusion_substeps;
}

static void react(const pass *now, int64_t step, team_range nodes, stopwatch *watch)
{
    if (nodes.begin < nodes.end)
        react_at_nodes(now->job->run, now->self, step, nodes);
    stopwatch_lap(watch, PHASE_CELLS);
    if (nodes.begin < nodes.end)
        stage_hand_over(now->job, step, nodes);
}

static void diffuse(const pass *now, int64_t step, int64_t substep, team_range nodes)
{
    const tissue_state *run = now->job->run;
    const coupling *links = &run->plan.coupling;
    const int64_t turn = step * run->plan.diffusion_substeps + substep;
    const team_range read = {nodes.begin - links->reach, nodes.end + links->reach};
    if (nodes.begin < nodes.end && !coupling_sweep(links, turn, nodes.begin, nodes.end) &&
        substep == 0)
        stage_check(now->job, step, run_voltages(run, turn), range_overlap(read, run_nodes(run)));
}

static void measure(const pass *now, int64_t step, team_range nodes, stopwatch *watch)
{
    const tissue_state *run = now->job->run;
    stopwatch_lap(watch, PHASE_DIFFUSION);
    if (nodes.begin < nodes.end)
        stage_measure(now->job, step, run_voltages(run, (step + 1) * run->plan.diffusion_substeps),
                      nodes, false);
    stopwatch_lap(watch, PHASE_MEASUREMENT);
}

/* ---- The half tiles at the borders ---- */

/* At the low side, 0, or the high one, after so many sweeps. */
static team_range border_nodes(const pass *now, int side, int64_t sweeps)
{
    const tiling *cut = &now->job->run->tiling;
    const team_range own = run_nodes(now->job->run);
    if (!cut->has_border[side])
        return (team_range){0};
    const int64_t width = (sweeps_of(now) - sweeps) * cut->lag;
    return side == 0 ? (team_range){own.begin, cut->span.begin + width}
                     : (team_range){cut->span.end - width, own.end};
}

/* Goes as far as the exchanges that have arrived allow. Returns whether one is still awaited. */
static bool advance_borders(pass *now, stopwatch *watch)
{
    borders *edges = &now->job->run->borders;
    const int64_t substeps = now->job->run->plan.diffusion_substeps;
    for (; now->border_sweeps < sweeps_of(now); now->border_sweeps++) {
        const int64_t done = now->border_sweeps, turn = now->first_step * substeps + done;
        const int64_t step = turn / substeps, substep = turn % substeps;
        if (sweep_fault_moment(now->job) < moment_of(step, FAULT_IN_CELL))
            return false;
        for (int side = 0; side < 2 && substep == 0 && turn == edges->next_turn; side++)
            react(now, step, border_nodes(now, side, done), watch);
        borders_post(edges, turn);
        const bool have_arrived = borders_have_arrived(edges);
        stopwatch_lap(watch, PHASE_EXCHANGE);
        if (!have_arrived)
            return true;
        for (int side = 0; side < 2; side++) {
            diffuse(now, step, substep, border_nodes(now, side, done + 1));
            if (substep == substeps - 1)
                measure(now, step, border_nodes(now, side, done + 1), watch);
        }
    }
    return false;
}

static bool tends_borders(const pass *now)
{
    return now->self->rank == 0 && borders_exist(&now->job->run->borders);
}

static void finish_borders(pass *now)
{
    stopwatch watch = stopwatch_for_round(now->job->run, now->self);
    while (advance_borders(now, &watch))
        borders_wait(&now->job->run->borders);
}

/* ---- Tiles and wedges ---- */

/* The part of the stretch under a window that begins at `position` before the first sweep. */
static team_range under_window(const tissue_state *run, stretch part, int64_t position,
                               int64_t sweeps)
{
    const int64_t begin = position - sweeps * run->tiling.lag, inset = sweeps * part.narrowing;
    return range_overlap(run_nodes(run),
                         (team_range){greater(begin, part.low + inset),
                                      lesser(begin + run->tiling.window, part.high - inset)});
}

static void step_under_window(const pass *now, stretch part, int64_t position, int64_t step,
                              stopwatch *watch)
{
    const tissue_state *run = now->job->run;
    const int64_t substeps = run->plan.diffusion_substeps;
    int64_t sweeps = (step - now->first_step) * substeps;
    team_range nodes = under_window(run, part, position, sweeps);
    react(now, step, nodes, watch);
    for (int64_t substep = 0; substep < substeps; substep++) {
        nodes = under_window(run, part, position, ++sweeps);
        diffuse(now, step, substep, nodes);
    }
    measure(now, step, nodes, watch);
}

/* The step of a fault is finished everywhere, to find the lowest node, and no later one is begun.
 */
static void cross(pass *now, stretch part)
{
    tissue_state *run = now->job->run;
    const int64_t end = part.high + sweeps_of(now) * (run->tiling.lag - part.narrowing);
    for (int64_t position = part.low; position < end; position += run->tiling.window) {
        stopwatch watch = stopwatch_for_round(run, now->self);
        for (int64_t step = now->first_step; step < now->first_step + now->steps; step++) {
            if (tends_borders(now))
                (void)advance_borders(now, &watch);
            if (sweep_fault_moment(now->job) >= moment_of(step, FAULT_IN_CELL))
                step_under_window(now, part, position, step, &watch);
        }
    }
}

static void take_pass(pass *now)
{
    const tiling *cut = &now->job->run->tiling;
    const bool has_borders = borders_exist(&now->job->run->borders);
    if (cut->tiles == 1 && !has_borders) {
        if (now->self->rank == 0)
            cross(now, (stretch){0, run_nodes(now->job->run).end, 0});
        team_barrier(now->self);
        return;
    }
    const int64_t sweeps = sweeps_of(now);
    now->border_sweeps = 0;
    team_deal tiles = {now->self, cut->tiles};
    for (int64_t i = team_deal_next(&tiles); i >= 0; i = team_deal_next(&tiles))
        cross(now, (stretch){tiling_border(cut, sweeps, i), tiling_border(cut, sweeps, i + 1),
                             cut->lag});
    if (tends_borders(now))
        finish_borders(now);
    team_barrier(now->self);
    team_deal wedges = {now->self, cut->tiles + 1};
    for (int64_t i = team_deal_next(&wedges); i >= 0; i = team_deal_next(&wedges)) {
        const int64_t middle = tiling_border(cut, sweeps, i);
        cross(now, (stretch){middle, middle, -cut->lag});
    }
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
