#include "report/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/text.h"
#include "grid/vector.h"
#include "report/raster.h"
#include "report/ray.h"
#include "report/scale.h"

enum { FULL_WEIGHT = 65535, BLEED = 2, DEEPEST_SEARCH = 6 };

static const double margin_share = 0.04; /* of a view's size, on each side */
/* Pixels that are wider than this share of the spacing take the nearest node alone. */
static const double widest_blended = 0.75;

/* A pixel's ray, and the nodes at the corners of the cell around a point under where it hit. */
typedef struct {
    int pixel;
    ray_hit hit;
    int64_t nodes[SCENE_CORNERS];
    double weights[SCENE_CORNERS];
    int count;
} sighting;

typedef struct {
    const scene_request *request;
    const relief *form;
    scene *out;
    text seen;     /* int64_t: the node of each entry in the blends, with repeats */
    bool *is_hit;  /* for each pixel */
    sighting *row; /* room for a row's, with their nodes and the matter of those */
    int64_t *row_nodes;
    float *row_matter;
} casting;

static void position_of(const grid *box, grid_node place, double at_mm[3])
{
    for (int axis = 0; axis < 3; axis++)
        at_mm[axis] = grid_position_mm(box, place.at[axis]);
}

/* The body's extent along a direction, with the margin. */
static span extent_of(const body *nodes, const double way[3])
{
    span range = SPAN_EMPTY;
    for (int64_t r = 0; r < nodes->run_count; r++) {
        const body_run run = body_run_at(nodes, r);
        double at_mm[3];
        position_of(&nodes->grid, run.start, at_mm);
        span_include(&range, vector_dot(at_mm, way));
        at_mm[0] += (double)(run.length - 1) * nodes->grid.spacing_mm;
        span_include(&range, vector_dot(at_mm, way));
    }
    const double margin_mm = nodes->grid.spacing_mm + margin_share * (range.high - range.low);
    return (span){range.low - margin_mm, range.high + margin_mm};
}

static void lay_out(const scene_request *request, scene *out)
{
    span across[SCENE_MOST_VIEWS], upright[SCENE_MOST_VIEWS];
    double width_mm = 0, height_mm = 0;
    for (int i = 0; i < request->view_count; i++) {
        across[i] = extent_of(request->nodes, request->views[i].right);
        upright[i] = extent_of(request->nodes, request->views[i].up);
        width_mm += across[i].high - across[i].low;
        height_mm = fmax(height_mm, upright[i].high - upright[i].low);
    }
    const double pixel_mm = fmax(width_mm / request->most_columns, height_mm / request->most_rows);
    *out = (scene){.rows = (int)fmax(round(height_mm / pixel_mm), 1),
                   .pixel_mm = pixel_mm,
                   .panel_count = request->view_count};
    /* Whatever the pixels' size, the views lie alike, so that one scene can cover another. */
    double left_mm = 0;
    for (int i = 0; i < request->view_count; i++) {
        scene_panel *panel_out = &out->panels[i];
        *panel_out = (scene_panel){request->views[i], out->columns};
        const double x_mm = across[i].low + (out->columns + 0.5) * pixel_mm - left_mm;
        const double y_mm = (upright[i].low + upright[i].high - (out->rows - 1) * pixel_mm) / 2;
        for (int axis = 0; axis < 3; axis++)
            panel_out->origin_mm[axis] =
                x_mm * panel_out->view.right[axis] + y_mm * panel_out->view.up[axis];
        left_mm += across[i].high - across[i].low;
        panel_out->columns = (int)fmax(round(left_mm / pixel_mm) - out->columns, 1);
        out->columns += panel_out->columns;
    }
}

double scene_most_nodes(const scene_request *request)
{
    return fmin((double)request->nodes->count, request->most_columns * request->most_rows);
}

double scene_bytes(const scene_request *request)
{
    return request->most_columns * request->most_rows *
               (sizeof(scene_blend) + sizeof(scene_light) + sizeof(bool)) +
           scene_most_nodes(request) * sizeof(int64_t);
}

/* The heaviest comes first. */
static void find_corners(const body *nodes, const double at_mm[3], sighting *out)
{
    const grid *box = &nodes->grid;
    double place[3], low[3];
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = (at_mm[axis] - grid_position_mm(box, 0)) / box->spacing_mm;
        low[axis] = floor(place[axis]);
    }
    for (int corner = 0; corner < SCENE_CORNERS; corner++) {
        grid_node at;
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            at.at[axis] = (int64_t)low[axis] + (corner >> axis & 1);
            weight *= 1 - fabs(place[axis] - (double)at.at[axis]);
        }
        const int64_t node = weight > 0 ? body_find(nodes, at) : -1;
        if (node < 0)
            continue;
        int rank = out->count++;
        for (; rank > 0 && out->weights[rank - 1] < weight; rank--) {
            out->nodes[rank] = out->nodes[rank - 1];
            out->weights[rank] = out->weights[rank - 1];
        }
        out->nodes[rank] = node;
        out->weights[rank] = weight;
    }
}

