#include "tissue/tissue.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/nearest.h"
#include "base/number.h"
#include "base/pages.h"
#include "tissue/outcome.h"
#include "tissue/sweep.h"

/* Two voltages and the stimulus. */
enum { NODE_BYTES = 3 * sizeof(double) };

/* One pass may be sampled while the one before it is taken in. */
_Static_assert(2 * TILING_MAX_DEPTH < PROBE_HELD_SAMPLES, "a probe holds too little");

static void estimate_sizes(tissue_state *run)
{
    const tissue_plan *plan = &run->plan;
    const int64_t nodes = grid_count(&plan->tissue.body.grid);
    run->head.memory_bytes = plan->cells->memory_bytes + (double)nodes * NODE_BYTES +
                             activation_map_bytes(nodes) + sights_memory_bytes(plan);
    run->head.output_bytes = sights_output_bytes(plan);
    for (int i = 0; i < plan->record.probe_count; i++) {
        run->head.memory_bytes += probe_memory_bytes(plan, &plan->record.probes[i]);
        run->head.output_bytes += probe_output_bytes(plan, &plan->record.probes[i]);
    }
}

static void describe_size(tissue_state *run)
{
    const tissue_plan *plan = &run->plan;
    const int64_t *size = plan->tissue.body.grid.size, dyads = plan_dyads_per_cell(plan);
    char count[80] = "one cell", kind[80];
    if (!plan->single_cell)
        portable_snprintf(count, sizeof count, "%lld x %lld x %lld cells", (long long)size[0],
                          (long long)size[1], (long long)size[2]);
    if (dyads > 0)
        portable_snprintf(kind, sizeof kind, "of %s dyad%s", number_grouped(dyads).text,
                          dyads > 1 ? "s" : "");
    else
        portable_snprintf(kind, sizeof kind, "(%s)", plan->cells->model->name);
    run->head.found = plan->cells->found;
    portable_snprintf(run->head.description, sizeof run->head.description,
                      "%s %s, for %s ms in %s step%s", count, kind,
                      number_exact(timeline_ms(&plan->time, plan->time.steps)).text,
                      number_grouped(plan->time.steps).text, plan->time.steps > 1 ? "s" : "");
}

static void close_run(solver *self)
{
    tissue_state *run = (tissue_state *)self;
    for (int i = 0; run->probes && i < run->plan.record.probe_count; i++)
        probe_close(&run->probes[i]);
    free(run->probes);
    sights_close(&run->sights);
    activation_map_free(&run->map);
    free(run->probe_order);
    free(run->voltages);
    free(run->stimulus_A_per_F);
    plan_free(&run->plan);
    free(run);
}

static myo_status open_run(const solver_request *request, bool single_cell, solver **out,
                           myo_error *error)
{
    *out = NULL;
    tissue_state *run = calloc(1, sizeof *run);
    if (!run)
        return FAIL_NO_MEMORY(error);
    const tissue_plan *plan = &run->plan;
    const myo_status status = plan_read(request, single_cell, &run->plan, error);
    if (status != MYO_OK) {
        close_run(&run->head);
        return status;
    }
    const grid *box = &plan->tissue.body.grid;
    run->work = division_for(plan->cells, grid_count(box), &request->machine);
    run->isa = request->machine.isa;
    const diffusion_tensor D = geometry_tensor_at(&plan->tissue, 0);
    diffusion_stencil_make(&run->stencil, box, &D,
                           plan->time.dt_ms / (double)plan->diffusion_substeps, run->isa);
    run->tiling = tiling_for(plan->cells, &run->stencil, plan->diffusion_substeps, &run->work,
                             &request->machine);
    run->head = (solver){.time = plan->time,
                         .threads = run->work.threads,
                         .precision = plan->precision,
                         .size_key = plan->size_key};
    estimate_sizes(run);
    describe_size(run);
    *out = &run->head;
    return MYO_OK;
}

static myo_status open_cell(const solver_request *request, solver **out, myo_error *error)
{
    return open_run(request, true, out, error);
}

static myo_status open_tissue(const solver_request *request, solver **out, myo_error *error)
{
    return open_run(request, false, out, error);
}

/* The fields lie at different places within a page, or loads from one would wait for stores to the
 * other. The gaps are the margins of diffusion. */
static myo_status allocate_voltages(tissue_state *run, int64_t nodes, myo_error *error)
{
    enum { PAGE_DOUBLES = 512, GAP = 168 };
    _Static_assert(GAP >= (int)DIFFUSION_MARGIN && GAP * sizeof(double) % CACHE_LINE == 0, "gap");
    const int64_t stride = PAGE_DOUBLES * groups_of(nodes, PAGE_DOUBLES) + GAP;
    const size_t bytes = sizeof(double) * (size_t)(GAP + 2 * stride);
    run->voltages = pages_allocate(bytes);
    if (!run->voltages)
        return FAIL_NO_MEMORY(error);
    memset(run->voltages, 0, bytes);
    run->V_mV = run->voltages + GAP;
    run->spare_mV = run->V_mV + stride;
    return MYO_OK;
}

static int by_cell(const void *a, const void *b)
{
    const int64_t first = ((const probe_place *)a)->cell, second = ((const probe_place *)b)->cell;
    return (first > second) - (first < second);
}

