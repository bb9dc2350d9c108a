/* The state of a run in a checkpoint. */
#include "tissue/saving.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "cells/rows.h"
#include "tissue/schedule.h"

/* A kind is known by a number: 1 for the study's own cell, and 2 + i for that of region i. */
enum { NO_KIND, KIND_NUMBERS = UINT8_MAX + 1 };
_Static_assert(REGIONS_MAX + 2 <= KIND_NUMBERS, "the number is a byte");

static int kind_number(const cell_kind *kind)
{
    return 2 + kind->region;
}

static int kind_number_at(const geometry *tissue, int64_t node)
{
    return !geometry_is_muscle(tissue, node) ? NO_KIND
           : tissue->cell_of                 ? 1 + tissue->cell_of[node]
                                             : 1;
}

/* Goes through the rank's nodes, and pairs the cells of a saved kind with those of one of the
 * run's. */
typedef struct {
    cell_rows rows;
    tissue_state *run;
    archive *file;
    const partition *part;
    uint8_t *saved_at; /* each node's saved kind; NULL if a lone cell stands for all */
    team_range own_rows[KIND_NUMBERS]; /* of each saved kind's tables */
    int64_t total_rows[KIND_NUMBERS];
    int saved;
    const cell_kind *kind;
    int64_t node;            /* the next */
    const roster_span *span; /* no later than that node's */
    char place[128];
    row_pair pairs[ROWS_MAX_PIECE];
} pairing;

/* -1 if the kind has no cell there. Nodes are asked for in order. */
static int64_t cell_at(pairing *self, int64_t node)
{
    if (!self->span)
        return node - self->part->own.begin;
    while (self->span->length > 0 && node >= self->span->node + self->span->length)
        self->span++;
    return node >= self->span->node ? self->span->cell + node - self->span->node : -1;
}

static bool next_piece(cell_rows *rows, int64_t most)
{
    pairing *self = (pairing *)rows;
    const uint8_t *saved_at = self->saved_at;
    int64_t count = saved_at ? 0 : 1, pairs = 0, node = self->node;
    rows->first += saved_at ? rows->count : 0;
    for (; node < self->part->own.end && pairs < most && (!saved_at || count < most); node++) {
        if (saved_at && saved_at[node] != self->saved)
            continue;
        const int64_t cell = cell_at(self, node);
        if (cell >= 0)
            self->pairs[pairs++] = (row_pair){saved_at ? count : 0, cell, self->run->V_mV[node]};
        if (saved_at && pairs > 0)
            count++;
        else if (saved_at)
            rows->first++;
    }
    self->node = node;
    rows->count = count;
    rows->pair_count = pairs;
    return pairs > 0;
}

static myo_status count_rows(pairing *self, myo_error *error)
{
    const partition *part = self->part;
    int64_t own[KIND_NUMBERS] = {0};
    for (int64_t node = part->own.begin; node < part->own.end; node++)
        own[self->saved_at[node]]++;
    int64_t(*all)[KIND_NUMBERS] = malloc(sizeof own * (size_t)ranks_count(part->ranks));
    if (!all)
        return FAIL_NO_MEMORY(error);
    const myo_status status = ranks_share(part->ranks, own, sizeof own, all, error);
    for (int rank = 0; status == MYO_OK && rank < ranks_count(part->ranks); rank++)
        for (int saved = 0; saved < KIND_NUMBERS; saved++) {
            const int64_t before = self->total_rows[saved];
            self->total_rows[saved] += all[rank][saved];
            if (rank == ranks_index(part->ranks))
                self->own_rows[saved] = (team_range){before, self->total_rows[saved]};
        }
    free(all);
    return status;
}

static void enter_kind(archive *file, int number)
{
    char name[32] = "cell";
    if (number > 1)
        portable_snprintf(name, sizeof name, "region_%d", number - 2);
    archive_enter(file, "cells");
    archive_enter(file, name);
}

