/* Dyad cells in a checkpoint. A cell's dyads are consecutive rows, with x fastest. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/number.h"
#include "cells/rows.h"
#include "dyad/batch.h"

enum { DYAD_REALS = 7, PIECE_DYADS = 32768, PIECE_CELLS = 4096 };

static const char real_names[] = "c_i_mM,c_ss_mM,c_ds_mM,c_jsr_mM,c_nsr_mM,trap,nca";
static const char ryr_names[] = "C1,O1,C2,C3";

typedef struct {
    dyad_batch *batch;
    archive *file;
    cell_rows *rows;
    bool is_single;
    int64_t first, count; /* the rows of dyads that are in the buffers */
    double reals[PIECE_DYADS * DYAD_REALS];
    uint8_t ryrs[PIECE_DYADS][RYR_STATES];
    int32_t fired_step[PIECE_DYADS];
    double membranes[PIECE_CELLS][MEMBRANE_STATES];
} transfer;

static void store_dyad(transfer *job, int64_t at, const dyad_state *d)
{
    const double reals[DYAD_REALS] = {d->c_i,   d->c_ss, d->c_ds, d->c_jsr,
                                      d->c_nsr, d->trap, d->nca};
    for (int i = 0; i < DYAD_REALS; i++)
        set_real(job->reals, job->is_single, at * DYAD_REALS + i, reals[i]);
    for (int s = 0; s < RYR_STATES; s++)
        job->ryrs[at][s] = (uint8_t)d->ryr[s];
    job->fired_step[at] = d->fired_step;
}

/* The same time before the present, in the steps of a study that begins now. */
static int32_t fired_step_anew(const transfer *job, int32_t fired_step)
{
    const double step = round((double)(fired_step - job->rows->step) * job->rows->dt_ms /
                              job->batch->design.typical.dt);
    return fired_step > NEVER_FIRED && step > NEVER_FIRED ? (int32_t)fmin(step, DYAD_MAX_STEPS)
                                                          : NEVER_FIRED;
}

static dyad_state stored_dyad(const transfer *job, int64_t at, int ryrs)
{
    double r[DYAD_REALS];
    for (int i = 0; i < DYAD_REALS; i++)
        r[i] = real_at(job->reals, job->is_single, at * DYAD_REALS + i);
    dyad_state d = {r[0], r[1], r[2], r[3], r[4], r[5], r[6], .fired_step = job->fired_step[at]};
    int had = 0;
    for (int s = 0; s < RYR_STATES; s++) {
        d.ryr[s] = job->ryrs[at][s];
        had += job->ryrs[at][s];
    }
    if (d.fired_step < NEVER_FIRED || d.fired_step > DYAD_MAX_STEPS + 1 ||
        (had != ryrs && !job->rows->starts_anew))
        archive_require(job->file, false, "the dyads");
    if (had != ryrs)
        dyad_resize_ryrs(&d, had, ryrs);
    if (job->rows->starts_anew)
        d.fired_step = fired_step_anew(job, d.fired_step);
    return d;
}

static void step_along(const dyad_grid *grid, int64_t at[3])
{
    for (int axis = 0; axis < 3 && ++at[axis] == grid->size[axis]; axis++)
        at[axis] = 0;
}

/* Between the buffers and those dyads of a cell that they hold. */
static void move_dyads(transfer *job, const row_pair *pair, bool reads)
{
    const dyad_batch *batch = job->batch;
    const dyad_grid *grid = grid_of(batch);
    const int64_t cell_first = (job->rows->first + pair->row) * grid->count;
    const int64_t begin = greater(job->first - cell_first, 0);
    const int64_t end = lesser(job->first + job->count - cell_first, grid->count);
    int64_t at[3] = {begin % grid->size[0], begin / grid->size[0] % grid->size[1],
                     begin / grid->size[0] / grid->size[1]};
    void *dyads = dyads_of(batch, pair->cell);
    for (int64_t i = begin; i < end; i++, step_along(grid, at)) {
        const int index = dyad_index(grid, at);
        dyad_state state;
        if (reads) {
            state = stored_dyad(job, cell_first + i - job->first,
                                dyad_channels(batch->cell[pair->cell].setup, CHANNEL_RYR, index));
            batch->kernel->put(grid, dyads, index, &state);
        } else {
            batch->kernel->get(grid, dyads, index, &state);
            store_dyad(job, cell_first + i - job->first, &state);
        }
    }
}

static void archive_dyads(transfer *job)
{
    const cell_rows *rows = job->rows;
    const bool reads = archive_is_reading(job->file);
    const int64_t per_cell = grid_of(job->batch)->count, total = rows->total * per_cell;
    const int64_t end = (rows->first + rows->count) * per_cell;
    for (job->first = rows->first * per_cell; job->first < end; job->first += job->count) {
        job->count = lesser(PIECE_DYADS, end - job->first);
        for (int64_t i = 0; !reads && i < rows->pair_count; i++)
            move_dyads(job, &rows->pairs[i], false);
        archive_table(job->file, "dyads", job->is_single ? STORED_FLOAT : STORED_DOUBLE,
                      (archive_piece){total, DYAD_REALS, job->first, job->count}, job->reals);
        archive_table(job->file, "ryrs", STORED_UINT8,
                      (archive_piece){total, RYR_STATES, job->first, job->count}, job->ryrs);
        archive_table(job->file, "fired_step", STORED_INT32,
                      (archive_piece){total, 1, job->first, job->count}, job->fired_step);
        for (int64_t i = 0; reads && i < rows->pair_count && archive_is_sound(job->file); i++)
            move_dyads(job, &rows->pairs[i], true);
    }
}