/* The smooth surface may pass a little outside the nodes, so the search goes inwards. */
static void find_corners_under(const casting *job, sighting *found)
{
    const ray_hit *hit = &found->hit;
    double inward[3] = {0}, at_mm[3];
    const double h_mm = job->request->nodes->grid.spacing_mm;
    found->count = 0;
    for (int depth = !hit->is_on_cut; depth < DEEPEST_SEARCH && found->count == 0; depth++) {
        if (depth == 1)
            relief_normal(job->form, hit->at_mm, inward);
        const double depth_mm = depth <= 1 ? 0.5 * h_mm : (depth - 1) * job->form->cell_mm;
        for (int axis = 0; axis < 3; axis++)
            at_mm[axis] = hit->at_mm[axis] - depth_mm * inward[axis];
        find_corners(job->request->nodes, at_mm, found);
    }
}

/* `matter` is that of its corners. */
static void fill_pixel(casting *job, const scene_view *view, const sighting *found,
                       const float *matter)
{
    scene *out = job->out;
    const int pixel = found->pixel;
    double of_muscle = 0, of_inert = 0;
    for (int i = 0; i < found->count; i++)
        *(matter[i] == 0 ? &of_muscle : &of_inert) += found->weights[i];
    const bool is_blended = out->pixel_mm < widest_blended * job->request->nodes->grid.spacing_mm;
    for (int i = 0, kept = 0; i < found->count && (kept == 0 || is_blended); i++) {
        if (matter[i] != 0)
            continue;
        out->blends[pixel].entries[kept] = (int32_t)(job->seen.length / sizeof(int64_t));
        out->blends[pixel].weights[kept++] =
            (uint16_t)lrint(FULL_WEIGHT * (is_blended ? found->weights[i] / of_muscle : 1));
        text_add_bytes(&job->seen, (const char *)&found->nodes[i], sizeof(int64_t));
    }
    const double share = of_inert > 0 ? of_inert / (of_inert + of_muscle) : 0;
    const double inert = fmin(fmax(4 * share - 1.5, 0), 1);
    double gain, glow;
    ray_light(job->form, view, &found->hit, &gain, &glow);
    out->shows_inert |= inert > 0;
    out->lights[pixel] = (scene_light){(uint8_t)(255 * gain * (1 - inert)),
                                       (uint8_t)(255 * glow + gain * inert * RASTER_INERT_GREY)};
    job->is_hit[pixel] = true;
}

static myo_status cast_row(casting *job, const scene_panel *area, int j, myo_error *error)
{
    const scene *out = job->out;
    const scene_matter *matter = &job->request->matter;
    sighting *found = job->row;
    int64_t corners = 0;
    for (int i = 0; i < area->columns; i++) {
        double through_mm[3];
        for (int axis = 0; axis < 3; axis++)
            through_mm[axis] = area->origin_mm[axis] + out->pixel_mm * (i * area->view.right[axis] +
                                                                        j * area->view.up[axis]);
        found->pixel = j * out->columns + area->first_column + i;
        out->lights[found->pixel] = (scene_light){0, 255};
        if (!ray_cast(job->form, &area->view, through_mm, &found->hit))
            continue;
        find_corners_under(job, found);
        for (int k = 0; k < found->count; k++)
            job->row_nodes[corners++] = found->nodes[k];
        found++;
    }
    if (matter->find)
        TRY(matter->find(matter->context, job->row_nodes, corners, job->row_matter, error));
    const float *next = job->row_matter;
    for (const sighting *each = job->row; each < found; next += each++->count)
        fill_pixel(job, &area->view, each, next);
    return MYO_OK;
}

/* Pixels beside the outline get a soft, darker edge. */
static void soften_outline(const casting *job)
{
    const int columns = job->out->columns;
    for (int pixel = columns + 1; pixel < columns * (job->out->rows - 1) - 1; pixel++) {
        if (job->is_hit[pixel])
            continue;
        int hits = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++)
                hits += job->is_hit[pixel + j * columns + i];
        job->out->lights[pixel].glow = (uint8_t)(255 - 26 * hits);
    }
}

/* Colours go on under the white, so that they show no fringe when they are enlarged. */
static void bleed_colours(const casting *job)
{
    scene_blend *blends = job->out->blends;
    const int columns = job->out->columns, pixels = columns * job->out->rows;
    const int steps[] = {1, -1, columns, -columns};
    for (int pass = 0; pass < BLEED * COUNT_OF(steps); pass++) {
        const int step = steps[pass % COUNT_OF(steps)];
        for (int n = 0; n < pixels - abs(step); n++) {
            const int pixel = step > 0 ? n : pixels - 1 - n;
            if (blends[pixel].weights[0] == 0 && blends[pixel + step].weights[0] > 0)
                blends[pixel] = blends[pixel + step];
        }
    }
}

