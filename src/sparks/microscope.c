#include "sparks/microscope.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "formats/tiff.h"
#include "sparks/chance.h"

/* Beyond so many standard deviations a weight is below 1e-14. */
static const double widths_per_sigma = 2.354820045, reach_sigmas = 8;

static double sigma_nm(const spark_plan *plan, int axis)
{
    return plan->scan.spot_nm[axis] / widths_per_sigma;
}

/* The cells that a focus sees. */
static team_range cells_in_view(const spark_plan *plan, int axis, double focus_nm)
{
    const double h = plan->box.voxel_nm, reach_nm = reach_sigmas * sigma_nm(plan, axis) + h,
                 last = (double)(plan->box.voxels[axis] - 1);
    const int32_t *cell_of = plan->mesh.axes[axis].cell_of;
    return (team_range){cell_of[(int64_t)fmin(fmax((focus_nm - reach_nm) / h, 0), last)],
                        cell_of[(int64_t)fmin((focus_nm + reach_nm) / h, last)] + 1};
}

static double cell_weight(const spark_plan *plan, int axis, double focus_nm, int64_t cell)
{
    const int32_t *faces = plan->mesh.axes[axis].faces;
    double sum = 0;
    for (int32_t voxel = faces[cell]; voxel < faces[cell + 1]; voxel++) {
        const double sigmas =
            ((voxel + 0.5) * plan->box.voxel_nm - focus_nm) / sigma_nm(plan, axis);
        sum += v_exp_double(-0.5 * sigmas * sigmas);
    }
    return sum;
}

void microscope_weights(const spark_plan *plan, int axis, double focus_nm, double *weights)
{
    const team_range seen = cells_in_view(plan, axis, focus_nm);
    for (int64_t cell = 0; cell < plan->mesh.axes[axis].count; cell++)
        weights[cell] = range_holds(seen, cell) ? cell_weight(plan, axis, focus_nm, cell) : 0;
}

double microscope_blur(const spark_plan *plan, const dye_sum *line, const double *weights,
                       int64_t count)
{
    dye_sum sum = {0};
    for (int64_t i = 0; i < count; i++) {
        sum.excess += weights[i] * line[i].excess;
        sum.weight += weights[i] * line[i].weight;
    }
    const double resting = sum.weight * buffer_at_rest(&plan->p.buffers[BUFFER_FLUO], plan->p.c0);
    return resting > 0 ? sum.excess / resting : 0;
}

static double pixel_nm(const scan_plan *scan, int64_t pixel)
{
    return ((double)pixel + 0.5) * scan->pixel_nm;
}

static int64_t most_lines(const spark_plan *plan)
{
    return plan->time.steps / plan->scan.every + 1;
}

static int64_t reach_of(const spark_plan *plan)
{
    int64_t reach = 1;
    for (int64_t pixel = 0; pixel < plan->scan.pixels; pixel++)
        reach = greater(reach, range_length(cells_in_view(plan, plan->scan.axis,
                                                          pixel_nm(&plan->scan, pixel))));
    return reach;
}

double line_scan_bytes(const spark_plan *plan)
{
    return (double)plan->scan.pixels *
           ((double)most_lines(plan) * (2 * sizeof(float) + sizeof(uint16_t)) +
            (double)reach_of(plan) * sizeof(double));
}

myo_status line_scan_start(line_scan *self, const spark_plan *plan, myo_error *error)
{
    const scan_plan *scan = &plan->scan;
    const int64_t reach = reach_of(plan);
    *self = (line_scan){plan, calloc((size_t)(scan->pixels * reach), sizeof(double)),
                        calloc((size_t)scan->pixels, sizeof(int32_t)), reach,
                        calloc((size_t)(scan->pixels * most_lines(plan)), sizeof(float))};
    if (!self->weights || !self->firsts || !self->lines)
        return FAIL_NO_MEMORY(error);
    for (int64_t pixel = 0; pixel < scan->pixels; pixel++) {
        self->firsts[pixel] =
            (int32_t)lesser(cells_in_view(plan, scan->axis, pixel_nm(scan, pixel)).begin,
                            plan->mesh.axes[scan->axis].count - reach);
        for (int64_t i = 0; i < reach; i++)
            self->weights[pixel * reach + i] =
                cell_weight(plan, scan->axis, pixel_nm(scan, pixel), self->firsts[pixel] + i);
    }
    return MYO_OK;
}