static void leave_kind(archive *file)
{
    archive_leave(file);
    archive_leave(file);
}

static void name_place(pairing *self, int64_t node)
{
    const body *nodes = &self->run->plan.tissue.body;
    portable_snprintf(self->place, sizeof self->place,
                      self->saved_at && nodes->count > 1 ? " at node %s" : "%.0s",
                      node_as_indices(body_place_of(nodes, node)).text);
}

static myo_status archive_own_cells(void *context, myo_error *error)
{
    pairing *self = context;
    cells *batch = self->kind->cells;
    TRY(batch->model->archive(batch, self->file, &self->rows, error));
    const team_range rows = self->own_rows[self->saved];
    double *owed_mV = (double *)schedule_owed(self->run, self->kind);
    if (owed_mV && !self->rows.starts_anew)
        archive_table(self->file, "owed_mV", STORED_DOUBLE,
                      (archive_piece){self->rows.total, 1, rows.begin, rows.end - rows.begin},
                      owed_mV);
    return archive_status(self->file, error);
}

/* Between a saved kind and the run's; they share the node. */
static myo_status archive_kind(pairing *self, int saved, const cell_kind *kind, int64_t node,
                               myo_error *error)
{
    archive *file = self->file;
    const cell_model *model = kind->cells->model;
    if (!model->archive)
        return DOC_FAIL(kind->key, error, "has the model %.80s, which checkpoints cannot hold",
                        model->name);
    const bool starts_anew = self->rows.starts_anew;
    const int64_t step = kind_steps_before(kind, self->run->head.step);
    name_place(self, node);
    self->rows = (cell_rows){self->total_rows[saved],
                             step,
                             kind->dt_ms,
                             starts_anew,
                             self->place,
                             next_piece,
                             .pairs = self->pairs,
                             .key = kind->key};
    self->rows.first = self->own_rows[saved].begin;
    self->saved = saved;
    self->kind = kind;
    self->node = self->part->own.begin;
    self->span = kind->roster.spans;

    enter_kind(file, saved);
    const char *name = archive_text(file, "model", model->name);
    bool is_resolved = model->is_resolved;
    ARCHIVE_VALUE(file, "is_resolved", is_resolved);
    if (is_resolved != model->is_resolved || (is_resolved && strcmp(name, model->name) != 0))
        archive_refuse(file, "has a cell of the model %.80s%s, where the study has %.80s", name,
                       self->place, model->name);
    ARCHIVE_VALUE(file, "dt_ms", self->rows.dt_ms);
    archive_require(file, self->rows.dt_ms > 0 && isfinite(self->rows.dt_ms), "dt_ms");
    if (!starts_anew && self->rows.dt_ms != kind->dt_ms)
        archive_refuse(file, "has cells with a step of %g ms%s, and the study's is %g ms",
                       self->rows.dt_ms, self->place, kind->dt_ms);
    self->rows.step = archive_between(file, "step", step, starts_anew ? 0 : step,
                                      starts_anew ? RECORD_MAX_WHOLE : step);
    TRY(archive_in_turn(file, archive_own_cells, self, error));
    leave_kind(file);
    return archive_status(file, error);
}

/* A spare cell follows the last real one. */
static void fill_spare_cells(const tissue_state *run, const cell_kind *kind)
{
    const roster *list = &kind->roster;
    for (int64_t i = 0; list->spans && i < list->span_count; i++) {
        const roster_span *span = &list->spans[i];
        const int64_t last = span->cell + span->length - 1;
        for (int64_t cell = last + 1; cell < span[1].cell; cell++)
            kind->cells->model->copy_cell(kind->cells, cell, kind->cells, last, 0,
                                          run->V_mV[span->node + span->length - 1]);
    }
}

