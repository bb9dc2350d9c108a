#include "report/scene.h"

#include <math.h>
#include <stdlib.h>

#include "grid/vector.h"
#include "report/raster.h"
#include "report/ray.h"
#include "report/scale.h"

enum { FULL_WEIGHT = 65535, BLEED = 2, DEEPEST_SEARCH = 6 };

static const double margin_share = 0.04; /* of a view's size, on each side */
/* Pixels that are wider than this share of the spacing take the nearest node alone. */
static const double widest_blended = 0.75;

typedef struct {
    const scene_request *request;
    const relief *form;
    scene *out;
    int32_t *entry_of; /* for each node: 1 + its place in the list, or 0 */
    bool *is_hit;      /* for each pixel */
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

/* The muscle at the corners of the cell around a point. */
typedef struct {
    int64_t nodes[SCENE_CORNERS];
    double weights[SCENE_CORNERS], muscle, inert;
    int count;
} corners;

static corners corners_around(const scene_request *request, const double at_mm[3])
{
    const grid *box = &request->nodes->grid;
    corners found = {0};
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
        const int64_t node = weight > 0 ? body_find(request->nodes, at) : -1;
        if (node < 0)
            continue;
        if (request->is_inert && request->is_inert[node]) {
            found.inert += weight;
            continue;
        }
        int rank = found.count++;
        for (; rank > 0 && found.weights[rank - 1] < weight; rank--) {
            found.nodes[rank] = found.nodes[rank - 1];
            found.weights[rank] = found.weights[rank - 1];
        }
        found.nodes[rank] = node;
        found.weights[rank] = weight;
        found.muscle += weight;
    }
    return found;
}

/* The smooth surface may pass a little outside the nodes, so the search goes inwards. */
static corners corners_under(const casting *job, const ray_hit *hit)
{
    double inward[3] = {0}, at_mm[3];
    const double h_mm = job->request->nodes->grid.spacing_mm;
    corners found = {0};
    for (int depth = !hit->is_on_cut; depth < DEEPEST_SEARCH; depth++) {
        if (depth == 1)
            relief_normal(job->form, hit->at_mm, inward);
        const double depth_mm = depth <= 1 ? 0.5 * h_mm : (depth - 1) * job->form->cell_mm;
        for (int axis = 0; axis < 3; axis++)
            at_mm[axis] = hit->at_mm[axis] - depth_mm * inward[axis];
        found = corners_around(job->request, at_mm);
        if (found.muscle + found.inert > 0)
            break;
    }
    return found;
}

static void fill_pixel(const casting *job, const scene_view *view, const ray_hit *hit, int pixel)
{
    scene *out = job->out;
    corners found = corners_under(job, hit);
    const bool is_blended = out->pixel_mm < widest_blended * job->request->nodes->grid.spacing_mm;
    for (int i = 0; i < found.count && (i == 0 || is_blended); i++) {
        int32_t *entry = &job->entry_of[found.nodes[i]];
        if (*entry == 0)
            *entry = ++out->node_count;
        out->blends[pixel].entries[i] = *entry - 1;
        out->blends[pixel].weights[i] =
            (uint16_t)lrint(FULL_WEIGHT * (is_blended ? found.weights[i] / found.muscle : 1));
    }
    const double share = found.inert > 0 ? found.inert / (found.inert + found.muscle) : 0;
    const double inert = fmin(fmax(4 * share - 1.5, 0), 1);
    double gain, glow;
    ray_light(job->form, view, hit, &gain, &glow);
    out->shows_inert |= inert > 0;
    out->lights[pixel] = (scene_light){(uint8_t)(255 * gain * (1 - inert)),
                                       (uint8_t)(255 * glow + gain * inert * RASTER_INERT_GREY)};
    job->is_hit[pixel] = true;
}

static void cast_panel(const casting *job, const scene_panel *area)
{
    const scene *out = job->out;
    for (int j = 0; j < out->rows; j++) {
        for (int i = 0; i < area->columns; i++) {
            const int pixel = j * out->columns + area->first_column + i;
            double through_mm[3];
            for (int axis = 0; axis < 3; axis++)
                through_mm[axis] =
                    area->origin_mm[axis] +
                    out->pixel_mm * (i * area->view.right[axis] + j * area->view.up[axis]);
            ray_hit hit;
            if (ray_cast(job->form, &area->view, through_mm, &hit))
                fill_pixel(job, &area->view, &hit, pixel);
            else
                out->lights[pixel] = (scene_light){0, 255};
        }
    }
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

/* Puts the list in the body's order, in which it is quickest to gather. */
static bool list_nodes(const casting *job)
{
    scene *out = job->out;
    out->nodes = malloc(sizeof *out->nodes * ((size_t)out->node_count + 1));
    int32_t *sorted = calloc((size_t)out->node_count + 1, sizeof *sorted);
    const bool has_memory = out->nodes && sorted;
    int32_t listed = 0;
    for (int64_t node = 0; has_memory && node < job->request->nodes->count; node++) {
        if (job->entry_of[node] > 0) {
            sorted[job->entry_of[node] - 1] = listed;
            out->nodes[listed++] = node;
        }
    }
    for (int pixel = 0; has_memory && pixel < out->columns * out->rows; pixel++)
        for (int i = 0; i < SCENE_CORNERS && out->blends[pixel].weights[i] > 0; i++)
            out->blends[pixel].entries[i] = sorted[out->blends[pixel].entries[i]];
    free(sorted);
    return has_memory;
}

myo_status scene_cast(const scene_request *request, const relief *form, scene *out,
                      myo_error *error)
{
    lay_out(request, out);
    const size_t pixels = (size_t)out->columns * (size_t)out->rows;
    out->blends = calloc(pixels, sizeof *out->blends);
    out->lights = malloc(pixels * sizeof *out->lights);
    const casting job = {request, form, out, calloc((size_t)request->nodes->count, sizeof(int32_t)),
                         calloc(pixels, sizeof(bool))};
    bool has_memory = out->blends && out->lights && job.entry_of && job.is_hit;
    if (has_memory) {
        for (int i = 0; i < out->panel_count; i++)
            cast_panel(&job, &out->panels[i]);
        soften_outline(&job);
        bleed_colours(&job);
        has_memory = list_nodes(&job);
    }
    free(job.entry_of);
    free(job.is_hit);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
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
