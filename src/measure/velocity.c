#include "measure/velocity.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

enum {
    MOST_SAMPLES = 16384,
    WALL_MARGIN = 2 /* nodes; a front speeds up as it meets a wall */
};

/* A front heads one way if that way has this share of grad t . D grad t. */
static const double least_share = 0.99;

typedef enum { ALONG_FIBRES, ACROSS_FIBRES, OBLIQUE } bearing;

typedef struct {
    double t_ms, ms_per_mm;
    bearing way;
    double on_axis_ms_per_mm; /* if it headed exactly that way, as speed goes with sqrt(D) */
} slowness;

/* NaN unless the wave activated the node. */
static double arrival_ms(const wave_record *wave, grid_node node)
{
    const double t_ms = wave->activation_ms[grid_index(&wave->grid, node)];
    return isnan(t_ms) || wave->is_forced(wave->context, node, t_ms) ? NAN : t_ms;
}

/* A central difference, or one-sided at a wall. */
static double slope_ms_per_mm(const wave_record *wave, grid_node node, int axis)
{
    grid_node below = node, above = node;
    below.at[axis] -= node.at[axis] > 0;
    above.at[axis] += node.at[axis] < wave->grid.size[axis] - 1;
    const double apart_mm = (double)(above.at[axis] - below.at[axis]) * wave->grid.spacing_mm;
    return apart_mm > 0 ? (arrival_ms(wave, above) - arrival_ms(wave, below)) / apart_mm : 0;
}

/* Of the tensor D = across I + (along - across) f f'. */
typedef struct {
    double along, across;
} diffusivities;

/* Less its mean, the tensor has the eigenvalues (2, -1, -1) (along - across) / 3. */
static diffusivities diffusivities_of(const double D[3][3])
{
    const double mean = (D[0][0] + D[1][1] + D[2][2]) / 3;
    const double x = D[0][0] - mean, y = D[1][1] - mean, z = D[2][2] - mean;
    const double xy = D[0][1], xz = D[0][2], yz = D[1][2];
    const double determinant =
        x * (y * z - yz * yz) - xy * (xy * z - yz * xz) + xz * (xy * yz - y * xz);
    const double squares = x * x + y * y + z * z + 2 * (xy * xy + xz * xz + yz * yz);
    const double third = copysign(sqrt(squares / 6), determinant);
    return (diffusivities){mean + 2 * third, mean - third};
}

static void find_bearing(const wave_record *wave, const double slope[3], slowness *out)
{
    const diffusivities D = diffusivities_of(wave->D_mm2_per_ms);
    out->way = OBLIQUE;
    if (fabs(D.along - D.across) <= 1e-9 * D.along)
        return;
    double total = 0, squared = 0;
    for (int i = 0; i < 3; i++) {
        squared += slope[i] * slope[i];
        for (int j = 0; j < 3; j++)
            total += slope[i] * wave->D_mm2_per_ms[i][j] * slope[j];
    }
    const double along = D.along * (total - D.across * squared) / (D.along - D.across);
    const bool is_along = along > total / 2;
    if ((is_along ? along : total - along) > least_share * total) {
        out->way = is_along ? ALONG_FIBRES : ACROSS_FIBRES;
        out->on_axis_ms_per_mm = sqrt(total / (is_along ? D.along : D.across));
    }
}

/* Returns false beside a stimulus, a node that was not activated, or a wall ahead or behind. */
static bool slowness_at(const wave_record *wave, grid_node node, slowness *out)
{
    out->t_ms = arrival_ms(wave, node);
    if (isnan(out->t_ms))
        return false;
    double slope[3];
    int heading = 0;
    for (int axis = 0; axis < 3; axis++) {
        slope[axis] = slope_ms_per_mm(wave, node, axis);
        if (fabs(slope[axis]) > fabs(slope[heading]))
            heading = axis;
    }
    find_bearing(wave, slope, out);
    out->ms_per_mm = sqrt(slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2]);
    return !isnan(out->ms_per_mm) && node.at[heading] >= WALL_MARGIN &&
           node.at[heading] < wave->grid.size[heading] - WALL_MARGIN;
}

/* Takes every activated node, or an even scatter of them if they are many. */
static int gather(const wave_record *wave, slowness *samples)
{
    const int64_t nodes = grid_count(&wave->grid);
    uint64_t activated = 0;
    for (int64_t i = 0; i < nodes; i++)
        activated += !isnan(wave->activation_ms[i]);
    const uint64_t one_in = 1 + activated / (MOST_SAMPLES / 2);
    int count = 0;
    for (int64_t i = 0; i < nodes && count < MOST_SAMPLES; i++)
        if (hash_mix((uint64_t)i) % one_in == 0)
            count += slowness_at(wave, grid_node_at(&wave->grid, i), &samples[count]);
    return count;
}

static int by_slowness(const void *first, const void *second)
{
    const slowness *a = first, *b = second;
    return (a->ms_per_mm > b->ms_per_mm) - (a->ms_per_mm < b->ms_per_mm);
}

static int by_time(const void *first, const void *second)
{
    const slowness *a = first, *b = second;
    return a->t_ms == b->t_ms ? by_slowness(a, b) : a->t_ms > b->t_ms ? 1 : -1;
}

/* Sorts the samples and drops a quarter at each end. */
static slowness *middle_half(slowness *samples, int *count, int (*by)(const void *, const void *))
{
    qsort(samples, (size_t)*count, sizeof *samples, by);
    const int quarter = *count / 4;
    *count -= 2 * quarter;
    return samples + quarter;
}

/* Reorders the samples. */
static double typical_speed(const wave_record *wave, slowness *samples, int count)
{
    slowness *settled = middle_half(samples, &count, by_time);
    const slowness *typical = middle_half(settled, &count, by_slowness);
    double sum_ms_per_mm = 0;
    for (int i = 0; i < count; i++)
        sum_ms_per_mm += typical[i].ms_per_mm;
    return count < sum_ms_per_mm * wave->fastest_mm_per_ms ? count / sum_ms_per_mm : NAN;
}

static double speed_heading(const wave_record *wave, slowness *samples, int count, bearing way)
{
    int chosen = 0;
    for (int i = 0; i < count; i++) {
        slowness sample = samples[i];
        if (sample.way == way) {
            sample.ms_per_mm = sample.on_axis_ms_per_mm;
            samples[i] = samples[chosen];
            samples[chosen++] = sample;
        }
    }
    return typical_speed(wave, samples, chosen);
}

myo_status conduction_velocity(const wave_record *wave, wave_speeds *out, myo_error *error)
{
    slowness *samples = malloc(sizeof *samples * MOST_SAMPLES);
    if (!samples)
        return FAIL_NO_MEMORY(error);
    const int count = gather(wave, samples);
    out->overall = typical_speed(wave, samples, count);
    out->along_fibres = speed_heading(wave, samples, count, ALONG_FIBRES);
    out->across_fibres = speed_heading(wave, samples, count, ACROSS_FIBRES);
    free(samples);
    return MYO_OK;
}
