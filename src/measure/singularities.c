#include "measure/singularities.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/partial.h"

/* Above the threshold of the sodium current and below any plateau. */
static const double isoline_mV = -40;
/* Isolines that run side by side, as along a line of block, cross back and forth. Opposite
 * crossings that are closer than this are too close for a wave to pass between them. */
static const double closest_pair_mm = 2;

enum { ABOVE_NOW = 1, ABOVE_BEFORE = 2, BOTH_ISOLINES = ABOVE_NOW | ABOVE_BEFORE };

static float *allocate_rows(const singularities *self)
{
    const size_t row_bytes = sizeof(float) * (size_t)self->view.size[0];
    const team_range rows = singularities_read_rows(self);
    return partial_allocate(row_bytes * (size_t)self->view.size[1], row_bytes * (size_t)rows.begin,
                            row_bytes * (size_t)rows.end);
}

myo_status singularities_start(singularities *self, const grid *box, const plane_share *share,
                               voltage_scale units, myo_error *error)
{
    const grid_plane view = plane_of(box);
    *self = (singularities){.box = *box,
                            .view = view,
                            .share = share ? *share : (plane_share){NULL, {0, view.size[1]}},
                            .level = voltage_level(units, isoline_mV),
                            .sides = malloc(2 * (size_t)view.size[0]),
                            .list = malloc(sizeof(singularity) * SINGULARITIES_MAX)};
    self->now = allocate_rows(self);
    self->before = allocate_rows(self);
    return self->now && self->before && self->sides && self->list ? MYO_OK : FAIL_NO_MEMORY(error);
}

/* A node as a point in the plane of the two voltages, whose origin is the isolines' crossing. */
typedef struct {
    double i, j, now, before;
} corner;

static corner corner_at(const singularities *self, int64_t i, int64_t j)
{
    const int64_t at = i + j * self->view.size[0];
    return (corner){(double)i, (double)j, self->now[at], self->before[at]};
}

/* Exact in its sign, as products of floats are exact in double. */
static double cross(corner a, corner b)
{
    return a.now * b.before - a.before * b.now;
}

/* +1 or -1 if the edge passes through the half-line before = 0, now > 0. An edge gives its two
 * triangles opposite answers, so a crossing that lies on it is found just once. */
static int turn(corner from, corner to)
{
    if (from.before <= 0 && to.before > 0)
        return cross(from, to) > 0;
    return from.before > 0 && to.before <= 0 ? -(cross(to, from) > 0) : 0;
}

/* The corners run anticlockwise, and both voltages are taken as linear between them. */
static void search_triangle(singularities *self, corner a, corner b, corner c)
{
    const int winding = turn(a, b) + turn(b, c) + turn(c, a);
    const double weights[3] = {cross(b, c), cross(c, a), cross(a, b)};
    const double total = weights[0] + weights[1] + weights[2];
    if (winding == 0 || !isnormal(total) || self->count == SINGULARITIES_MAX)
        return;
    const double i = (weights[0] * a.i + weights[1] * b.i + weights[2] * c.i) / total;
    const double j = (weights[0] * a.j + weights[1] * b.j + weights[2] * c.j) / total;
    const double first_mm = grid_position_mm(&self->box, 0), h_mm = self->box.spacing_mm;
    self->list[self->count++] = (singularity){first_mm + i * h_mm, first_mm + j * h_mm, -winding};
}

static void search_square(singularities *self, int64_t i, int64_t j)
{
    const corner low = corner_at(self, i, j), high = corner_at(self, i + 1, j + 1);
    search_triangle(self, low, corner_at(self, i + 1, j), high);
    search_triangle(self, low, high, corner_at(self, i, j + 1));
}