static myo_status start_probes(tissue_state *run, myo_error *error)
{
    const recording *record = &run->plan.record;
    run->probes = calloc((size_t)record->probe_count + 1, sizeof(probe));
    run->probe_order = calloc((size_t)record->probe_count + 1, sizeof(probe_place));
    if (!run->probes || !run->probe_order)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < record->probe_count; i++) {
        TRY(probe_start(&run->probes[i], &run->plan, &record->probes[i], run->V_mV, error));
        run->probe_order[i] = (probe_place){run->probes[i].cell, &run->probes[i]};
    }
    qsort(run->probe_order, (size_t)record->probe_count, sizeof(probe_place), by_cell);
    return MYO_OK;
}

static myo_status start(solver *self, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    const tissue_plan *plan = &run->plan;
    const int64_t nodes = grid_count(&plan->tissue.body.grid);
    TRY(allocate_voltages(run, nodes, error));
    run->stimulus_A_per_F = calloc((size_t)nodes, sizeof(double));
    if (!run->stimulus_A_per_F)
        return FAIL_NO_MEMORY(error);
    TRY(plan->cells->model->start(plan->cells, run->V_mV, error));
    TRY(start_probes(run, error));
    TRY(activation_map_start(&run->map, nodes, run->V_mV, error));
    activation_map_use(&run->map, plan->record.levels, run->isa);
    return sights_start(&run->sights, plan, run->V_mV, error);
}

static myo_status write_dyads_due(tissue_state *run, myo_error *error)
{
    const int64_t step = run->head.step;
    for (int i = 0; i < run->plan.record.probe_count; i++)
        TRY(probe_write_dyads(&run->probes[i], step, error));
    return MYO_OK;
}

static myo_status record_to(solver *self, const char *folder, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    for (int i = 0; i < run->plan.record.probe_count; i++)
        TRY(probe_record_to(&run->probes[i], folder, error));
    TRY(sights_record_to(&run->sights, folder, run->V_mV, error));
    return write_dyads_due(run, error);
}

/* The first step at which the sweep must stop for a file. */
static int64_t next_write(const tissue_state *run)
{
    const recording *record = &run->plan.record;
    const int64_t step = run->head.step;
    int64_t next = sights_next_write(&run->sights, step);
    for (const probe *each = run->probes; each < run->probes + record->probe_count; each++) {
        if (each->dyads)
            next = lesser(next, timeline_next_multiple(step, each->plan->dyads_every));
        if (each->table.path)
            next =
                lesser(next, step + (CSV_HELD_ROWS - each->table.held_rows) * record->traces_every);
    }
    return next;
}

static myo_status advance(solver *self, int64_t steps, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    TRY(sweep_until(run, lesser(self->step + steps, next_write(run)), error));
    for (int i = 0; i < run->plan.record.probe_count; i++)
        if (run->probes[i].table.held_rows == CSV_HELD_ROWS)
            TRY(csv_flush(&run->probes[i].table, error));
    TRY(write_dyads_due(run, error));
    TRY(sights_write(&run->sights, self->step, run->V_mV, error));
    if (self->step < self->time.steps)
        return MYO_OK;
    stimuli_warn_of_idle_triggers(&run->plan.stimuli, &run->plan.time);
    return sweep_check_cells(run, error);
}

static myo_status flush(solver *self, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    for (int i = 0; i < run->plan.record.probe_count; i++)
        TRY(csv_flush(&run->probes[i].table, error));
    return MYO_OK;
}

static myo_status finish(solver *self, const char *folder, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    for (int i = 0; i < run->plan.record.probe_count; i++)
        TRY(frames_flush(run->probes[i].dyads, error));
    TRY(sights_flush(&run->sights, error));
    return outcome_write_maps(self, folder, error);
}

static myo_status read_probe(const solver *self, const char *name, const char *column,
                             double *value, myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    nearest search = {name};
    for (int i = 0; i < run->plan.record.probe_count; i++) {
        if (strcmp(name, run->probes[i].plan->name) == 0)
            return probe_value(&run->probes[i], column, value, error);
        nearest_offer(&search, run->probes[i].plan->name);
    }
    return FAIL(error, MYO_BAD_INPUT, "the study has no probe %.80s%s", name,
                nearest_hint(search).text);
}

typedef struct {
    const tissue_state *run;
    _Atomic uint64_t sum;
} hash_job;

static void hash_share(const team_member *self, void *context)
{
    hash_job *job = context;
    const cells *batch = job->run->plan.cells;
    const team_range nodes = team_share(self, job->run->map.count);
    uint64_t sum = 0;
    for (int64_t i = nodes.begin; i < nodes.end; i++)
        sum += hash_double(hash_bits((uint64_t)i, batch->model->hash(batch, i)), job->run->V_mV[i]);
    job->sum += sum;
}

static uint64_t hash_state(const solver *self)
{
    hash_job job = {(const tissue_state *)self, 0};
    if (job.run->has_diverged)
        return job.run->fault_hash;
    team_run(self->threads, hash_share, &job);
    return job.sum;
}

#define SHARED_MEMBERS                                                                             \
    .start = start, .record_to = record_to, .advance = advance, .flush = flush,                    \
    .probe = read_probe, .hash = hash_state, .sections = outcome_sections,                         \
    .summarise = outcome_summarise, .finish = finish, .report = outcome_report, .close = close_run

const solver_kind cell_solver = {"cell", open_cell, SHARED_MEMBERS};
const solver_kind tissue_solver = {"tissue", open_tissue, SHARED_MEMBERS,
                                   .describe = plan_describe};