static void archive_triggers(stimuli *all, archive *file)
{
    for (int i = 0; i < all->count; i++) {
        stimulus *train = &all->list[i];
        if (!train->trigger.key)
            continue;
        char name[48];
        portable_snprintf(name, sizeof name, "stimulus_%d_first_step", i);
        const int64_t start = archive_between(file, name, stimulus_waits(train) ? -1 : train->start,
                                              -1, RECORD_MAX_WHOLE);
        train->start = start < 0 ? INT64_MAX : start;
    }
}

static void archive_time(tissue_state *run, archive *file)
{
    const timeline *time = &run->plan.time;
    double dt_ms = time->dt_ms;
    ARCHIVE_VALUE(file, "dt_ms", dt_ms);
    if (dt_ms != time->dt_ms)
        archive_refuse(file, "was made with a dt of %g ms, and the study's is %g ms", dt_ms,
                       time->dt_ms);
    const int64_t step = archive_between(file, "step", run->head.step, 0, TIMELINE_MAX_STEPS);
    if (step > time->steps)
        archive_refuse(file, "is at %s ms, which is after the study's duration of %s ms",
                       number_exact(timeline_ms(time, step)).text,
                       number_exact(timeline_ms(time, time->steps)).text);
    else
        run->head.step = step;
    run->V_mV = run_voltages(run, run->head.step * run_sweeps_per_step(run));
}

static myo_status archive_own_state(pairing *self, myo_error *error)
{
    tissue_state *run = self->run;
    tissue_plan *plan = &run->plan;
    archive *file = self->file;
    const partition *part = self->part;
    archive_enter(file, "tissue");
    TRY(saving_archive_nodes(plan, file, error));
    TRY(saving_archive_makeup(plan, file, error));
    archive_time(run, file);
    for (int64_t node = part->own.begin; node < part->own.end; node++)
        self->saved_at[node] = (uint8_t)kind_number_at(&plan->tissue, node);
    TRY(count_rows(self, error));
    if (!archive_is_reading(file))
        ARCHIVE_OWN(file, "kind_of_cell", self->saved_at, part);
    ARCHIVE_OWN(file, "V_mV", run->V_mV, part);
    archive_triggers(&plan->stimuli, file);
    archive_leave(file);
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        TRY(archive_kind(self, kind_number(kind), kind, kind->first_node, error));
        if (archive_is_reading(file))
            fill_spare_cells(run, kind);
    }
    return MYO_OK;
}

static void refuse_diverged(archive *file, double V_mV)
{
    if (!isfinite(V_mV))
        archive_refuse(file, "has a voltage that is not finite");
}

/* It starts the cells of its model. Failing those, the first kind may take it or say why not. */
static myo_status take_lone_cell(pairing *self, myo_error *error)
{
    tissue_state *run = self->run;
    const tissue_plan *plan = &run->plan;
    archive *file = self->file;
    uint8_t saved = NO_KIND;
    double V_mV = 0;
    ARCHIVE_VALUE(file, "kind_of_cell", saved);
    ARCHIVE_VALUE(file, "V_mV", V_mV);
    refuse_diverged(file, V_mV);
    archive_leave(file);
    enter_kind(file, saved);
    const char *name = archive_text(file, "model", "");
    leave_kind(file);
    int namesakes = 0;
    for (int i = 0; i < plan->kind_count; i++)
        namesakes += strcmp(plan->kinds[i].model->name, name) == 0;
    name = namesakes > 0 ? name : plan->kinds[0].model->name;
    self->saved_at = NULL;
    self->total_rows[saved] = 1;
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        if (strcmp(kind->model->name, name) != 0)
            continue;
        for (int64_t node = self->part->own.begin; node < self->part->own.end; node++)
            if (kind_number_at(&plan->tissue, node) == kind_number(kind))
                run->V_mV[node] = V_mV;
        TRY(archive_kind(self, saved, kind, 0, error));
    }
    return MYO_OK;
}

