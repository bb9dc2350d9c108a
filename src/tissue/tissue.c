#include "tissue/tissue.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/nearest.h"
#include "tissue/crew.h"
#include "tissue/estimate.h"
#include "tissue/outcome.h"
#include "tissue/overview.h"
#include "tissue/saving.h"
#include "tissue/schedule.h"
#include "tissue/starting.h"
#include "tissue/sweep.h"
#include "tissue/wishes.h"

/* One pass may be sampled while the one before it is taken in. */
_Static_assert(2 * TILING_MAX_DEPTH < PROBE_HELD_SAMPLES, "a probe holds too little");

static void close_run(solver *self)
{
    tissue_state *run = (tissue_state *)self;
    crew_close(run->crew);
    for (int i = 0; run->probes && i < run->plan.record.probe_count; i++)
        probe_close(&run->probes[i]);
    free(run->probes);
    sights_close(&run->sights);
    activation_map_free(&run->map);
    free(run->probe_order);
    schedule_free(run);
    partial_free(run->stimulus_A_per_F);
    text_free(&run->found);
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
    myo_status status = plan_read(request, single_cell, &run->plan, error);
    run->isa = request->machine.isa;
    run->head =
        (solver){.time = plan->time, .precision = plan->precision, .size_key = plan->size_key};
    if (status == MYO_OK)
        status = schedule_choose(run, &request->machine, error);
    if (status == MYO_OK)
        status = overview_write(run, error);
    if (status == MYO_OK)
        status = crew_open(run, &request->machine, error);
    if (status != MYO_OK) {
        close_run(&run->head);
        return status;
    }
    run->head.checkpoint_bytes = saving_bytes(plan);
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

static int by_node(const void *a, const void *b)
{
    const int64_t first = ((const probe_place *)a)->node, second = ((const probe_place *)b)->node;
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
        run->probe_order[i] = (probe_place){record->probes[i].index, &run->probes[i]};
    }
    qsort(run->probe_order, (size_t)record->probe_count, sizeof(probe_place), by_node);
    return MYO_OK;
}

static myo_status start_cells(tissue_state *run, bool may_prepace, myo_error *error)
{
    tissue_plan *plan = &run->plan;
    TRY(coupling_start(&plan->coupling, plan->time.dt_ms / (double)plan->diffusion_substeps,
                       error));
    run->V_mV = run_voltages(run, 0);
    run->stimulus_A_per_F = partition_allocate(&plan->tissue.part, sizeof(double));
    if (!run->stimulus_A_per_F)
        return FAIL_NO_MEMORY(error);
    partition_spread_out(run_nodes(run), run->stimulus_A_per_F, sizeof(double), run->head.threads);
    TRY(schedule_start(run, error));
    return starting_cells(plan, may_prepace, run->V_mV, error);
}

static myo_status look_up_mV(const tissue_state *run, int64_t node, double *V_mV, myo_error *error)
{
    return partition_look_up(&run->plan.tissue.part, run->V_mV, sizeof *V_mV, node, V_mV, error);
}

static myo_status find_first_muscle_mV(const tissue_state *run, double *V_mV, myo_error *error)
{
    int64_t first = INT64_MAX;
    for (int i = 0; i < run->plan.kind_count; i++)
        first = lesser(first, run->plan.kinds[i].first_node);
    return look_up_mV(run, first, V_mV, error);
}

static myo_status start_measures(tissue_state *run, double rest_mV, myo_error *error)
{
    tissue_plan *plan = &run->plan;
    (void)coupling_take_in(&plan->coupling, 0, run_nodes(run).begin, run_nodes(run).end);
    TRY(ranks_agree(run_ranks(run), MYO_OK, error));
    borders_refresh(&run->borders, 0);
    TRY(ecg_start(plan->ecg, &plan->coupling, error));
    TRY(start_probes(run, error));
    TRY(activation_map_start(&run->map, &plan->tissue.part, run->V_mV, run->head.threads, error));
    activation_map_use(&run->map, plan->record.levels, run->isa);
    return sights_start(&run->sights, plan, rest_mV, run->V_mV, error);
}

static myo_status start(solver *self, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    double rest_mV;
    TRY(start_cells(run, true, error));
    TRY(find_first_muscle_mV(run, &rest_mV, error));
    TRY(start_measures(run, rest_mV, error));
    return crew_prepare(run->crew, error);
}

static myo_status save(solver *self, archive *to, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    TRY(sights_flush(&run->sights, error));
    if (run->has_diverged)
        return FAIL(error, MYO_DIVERGED, "a run that has diverged has no state to save");
    /* A state that is not finite must never replace a sound one. */
    const double sweep_seconds = run->sweep_seconds;
    TRY(sweep_check_cells(run, error));
    run->sweep_seconds = sweep_seconds;
    TRY(wishes_archive(&run->plan.tissue, to, error));
    TRY(saving_archive_state(run, to, error));
    return saving_archive_measures(run, to, NULL, error);
}