static void archive_membranes(transfer *job)
{
    const cell_rows *rows = job->rows;
    const row_pair *const end = rows->pairs + rows->pair_count;
    dyad_cell *all = job->batch->cell;
    const bool reads = archive_is_reading(job->file);
    for (const row_pair *pair = rows->pairs; !reads && pair < end; pair++)
        memcpy(job->membranes[pair->row], all[pair->cell].membrane, sizeof all->membrane);
    archive_table(job->file, "membrane", STORED_DOUBLE, rows_piece(rows, MEMBRANE_STATES),
                  job->membranes);
    for (const row_pair *pair = rows->pairs; reads && pair < end; pair++)
        memcpy(all[pair->cell].membrane, job->membranes[pair->row], sizeof all->membrane);
}

static void archive_columns(archive *file, const char *key, const char *names)
{
    archive_require(file, strcmp(archive_text(file, key, names), names) == 0, key);
}

static void archive_names(archive *file)
{
    char names[8 * MEMBRANE_STATES];
    for (size_t i = 0, length = 0; i < MEMBRANE_STATES; i++)
        length += (size_t)portable_snprintf(names + length, sizeof names - length, "%s%s",
                                            i ? "," : "", dyad_membrane_states[i].name);
    archive_columns(file, "membrane_columns", names);
    archive_columns(file, "dyads_columns", real_names);
    archive_columns(file, "ryrs_columns", ryr_names);
}

static void archive_grid(const dyad_grid *grid, archive *file, const char *place)
{
    int32_t size[3];
    memcpy(size, grid->size, sizeof size);
    ARCHIVE_ARRAY(file, "dyads_per_axis", size, 3);
    if (memcmp(size, grid->size, sizeof size) != 0)
        archive_refuse(
            file, "has a cell with dyads: [%d, %d, %d]%s, and the study's has [%d, %d, %d]",
            size[0], size[1], size[2], place, grid->size[0], grid->size[1], grid->size[2]);
}

static uint64_t maps_digest(const dyad_setup *setup)
{
    uint64_t digest = 0;
    int64_t at[3] = {0};
    for (const channel_map *map = setup->maps; map < setup->maps + CHANNEL_KINDS; map++)
        for (int i = 0; map->counts && i < setup->grid.count; i++, step_along(&setup->grid, at))
            digest = hash_bits(digest, (uint64_t)map->counts[dyad_index(&setup->grid, at)]);
    return digest;
}

static void archive_maps(const dyad_setup *setup, archive *file, const char *place)
{
    const uint64_t own = maps_digest(setup);
    uint64_t stored = own;
    ARCHIVE_VALUE(file, "maps_digest", stored);
    if (stored != own)
        archive_refuse(file,
                       "was made with other maps of channels in the dyads%s; a file under "
                       "cell.maps has changed since",
                       place);
}

/* The first thread takes over the time of all. */
static void archive_profile(dyad_batch *batch, archive *file)
{
    record_column columns[PART_COUNT];
    double table[2][PART_COUNT] = {{0}}; /* seconds, and laps */
    for (int part = 0; part < PART_COUNT; part++) {
        columns[part] = (record_column){batch->head.sections[part], STORED_DOUBLE,
                                        sizeof(double) * (size_t)part, .is_optional = true};
        for (int thread = 0; thread < batch->machine.threads; thread++) {
            table[0][part] += batch->profiles[thread].seconds[part];
            table[1][part] += (double)batch->profiles[thread].laps[part];
        }
    }
    archive_records(file, "timed_seconds_and_laps", RECORD_LAYOUT(table[0], columns), table, 2);
    for (int part = 0; archive_is_reading(file) && part < PART_COUNT; part++) {
        batch->profiles->seconds[part] = fmin(fmax(table[0][part], 0), 1e15);
        batch->profiles->laps[part] = (int64_t)fmin(fmax(table[1][part], 0), 1e15);
    }
}

/* They end the parameters. A resolved study lists them all, so defaults are passed over. */
static void warn_of_initial_values(const doc_node *set)
{
    for (int i = 0; i < dyad_parameter_table.count; i++) {
        const key_spec *spec = &dyad_parameter_table.keys[i];
        doc_node *key = doc_find(set, spec->name);
        if (key && spec->offset >= offsetof(dyad_parameters, V_0) &&
            (!doc_text(key) || strcmp(doc_text(key), spec->fallback) != 0))
            rows_warn_of_initial_value(key);
    }
}

myo_status dyad_archive(cells *head, archive *file, cell_rows *rows, myo_error *error)
{
    dyad_batch *batch = (dyad_batch *)head;
    transfer *job = malloc(sizeof *job);
    if (!job)
        return FAIL_NO_MEMORY(error);
    job->batch = batch;
    job->file = file;
    job->rows = rows;
    job->is_single = rows_are_single(file, batch->is_single);
    archive_grid(grid_of(batch), file, rows->place);
    archive_names(file);
    if (rows->starts_anew) {
        warn_of_initial_values(doc_find(rows->key, "set"));
    } else {
        archive_maps(&batch->design.typical, file, rows->place);
        archive_profile(batch, file);
    }
    const int64_t most = lesser(greater(PIECE_DYADS / grid_of(batch)->count, 1), PIECE_CELLS);
    while (archive_is_sound(file) && rows->next(rows, most)) {
        archive_membranes(job);
        archive_dyads(job);
    }
    free(job);
    return archive_status(file, error);
}

void dyad_recall(cells *head, int64_t cell, const double *values)
{
    dyad_cell *whole = &((dyad_batch *)head)->cell[cell];
    memcpy(whole->sample, values, sizeof whole->sample);
}
