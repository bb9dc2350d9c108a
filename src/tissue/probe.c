#include "tissue/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/nearest.h"
#include "lane/float_mode.h"

enum {
    MAX_COLUMNS = 2 + CELLS_MAX_VARIABLES,
    BEAT_MEMORY_BYTES = 6000, /* in the list, the summary and the report */
    BEAT_OUTPUT_BYTES = 1200
};

/* Between the report's samples, where some variables are slow to sample. */
static const double history_interval_ms = 0.1;

static int curve_count(const cells *batch)
{
    return 1 + batch->variable_count;
}

/* Ends the names with NULL, and returns their count. */
static int name_columns(const cells *batch, const char *names[MAX_COLUMNS + 1])
{
    names[0] = "t_ms";
    names[1] = "V_mV";
    for (int i = 0; i < batch->variable_count; i++)
        names[2 + i] = batch->variables[i].column;
    names[1 + curve_count(batch)] = NULL;
    return 1 + curve_count(batch);
}

static frame_grid interior_frame_grid(const cell_interior *inside)
{
    frame_grid points = {0};
    memcpy(points.size, inside->size, sizeof points.size);
    memcpy(points.spacing, inside->spacing_um, sizeof points.spacing);
    return points;
}

static bool is_own(const tissue_plan *study, const probe_plan *plan)
{
    return partition_owns(&study->tissue.part, plan->index);
}

const cell_kind *probe_kind(const tissue_plan *study, const probe_plan *plan)
{
    const cell_kind *kind = study->kinds;
    while (kind->region != plan->region)
        kind++;
    return kind;
}

/* Only the beats that stimuli on the node announce can be foreseen, and only they can be many. */
static double expected_beats(const tissue_plan *study, const probe_plan *plan)
{
    double pulses = 0;
    for (int i = 0; is_own(study, plan) && i < study->stimuli.count; i++) {
        stimulus train = study->stimuli.list[i];
        train.start = stimulus_waits(&train) ? 0 : train.start;
        if (stimulus_excites(&train, &study->tissue, plan->index))
            pulses += (double)stimulus_pulses_before(&train, study->time.steps);
    }
    return pulses;
}

double probe_memory_bytes(const tissue_plan *study, const probe_plan *plan)
{
    if (!is_own(study, plan) && !ranks_is_first(study->tissue.part.ranks))
        return sizeof(probe);
    const cells *batch = probe_kind(study, plan)->cells;
    const cell_interior *inside = &batch->interior;
    const int curves = curve_count(batch);
    const double frame_values =
        plan->dyads_every > 0 ? (double)cells_dyads(batch) * inside->field_count : 0;
    return (double)sizeof(probe) + trace_history_bytes(curves) +
           line_history_bytes(inside->size[0]) + frame_values * sizeof(float) +
           (double)sizeof(double) * CSV_HELD_ROWS * (1 + curves) +
           expected_beats(study, plan) * BEAT_MEMORY_BYTES;
}

double probe_output_bytes(const tissue_plan *study, const probe_plan *plan)
{
    const cells *batch = probe_kind(study, plan)->cells;
    const frame_grid points = interior_frame_grid(&batch->interior);
    const double rows = (double)recording_count(&study->time, study->record.traces_every);
    return rows * curve_count(batch) * CSV_TYPICAL_NUMBER_BYTES +
           (double)recording_count(&study->time, plan->dyads_every) *
               frame_bytes(&points, batch->interior.field_count) +
           expected_beats(study, plan) * BEAT_OUTPUT_BYTES;
}

/* Of the first `count` variables. Returns whether the sample is finite. */
static bool take_sample(const probe *self, int64_t step, double V_mV, int count,
                        cell_sample *sample)
{
    const cells *batch = self->kind->cells;
    sample->t_ms = timeline_ms(&self->study->time, step);
    sample->values[0] = V_mV;
    batch->model->sample(batch, self->cell, kind_steps_before(self->kind, step), V_mV, count,
                         sample->values + 1);
    bool is_finite = true;
    for (int i = 0; i <= count; i++)
        is_finite &= isfinite(sample->values[i]) != 0;
    return is_finite;
}