static myo_status resume(solver *self, archive *from, const char *folder, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    double rest_mV;
    TRY(start_cells(run, false, error));
    TRY(find_first_muscle_mV(run, &rest_mV, error));
    TRY(start_measures(run, rest_mV, error));
    TRY(saving_archive_state(run, from, error));
    TRY(saving_archive_measures(run, from, folder, error));
    /* Any step will do for an edge: the field is filled anew, and only pulses that begin act. */
    run->next_edge = self->step;
    if (self->step == self->time.steps)
        stimuli_warn_of_idle_triggers(&run->plan.stimuli, &run->plan.time);
    if (run->crew && self->step < self->time.steps)
        TRY(ranks_agree(run_ranks(run), crew_prepare(run->crew, error), error));
    return saving_cut_files(run, error);
}

/* A saved voltage may be that of any moment of a beat, so it cannot tell the model's scale. */
static myo_status start_from(solver *self, archive *from, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    const tissue_plan *plan = &run->plan;
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++)
        if (prepacing_is_on(&kind->prepace))
            return DOC_FAIL(kind->prepace.key, error,
                            "cannot stand beside start_from, as each gives the cells their first "
                            "state; remove one of them");
    TRY(start_cells(run, false, error));
    double rest_mV[REGIONS_MAX + 1], first_mV;
    for (int i = 0; i < plan->kind_count; i++)
        TRY(look_up_mV(run, plan->kinds[i].first_node, &rest_mV[i], error));
    TRY(find_first_muscle_mV(run, &first_mV, error));
    TRY(saving_take_state(run, from, error));
    TRY(start_measures(run, first_mV, error));
    for (probe *each = run->probes; each < run->probes + plan->record.probe_count; each++)
        if (!each->is_dormant)
            beats_start_away_from(&each->beats, rest_mV[each->kind - plan->kinds],
                                  run->V_mV[each->plan->index]);
    for (int64_t node = run_nodes(run).begin; node < run_nodes(run).end; node++)
        run->map.is_active[node] = run->V_mV[node] >= run->map.levels.activation_mV;
    return crew_prepare(run->crew, error);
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
    TRY(ecg_record_to(run->plan.ecg, folder, error));
    TRY(sights_record_to(&run->sights, folder, run->V_mV, error));
    return write_dyads_due(run, error);
}

/* The first step at which the sweep must stop for a file. */
static int64_t next_write(const tissue_state *run)
{
    const recording *record = &run->plan.record;
    const int64_t step = run->head.step;
    int64_t next =
        lesser(sights_next_write(&run->sights, step), ecg_next_write(run->plan.ecg, step));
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
    const int64_t ecg_is_full = ecg_next_write(run->plan.ecg, self->step);
    int64_t end = lesser(self->step + steps, next_write(run));
    TRY(ranks_combine_integers(run_ranks(run), RANKS_LEAST, &end, 1, error));
    TRY(sweep_until(run, end, error));
    if (self->step == ecg_is_full)
        TRY(ecg_flush(run->plan.ecg, error));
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

static myo_status catch_up(solver *self, myo_error *error)
{
    return ecg_catch_up(((tissue_state *)self)->plan.ecg, error);
}

static myo_status flush(solver *self, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    for (int i = 0; i < run->plan.record.probe_count; i++)
        TRY(csv_flush(&run->probes[i].table, error));
    return ecg_flush(run->plan.ecg, error);
}

static myo_status finish(solver *self, const char *folder, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    for (int i = 0; i < run->plan.record.probe_count; i++)
        TRY(frames_flush(run->probes[i].dyads, error));
    TRY(sights_flush(&run->sights, error));
    (void)crew_fetch(run->crew, NULL); /* after a failure, the maps of the last fetch are kept */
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
    const team_range nodes = partition_share(&job->run->plan.tissue.part, self);
    uint64_t sum = 0;
    for (int64_t i = nodes.begin; i < nodes.end; i++) {
        const cell_kind *kind = plan_kind_at(&job->run->plan, i);
        if (!kind)
            continue;
        const int64_t cell = roster_cell_at(&kind->roster, i);
        const double *owed_mV = schedule_owed(job->run, kind);
        const uint64_t of_cell =
            hash_bits((uint64_t)i, kind->cells->model->hash(kind->cells, cell));
        sum +=
            hash_double(owed_mV ? hash_double(of_cell, owed_mV[cell]) : of_cell, job->run->V_mV[i]);
    }
    job->sum += sum;
}

static uint64_t hash_state(const solver *self)
{
    hash_job job = {(const tissue_state *)self, 0};
    if (job.run->has_diverged)
        return job.run->fault_hash;
    (void)crew_fetch(job.run->crew, NULL); /* the summary gives its failure */
    team_run(self->threads, hash_share, &job);
    int64_t sum = (int64_t)job.sum;
    /* If a rank has failed, the caller's next collective call says so. */
    (void)ranks_combine_integers(run_ranks(job.run), RANKS_SUM, &sum, 1, NULL);
    return (uint64_t)sum;
}

#define SHARED_MEMBERS                                                                             \
    .start = start, .record_to = record_to, .advance = advance, .flush = flush, .save = save,      \
    .resume = resume, .start_from = start_from, .probe = read_probe, .hash = hash_state,           \
    .sections = outcome_sections, .summarise = outcome_summarise, .finish = finish,                \
    .report = outcome_report, .close = close_run, .catch_up = catch_up

const solver_kind cell_solver = {"cell", open_cell, SHARED_MEMBERS};
const solver_kind tissue_solver = {"tissue", open_tissue, SHARED_MEMBERS, .describe = plan_describe,
                                   .estimate = estimate_load};
