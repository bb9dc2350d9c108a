#include "tissue/slice.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "tissue/makeup.h"

static void adopt_if_nearer(tissue_slice *self, int64_t point, int64_t neighbour)
{
    const uint8_t distance = (uint8_t)lesser(self->distances[neighbour] + 1, SLICE_FAR);
    if (self->nodes[neighbour] >= 0 &&
        (self->nodes[point] < 0 || distance < self->distances[point])) {
        self->nodes[point] = self->nodes[neighbour];
        self->distances[point] = distance;
    }
}

/* One pass each way finds all city-block distances (Rosenfeld and Pfaltz 1966). */
static void spread_muscle(tissue_slice *self)
{
    const int64_t width = self->size[0], points = width * self->size[1];
    for (int64_t i = 0; i < points; i++) {
        if (i % width > 0)
            adopt_if_nearer(self, i, i - 1);
        if (i >= width)
            adopt_if_nearer(self, i, i - width);
    }
    for (int64_t i = points - 1; i >= 0; i--) {
        if (i % width < width - 1)
            adopt_if_nearer(self, i, i + 1);
        if (i + width < points)
            adopt_if_nearer(self, i, i + width);
    }
}

myo_status slice_make(const geometry *tissue, const grid_plane *view, tissue_slice *out,
                      myo_error *error)
{
    const int64_t width = view->size[0], points = width * view->size[1];
    *out = (tissue_slice){{width, view->size[1]},
                          calloc((size_t)points, sizeof(int64_t)),
                          calloc((size_t)points, 1),
                          malloc((size_t)points),
                          calloc((size_t)points, 1)};
    if (!out->nodes || !out->distances || !out->kinds || !out->zones)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < points; i++) {
        const int64_t node = body_find(&tissue->body, plane_place(view, i % width, i / width));
        const bool is_muscle = node >= 0 && geometry_is_muscle(tissue, node);
        out->nodes[i] = is_muscle ? node : -1;
        out->distances[i] = is_muscle ? 0 : SLICE_FAR;
        out->kinds[i] = is_muscle ? GROUND_MUSCLE : node >= 0 ? GROUND_INERT : GROUND_OUTSIDE;
    }
    spread_muscle(out);
    for (int64_t i = 0; tissue->region_count > 0 && i < points; i++)
        if (out->nodes[i] >= 0)
            out->zones[i] = (uint8_t)(1 + makeup_last_region(tissue, out->nodes[i]));
    return MYO_OK;
}

void slice_gather(const tissue_slice *self, const double *values, int reach, double *out)
{
    const int64_t points = self->size[0] * self->size[1];
    for (int64_t i = 0; i < points; i++)
        out[i] = self->nodes[i] >= 0 && self->distances[i] <= reach ? values[self->nodes[i]] : NAN;
}

void slice_free(tissue_slice *self)
{
    free(self->nodes);
    free(self->distances);
    free(self->kinds);
    free(self->zones);
    *self = (tissue_slice){0};
}
