#include "tissue/portrait.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "grid/vector.h"

enum { THINNEST_SOLID = 8 }; /* nodes */

/* Columns and rows, by grain and scene. Those for print have pixels to spare on the page. */
static const double most_pixels[][PORTRAIT_SCENES][2] = {
    [PORTRAIT_FOR_MOVIE] = {{620, 262}, {340, 300}},
    [PORTRAIT_FOR_PRINT] = {{1490, 630}, {800, 706}}};

/* A coarse body has no detail to fill them, and gets a share that grows with its longest side. */
static const double side_for_most_pixels = 90, least_pixel_share = 0.4;

typedef struct {
    double left[3], up[3], front[3], centre_mm[3];
    bool knows_front;
} posture;

bool portrait_suits(const geometry *tissue)
{
    if (body_is_box(&tissue->body))
        return false;
    const int64_t *size = tissue->body.grid.size;
    return size[0] >= THINNEST_SOLID && size[1] >= THINNEST_SOLID && size[2] >= THINNEST_SOLID;
}

/* Returns false, and leaves it, if it has no length. */
static bool normalise(double way[3])
{
    const double length = sqrt(vector_dot(way, way));
    for (int axis = 0; axis < 3 && length > 1e-9; axis++)
        way[axis] /= length;
    return length > 1e-9;
}

void portrait_long_axis(const geometry *tissue, double up[3])
{
    for (int axis = 0; axis < 3; axis++)
        up[axis] = tissue->anatomy.base_mm[axis] - tissue->anatomy.apex_mm[axis];
    if (!normalise(up))
        memcpy(up, (double[]){0, 0, 1}, 3 * sizeof *up);
}

static posture posture_of(const geometry *tissue)
{
    const anatomy *parts = &tissue->anatomy;
    posture out;
    portrait_long_axis(tissue, out.up);
    vector_cross(parts->to_left, out.up, out.front);
    out.knows_front = normalise(out.front);
    if (!out.knows_front) {
        const bool is_along_x = fabs(out.up[0]) > 0.9;
        vector_cross((double[]){!is_along_x, is_along_x, 0}, out.up, out.front);
        normalise(out.front);
    }
    vector_cross(out.up, out.front, out.left);
    const bool has_axis = vector_dot(parts->base_mm, out.up) > vector_dot(parts->apex_mm, out.up);
    for (int axis = 0; axis < 3; axis++)
        out.centre_mm[axis] = has_axis ? (parts->apex_mm[axis] + parts->base_mm[axis]) / 2
                                       : grid_length_mm(&tissue->body.grid, axis) / 2;
    return out;
}

/* From so many degrees round to the heart's left, and so many above. Any cut is the frontal one. */
static scene_view view_from(const posture *heart, const char *label, double round_degrees,
                            double above_degrees, scene_style style)
{
    const double turn = round_degrees * M_PI / 180, tilt = above_degrees * M_PI / 180;
    scene_view view = {label, .style = style};
    for (int axis = 0; axis < 3; axis++) {
        const double level = cos(turn) * heart->front[axis] + sin(turn) * heart->left[axis];
        view.right[axis] = cos(turn) * heart->left[axis] - sin(turn) * heart->front[axis];
        view.up[axis] = cos(tilt) * heart->up[axis] - sin(tilt) * level;
        view.cut_mm[axis] = heart->centre_mm[axis];
        view.cut_normal[axis] = heart->front[axis];
    }
    return view;
}

static scene_request request_of(const geometry *tissue, portrait_grain grain, int which)
{
    const posture heart = posture_of(tissue);
    const int64_t *size = tissue->body.grid.size;
    const double side = (double)greater(size[0], greater(size[1], size[2]));
    const double share = fmin(fmax(side / side_for_most_pixels, least_pixel_share), 1);
    scene_request request = {&tissue->body, .most_columns = share * most_pixels[grain][which][0],
                             .most_rows = share * most_pixels[grain][which][1]};
    scene_view *views = request.views;
    if (which == PORTRAIT_SURFACE) {
        views[0] = view_from(&heart, heart.knows_front ? "Front" : "One side", 0, 16, SCENE_WHOLE);
        views[1] =
            view_from(&heart, heart.knows_front ? "Back" : "The other", 180, 16, SCENE_WHOLE);
        views[2] = view_from(&heart, "Cut open", 14, 16, SCENE_OPENED);
        request.view_count = 3;
        return request;
    }
    views[0] = view_from(&heart, "Long axis", 0, 0, SCENE_SLICE);
    views[1] = view_from(&heart, "Short axis", 0, -90, SCENE_SLICE);
    vector_cross(views[1].right, views[1].up, views[1].cut_normal);
    request.view_count = 2;
    return request;
}

double portrait_bytes(const geometry *tissue, int frame_count)
{
    double bytes = relief_bytes(&tissue->body.grid);
    for (int which = 0; which < PORTRAIT_SCENES; which++) {
        const scene_request movie = request_of(tissue, PORTRAIT_FOR_MOVIE, which);
        const scene_request print = request_of(tissue, PORTRAIT_FOR_PRINT, which);
        bytes += scene_bytes(&movie) + scene_bytes(&print) + scene_most_nodes(&movie) * frame_count;
    }
    return bytes;
}

static myo_status find_matter(const void *facts, const int64_t *nodes, int64_t count, float *values,
                              myo_error *error)
{
    return facts_ask(facts, FACT_MATTER, nodes, count, values, error);
}

static myo_status cast_scenes(const node_facts *facts, portrait_grain grain, relief *form,
                              portrait *out, myo_error *error)
{
    const geometry *tissue = facts->tissue;
    TRY(relief_make(&tissue->body, form, error));
    for (int which = 0; which < PORTRAIT_SCENES; which++) {
        scene_request request = request_of(tissue, grain, which);
        request.matter = (scene_matter){tissue->matter ? find_matter : NULL, facts};
        TRY(scene_cast(&request, form, &out->scenes[which], error));
        out->node_count += out->scenes[which].node_count;
    }
    out->nodes = malloc(sizeof *out->nodes * ((size_t)out->node_count + 1));
    if (!out->nodes)
        return FAIL_NO_MEMORY(error);
    for (int which = 0; which < PORTRAIT_SCENES; which++)
        memcpy(out->nodes + portrait_first(out, which), out->scenes[which].nodes,
               sizeof *out->nodes * (size_t)out->scenes[which].node_count);
    return MYO_OK;
}

myo_status portrait_make(const node_facts *facts, portrait_grain grain, portrait *out,
                         myo_error *error)
{
    relief form = {0};
    *out = (portrait){0};
    const myo_status status = cast_scenes(facts, grain, &form, out, error);
    relief_free(&form);
    return status;
}

void portrait_free(portrait *self)
{
    for (int which = 0; which < PORTRAIT_SCENES; which++)
        scene_free(&self->scenes[which]);
    free(self->nodes);
    *self = (portrait){0};
}
