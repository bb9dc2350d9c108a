#include "tissue/sweep.h"

#include <math.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/number.h"

/* Reading the clock would slow the smallest runs, so one step in this many is timed by phase. It
 * is prime, so that it keeps in time with nothing else. */
enum { STEPS_PER_TIMED_STEP = 31 };

enum { FAULT_NAME_SIZE = 128 };

static const int64_t no_fault = INT64_MAX;

/* The lowest faulty node of each phase. The phases have a word each: a member reads it after the
 * phase's barrier, and nobody can write it again before that member reaches the next barrier. */
typedef struct {
    tissue_state *run;
    int64_t end;
    _Atomic int64_t cell_fault, sample_fault;
} sweep;

static void note_fault(_Atomic int64_t *lowest, int64_t node)
{
    int64_t known = atomic_load(lowest);
    while (node < known && !atomic_compare_exchange_weak(lowest, &known, node))
        continue;
}

static bool has_fault(const _Atomic int64_t *lowest)
{
    return atomic_load_explicit(lowest, memory_order_relaxed) != no_fault;
}

static void check_voltages(sweep *job, const double *V_mV, team_range nodes)
{
    for (int64_t i = nodes.begin; i < nodes.end; i++)
        if (!isfinite(V_mV[i]))
            note_fault(&job->cell_fault, i);
}

static void advance_tile(sweep *job, const team_member *self, int64_t step, int64_t tile,
                         double *V_mV)
{
    const tissue_state *run = job->run;
    cells *batch = run->plan.cells;
    const team_range own = division_tile(&run->work, tile);
    const bool is_on = own.begin < run->stimulated.end && run->stimulated.begin < own.end;
    batch->model->advance(batch, self, step, own.begin, own.end - own.begin, V_mV + own.begin,
                          is_on ? run->stimulus_A_per_F + own.begin : NULL);
    check_voltages(job, V_mV, own);
}

static void advance_cells(sweep *job, const team_member *self, int64_t step, double *V_mV)
{
    const tissue_state *run = job->run;
    cells *batch = run->plan.cells;
    const team_range shared = {run->work.alone, run->map.count};
    for (int64_t i = shared.begin; i < shared.end; i++)
        batch->model->advance_together(batch, self, step, i, V_mV + i, run->stimulus_A_per_F[i]);
    if (self->rank == 0)
        check_voltages(job, V_mV, shared);

    if (run->work.tiles <= self->size) {
        if (self->rank < run->work.tiles)
            advance_tile(job, self, step, self->rank, V_mV);
        return;
    }
    team_deal deal = {self, run->work.tiles};
    for (int64_t tile = team_deal_next(&deal); tile >= 0; tile = team_deal_next(&deal))
        advance_tile(job, self, step, tile, V_mV);
}

static void measure(sweep *job, int64_t step, const double *V_mV, team_range nodes)
{
    tissue_state *run = job->run;
    const timeline *time = &run->plan.time;
    activation_map_update(&run->map, V_mV, nodes.begin, nodes.end, timeline_ms(time, step),
                          timeline_ms(time, step + 1));
    for (probe *each = run->probes; each < run->probes + run->plan.record.probe_count; each++)
        if (each->cell >= nodes.begin && each->cell < nodes.end &&
            !probe_observe(each, step + 1, V_mV[each->cell]))
            note_fault(&job->sample_fault, each->cell);
}

/* The nodes that a member diffuses and measures. Rank 0 has the voltages of shared cells. */
static team_range nodes_of(const team_member *self, int64_t count)
{
    if (count >= self->size)
        return team_share(self, count);
    return (team_range){0, self->rank == 0 ? count : 0};
}

typedef struct {
    double *seconds; /* by phase; NULL if this step is not timed */
    double since;
} stopwatch;

static void lap(stopwatch *watch, tissue_phase phase)
{
    if (watch->seconds) {
        const double now = clock_seconds();
        watch->seconds[phase] += now - watch->since;
        watch->since = now;
    }
}

static void take_steps(const team_member *self, void *context)
{
    sweep *job = context;
    tissue_state *run = job->run;
    const team_range nodes = nodes_of(self, run->map.count);
    double *V_mV = run->V_mV, *next_mV = run->spare_mV;
    int64_t step = run->head.step;
    for (; step < job->end; step++) {
        stopwatch watch = {NULL};
        if (self->rank == 0 && step % STEPS_PER_TIMED_STEP == 0)
            watch = (stopwatch){run->phase_seconds, clock_seconds()};
        advance_cells(job, self, step, V_mV);
        team_barrier(self);
        lap(&watch, PHASE_CELLS);
        if (has_fault(&job->cell_fault))
            break;
        if (run->map.count > 1) {
            diffusion_sweep(&run->stencil, V_mV, next_mV, nodes.begin, nodes.end);
            double *const diffused_mV = next_mV;
            next_mV = V_mV;
            V_mV = diffused_mV;
            lap(&watch, PHASE_DIFFUSION);
        }
        measure(job, step, V_mV, nodes);
        team_barrier(self);
        lap(&watch, PHASE_MEASUREMENT);
        if (has_fault(&job->sample_fault))
            break;
    }
    /* All members have passed a barrier since they read these. */
    if (self->rank == 0) {
        run->V_mV = V_mV;
        run->spare_mV = next_mV;
        run->head.step = step;
    }
}

static myo_status diverged(const tissue_state *run, int64_t node, int64_t step, myo_error *error)
{
    const cells *batch = run->plan.cells;
    const grid_node place = grid_node_at(&run->plan.tissue.grid, node);
    char found[FAULT_NAME_SIZE];
    const char *variable = batch->model->find_fault(batch, node, found, sizeof found) ? found
                           : isfinite(run->V_mV[node]) ? "a recorded value"
                                                       : "V";
    return FAIL(error, MYO_DIVERGED,
                "the run diverged: %s stopped being finite in node (%lld, %lld, %lld) at %s ms; "
                "try a smaller dt, such as %g ms, and check the parameters and the stimuli",
                variable, (long long)place.at[0], (long long)place.at[1], (long long)place.at[2],
                number_exact(timeline_ms(&run->plan.time, step)).text, run->plan.time.dt_ms / 2);
}

myo_status sweep_until(tissue_state *run, int64_t end, myo_error *error)
{
    sweep job = {.run = run, .end = end, .cell_fault = no_fault, .sample_fault = no_fault};
    const double began = clock_seconds();
    team_run(run->work.threads, take_steps, &job);
    run->sweep_seconds += clock_seconds() - began;
    const int64_t node = has_fault(&job.cell_fault) ? job.cell_fault : job.sample_fault;
    return node == no_fault ? MYO_OK : diverged(run, node, run->head.step + 1, error);
}

static void look_for_faults(const team_member *self, void *context)
{
    sweep *job = context;
    const cells *batch = job->run->plan.cells;
    const team_range nodes = team_share(self, job->run->map.count);
    check_voltages(job, job->run->V_mV, nodes);
    char name[FAULT_NAME_SIZE];
    for (int64_t i = nodes.begin; i < nodes.end; i++)
        if (batch->model->find_fault(batch, i, name, sizeof name))
            note_fault(&job->cell_fault, i);
}

myo_status sweep_check_cells(tissue_state *run, myo_error *error)
{
    sweep job = {.run = run, .cell_fault = no_fault};
    const double began = clock_seconds();
    team_run(run->work.threads, look_for_faults, &job);
    run->sweep_seconds += clock_seconds() - began;
    return has_fault(&job.cell_fault) ? diverged(run, job.cell_fault, run->head.step, error)
                                      : MYO_OK;
}
