/* The line scan of a confocal microscope, and the measures of a spark in it. */
#ifndef SPARKS_MICROSCOPE_H
#define SPARKS_MICROSCOPE_H

#include "sparks/releases.h"

/* The point-spread function along one axis, summed over each cell's voxels. */
void microscope_weights(const spark_plan *plan, int axis, double focus_nm, double *weights);

/* The dye along a line of cells, as its excess over rest and as the weight that gave it. */
typedef struct {
    double excess, weight;
} dye_sum;

/* ΔF/F0 of so many cells of such a line, under those weights. */
double microscope_blur(const spark_plan *plan, const dye_sum *line, const double *weights,
                       int64_t count);

/* Zero is the empty one. */
typedef struct {
    const spark_plan *plan;
    double *weights; /* for each pixel: of the `reach` cells from its first */
    int32_t *firsts;
    int64_t reach;
    float *lines; /* of ΔF/F0 */
    int64_t line_count;
} line_scan;

double line_scan_bytes(const spark_plan *plan);

/* It needs line_scan_free also after a failure. */
myo_status line_scan_start(line_scan *self, const spark_plan *plan, myo_error *error);
void line_scan_add(line_scan *self, const dye_sum *line);
void line_scan_free(line_scan *self);

/* Each is NaN where it cannot be measured, and all are for a unit that is out of focus. */
typedef struct {
    double amplitude, width_um, time_to_peak_ms, duration_ms;
} spark_look;

spark_look line_scan_measure(const line_scan *self, const unit_release *spark);

/* F/F0 as the camera counts it: `scan.photons` at rest with their noise, or else 1000. */
uint16_t line_scan_count(const line_scan *self, int64_t index);

static inline double line_scan_rest_count(const scan_plan *scan)
{
    return scan->photons > 0 ? scan->photons : 1000;
}

myo_status line_scan_write(const line_scan *self, const char *path, myo_error *error);

#endif
