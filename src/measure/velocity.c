#include "measure/velocity.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "grid/vector.h"

enum {
    MOST_SAMPLES = 16384,
    WALL_MARGIN = 2 /* nodes; a front speeds up as it meets a wall */
};

/* A front heads one way if that way has this share of grad t . D grad t. */
static const double least_share = 0.99;

/* A front moves at about sqrt(D / tau), and no membrane answers faster than this. */
static const double shortest_tau_ms = 0.01;

typedef enum { ALONG_FIBRES, ACROSS_FIBRES, OBLIQUE } bearing;

typedef struct {
    diffusion_tensor D;
    double t_ms, ms_per_mm;
    double fastest_mm_per_ms; /* anything faster is nodes firing together, and not a wave */
    bearing way;
    double on_axis_ms_per_mm; /* if it headed exactly that way, as speed goes with sqrt(D) */
} slowness;

static double largest_diagonal(const diffusion_tensor *D)
{
    return fmax(D->diagonal[0], fmax(D->diagonal[1], D->diagonal[2]));
}

/* The node so many steps along an axis; -1 if that is no muscle. */
static int64_t muscle_beside(const wave_record *wave, grid_node place, int axis, int steps)
{
    place.at[axis] += steps;
    const int64_t node = body_find(wave->nodes, place);
    if (node < 0 || !isnan(wave->activation_ms[node]))
        return node;
    const diffusion_tensor D = wave->tensor_at(wave->context, node);
    return largest_diagonal(&D) > 0 ? node : -1;
}

/* NaN unless the wave activated the node. */
static double arrival_ms(const wave_record *wave, int64_t node)
{
    const double t_ms = wave->activation_ms[node];
    return isnan(t_ms) || wave->is_forced(wave->context, node, t_ms) ? NAN : t_ms;
}

/* A central difference, or one-sided at a wall. */
static double slope_ms_per_mm(const wave_record *wave, int64_t node, grid_node place, int axis)
{
    const int64_t below = muscle_beside(wave, place, axis, -1);
    const int64_t above = muscle_beside(wave, place, axis, 1);
    const double apart_mm = ((below >= 0) + (above >= 0)) * wave->nodes->grid.spacing_mm;
    const double later_ms =
        arrival_ms(wave, above < 0 ? node : above) - arrival_ms(wave, below < 0 ? node : below);
    return apart_mm > 0 ? later_ms / apart_mm : 0;
}

/* In descending order, by the trigonometric solution of the cubic (Smith 1961). */
static void find_eigenvalues(const diffusion_tensor *D, double out[3])
{
    const double mean = (D->diagonal[0] + D->diagonal[1] + D->diagonal[2]) / 3;
    const double x = D->diagonal[0] - mean, y = D->diagonal[1] - mean, z = D->diagonal[2] - mean;
    const double xy = D->cross[0], xz = D->cross[1], yz = D->cross[2];
    const double determinant =
        x * (y * z - yz * yz) - xy * (xy * z - yz * xz) + xz * (xy * yz - y * xz);
    const double size = sqrt((x * x + y * y + z * z + 2 * (xy * xy + xz * xz + yz * yz)) / 6);
    const double cosine = size > 0 ? determinant / (2 * size * size * size) : 1;
    /* Where two are equal but for rounding, acos would pull them apart. */
    const double angle = acos(fabs(cosine) > 1 - 1e-6 ? copysign(1, cosine) : cosine) / 3;
    for (int i = 0; i < 3; i++)
        out[i] = mean + 2 * size * cos(angle - 2 * M_PI * i / 3);
}

static void find_bearing(const diffusion_tensor *D, const double slope[3], slowness *out)
{
    double values[3];
    find_eigenvalues(D, values);
    /* The fibres have the largest, unless it comes twice: then they conduct worse than the rest. */
    const bool is_reversed = values[0] - values[1] < 1e-6 * (values[1] - values[2]);
    const double along = values[is_reversed ? 2 : 0], across = values[1];
    const double normal = values[is_reversed ? 0 : 2];
    out->way = OBLIQUE;
    if (fabs(along - across) <= 1e-6 * along)
        return;
    const double *d = D->diagonal, *c = D->cross;
    const double flux[3] = {vector_dot((double[]){d[0], c[0], c[1]}, slope),
                            vector_dot((double[]){c[0], d[1], c[2]}, slope),
                            vector_dot((double[]){c[1], c[2], d[2]}, slope)};
    const double total = vector_dot(slope, flux), squared = vector_dot(slope, slope);
    /* (D - across)(D - normal) keeps only what lies along the fibres. */
    const double squared_along =
        (vector_dot(flux, flux) - (across + normal) * total + across * normal * squared) /
        ((along - across) * (along - normal));
    const double part = along * squared_along;
    if (part > least_share * total) {
        out->way = ALONG_FIBRES;
        out->on_axis_ms_per_mm = sqrt(total / along);
    } else if (total - part > least_share * total) {
        out->way = ACROSS_FIBRES;
        out->on_axis_ms_per_mm = sqrt(total * (squared - squared_along) / (total - part));
    }
}