myo_status probe_start(probe *self, const tissue_plan *study, const probe_plan *plan,
                       const double *V_mV, myo_error *error)
{
    self->kind = probe_kind(study, plan);
    cells *batch = self->kind->cells;
    self->study = study;
    self->plan = plan;
    self->faulty_step = INT64_MAX;
    self->is_dormant = !is_own(study, plan);
    if (self->is_dormant)
        return MYO_OK;
    self->cell = roster_cell_at(&self->kind->roster, plan->index);
    batch->model->watch(batch, self->cell);
    if (!take_sample(self, 0, V_mV[plan->index], batch->variable_count, &self->samples[0]))
        return FAIL(error, MYO_BAD_INPUT, "the cell's parameters give it no finite state at 0 ms");
    const window_rules rules = {batch->measures, batch->measure_count, study->time.dt_ms,
                                batch->has_steep_dads};
    return beats_start(&self->beats, rules, &self->samples[0], error);
}

static void scan_line(const probe *self, float *line)
{
    const cells *batch = self->kind->cells;
    const int64_t *size = batch->interior.size;
    const int64_t low[3] = {0, size[1] / 2, size[2] / 2}, high[3] = {size[0] - 1, low[1], low[2]};
    batch->model->sample_interior(batch, self->cell, 0, low, high, line);
}

static void record(probe *self, int64_t step, const cell_sample *sample)
{
    if (step == self->next_history_step) {
        trace_history_add(&self->traces, sample->t_ms, sample->values);
        self->next_history_step += self->history_every;
    }
    float *line = self->scan.values ? line_history_next(&self->scan, step) : NULL;
    if (line)
        scan_line(self, line);
    if (step == self->next_row_step) {
        double *row = csv_add_row(&self->table);
        row[0] = sample->t_ms;
        memcpy(row + 1, sample->values, sizeof(double) * (size_t)self->traces.curves);
        self->next_row_step += self->study->record.traces_every;
    }
}

static int64_t next_whole_step(const probe *self, int64_t step)
{
    return lesser(timeline_next_multiple(step, self->history_every),
                  timeline_next_multiple(step, self->study->record.traces_every));
}

/* Readies what a run with a folder keeps, for the samples after the latest. */
static myo_status start_records(probe *self, myo_error *error)
{
    const cells *batch = self->kind->cells;
    TRY(trace_history_start(&self->traces, curve_count(batch), error));
    if (batch->interior.field_count > 0)
        TRY(line_history_start(&self->scan, batch->interior.size[0], error));
    const bool all_are_quick = batch->quick_variable_count == batch->variable_count;
    const double steps = history_interval_ms / self->study->time.dt_ms;
    self->history_every = all_are_quick ? 1 : llround(fmin(fmax(steps, 1), TIMELINE_MAX_STEPS));
    self->next_whole_step = next_whole_step(self, self->step);
    return MYO_OK;
}

static myo_status open_dyads(probe *self, const char *folder, bool resumes, myo_error *error)
{
    if (self->plan->dyads_every == 0)
        return MYO_OK;
    const frame_grid points = interior_frame_grid(&self->kind->cells->interior);
    file_path path;
    TRY(file_path_printf(&path, error, "%s/dyads", folder));
    TRY((resumes ? frames_reopen : frames_open)(path.text, self->plan->name, &points, &self->dyads,
                                                error));
    for (int64_t step = 0; resumes && step <= self->step; step += self->plan->dyads_every)
        TRY(frames_recall(self->dyads, timeline_ms(&self->study->time, step), error));
    return MYO_OK;
}

static myo_status trace_path(const probe *self, const char *folder, file_path *out,
                             myo_error *error)
{
    return file_path_printf(out, error, "%s/traces/%s.csv", folder, self->plan->name);
}

myo_status probe_record_to(probe *self, const char *folder, myo_error *error)
{
    if (self->is_dormant)
        return MYO_OK;
    file_path path;
    TRY(start_records(self, error));
    TRY(open_dyads(self, folder, false, error));
    const char *names[MAX_COLUMNS + 1];
    const int columns = name_columns(self->kind->cells, names);
    TRY(file_path_printf(&path, error, "%s/traces", folder));
    TRY(file_make_folder(path.text, error));
    TRY(trace_path(self, folder, &path, error));
    TRY(csv_open(&self->table, path.text, names, columns, error));
    record(self, 0, probe_held(self, self->step));
    return MYO_OK;
}