static void take_row(singularities *self, const double *V_mV, int64_t j, uint8_t *restrict sides)
{
    const int64_t width = self->view.size[0], stride = self->view.stride[0];
    const double *row = V_mV + self->view.first + j * self->view.stride[1], level = self->level;
    float *restrict now = self->now + j * width;
    const float *restrict before = self->before + j * width;
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        now[i] = (float)(row[i * stride] - level);
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        sides[i] = (uint8_t)((now[i] > 0 ? ABOVE_NOW : 0) | (before[i] > 0 ? ABOVE_BEFORE : 0));
    self->saw_back = self->saw_back || memchr(sides, ABOVE_BEFORE, (size_t)width);
}

/* Overwrites `below` with the isolines that pass through each square. */
static void search_row(singularities *self, int64_t j, uint8_t *restrict below,
                       const uint8_t *restrict above)
{
    const int64_t squares = self->view.size[0] - 1;
#pragma omp simd
    for (int64_t i = 0; i < squares; i++)
        below[i] = (below[i] ^ below[i + 1]) | (below[i] ^ above[i]) | (below[i] ^ above[i + 1]);
    const uint8_t *const end = below + squares;
    for (const uint8_t *at = below; (at = memchr(at, BOTH_ISOLINES, (size_t)(end - at))); at++)
        search_square(self, at - below, j);
}

/* The nearest one that turns the other way, if it is close enough to cancel; or -1. */
static int partner_of(const singularities *self, int index)
{
    const singularity *one = &self->list[index];
    double nearest_mm2 = closest_pair_mm * closest_pair_mm;
    int partner = -1;
    for (int i = 0; i < self->count; i++) {
        const singularity *other = &self->list[i];
        const double dx = other->x_mm - one->x_mm, dy = other->y_mm - one->y_mm;
        if (other->chirality * one->chirality < 0 && dx * dx + dy * dy < nearest_mm2) {
            nearest_mm2 = dx * dx + dy * dy;
            partner = i;
        }
    }
    return partner;
}

static void cancel_close_pairs(singularities *self)
{
    for (int i = 0; i < self->count; i++) {
        const int partner = partner_of(self, i);
        if (partner >= 0)
            self->list[i].chirality = self->list[partner].chirality = 0;
    }
    int kept = 0;
    for (int i = 0; i < self->count; i++)
        if (self->list[i].chirality != 0)
            self->list[kept++] = self->list[i];
    self->count = kept;
}

static myo_status pool_lists(singularities *self, myo_error *error)
{
    int64_t totals[] = {self->saw_back, self->count};
    TRY(ranks_combine_integers(self->share.ranks, RANKS_SUM, totals, COUNT_OF(totals), error));
    self->saw_back = totals[0] > 0;
    if (!self->share.ranks || totals[1] == 0)
        return MYO_OK;
    void *all;
    size_t bytes;
    TRY(ranks_pool(self->share.ranks, self->list, sizeof *self->list * (size_t)self->count, &all,
                   &bytes, error));
    self->count = (int)lesser(totals[1], SINGULARITIES_MAX);
    memcpy(self->list, all, sizeof *self->list * (size_t)self->count);
    free(all);
    return MYO_OK;
}

myo_status singularities_find(singularities *self, const double *V_mV, myo_error *error)
{
    float *const oldest = self->before;
    self->before = self->now;
    self->now = oldest;
    self->count = 0;
    self->saw_back = false;
    uint8_t *const rows[2] = {self->sides, self->sides + self->view.size[0]};
    const team_range read = singularities_read_rows(self);
    for (int64_t j = read.begin; j < read.end; j++) {
        take_row(self, V_mV, j, rows[j % 2]);
        if (j > read.begin && self->has_looked)
            search_row(self, j - 1, rows[(j - 1) % 2], rows[j % 2]);
    }
    self->has_looked = true;
    TRY(pool_lists(self, error));
    cancel_close_pairs(self);
    return MYO_OK;
}

void singularities_free(singularities *self)
{
    partial_free(self->now);
    partial_free(self->before);
    free(self->sides);
    free(self->list);
    *self = (singularities){0};
}