/* Returns false beside a stimulus, a node that was not activated, or a wall ahead or behind. */
static bool slowness_at(const wave_record *wave, int64_t node, slowness *out)
{

    out->t_ms = arrival_ms(wave, node);
    if (isnan(out->t_ms))
        return false;
    const grid_node place = body_place_of(wave->nodes, node);
    double slope[3];
    int heading = 0;
    for (int axis = 0; axis < 3; axis++) {
        slope[axis] = slope_ms_per_mm(wave, node, place, axis);
        if (fabs(slope[axis]) > fabs(slope[heading]))
            heading = axis;
    }
    for (int steps = -WALL_MARGIN; steps <= WALL_MARGIN; steps++)
        if (muscle_beside(wave, place, heading, steps) < 0)
            return false;
    out->D = wave->tensor_at(wave->context, node);
    find_bearing(&out->D, slope, out);
    out->ms_per_mm = sqrt(vector_dot(slope, slope));
    out->fastest_mm_per_ms = sqrt(largest_diagonal(&out->D) / shortest_tau_ms);
    return !isnan(out->ms_per_mm);
}

/* Takes every activated node, or an even scatter of them if they are many. */
static myo_status gather(const wave_record *wave, slowness **all, int *count, myo_error *error)
{
    const partition part = wave->part ? *wave->part : partition_whole(wave->nodes->count);
    int64_t activated = 0;
    for (int64_t i = part.own.begin; i < part.own.end; i++)
        activated += !isnan(wave->activation_ms[i]);
    TRY(ranks_add_up(part.ranks, &activated, error));
    const uint64_t one_in = 1 + (uint64_t)activated / (MOST_SAMPLES / 2);
    slowness *own = calloc(MOST_SAMPLES, sizeof *own);
    if (!own)
        return FAIL_NO_MEMORY(error);
    size_t taken = 0, bytes = 0;
    for (int64_t i = part.own.begin; i < part.own.end && taken < MOST_SAMPLES; i++)
        if (hash_mix((uint64_t)i) % one_in == 0)
            taken += slowness_at(wave, i, &own[taken]);
    const myo_status status =
        ranks_pool(part.ranks, own, taken * sizeof *own, (void **)all, &bytes, error);
    *count = (int)lesser((int64_t)(bytes / sizeof *own), MOST_SAMPLES);
    free(own);
    return status;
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
static double typical_speed(slowness *samples, int count)
{
    slowness *settled = middle_half(samples, &count, by_time);
    const slowness *typical = middle_half(settled, &count, by_slowness);
    double sum_ms_per_mm = 0, sum_over_least = 0;
    for (int i = 0; i < count; i++) {
        sum_ms_per_mm += typical[i].ms_per_mm;
        sum_over_least += typical[i].ms_per_mm * typical[i].fastest_mm_per_ms;
    }
    return count < sum_over_least ? count / sum_ms_per_mm : NAN;
}

static double speed_heading(slowness *samples, int count, bearing way)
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
    return typical_speed(samples, chosen);
}

/* Where fibres turn, each layer drags the next along, and no front has a layer's own speeds. */
static bool fibres_are_parallel(const slowness *samples, int count)
{
    for (int i = 1; i < count; i++) {
        const diffusion_tensor a = samples[0].D, b = samples[i].D;
        const double size_a = largest_diagonal(&a), size_b = largest_diagonal(&b);
        for (int k = 0; k < 3; k++)
            if (fabs(a.diagonal[k] * size_b - b.diagonal[k] * size_a) +
                    fabs(a.cross[k] * size_b - b.cross[k] * size_a) >
                1e-3 * size_a * size_b)
                return false;
    }
    return true;
}

myo_status conduction_velocity(const wave_record *wave, wave_speeds *out, myo_error *error)
{
    slowness *samples;
    int count;
    TRY(gather(wave, &samples, &count, error));
    out->overall = typical_speed(samples, count);
    const int parallel = fibres_are_parallel(samples, count) ? count : 0;
    out->along_fibres = speed_heading(samples, parallel, ALONG_FIBRES);
    out->across_fibres = speed_heading(samples, parallel, ACROSS_FIBRES);
    free(samples);
    return MYO_OK;
}
