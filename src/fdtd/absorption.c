#include "fdtd/absorption.h"

#include <stdlib.h>

/* Over a component's four edges around a cell. */
typedef struct {
    double squared_mean, mean_square;
} edge_means;

/* `first` is at the cell's low corner, and `plane_stride` from there to the next plane. */
static edge_means means_at(const yee_fields *fields, const void *array, int64_t first,
                           int64_t plane_stride, int axis)
{
    const int64_t strides[3] = {1, (int64_t)YEE_COMPONENTS * fields->layout.pitch, plane_stride};
    double sum = 0, squares = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double value = real_at(fields, array,
                                     first + corner % 2 * strides[(axis + 1) % 3] +
                                         corner / 2 * strides[(axis + 2) % 3]);
        sum += value;
        squares += value * value;
    }
    return (edge_means){sum * sum / 16, squares / 4};
}

double fields_strength_at(const yee_fields *self, const int64_t cell[3])
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++)
        squared += means_at(self, self->values, fields_place(self, cell, axis),
                            self->layout.plane_stride, axis)
                       .squared_mean;
    return sqrt(squared);
}

typedef struct {
    const yee_fields *fields;
    int frequency;
    double squared_factor; /* from the sums to phasors */
    absorption *out;
    double *watts_by_plane;
} survey;

/* The field in an absorbing layer is not physical, so what lies there is no part of the results. */
static bool is_counted(const fdtd_plan *plan, int64_t cell)
{
    const int64_t *size = plan->box.size, row = cell / size[0];
    return range_holds(fdtd_interior(plan, 0), cell % size[0]) &&
           range_holds(fdtd_interior(plan, 1), row % size[1]) &&
           range_holds(fdtd_interior(plan, 2), row / size[1]);
}

/* The SAR is of the field at the centre. The balance of power is of the edges, which lose it. */
static void survey_plane(const survey *job, int64_t plane)
{
    const yee_fields *fields = job->fields;
    const yee_layout *at = &fields->layout;
    const fdtd_plan *plan = fields->plan;
    const int64_t *size = plan->box.size,
                  plane_stride = yee_sum_place(at, 0, 0, at->first_summed + 1);
    for (int64_t i = 0; i < size[0] * size[1]; i++) {
        const int64_t cell = plane * size[0] * size[1] + i,
                      first = yee_sum_place(at, job->frequency, i / size[0], plane) + i % size[0];
        edge_means sum = {0};
        for (int part = 0; part < YEE_COMPONENTS; part++) {
            const edge_means one = means_at(fields, fields->sums, first + (int64_t)part * at->pitch,
                                            plane_stride, part / 2);
            sum.squared_mean += job->squared_factor * one.squared_mean;
            sum.mean_square += job->squared_factor * one.mean_square;
        }
        const medium *own = &plan->media.list[job->out->media[cell]];
        job->out->V_per_m[cell] = (float)sqrt(sum.squared_mean);
        const bool counts = is_counted(plan, cell);
        job->out->W_per_kg[cell] =
            counts && own->kg_per_m3 > 0
                ? (float)(own->S_per_m * sum.squared_mean / (2 * own->kg_per_m3))
                : NAN;
        if (counts)
            job->watts_by_plane[plane] +=
                own->S_per_m * sum.mean_square * box_cell_m3(&plan->box) / 2;
    }
}

static void survey_share(const team_member *member, void *context)
{
    const survey *job = context;
    const fdtd_plan *plan = job->fields->plan;
    team_deal planes = {member, plan->box.size[2]};
    for (int64_t plane = team_deal_next(&planes); plane >= 0; plane = team_deal_next(&planes)) {
        objects_fill_plane(&plan->objects, plane,
                           job->out->media + plane * plan->box.size[0] * plan->box.size[1]);
        if (range_holds(job->fields->own, plane))
            survey_plane(job, plane);
    }
}

static void add_up(const fdtd_plan *plan, absorption *self)
{
    const int64_t *size = plan->box.size;
    self->peak.W_per_kg = NAN;
    for (int64_t cell = 0; cell < size[0] * size[1] * size[2]; cell++) {
        if (!is_counted(plan, cell))
            continue;
        const medium *own = &plan->media.list[self->media[cell]];
        medium_uptake *sum = &self->by_medium[self->media[cell]];
        const double V_per_m = self->V_per_m[cell], W_per_kg = self->W_per_kg[cell];
        sum->cell_count++;
        sum->kg += own->kg_per_m3 * box_cell_m3(&plan->box);
        sum->watts += own->S_per_m * V_per_m * V_per_m / 2 * box_cell_m3(&plan->box);
        sum->peak_W_per_kg = sum->cell_count > 1 ? fmax(sum->peak_W_per_kg, W_per_kg) : W_per_kg;
        if (!isnan(W_per_kg) && !(W_per_kg <= self->peak.W_per_kg))
            self->peak = (sar_peak){
                W_per_kg, {cell % size[0], cell / size[0] % size[1], cell / size[0] / size[1]}};
    }
}

static void find_scale(const sample_record *record, double Hz, absorption *out)
{
    out->waveform_sum = spectra_of_waveform(record->plan, Hz, record->steps);
    out->scale = spectra_scale(record, Hz);
    out->source_watts =
        out->scale * out->scale * spectra_source_watts(record, Hz, out->waveform_sum);
}

double absorption_bytes(const fdtd_plan *plan)
{
    const double of_maps = (2 * sizeof(float) + 1) * plan->frequency_count,
                 of_averages =
                     plan->frequency_count > 0 && plan->objects.count > 0 ? 2 * sizeof(double) : 0;
    return (of_maps + of_averages) * box_cell_count(&plan->box);
}

static myo_status gather(survey *job, int threads, myo_error *error)
{
    const fdtd_plan *plan = job->fields->plan;
    const size_t count = (size_t)box_cell_count(&plan->box), planes = (size_t)plan->box.size[2];
    absorption *out = job->out;
    out->V_per_m = calloc(2 * count, sizeof(float));
    out->media = malloc(count);
    if (!out->V_per_m || !out->media || !job->watts_by_plane)
        return FAIL_NO_MEMORY(error);
    out->W_per_kg = out->V_per_m + count;
    team_run(threads, survey_share, job);
    TRY(ranks_fill_in(job->fields->ranks, out->V_per_m, 2 * sizeof(float) * count, error));
    TRY(ranks_fill_in(job->fields->ranks, job->watts_by_plane, sizeof(double) * planes, error));
    for (size_t plane = 0; plane < planes; plane++)
        out->absorbed_watts += job->watts_by_plane[plane];
    add_up(plan, out);
    return absorption_average(plan, threads, out, error);
}

myo_status absorption_find(const yee_fields *fields, const sample_record *record, int frequency,
                           int threads, absorption *out, myo_error *error)
{
    const fdtd_plan *plan = fields->plan;
    absorption_free(out);
    find_scale(record, plan->Hz[frequency], out);
    const double weight = out->scale * (double)plan->sums_every;
    survey job = {fields, frequency, weight * weight / squared_size(out->waveform_sum), out,
                  calloc((size_t)plan->box.size[2], sizeof(double))};
    const myo_status status = gather(&job, threads, error);
    free(job.watts_by_plane);
    return status;
}

void absorption_free(absorption *self)
{
    free(self->V_per_m);
    free(self->media);
    *self = (absorption){0};
}
