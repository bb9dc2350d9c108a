#include "tissue/reaction.h"

#include <string.h>

#include "base/pages.h"
#include "tissue/crew_state.h"
#include "tissue/schedule.h"

/* What is gathered at a time. */
enum { BUFFER_CELLS = 2 * ROSTER_MAX_BLOCK, DEALT_BUFFER_CELLS = 64 };

enum { PARTS_PER_THREAD = 8 };

static double *voltages_before(const tissue_state *run, int64_t step)
{
    return run_voltages(run, step * run_sweeps_per_step(run));
}

/* Those of the kind's own steps that begin in the tissue's. */
static void take_own_steps(const cell_kind *kind, const team_member *self, int64_t step,
                           team_range own, double *V_mV, const double *stimulus_A_per_F)
{
    const int64_t end = kind_steps_before(kind, step + 1);
    for (int64_t own_step = kind_steps_before(kind, step); own_step < end; own_step++)
        kind->cells->model->advance(kind->cells, self, own_step, own.begin, own.end - own.begin,
                                    V_mV, stimulus_A_per_F);
}

static void advance_ordinary(const tissue_state *run, const cell_kind *kind,
                             const team_member *self, int64_t step, team_range nodes)
{
    const team_range spans = roster_spans_at(&kind->roster, nodes);
    if (spans.begin == spans.end)
        return;
    const roster_span *first = kind->roster.spans + spans.begin,
                      *end = kind->roster.spans + spans.end;
    const team_range own = {first->cell, end->cell};
    double *V_mV = voltages_before(run, step);
    const double *stimulus_A_per_F = run_stimulates(run, nodes) ? run->stimulus_A_per_F : NULL;
    bool is_in_place = true;
    for (const roster_span *span = first; span < end && is_in_place; span++)
        is_in_place = span->length == kind->roster.block &&
                      span->node - span->cell == first->node - first->cell;
    if (is_in_place) {
        take_own_steps(kind, self, step, own, V_mV + first->node,
                       stimulus_A_per_F ? stimulus_A_per_F + first->node : NULL);
        return;
    }
    _Alignas(CACHE_LINE) double own_mV[BUFFER_CELLS], own_A_per_F[BUFFER_CELLS];
    roster_gather_blocks(&kind->roster, nodes, V_mV, own_mV);
    if (stimulus_A_per_F)
        roster_gather_blocks(&kind->roster, nodes, stimulus_A_per_F, own_A_per_F);
    take_own_steps(kind, self, step, own, own_mV, stimulus_A_per_F ? own_A_per_F : NULL);
    roster_scatter_blocks(&kind->roster, nodes, own_mV, V_mV);
}

/* The stimulus is added here, so that a pulse keeps its charge wherever it falls in a cell's step.
 */
static void pay_what_is_owed(const tissue_state *run, const cell_kind *kind, int64_t step,
                             team_range nodes)
{
    const team_range spans = roster_spans_at(&kind->roster, nodes);
    const double *owed_mV = schedule_owed(run, kind), dt_ms = run->plan.time.dt_ms;
    double *V_mV = voltages_before(run, step);
    for (const roster_span *span = kind->roster.spans + spans.begin;
         span < kind->roster.spans + spans.end; span++)
        for (int64_t i = 0; i < span->length; i++)
            V_mV[span->node + i] +=
                owed_mV[span->cell + i] + run->stimulus_A_per_F[span->node + i] * dt_ms;
}

void react_at_nodes(const tissue_state *run, const team_member *self, int64_t step,
                    team_range nodes)
{
    const cell_kind *kinds = run->plan.kinds;
    if (run_has_one_batch(run)) {
        react_directly(run, kinds[0].cells, self, step, voltages_before(run, step), nodes);
        return;
    }
    for (int64_t begin = nodes.begin & -kinds->roster.block; begin < nodes.end;
         begin += BUFFER_CELLS) {
        const team_range part = range_overlap(nodes, (team_range){begin, begin + BUFFER_CELLS});
        for (const cell_kind *kind = kinds; kind < kinds + run->plan.kind_count; kind++)
            if (!kind->model->is_resolved)
                advance_ordinary(run, kind, self, step, part);
            else if (kind_is_slow(kind))
                pay_what_is_owed(run, kind, step, part);
    }
}