void line_scan_add(line_scan *self, const dye_sum *line)
{
    const int64_t pixels = self->plan->scan.pixels;
    float *values = self->lines + self->line_count++ * pixels;
    for (int64_t pixel = 0; pixel < pixels; pixel++)
        values[pixel] = (float)microscope_blur(self->plan, line + self->firsts[pixel],
                                               self->weights + pixel * self->reach, self->reach);
}

void line_scan_free(line_scan *self)
{
    free(self->weights);
    free(self->firsts);
    free(self->lines);
}

/* From a peak, which is entry `at` of `count`, to where the values have halved on both sides. */
static double width_at_half(const float *peak, int64_t stride, int64_t at, int64_t count)
{
    double width = 0;
    for (int side = -1; side <= 1; side += 2) {
        int64_t i = 0;
        while (at + i >= 0 && at + i < count && peak[i * stride] > *peak / 2)
            i += side;
        if (at + i < 0 || at + i >= count)
            return NAN;
        const double outer = peak[i * stride], inner = peak[(i - side) * stride];
        width += (double)llabs(i) - (*peak / 2 - outer) / (inner - outer);
    }
    return width;
}

/* The peak is looked for within half a spot of the unit, from the first opening to 5 ms after the
 * last. */
spark_look line_scan_measure(const line_scan *self, const unit_release *spark)
{
    const spark_plan *plan = self->plan;
    const scan_plan *scan = &plan->scan;
    const double *at_nm = plan->box.units[spark->unit].at_nm,
                 line_ms = timeline_ms(&plan->time, scan->every);
    bool is_in_focus = true;
    for (int axis = 0; axis < 3; axis++)
        is_in_focus &= axis == scan->axis ||
                       fabs(at_nm[axis] - scan->through_nm[axis]) <= scan->spot_nm[axis] / 2;
    const double reach_nm = fmax(scan->spot_nm[scan->axis] / 2, scan->pixel_nm);
    const int64_t end =
        spark->open > 0
            ? self->line_count
            : lesser(self->line_count, spark->shut_step / scan->every + (int64_t)(5 / line_ms) + 2);
    int64_t best = -1;
    for (int64_t line = groups_of(spark->start_step, scan->every); is_in_focus && line < end;
         line++)
        for (int64_t pixel = 0; pixel < scan->pixels; pixel++)
            if (fabs(pixel_nm(scan, pixel) - at_nm[scan->axis]) <= reach_nm &&
                (best < 0 || self->lines[line * scan->pixels + pixel] > self->lines[best]))
                best = line * scan->pixels + pixel;
    if (best < 0 || !(self->lines[best] > 0))
        return (spark_look){NAN, NAN, NAN, NAN};
    const int64_t line = best / scan->pixels;
    return (spark_look){self->lines[best],
                        width_at_half(self->lines + best, 1, best % scan->pixels, scan->pixels) *
                            scan->pixel_nm / 1000,
                        timeline_ms(&plan->time, line * scan->every - spark->start_step),
                        width_at_half(self->lines + best, scan->pixels, line, self->line_count) *
                            line_ms};
}

/* A Poisson number by inversion, as a sum of parts whose first terms do not underflow. */
static double count_photons(uint64_t seed, int64_t index, double mean)
{
    const int parts = (int)(mean / 500) + 1;
    int count = 0;
    for (int part = 0; part < parts; part++) {
        double term = v_exp_double(-mean / parts),
               left =
                   chance_uniform(seed, CHANCE_OF_PHOTONS, (uint64_t)index, (uint64_t)part) - term;
        for (int k = 1; left > 0 && term > 0; k++, count++) {
            term *= mean / parts / k;
            left -= term;
        }
    }
    return count;
}

uint16_t line_scan_count(const line_scan *self, int64_t index)
{
    const scan_plan *scan = &self->plan->scan;
    const double mean =
        fmin(fmax(0, line_scan_rest_count(scan) * (1 + (double)self->lines[index])), UINT16_MAX);
    return (uint16_t)fmin(
        scan->photons > 0 ? count_photons(self->plan->seed, index, mean) : round(mean), UINT16_MAX);
}

myo_status line_scan_write(const line_scan *self, const char *path, myo_error *error)
{
    const scan_plan *scan = &self->plan->scan;
    uint16_t *counts = calloc((size_t)(self->line_count * scan->pixels) + 1, sizeof *counts);
    if (!counts)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < self->line_count * scan->pixels; i++)
        counts[i] = line_scan_count(self, i);
    const myo_status status =
        tiff_write_line_scan(path, counts, scan->pixels, self->line_count, scan->pixel_nm / 1000,
                             timeline_ms(&self->plan->time, scan->every), error);
    free(counts);
    return status;
}