myo_status probe_reopen(probe *self, archive *from, const char *folder, myo_error *error)
{
    file_path path;
    TRY(start_records(self, error));
    self->next_history_step = timeline_next_multiple(self->step, self->history_every);
    self->next_row_step = timeline_next_multiple(self->step, self->study->record.traces_every);
    TRY(open_dyads(self, folder, true, error));
    TRY(trace_path(self, folder, &path, error));
    return csv_reopen(&self->table, path.text, 1 + self->traces.curves, from, error);
}

void probe_note_stimuli(probe *self, int64_t step)
{
    const tissue_plan *study = self->study;
    for (int i = 0; !self->is_dormant && i < study->stimuli.count; i++) {
        const stimulus *train = &study->stimuli.list[i];
        if (stimulus_excites(train, &study->tissue, self->plan->index) &&
            stimulus_begins(train, step))
            beats_stimulate(&self->beats, probe_held(self, self->step),
                            timeline_ms(&study->time, step + train->length));
    }
}

bool probe_sample(probe *self, int64_t step, double V_mV)
{
    const cells *batch = self->kind->cells;
    int count = batch->quick_variable_count;
    if (count < batch->variable_count && self->table.path && step >= self->next_whole_step) {
        count = batch->variable_count;
        self->next_whole_step = next_whole_step(self, step);
    }
    if (take_sample(self, step, V_mV, count, &self->samples[(uint64_t)step % PROBE_HELD_SAMPLES]))
        return true;
    self->faulty_step = lesser(self->faulty_step, step);
    return false;
}

void probe_catch_up(probe *self, int64_t step)
{
    if (self->is_dormant)
        return;
    for (step = lesser(step, self->faulty_step - 1); self->step < step; self->step++) {
        const cell_sample *now = probe_held(self, self->step + 1);
        beats_add(&self->beats, probe_held(self, self->step), now);
        if (self->table.path)
            record(self, self->step + 1, now);
    }
}

myo_status probe_write_dyads(probe *self, int64_t step, myo_error *error)
{
    if (!self->dyads || step % self->plan->dyads_every != 0)
        return MYO_OK;
    const cells *batch = self->kind->cells;
    const cell_interior *inside = &batch->interior;
    const size_t dyads = (size_t)cells_dyads(batch);
    const size_t fields = (size_t)inside->field_count;
    const int64_t low[3] = {0};
    const int64_t high[3] = {inside->size[0] - 1, inside->size[1] - 1, inside->size[2] - 1};
    float *values = malloc(sizeof *values * dyads * fields);
    frame_array *arrays = malloc(sizeof *arrays * fields);
    for (size_t i = 0; values && arrays && i < fields; i++) {
        batch->model->sample_interior(batch, self->cell, (int)i, low, high, values + i * dyads);
        arrays[i] = (frame_array){inside->fields[i].column, .floats = values + i * dyads};
    }
    const double t_ms = timeline_ms(&self->study->time, step);
    const myo_status status = values && arrays
                                  ? frames_add(self->dyads, t_ms, arrays, (int)fields, error)
                                  : FAIL_NO_MEMORY(error);
    free(values);
    free(arrays);
    return status;
}

/* Only the quick variables are kept from step to step. */
double probe_latest(const probe *self, int curve)
{
    const cells *batch = self->kind->cells;
    const cell_sample *latest = probe_held(self, self->step);
    if (curve <= batch->quick_variable_count)
        return latest->values[curve];
    cell_sample whole;
    const float_mode callers = float_mode_enter();
    take_sample(self, self->step, latest->values[0], batch->variable_count, &whole);
    float_mode_leave(callers);
    return whole.values[curve];
}

myo_status probe_value(const probe *self, const char *column, double *value, myo_error *error)
{
    const partition *part = &self->study->tissue.part;
    const char *names[MAX_COLUMNS + 1];
    const int columns = name_columns(self->kind->cells, names);
    for (int i = 0; i < columns; i++)
        if (strcmp(column, names[i]) == 0) {
            if (!self->is_dormant)
                *value = i == 0 ? probe_held(self, self->step)->t_ms : probe_latest(self, i - 1);
            return ranks_broadcast(part->ranks, partition_owner(part, self->plan->index), value,
                                   sizeof *value, error);
        }
    return FAIL(error, MYO_BAD_INPUT, "the traces have no column %.80s; the nearest is %s", column,
                nearest_among(column, names).name);
}

void probe_close(probe *self)
{
    beats_free(&self->beats);
    csv_close(&self->table);
    trace_history_free(&self->traces);
    line_history_free(&self->scan);
    frames_close(self->dyads);
}
