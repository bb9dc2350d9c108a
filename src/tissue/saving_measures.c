/* What a run has measured, and how far its files have come, in a checkpoint. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "measure/saving.h"
#include "tissue/ecg_state.h"
#include "tissue/saving.h"

/* The voltages of so many steps, the latest last, are what a trigger may look back on. */
enum { RECENT_STEPS = 16 };
_Static_assert((int)TRIGGER_CHECK_STEPS < RECENT_STEPS && RECENT_STEPS <= (int)PROBE_HELD_SAMPLES,
               "they must suffice, and be held");

double saving_bytes(const tissue_plan *plan)
{
    const double index_bytes = 5e4, index_bytes_per_probe = 1e4;
    const int64_t nodes = plan->tissue.body.count;
    const int64_t filmed =
        lesser(recording_count(&plan->time, plan->record.movie_every), MOVIE_MAX_FRAMES);
    /* The voltages take the place of the map's previous ones. */
    double bytes = index_bytes + activation_map_bytes(nodes) + (double)nodes +
                   movie_bytes(&plan->tissue.body.grid) / MOVIE_MAX_FRAMES * (double)filmed;
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++)
        bytes += kind->cells->memory_bytes * ranks_count(plan->tissue.part.ranks);
    for (int i = 0; i < plan->record.probe_count; i++) {
        const cells *batch = probe_kind(plan, &plan->record.probes[i])->cells;
        bytes += index_bytes_per_probe + trace_history_bytes(1 + batch->variable_count) +
                 line_history_bytes(batch->interior.size[0]);
    }
    if (plan->ecg)
        bytes +=
            (double)sizeof(float) * (double)plan->ecg->kept * ecg_channel_count(&plan->ecg->plan) +
            2.0 * sizeof(double) * plan->ecg->map.count;
    return bytes;
}

static void archive_samples(probe *self, archive *file)
{
    double recent_mV[RECENT_STEPS];
    cell_sample *held[RECENT_STEPS];
    for (int i = 0; i < RECENT_STEPS; i++) {
        held[i] = (cell_sample *)probe_held(self, self->step + 1 - RECENT_STEPS + i);
        recent_mV[i] = held[i]->values[0];
    }
    ARCHIVE_ARRAY(file, "recent_V_mV", recent_mV, RECENT_STEPS);
    cells *batch = self->kind->cells;
    cell_sample *latest = held[RECENT_STEPS - 1];
    record_column columns[CELLS_MAX_VARIABLES];
    for (int i = 0; i < batch->quick_variable_count; i++)
        columns[i] =
            (record_column){batch->variables[i].column, STORED_DOUBLE, sizeof(double) * (size_t)i};
    archive_records(file, "latest", (record_layout){columns, batch->quick_variable_count},
                    latest->values + 1, batch->quick_variable_count > 0);
    if (!archive_is_reading(file))
        return;
    for (int i = 0; i < RECENT_STEPS; i++)
        held[i]->values[0] = recent_mV[i];
    latest->t_ms = timeline_ms(&self->study->time, self->step);
    if (batch->model->recall)
        batch->model->recall(batch, self->cell, latest->values + 1);
}

/* Without its past, a history begins now, and a scan is left out. */
static void archive_histories(probe *self, archive *file)
{
    if (!trace_history_archive(&self->traces, file, "history") && archive_is_sound(file)) {
        double values[1 + CELLS_MAX_VARIABLES];
        for (int curve = 0; curve < self->traces.curves; curve++)
            values[curve] = probe_latest(self, curve);
        trace_history_add(&self->traces, probe_held(self, self->step)->t_ms, values);
    }
    if (self->scan.values && !line_history_archive(&self->scan, file, "scan", self->step))
        line_history_free(&self->scan);
}

