#include "tissue/ecg_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

ecg_map ecg_map_of(const ecg_plan *plan, const timeline *time, int threads)
{
    return (ecg_map){plan, time, ecg_map_count(&plan->map), threads};
}

double ecg_map_memory_bytes(const ecg_map *self)
{
    const double electrode_bytes = sizeof(lead_point) + 2 * sizeof(double) +
                                   CSV_HELD_ROWS * (sizeof(double) + CSV_TYPICAL_NUMBER_BYTES);
    return self->count ? electrode_bytes * self->count + lead_map_bytes(self->count, self->threads)
                       : 0;
}

myo_status ecg_map_start(ecg_map *self, const lead_field *field, myo_error *error)
{
    if (self->count == 0)
        return MYO_OK;
    self->points = malloc(sizeof *self->points * (size_t)self->count);
    self->strongest_mV = calloc((size_t)self->count, sizeof(double));
    self->total_mV = calloc((size_t)self->count, sizeof(double));
    if (!self->points || !self->strongest_mV || !self->total_mV)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < self->count; i++)
        self->points[i] = ecg_map_electrode(&self->plan->map, i);
    return lead_map_start(&self->sums, field, self->points, self->count, self->threads, error);
}

myo_status ecg_map_record_to(ecg_map *self, const char *folder, myo_error *error)
{
    if (self->count == 0)
        return MYO_OK;
    file_path path;
    TRY(file_path_printf(&path, error, "%s/ecg_map.csv", folder));
    char(*columns)[sizeof "r4096c4096_mV"] = malloc(sizeof *columns * (size_t)self->count);
    if (!columns)
        return FAIL_NO_MEMORY(error);
    const char *names[1 + ECG_MAP_MAX_ELECTRODES] = {"t_ms"};
    const int width = self->plan->map.columns;
    for (int i = 0; i < self->count; i++) {
        portable_snprintf(columns[i], sizeof *columns, "r%dc%d_mV", i / width, i % width);
        names[1 + i] = columns[i];
    }
    const myo_status status = csv_open(&self->table, path.text, names, 1 + self->count, error);
    free(columns);
    return status;
}

static double spread_of(const double *values, int count)
{
    double least = INFINITY, greatest = -INFINITY;
    for (int i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        greatest = fmax(greatest, values[i]);
    }
    return greatest - least;
}

double ecg_map_spread_mV(const ecg_map *self)
{
    return spread_of(self->strongest_mV, self->count);
}

/* Scales the integrals in place. */
static void record_sample(ecg_map *self, double *values)
{
    const size_t bytes = sizeof *values * (size_t)self->count;
    for (int i = 0; i < self->count; i++) {
        values[i] *= self->plan->K_ms_per_mm2;
        if (!isfinite(values[i]))
            return;
    }
    if (spread_of(values, self->count) > ecg_map_spread_mV(self)) {
        self->strongest = self->recorded;
        memcpy(self->strongest_mV, values, bytes);
    }
    for (int i = 0; i < self->count; i++)
        self->total_mV[i] += values[i];
    if (self->table.path) {
        double *row = csv_add_row(&self->table);
        row[0] = timeline_ms(self->time, self->recorded * self->plan->every);
        memcpy(row + 1, values, bytes);
    }
    self->recorded++;
}

static myo_status record_held(ecg_map *self, const team_member *member, int frames,
                              myo_error *error)
{
    const myo_status status = lead_map_integrate(&self->sums, member, frames, error);
    if (member->rank != 0)
        return MYO_OK;
    for (int64_t i = 0; status == MYO_OK && i < frames; i++, self->done++)
        if (self->recorded == self->done)
            record_sample(self, self->sums.integrals + i * self->count);
    return status;
}

myo_status ecg_map_look(ecg_map *self, const team_member *member, int64_t sample, int64_t turn,
                        myo_error *error)
{
    if (self->count == 0 || sample != self->taken || sample - self->done == LEAD_MAP_FRAMES)
        return MYO_OK;
    const int frames = (int)(sample - self->done) + 1;
    lead_map_hold(&self->sums, member, turn, frames - 1);
    team_barrier(member);
    if (member->rank == 0)
        self->taken++;

    /* The first sample is taken before the file is opened, so it always waits. */
    const bool is_last = sample > 0 && sample == self->time->steps / self->plan->every;
    return frames == LEAD_MAP_FRAMES || is_last ? record_held(self, member, frames, error) : MYO_OK;
}

typedef struct {
    ecg_map *map;
    int frames;
    myo_status status;
    myo_error *error;
} catch_up_job;

static void catch_up(const team_member *member, void *context)
{
    catch_up_job *job = context;
    const myo_status status = record_held(job->map, member, job->frames, job->error);
    if (member->rank == 0)
        job->status = status;
}

myo_status ecg_map_catch_up(ecg_map *self, myo_error *error)
{
    if (!self->sums.field)
        return MYO_OK;

    /* A rank that has failed may be a sample behind the others. */
    int64_t frames = self->taken - self->done;
    TRY(ranks_combine_integers(self->sums.field->around.ranks, RANKS_LEAST, &frames, 1, error));
    catch_up_job job = {self, (int)frames, MYO_OK, error};
    if (job.frames > 0)
        team_run(self->threads, catch_up, &job);
    return job.status;
}

void ecg_map_close(ecg_map *self)
{
    lead_map_free(&self->sums);
    csv_close(&self->table);
    free(self->points);
    free(self->strongest_mV);
    free(self->total_mV);
}
