/* The greatest SAR over 1 g and 10 g. A cube grows around each cell of the body until it holds that
 * mass, and counts parts of cells. IEC/IEEE 62704-1 has further rules near the surface; this has
 * not. */
#include <stdlib.h>

#include "base/bounds.h"
#include "fdtd/absorption.h"

static const double masses_kg[SAR_MASSES] = {1e-3, 1e-2};

typedef struct {
    double kg, watts;
} content;

/* Sums over all the cells below each node of the body's bounds. */
typedef struct {
    const fdtd_plan *plan;
    const absorption *maps;
    team_range bounds[3];
    int64_t strides[4];
    content *sums;
    sar_peak (*by_plane)[SAR_MASSES];
} averager;

static int64_t index_of(const fdtd_plan *plan, const int64_t cell[3])
{
    return cell[0] + plan->box.size[0] * (cell[1] + plan->box.size[1] * cell[2]);
}

/* 0 for a cell that has no SAR. */
static double density_at(const averager *self, int64_t index)
{
    return isnan(self->maps->W_per_kg[index])
               ? 0
               : self->plan->media.list[self->maps->media[index]].kg_per_m3;
}

static void find_bounds(averager *self)
{
    const int64_t *size = self->plan->box.size;
    for (int64_t i = 0; i < size[0] * size[1] * size[2]; i++)
        for (int axis = 0; !isnan(self->maps->W_per_kg[i]) && axis < 3; axis++) {
            const int64_t at = axis == 0   ? i % size[0]
                               : axis == 1 ? i / size[0] % size[1]
                                           : i / size[0] / size[1];
            team_range *bounds = &self->bounds[axis];
            *bounds = (team_range){bounds->end > 0 ? lesser(bounds->begin, at) : at,
                                   greater(bounds->end, at + 1)};
        }
    for (int axis = 0; axis < 3; axis++)
        self->strides[axis + 1] = self->strides[axis] * (range_length(self->bounds[axis]) + 1);
}

static void fill_sums(const averager *self)
{
    const team_range *bounds = self->bounds;
    int64_t cell[3];
    for (cell[2] = bounds[2].begin; cell[2] < bounds[2].end; cell[2]++)
        for (cell[1] = bounds[1].begin; cell[1] < bounds[1].end; cell[1]++) {
            content row = {0}, *sum = self->sums +
                                      (cell[2] - bounds[2].begin + 1) * self->strides[2] +
                                      (cell[1] - bounds[1].begin + 1) * self->strides[1] + 1;
            for (cell[0] = bounds[0].begin; cell[0] < bounds[0].end; cell[0]++, sum++) {
                const int64_t index = index_of(self->plan, cell);
                const double kg = density_at(self, index) * box_cell_m3(&self->plan->box);
                const content *south = sum - self->strides[1], *below = sum - self->strides[2],
                              *both = south - self->strides[2];
                row.kg += kg;
                row.watts += kg > 0 ? kg * self->maps->W_per_kg[index] : 0;
                *sum = (content){row.kg + south->kg + (below->kg - both->kg),
                                 row.watts + south->watts + (below->watts - both->watts)};
            }
        }
}

/* Between the nodes, the sums are linear along each axis. */
static content within_cube(const averager *self, const int64_t cell[3], double half_m)
{
    int64_t offsets[3][4];
    double weights[3][4];
    for (int axis = 0; axis < 3; axis++)
        for (int end = 0; end < 4; end += 2) {
            const double length = (double)range_length(self->bounds[axis]), sign = end - 1;
            const double at = fmin(fmax((double)(cell[axis] - self->bounds[axis].begin) + 0.5 +
                                            sign * half_m / self->plan->box.side_m[axis],
                                        0),
                                   length);
            const int64_t node = lesser((int64_t)at, (int64_t)length - 1);
            offsets[axis][end] = node * self->strides[axis];
            offsets[axis][end + 1] = (node + 1) * self->strides[axis];
            weights[axis][end + 1] = sign * (at - (double)node);
            weights[axis][end] = sign - weights[axis][end + 1];
        }
    content total = {0};
    for (int row = 0; row < 16; row++) {
        const content *sums = self->sums + offsets[2][row / 4] + offsets[1][row % 4];
        content along = {0};
        for (int i = 0; i < 4; i++) {
            along.kg += weights[0][i] * sums[offsets[0][i]].kg;
            along.watts += weights[0][i] * sums[offsets[0][i]].watts;
        }
        total.kg += weights[2][row / 4] * weights[1][row % 4] * along.kg;
        total.watts += weights[2][row / 4] * weights[1][row % 4] * along.watts;
    }
    return total;
}

