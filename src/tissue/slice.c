#include "tissue/slice.h"

#include <stdlib.h>

#include "base/bounds.h"

enum { FAR = UINT8_MAX };

/* `distances` are to the muscle, in steps along the axes. */
static void adopt_if_nearer(tissue_slice *self, uint8_t *distances, int64_t point,
                            int64_t neighbour)
{
    const uint8_t distance = (uint8_t)lesser(distances[neighbour] + 1, FAR);
    if (self->nodes[neighbour] >= 0 && (self->nodes[point] < 0 || distance < distances[point])) {
        self->nodes[point] = self->nodes[neighbour];
        distances[point] = distance;
    }
}

/* One pass each way finds all city-block distances (Rosenfeld and Pfaltz 1966). */
static void spread_muscle(tissue_slice *self, uint8_t *distances)
{
    const int64_t width = self->size[0], points = width * self->size[1];
    for (int64_t i = 0; i < points; i++) {
        if (i % width > 0)
            adopt_if_nearer(self, distances, i, i - 1);
        if (i >= width)
            adopt_if_nearer(self, distances, i, i - width);
    }
    for (int64_t i = points - 1; i >= 0; i--) {
        if (i % width < width - 1)
            adopt_if_nearer(self, distances, i, i + 1);
        if (i + width < points)
            adopt_if_nearer(self, distances, i, i + width);
    }
}

static tissue_slice laid_out(const grid_plane *view)
{
    tissue_slice out = {0};
    for (int side = 0; side < 2; side++) {
        out.merged[side] = groups_of(view->size[side], SLICE_LONGEST_SIDE);
        out.size[side] = groups_of(view->size[side], out.merged[side]);
    }
    return out;
}

double slice_bytes(const grid_plane *view)
{
    const tissue_slice empty = laid_out(view);
    return (double)(empty.size[0] * empty.size[1]) * (sizeof(int64_t) + sizeof(float) + 2);
}

static int64_t middle_of(const tissue_slice *self, const grid_plane *view, int side, int64_t point)
{
    return lesser(point * self->merged[side] + self->merged[side] / 2, view->size[side] - 1);
}

static myo_status find_ground(const node_facts *facts, tissue_slice *self, float *answers,
                              myo_error *error)
{
    const int64_t points = self->size[0] * self->size[1];
    uint8_t *distances = self->zones;
    TRY(facts_ask(facts, FACT_MATTER, self->nodes, points, answers, error));
    for (int64_t i = 0; i < points; i++) {
        const bool is_muscle = answers[i] == MATTER_MUSCLE;
        self->kinds[i] = is_muscle             ? GROUND_MUSCLE
                         : self->nodes[i] >= 0 ? GROUND_INERT
                                               : GROUND_OUTSIDE;
        self->nodes[i] = is_muscle ? self->nodes[i] : -1;
        distances[i] = is_muscle ? 0 : FAR;
    }
    spread_muscle(self, distances);
    TRY(facts_ask(facts, FACT_LAST_REGION, self->nodes, points, answers, error));
    for (int64_t i = 0; i < points; i++)
        self->zones[i] = self->nodes[i] < 0 ? 0 : (uint8_t)answers[i];
    return MYO_OK;
}

myo_status slice_make(const node_facts *facts, const grid_plane *view, tissue_slice *out,
                      myo_error *error)
{
    *out = laid_out(view);
    const size_t points = (size_t)(out->size[0] * out->size[1]);
    int64_t *next = out->nodes = calloc(points, sizeof *out->nodes);
    if (!next)
        return FAIL_NO_MEMORY(error);
    for (int64_t j = 0; j < out->size[1]; j++)
        for (int64_t i = 0; i < out->size[0]; i++)
            *next++ = body_find(&facts->tissue->body, plane_place(view, middle_of(out, view, 0, i),
                                                                  middle_of(out, view, 1, j)));
    if (!slice_has_ground(facts->tissue))
        return MYO_OK;
    out->kinds = malloc(points);
    out->zones = calloc(points, 1);
    float *answers = malloc(sizeof *answers * points);
    const myo_status status = out->kinds && out->zones && answers
                                  ? find_ground(facts, out, answers, error)
                                  : FAIL_NO_MEMORY(error);
    free(answers);
    return status;
}

void slice_free(tissue_slice *self)
{
    free(self->nodes);
    free(self->kinds);
    free(self->zones);
    *self = (tissue_slice){0};
}