/* The place of a node in a table whose size is a power of two, or else where it belongs. */
static size_t slot_of(const int64_t *table, size_t size, int64_t node)
{
    size_t slot = hash_mix((uint64_t)node) & (size - 1);
    while (table[slot] >= 0 && table[slot] != node)
        slot = (slot + 1) & (size - 1);
    return slot;
}

static int by_index(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

/* Lists each node once, in the body's order, in which it is quickest to gather. */
static void list_nodes(const casting *job, int64_t *table, int32_t *entries, size_t size)
{
    scene *out = job->out;
    const int64_t *seen = (const int64_t *)text_string(&job->seen);
    memset(table, -1, sizeof *table * size);
    for (size_t i = 0; i < job->seen.length / sizeof *seen; i++) {
        int64_t *slot = &table[slot_of(table, size, seen[i])];
        if (*slot < 0)
            *slot = out->nodes[out->node_count++] = seen[i];
    }
    qsort(out->nodes, (size_t)out->node_count, sizeof *out->nodes, by_index);
    for (int i = 0; i < out->node_count; i++)
        entries[slot_of(table, size, out->nodes[i])] = i;
    for (scene_blend *each = out->blends; each < out->blends + (ptrdiff_t)out->columns * out->rows;
         each++)
        for (int i = 0; i < SCENE_CORNERS; i++)
            each->entries[i] =
                each->weights[i] > 0 ? entries[slot_of(table, size, seen[each->entries[i]])] : 0;
}

static myo_status cast_all(casting *job, myo_error *error)
{
    scene *out = job->out;
    for (int i = 0; i < out->panel_count; i++)
        for (int j = 0; j < out->rows; j++)
            TRY(cast_row(job, &out->panels[i], j, error));
    TRY(text_status(&job->seen, error));
    const size_t most =
        (size_t)lesser((int64_t)(job->seen.length / sizeof(int64_t)), job->request->nodes->count) +
        1;
    size_t size = 2;
    while (size < most + most / 4)
        size *= 2;
    out->nodes = malloc(sizeof *out->nodes * most);
    int64_t *table = malloc(sizeof *table * size);
    int32_t *entries = calloc(size, sizeof *entries);
    const bool has_memory = out->nodes && table && entries;
    if (has_memory) {
        list_nodes(job, table, entries, size);
        soften_outline(job);
        bleed_colours(job);
    }
    free(table);
    free(entries);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}

myo_status scene_cast(const scene_request *request, const relief *form, scene *out,
                      myo_error *error)
{
    lay_out(request, out);
    const size_t columns = (size_t)out->columns, pixels = columns * (size_t)out->rows;
    out->blends = calloc(pixels, sizeof *out->blends);
    out->lights = malloc(pixels * sizeof *out->lights);
    casting job = {request,
                   form,
                   out,
                   .is_hit = calloc(pixels, sizeof(bool)),
                   calloc(columns, sizeof(sighting)),
                   calloc(columns * SCENE_CORNERS, sizeof(int64_t)),
                   calloc(columns * SCENE_CORNERS, sizeof(float))};
    const myo_status status =
        out->blends && out->lights && job.is_hit && job.row && job.row_nodes && job.row_matter
            ? cast_all(&job, error)
            : FAIL_NO_MEMORY(error);
    text_free(&job.seen);
    free(job.is_hit);
    free(job.row);
    free(job.row_nodes);
    free(job.row_matter);
    return status;
}

bool scene_locate(const scene *self, const body *nodes, int panel_index, grid_node place,
                  double *column, double *row)
{
    const scene_panel *area = &self->panels[panel_index];
    double at_mm[3], seen_mm[3], apart_mm[3];
    position_of(&nodes->grid, place, at_mm);
    for (int axis = 0; axis < 3; axis++)
        apart_mm[axis] = at_mm[axis] - area->origin_mm[axis];
    *column = area->first_column + 0.5 + vector_dot(apart_mm, area->view.right) / self->pixel_mm;
    *row = 0.5 + vector_dot(apart_mm, area->view.up) / self->pixel_mm;
    if (!(*column >= 0 && *column < self->columns && *row >= 0 && *row < self->rows))
        return false;
    const scene_blend *blend = &self->blends[(int)*row * self->columns + (int)*column];
    if (blend->weights[0] == 0)
        return false;
    position_of(&nodes->grid, body_place_of(nodes, self->nodes[blend->entries[0]]), seen_mm);
    for (int axis = 0; axis < 3; axis++)
        apart_mm[axis] = at_mm[axis] - seen_mm[axis];
    const double near_mm = fmax(2 * nodes->grid.spacing_mm, 0.04 * self->rows * self->pixel_mm);
    return vector_dot(apart_mm, apart_mm) <= near_mm * near_mm;
}

void scene_free(scene *self)
{
    free(self->blends);
    free(self->lights);
    free(self->nodes);
    *self = (scene){0};
}