static myo_status archive_probe(probe *self, archive *file, int64_t step, const char *folder,
                                myo_error *error)
{
    archive_enter(file, self->plan->name);
    (void)archive_between(file, "node", self->plan->index, self->plan->index, self->plan->index);
    self->step = step;
    archive_samples(self, file);
    beats_archive(&self->beats, file);
    TRY(archive_status(file, error));
    if (folder)
        TRY(probe_reopen(self, file, folder, error));
    else if (self->table.path)
        csv_save(&self->table, file);
    if (self->table.path)
        archive_histories(self, file);
    archive_leave(file);
    return archive_status(file, error);
}

typedef struct {
    tissue_state *run;
    archive *file;
    const char *folder;
} probes_job;

static myo_status archive_own_probes(void *context, myo_error *error)
{
    const probes_job *job = context;
    const tissue_state *run = job->run;
    for (probe *each = run->probes; each < run->probes + run->plan.record.probe_count; each++)
        if (!each->is_dormant)
            TRY(archive_probe(each, job->file, run->head.step, job->folder, error));
    return MYO_OK;
}

/* A row for each channel, with the latest sample last. */
static void archive_recent_samples(ecg *self, archive *file)
{
    const int channels = ecg_channel_count(&self->plan);
    const int64_t count = lesser(self->samples, self->kept);
    for (int channel = 0; channel < channels && count > 0; channel++) {
        float *recent_mV = (float *)ecg_recent(self, channel, count);
        archive_table(file, "recent_mV", STORED_FLOAT, (archive_piece){channels, count, channel, 1},
                      recent_mV);
        float *ring = self->recent_mV + 2 * self->kept * channel;
        for (int64_t i = 0; archive_is_reading(file) && i < count; i++) {
            const int64_t slot = (self->samples - count + i) % self->kept;
            ring[slot] = ring[slot + self->kept] = recent_mV[i];
        }
    }
}

/* It has caught up, so it holds no sample. */
static myo_status archive_ecg_map(ecg_map *self, archive *file, int64_t step, const char *folder,
                                  myo_error *error)
{
    archive_enter(file, "map");
    self->taken = self->done =
        archive_between(file, "samples", self->done, 0, step / self->plan->every + 1);
    self->recorded = archive_between(file, "recorded", self->recorded, 0, self->done);
    self->strongest = archive_between(file, "strongest", self->strongest, 0, self->recorded);
    ARCHIVE_ARRAY(file, "strongest_mV", self->strongest_mV, self->count);
    ARCHIVE_ARRAY(file, "total_mV", self->total_mV, self->count);
    if (folder) {
        file_path path;
        TRY(file_path_printf(&path, error, "%s/ecg_map.csv", folder));
        TRY(csv_reopen(&self->table, path.text, 1 + self->count, file, error));
    } else if (self->table.path) {
        csv_save(&self->table, file);
    }
    archive_leave(file);
    return MYO_OK;
}

static myo_status archive_ecg(ecg *self, archive *file, int64_t step, const char *folder,
                              myo_error *error)
{
    const int channels = ecg_channel_count(&self->plan);
    archive_enter(file, "ecg");
    self->samples = archive_between(file, "samples", self->samples, 0, step / self->plan.every + 1);
    ARCHIVE_ARRAY(file, "latest_mV", self->latest_mV, channels);
    ARCHIVE_ARRAY(file, "least_mV", self->least_mV, channels);
    ARCHIVE_ARRAY(file, "greatest_mV", self->greatest_mV, channels);
    archive_recent_samples(self, file);
    if (!trace_history_archive(&self->whole, file, "history")) {
        /* It has the sample of a run that starts afresh. */
        self->whole.count = 0;
        self->whole.samples_in_last_span = self->whole.span;
        trace_history_add(&self->whole, timeline_ms(self->time, step),
                          self->latest_mV + ecg_rhythm_channel(&self->plan));
    }
    if (folder && ranks_is_first(self->part->ranks)) {
        file_path path;
        TRY(file_path_printf(&path, error, "%s/ecg.csv", folder));
        TRY(csv_reopen(&self->table, path.text, 1 + channels, file, error));
    } else if (self->table.path) {
        csv_save(&self->table, file);
    }
    if (ecg_has_map(self))
        TRY(archive_ecg_map(&self->map, file, step,
                            ranks_is_first(self->part->ranks) ? folder : NULL, error));
    archive_leave(file);
    return archive_status(file, error);
}