/* Scar keeps the voltage that it has, also where the saved study had muscle. */
static myo_status take_voltages(pairing *self, myo_error *error)
{
    const tissue_plan *plan = &self->run->plan;
    const partition *part = self->part;
    double *V_mV = self->run->V_mV, scar_mV;
    TRY(partition_look_up(part, V_mV, sizeof *V_mV, plan->kinds[0].first_node, &scar_mV, error));
    ARCHIVE_OWN(self->file, "V_mV", V_mV, part);
    for (int64_t node = part->own.begin; node < part->own.end; node++) {
        if (!geometry_is_muscle(&plan->tissue, node)) {
            V_mV[node] = scar_mV;
        } else if (self->saved_at[node] == NO_KIND) {
            name_place(self, node);
            archive_refuse(self->file,
                           "has scar or fibrosis%s, where the study has muscle; to keep a pattern "
                           "of fibrosis under a new seed, give it the old one as its own seed",
                           self->place);
            break;
        }
        refuse_diverged(self->file, V_mV[node]);
    }
    return archive_status(self->file, error);
}

/* From each saved kind that had any of its nodes. */
static myo_status take_kind(pairing *self, const cell_kind *kind, myo_error *error)
{
    const partition *part = self->part;
    int64_t first_shared[KIND_NUMBERS];
    for (int saved = 0; saved < KIND_NUMBERS; saved++)
        first_shared[saved] = part->count;
    for (int64_t node = part->own.end - 1; node >= part->own.begin; node--)
        if (kind_number_at(&self->run->plan.tissue, node) == kind_number(kind))
            first_shared[self->saved_at[node]] = node;
    TRY(ranks_combine_integers(part->ranks, RANKS_LEAST, first_shared, KIND_NUMBERS, error));
    for (int saved = 0; saved < KIND_NUMBERS; saved++)
        if (first_shared[saved] < part->count)
            TRY(archive_kind(self, saved, kind, first_shared[saved], error));
    return MYO_OK;
}

static myo_status take_tissue(pairing *self, myo_error *error)
{
    const tissue_plan *plan = &self->run->plan;
    TRY(saving_archive_nodes(plan, self->file, error));
    ARCHIVE_OWN(self->file, "kind_of_cell", self->saved_at, self->part);
    TRY(archive_status(self->file, error));
    TRY(take_voltages(self, error));
    archive_leave(self->file);
    TRY(count_rows(self, error));
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++)
        TRY(take_kind(self, kind, error));
    return MYO_OK;
}

static myo_status take_other_state(pairing *self, myo_error *error)
{
    const tissue_plan *plan = &self->run->plan;
    self->rows.starts_anew = true;
    archive_enter(self->file, "tissue");
    const int64_t nodes = archive_between(self->file, "nodes", 0, 1, INT64_MAX);
    TRY((nodes == 1 ? take_lone_cell : take_tissue)(self, error));
    for (int i = 0; i < plan->kind_count; i++)
        fill_spare_cells(self->run, &plan->kinds[i]);
    return archive_status(self->file, error);
}

static myo_status with_pairing(tissue_state *run, archive *file,
                               myo_status (*work)(pairing *, myo_error *), myo_error *error)
{
    const partition *part = &run->plan.tissue.part;
    pairing *self = calloc(1, sizeof *self);
    uint8_t *saved_at = partition_allocate(part, sizeof *saved_at);
    if (self) {
        self->run = run;
        self->file = file;
        self->part = part;
        self->saved_at = saved_at;
    }
    const myo_status status = self && saved_at ? work(self, error) : FAIL_NO_MEMORY(error);
    partial_free(saved_at);
    free(self);
    return status;
}

myo_status saving_archive_state(tissue_state *run, archive *file, myo_error *error)
{
    return with_pairing(run, file, archive_own_state, error);
}

myo_status saving_take_state(tissue_state *run, archive *from, myo_error *error)
{
    return with_pairing(run, from, take_other_state, error);
}
