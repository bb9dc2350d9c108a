#include "tissue/ecg_state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/file.h"
#include "measure/spectrum.h"

myo_status ecg_open(doc_node *root, const geometry *tissue, const timeline *time, int threads,
                    ecg **out, myo_error *error)
{
    *out = NULL;
    ecg *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    const myo_status status = ecg_plan_read(root, tissue, time, &self->plan, error);
    if (status != MYO_OK || self->plan.every == 0) {
        free(self);
        return status;
    }
    self->part = &tissue->part;
    self->time = time;
    self->map = ecg_map_of(&self->plan, time, threads);

    self->kept = lesser(time->steps / self->plan.every + 1, ECG_KEPT_SAMPLES);
    *out = self;
    return MYO_OK;
}

double ecg_memory_bytes(const ecg *self)
{
    if (!self)
        return 0;
    const double channel_bytes =
        2.0 * sizeof(float) * (double)self->kept + CSV_HELD_ROWS * sizeof(double);
    return (double)sizeof *self + channel_bytes * ecg_channel_count(&self->plan) +
           trace_history_bytes(1) + spectrum_bytes(self->kept, ECG_SPECTRUM_PADDING) +
           ecg_map_memory_bytes(&self->map);
}

double ecg_node_bytes(const ecg *self)
{
    return self ? lead_field_node_bytes(self->plan.electrode_count) : 0;
}

bool ecg_has_map(const ecg *self)
{
    return self && self->map.count > 0;
}

double ecg_map_node_bytes(const ecg *self)
{
    return ecg_has_map(self) ? lead_map_node_bytes() : 0;
}

double ecg_output_bytes(const ecg *self)
{
    if (!self)
        return 0;
    const int64_t rows = self->time->steps / self->plan.every + 1;
    return (double)rows * (1 + ecg_channel_count(&self->plan) + self->map.count) *
           CSV_TYPICAL_NUMBER_BYTES;
}

static double latest_ms(const ecg *self)
{
    return timeline_ms(self->time, (self->samples - 1) * self->plan.every);
}

static void add_row(ecg *self)
{
    double *row = csv_add_row(&self->table);
    row[0] = latest_ms(self);
    memcpy(row + 1, self->latest_mV, sizeof *row * (size_t)ecg_channel_count(&self->plan));
}

/* Voltages that have diverged end the record. */
static void keep_sample(ecg *self, const double *integrals)
{
    const ecg_plan *plan = &self->plan;
    double *potentials_mV = self->latest_mV + plan->lead_count;
    for (int i = 0; i < plan->electrode_count; i++) {
        potentials_mV[i] = plan->K_ms_per_mm2 * integrals[i];
        if (!isfinite((float)potentials_mV[i]))
            return;
    }
    for (int i = 0; i < plan->lead_count; i++)
        self->latest_mV[i] = ecg_lead_value(&plan->leads[i], potentials_mV);
    for (int i = 0; i < ecg_channel_count(plan); i++) {
        const double mV = self->latest_mV[i];
        float *slot = self->recent_mV + 2 * self->kept * i + self->samples % self->kept;
        slot[0] = slot[self->kept] = (float)mV;
        self->least_mV[i] = self->samples > 0 ? fmin(self->least_mV[i], mV) : mV;
        self->greatest_mV[i] = self->samples > 0 ? fmax(self->greatest_mV[i], mV) : mV;
    }
    self->samples++;
    trace_history_add(&self->whole, latest_ms(self), self->latest_mV + ecg_rhythm_channel(plan));
    if (self->table.path)
        add_row(self);
}

myo_status ecg_look(ecg *self, const team_member *member, int64_t step, int64_t turn,
                    myo_error *error)
{
    if (!self || step != self->samples * self->plan.every)
        return MYO_OK;
    double integrals[ECG_ELECTRODE_ROOM];
    const myo_status status = lead_field_integrate(&self->field, member, turn, integrals, error);
    if (status == MYO_OK && member->rank == 0)
        keep_sample(self, integrals);

    /* Even after a failure, since the others wait at its barriers. */
    const myo_status mapped = ecg_map_look(&self->map, member, step / self->plan.every, turn,
                                           status == MYO_OK ? error : NULL);
    return status == MYO_OK ? mapped : status;
}

/* It fails only if another rank has, which the next collective call says too. */
static void look_first(const team_member *member, void *self)
{
    (void)ecg_look(self, member, 0, 0, NULL);
}

myo_status ecg_start(ecg *self, const coupling *links, myo_error *error)
{
    if (!self)
        return MYO_OK;
    const ecg_plan *plan = &self->plan;

    TRY(lead_field_start(&self->field, links, plan->points, plan->electrode_count, error));
    TRY(ecg_map_start(&self->map, &self->field, error));
    TRY(trace_history_start(&self->whole, 1, error));
    self->recent_mV = calloc((size_t)(2 * self->kept * ecg_channel_count(plan)), sizeof(float));
    if (!self->recent_mV)
        return FAIL_NO_MEMORY(error);
    team_run(1, look_first, self);
    return MYO_OK;
}

myo_status ecg_record_to(ecg *self, const char *folder, myo_error *error)
{
    if (!self || !ranks_is_first(self->part->ranks))
        return MYO_OK;
    TRY(ecg_map_record_to(&self->map, folder, error));
    file_path path;
    TRY(file_path_printf(&path, error, "%s/ecg.csv", folder));
    const int channels = ecg_channel_count(&self->plan);
    ecg_column *columns = malloc(sizeof *columns * (size_t)channels);
    if (!columns)
        return FAIL_NO_MEMORY(error);
    const char *names[1 + ECG_CHANNEL_ROOM] = {"t_ms"};
    for (int i = 0; i < channels; i++) {
        columns[i] = ecg_channel_column(&self->plan, i);
        names[1 + i] = columns[i].text;
    }
    const myo_status status = csv_open(&self->table, path.text, names, 1 + channels, error);
    free(columns);
    if (status == MYO_OK && self->samples > 0)
        add_row(self);
    return status;
}

lead_field *ecg_lead_field(ecg *self)
{
    return self ? &self->field : NULL;
}

int64_t ecg_next_look(const ecg *self, int64_t step)
{
    return timeline_next_multiple(step, self ? self->plan.every : 0);
}

int64_t ecg_next_write(const ecg *self, int64_t step)
{
    const bool writes = self && self->table.path;
    const int rows = CSV_HELD_ROWS - (ecg_has_map(self) ? LEAD_MAP_FRAMES : 1);
    return timeline_next_multiple(step, writes ? self->plan.every * rows : 0);
}

myo_status ecg_catch_up(ecg *self, myo_error *error)
{
    return self ? ecg_map_catch_up(&self->map, error) : MYO_OK;
}

myo_status ecg_flush(ecg *self, myo_error *error)
{
    if (!self || !self->table.path)
        return MYO_OK;
    TRY(csv_flush(&self->table, error));
    return csv_flush(&self->map.table, error);
}

void ecg_close(ecg *self)
{
    if (!self)
        return;
    ecg_map_close(&self->map);
    lead_field_free(&self->field);
    trace_history_free(&self->whole);
    csv_close(&self->table);
    free(self->recent_mV);
    free(self);
}