static myo_status archive_sights(sights *self, archive *file, int64_t step, const char *folder,
                                 myo_error *error)
{
    const recording *record = &self->plan->record;
    ARCHIVE_VALUE(file, "voltage_unit_mV", self->units.unit_mV);
    ARCHIVE_VALUE(file, "voltage_zero_mV", self->units.zero_mV);
    archive_require(file,
                    self->units.unit_mV > 0 && isfinite(self->units.unit_mV + self->units.zero_mV),
                    "the voltage's scale");
    if (record->tips_every > 0) {
        archive_enter(file, "tips");
        tips_archive(&self->tips, file, step / record->tips_every + 1);
        archive_leave(file);
    }
    TRY(archive_status(file, error));
    if (folder)
        TRY(sights_reopen(self, folder, step, error));
    if (self->movie.levels &&
        !movie_archive(&self->movie, file, "movie", step / record->movie_every + 1)) {
        movie_free(&self->movie);
        portrait_free(&self->filmed);
    }
    return archive_status(file, error);
}

static void archive_times(tissue_state *run, archive *file)
{
    static const record_column columns[] = {
        {RECORD_MEMBER(tissue_state, sweep_seconds)},
        {"timed_cells", STORED_DOUBLE, offsetof(tissue_state, phase_seconds[PHASE_CELLS])},
        {"timed_diffusion", STORED_DOUBLE, offsetof(tissue_state, phase_seconds[PHASE_DIFFUSION])},
        {"timed_measurement", STORED_DOUBLE,
         offsetof(tissue_state, phase_seconds[PHASE_MEASUREMENT])}};
    archive_records(file, "seconds", RECORD_LAYOUT(tissue_state, columns), run, 1);
    if (archive_has(file, "timed_exchange"))
        ARCHIVE_VALUE(file, "timed_exchange", run->phase_seconds[PHASE_EXCHANGE]);
}

myo_status saving_archive_measures(tissue_state *run, archive *file, const char *folder,
                                   myo_error *error)
{
    const int64_t step = run->head.step;
    archive_enter(file, "measured");
    archive_times(run, file);
    archive_enter(file, "activation");
    activation_map_archive(&run->map, file);
    const team_range own = run_nodes(run);
    if (archive_is_reading(file))
        memcpy(run->map.previous_mV + own.begin, run->V_mV + own.begin,
               sizeof(double) * (size_t)range_length(own));
    archive_leave(file);
    archive_enter(file, "probes");
    TRY(archive_in_turn(file, archive_own_probes, &(probes_job){run, file, folder}, error));
    archive_leave(file);
    if (run->plan.ecg)
        TRY(archive_ecg(run->plan.ecg, file, step, folder, error));
    TRY(archive_sights(&run->sights, file, step, folder, error));
    archive_leave(file);
    return archive_status(file, error);
}

myo_status saving_cut_files(tissue_state *run, myo_error *error)
{

    /* No rank changes a file until all have found theirs in order. */
    TRY(ranks_agree(run_ranks(run), MYO_OK, error));
    for (probe *each = run->probes; each < run->probes + run->plan.record.probe_count; each++) {
        TRY(csv_cut(&each->table, error));
        TRY(frames_cut(each->dyads, error));
    }
    if (run->plan.ecg) {
        TRY(csv_cut(&run->plan.ecg->table, error));
        TRY(csv_cut(&run->plan.ecg->map.table, error));
    }
    return frames_cut(run->sights.fields, error);
}