void react_in_parts(sweep *job, const team_member *self, int64_t step, team_range nodes)
{
    const tissue_state *run = job->run;
    const int64_t block = plan_grain(&run->plan), origin = run->plan.kinds[0].roster.origin;
    const int64_t blocks = nodes.begin < nodes.end ? groups_of(nodes.end - origin, block) : 0;
    team_deal deal = {self, lesser(blocks, (int64_t)PARTS_PER_THREAD * self->size)};
    for (int64_t i = team_deal_next(&deal); i >= 0; i = team_deal_next(&deal)) {
        const team_range part =
            range_overlap(nodes, (team_range){origin + blocks * i / deal.count * block,
                                              origin + blocks * (i + 1) / deal.count * block});
        react_at_nodes(run, self, step, part);
        stage_hand_over_checked(job, step, part);
    }
}

int64_t react_next_deal(const tissue_state *run, int64_t step)
{
    if (run_has_one_batch(run))
        return run->dealt_count > 0 ? step : INT64_MAX;
    int64_t next = INT64_MAX;
    for (int i = 0; i < run->dealt_count; i++)
        next = lesser(next, kind_next_due(run->dealt[i].kind, step));
    return next;
}

/* A kind that takes now more and now fewer steps in one of the tissue must get the same charge. */
static double stimulus_factor(const cell_kind *kind, int64_t step)
{
    const int64_t due = kind_steps_before(kind, step + 1) - kind_steps_before(kind, step);
    return kind_is_slow(kind) ? 1 : (double)kind->own_steps / (double)(due * kind->tissue_steps);
}

/* For a slow cell, whose step changed its voltage by so much. */
static void owe(const dealt_kind *dealt, int64_t step, int64_t cell, double change_mV,
                double stimulus_A_per_F)
{
    const double parts = (double)(kind_next_due(dealt->kind, step + 1) - step);
    dealt->owed_mV[cell] = (change_mV - stimulus_A_per_F * dealt->kind->dt_ms) / parts;
}

static void gather_field(const cell_kind *kind, team_range range, const double *field,
                         double *values)
{
    if (kind->roster.spans)
        roster_gather(roster_span_of(&kind->roster, range.begin), range, field, values);
    else
        memcpy(values, field + kind->roster.origin + range.begin,
               sizeof *values * (size_t)range_length(range));
}

void react_gather(const tissue_state *run, const cell_kind *kind, int64_t step, team_range range,
                  double *V_mV, double *stimulus_A_per_F)
{
    const double factor = stimulus_factor(kind, step);
    gather_field(kind, range, voltages_before(run, step), V_mV);
    gather_field(kind, range, run->stimulus_A_per_F, stimulus_A_per_F);
    for (int64_t i = 0; i < range_length(range); i++)
        stimulus_A_per_F[i] *= factor;
}

void react_scatter(const tissue_state *run, const dealt_kind *dealt, int64_t step, team_range range,
                   const double *V_mV, const double *stimulus_A_per_F)
{
    const cell_kind *kind = dealt->kind;
    double *field_mV = voltages_before(run, step);
    if (!kind->roster.spans) {
        memcpy(field_mV + kind->roster.origin + range.begin, V_mV,
               sizeof *V_mV * (size_t)range_length(range));
    } else if (!kind_is_slow(kind)) {
        roster_scatter(roster_span_of(&kind->roster, range.begin), range, V_mV, field_mV);
    } else {
        const double *before_mV = dealt->owed_mV + range.begin;
        gather_field(kind, range, field_mV, dealt->owed_mV + range.begin);
        for (int64_t i = 0; i < range_length(range); i++)
            owe(dealt, step, range.begin + i, V_mV[i] - before_mV[i], stimulus_A_per_F[i]);
    }
}

static void advance_gathered(const tissue_state *run, const dealt_kind *dealt,
                             const team_member *self, int64_t step, team_range own)
{
    double V_mV[DEALT_BUFFER_CELLS], stimulus_A_per_F[DEALT_BUFFER_CELLS];
    react_gather(run, dealt->kind, step, own, V_mV, stimulus_A_per_F);
    take_own_steps(dealt->kind, self, step, own, V_mV, stimulus_A_per_F);
    react_scatter(run, dealt, step, own, V_mV, stimulus_A_per_F);
}