/* The mass mostly grows with the cube of the side. Where it does not, the bracket is halved. */
static double average_at(const averager *self, const int64_t cell[3], double kg, double kg_per_m3)
{
    double half_m = cbrt(kg / kg_per_m3) / 2, low_m = 0, high_m = INFINITY;
    content found = within_cube(self, cell, half_m);
    for (int i = 0; i < 100 && fabs(found.kg / kg - 1) > 1e-4; i++) {
        *(found.kg < kg ? &low_m : &high_m) = half_m;
        half_m *= cbrt(kg / found.kg);
        if (i > 3 || !(half_m > low_m && half_m < high_m))
            half_m = isinf(high_m) ? 2 * low_m : (low_m + high_m) / 2;
        found = within_cube(self, cell, half_m);
    }
    return found.watts / found.kg;
}

static void average_share(const team_member *member, void *context)
{
    const averager *self = context;
    const team_range *bounds = self->bounds;
    const double body_kg = self->sums[self->strides[3] - 1].kg;
    team_deal planes = {member, range_length(bounds[2])};
    for (int64_t plane = team_deal_next(&planes); plane >= 0; plane = team_deal_next(&planes))
        for (int64_t i = 0; i < range_length(bounds[0]) * range_length(bounds[1]); i++) {
            const int64_t cell[3] = {bounds[0].begin + i % range_length(bounds[0]),
                                     bounds[1].begin + i / range_length(bounds[0]),
                                     bounds[2].begin + plane};
            const double kg_per_m3 = density_at(self, index_of(self->plan, cell));
            for (int mass = 0; kg_per_m3 > 0 && mass < SAR_MASSES && masses_kg[mass] <= body_kg;
                 mass++) {
                const double W_per_kg = average_at(self, cell, masses_kg[mass], kg_per_m3);
                if (W_per_kg > self->by_plane[plane][mass].W_per_kg)
                    self->by_plane[plane][mass] = (sar_peak){W_per_kg, {cell[0], cell[1], cell[2]}};
            }
        }
}

myo_status absorption_average(const fdtd_plan *plan, int threads, absorption *self,
                              myo_error *error)
{
    for (int mass = 0; mass < SAR_MASSES; mass++)
        self->averaged[mass].W_per_kg = NAN;
    if (isnan(self->peak.W_per_kg))
        return MYO_OK;
    averager job = {plan, self, .strides = {1}};
    find_bounds(&job);
    job.sums = calloc((size_t)job.strides[3], sizeof *job.sums);
    job.by_plane = calloc((size_t)range_length(job.bounds[2]) + 1, sizeof *job.by_plane);
    const bool has_memory = job.sums && job.by_plane;
    if (has_memory) {
        fill_sums(&job);
        team_run(threads, average_share, &job);
    }
    for (int64_t i = 0; has_memory && i < SAR_MASSES * range_length(job.bounds[2]); i++) {
        const sar_peak *found = &job.by_plane[i / SAR_MASSES][i % SAR_MASSES];
        if (found->W_per_kg > 0 && !(found->W_per_kg <= self->averaged[i % SAR_MASSES].W_per_kg))
            self->averaged[i % SAR_MASSES] = *found;
    }
    free(job.sums);
    free(job.by_plane);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}
