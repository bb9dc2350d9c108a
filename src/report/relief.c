#include "report/relief.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"

enum { MOST_CELLS = 128 }; /* along a side; a finer body has several nodes to a cell */

/* In cells. An anatomy that was refined from coarse voxels has steps of several nodes, so the
 * blurs grow with the body. */
typedef struct {
    int64_t merged, margin;
    double shape_sigma, soft_sigma;
} blurring;

static int64_t radius_of(double sigma)
{
    return (int64_t)ceil(2.5 * sigma);
}

static blurring lay_out(const grid *box, relief *out)
{
    const int64_t longest = greater(box->size[0], greater(box->size[1], box->size[2]));
    blurring how = {.merged = groups_of(longest, MOST_CELLS)};
    const double cell_count = (double)longest / (double)how.merged;
    how.shape_sigma = fmax(0.75, cell_count / 70);
    how.soft_sigma = fmax(1.6, cell_count / 30);
    how.margin = radius_of(how.soft_sigma) + 1;
    *out = (relief){.cell_mm = (double)how.merged * box->spacing_mm};
    out->soft_mm = how.soft_sigma * out->cell_mm;
    out->first_mm =
        grid_position_mm(box, 0) - box->spacing_mm / 2 + (0.5 - (double)how.margin) * out->cell_mm;
    for (int axis = 0; axis < 3; axis++)
        out->size[axis] = groups_of(box->size[axis], how.merged) + 2 * how.margin;
    return how;
}

static int64_t point_count(const relief *self)
{
    return self->size[0] * self->size[1] * self->size[2];
}

double relief_bytes(const grid *box)
{
    relief empty;
    lay_out(box, &empty);
    return 3.0 * sizeof(float) * (double)point_count(&empty);
}

static void count_nodes(const body *nodes, blurring how, const relief *self, float *shares)
{
    const float share = 1 / (float)(how.merged * how.merged * how.merged);
    for (int64_t r = 0; r < nodes->run_count; r++) {
        const body_run run = body_run_at(nodes, r);
        const int64_t *at = run.start.at;
        const int64_t y = at[1] / how.merged + how.margin, z = at[2] / how.merged + how.margin;
        float *row = shares + how.margin + self->size[0] * (y + self->size[1] * z);
        for (int64_t x = at[0]; x < at[0] + run.length; x++)
            row[x / how.merged] += share;
    }
}

/* The margin is wider than the kernel, so nothing reaches from one row into the next. */
static void blur_along(const float *restrict from, float *restrict to, int64_t count,
                       int64_t stride, double sigma)
{
    const int64_t radius = radius_of(sigma);
    double total = 0;
    for (int64_t tap = -radius; tap <= radius; tap++)
        total += exp(-0.5 * pow((double)tap / sigma, 2));
    memset(to, 0, sizeof *to * (size_t)count);
    for (int64_t tap = -radius; tap <= radius; tap++) {
        const float weight = (float)(exp(-0.5 * pow((double)tap / sigma, 2)) / total);
        const int64_t shift = tap * stride;
        for (int64_t i = greater(0, -shift); i < lesser(count, count - shift); i++)
            to[i] += weight * from[i + shift];
    }
}

/* It starts from what `spare` holds. */
static void blur(const relief *self, double sigma, float *spare, float *field)
{
    blur_along(spare, field, point_count(self), 1, sigma);
    blur_along(field, spare, point_count(self), self->size[0], sigma);
    blur_along(spare, field, point_count(self), self->size[0] * self->size[1], sigma);
}

myo_status relief_make(const body *nodes, relief *out, myo_error *error)
{
    const blurring how = lay_out(&nodes->grid, out);
    const size_t bytes = sizeof(float) * (size_t)point_count(out);
    out->shape = malloc(bytes);
    out->soft = malloc(bytes);
    float *spare = malloc(bytes);
    const bool has_memory = out->shape && out->soft && spare;
    for (int is_soft = 0; has_memory && is_soft < 2; is_soft++) {
        memset(spare, 0, bytes);
        count_nodes(nodes, how, out, spare);
        blur(out, is_soft ? how.soft_sigma : how.shape_sigma, spare,
             is_soft ? out->soft : out->shape);
    }
    free(spare);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}

double relief_at(const relief *self, const float *field, const double at_mm[3])
{
    const int64_t row = self->size[0], layer = row * self->size[1], strides[3] = {1, row, layer};
    const double per_mm = 1 / self->cell_mm;
    double t[3];
    for (int axis = 0; axis < 3; axis++) {
        const double place = (at_mm[axis] - self->first_mm) * per_mm;
        if (!(place >= 0 && place < (double)(self->size[axis] - 1)))
            return 0;
        field += (int64_t)place * strides[axis];
        t[axis] = place - (double)(int64_t)place;
    }
    double layers[2];
    for (int z = 0; z < 2; z++) {
        const float *corner = field + z * layer;
        const double near = corner[0] + t[0] * (corner[1] - corner[0]);
        const double far = corner[row] + t[0] * (corner[row + 1] - corner[row]);
        layers[z] = near + t[1] * (far - near);
    }
    return layers[0] + t[2] * (layers[1] - layers[0]);
}

void relief_normal(const relief *self, const double at_mm[3], double normal[3])
{
    /* In a narrow cleft the wide blur has no slope, and the light one takes over. */
    const double shape_weight = 0.04;
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = 0;
        for (int way = -1; way <= 1; way += 2) {
            double beside_mm[3] = {at_mm[0], at_mm[1], at_mm[2]};
            beside_mm[axis] += way * self->cell_mm;
            normal[axis] -= way * (relief_at(self, self->soft, beside_mm) +
                                   shape_weight * relief_at(self, self->shape, beside_mm));
        }
        squared += normal[axis] * normal[axis];
    }
    for (int axis = 0; axis < 3 && squared > 0; axis++)
        normal[axis] /= sqrt(squared);
}

void relief_free(relief *self)
{
    free(self->shape);
    free(self->soft);
    *self = (relief){0};
}