static void advance_tile(sweep *job, const dealt_kind *dealt, const team_member *self, int64_t step,
                         int64_t tile)
{
    const tissue_state *run = job->run;
    const team_range all = division_tile(&dealt->work, tile);
    if (run_has_one_batch(run)) {
        const team_range nodes = {run_nodes(run).begin + all.begin, run_nodes(run).begin + all.end};
        react_directly(run, dealt->kind->cells, self, step, voltages_before(run, step), nodes);
        stage_hand_over_checked(job, step, nodes);
        return;
    }
    for (int64_t begin = all.begin; begin < all.end; begin += DEALT_BUFFER_CELLS)
        advance_gathered(run, dealt, self, step,
                         (team_range){begin, lesser(begin + DEALT_BUFFER_CELLS, all.end)});
}

/* The whole team advances one cell, and the member of rank 0 has its voltage. */
static void advance_shared(sweep *job, const dealt_kind *dealt, const team_member *self,
                           int64_t step, int64_t cell)
{
    tissue_state *run = job->run;
    const cell_kind *kind = dealt->kind;
    const int64_t node = census_node(kind->request.census, cell);
    double *V_mV = voltages_before(run, step) + node;
    const double before_mV = self->rank == 0 ? *V_mV : 0;
    const int64_t first = kind_steps_before(kind, step), end = kind_steps_before(kind, step + 1);
    for (int64_t own_step = first; own_step < end; own_step++) {
        if (own_step > first)
            team_barrier(self);
        kind->cells->model->advance_together(kind->cells, self, own_step, cell, V_mV,
                                             stimulus_factor(kind, step) *
                                                 run->stimulus_A_per_F[node]);
    }
    if (self->rank > 0)
        return;
    if (run_has_one_batch(run)) {
        stage_hand_over_checked(job, step, (team_range){node, node + 1});
    } else if (kind_is_slow(kind)) {
        owe(dealt, step, cell, *V_mV - before_mV, run->stimulus_A_per_F[node]);
        *V_mV = before_mV;
    }
}

static bool is_due(const tissue_state *run, const dealt_kind *dealt, int64_t step)
{
    return run_has_one_batch(run) || kind_next_due(dealt->kind, step) == step;
}

/* Tiles are numbered through all the kinds that are due. */
static void advance_numbered_tile(sweep *job, const team_member *self, int64_t step, int64_t tile)
{
    for (const dealt_kind *dealt = job->run->dealt;; dealt++) {
        const int64_t tiles = is_due(job->run, dealt, step) ? dealt->work.tiles : 0;
        if (tile < tiles) {
            advance_tile(job, dealt, self, step, tile);
            return;
        }
        tile -= tiles;
    }
}

/* The tiles that other ranks wait for come first, and travel while the rest are advanced. */
static void deal_faces_first(sweep *job, const team_member *self, int64_t step)
{
    tissue_state *run = job->run;
    const team_range inner = run->dealt->inner_tiles;
    team_deal deal = {self, inner.end - inner.begin};
    const int64_t faces = run->dealt->work.tiles - deal.count;
    for (int64_t i = job->faces_taken++; i < faces; i = job->faces_taken++) {
        advance_tile(job, run->dealt, self, step, i < inner.begin ? i : i + deal.count);
        job->faces_done++;
    }
    for (int64_t i = team_deal_next(&deal); i >= 0; i = team_deal_next(&deal)) {
        if (self->rank == 0 && job->faces_done == faces) {
            borders_post(&run->borders, step * run_sweeps_per_step(run));
            (void)borders_have_arrived(&run->borders);
        }
        advance_tile(job, run->dealt, self, step, inner.begin + i);
    }
}

void react_in_deal(sweep *job, const team_member *self, int64_t step)
{
    const tissue_state *run = job->run;
    team_deal deal = {self};
    if (self->rank == 0)
        crew_begin_errands(run->crew, step);
    for (const dealt_kind *dealt = run->dealt; dealt < run->dealt + run->dealt_count; dealt++) {
        if (!is_due(run, dealt, step))
            continue;
        for (int64_t cell = dealt->work.alone; cell < dealt->host_cells; cell++)
            advance_shared(job, dealt, self, step, cell);
        deal.count += dealt->work.tiles;
    }
    if (run_has_one_batch(run) && borders_exist(&run->borders) && !run->crew)
        deal_faces_first(job, self, step);
    else if (deal.count > self->size)
        for (int64_t tile = team_deal_next(&deal); tile >= 0; tile = team_deal_next(&deal))
            advance_numbered_tile(job, self, step, tile);
    else if (self->rank < deal.count)
        advance_numbered_tile(job, self, step, self->rank);
    if (self->rank == 0)
        crew_end_errands(run->crew, job, step);
}
