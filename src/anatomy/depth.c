#include "anatomy/depth.h"

#include <stdlib.h>

#include "anatomy/chambers.h"
#include "anatomy/landmarks.h"
#include "anatomy/walk.h"

typedef enum { SURFACE_LEFT, SURFACE_RIGHT, SURFACE_OUTER, SURFACE_NONE } surface;

/* Faces are numbered -x, +x, -y, +y, -z, +z. */
typedef struct {
    const body *nodes;
    chamber_map map;
    triple thinnest;        /* of a shape without a cavity */
    int32_t (*beyond)[6];   /* the node beyond each face, or -1 - its surface */
    float (*to_surface)[3]; /* from each node to the nearest face so far, in spacings */
    float *squares[3];      /* the squared distance to each surface */
    int32_t *queue;         /* a ring */
    bool *is_queued;
} wall_search;

/* The surface faces away within 60 degrees of `direction`, and so does this step of it. */
static bool faces_along(const chamber_map *map, grid_node cell, triple normal, triple direction)
{
    return triple_dot(normal, direction) > 0.2 &&
           triple_dot(chambers_normal_at(map, cell), direction) > 0.5;
}

static surface surface_of(const wall_search *work, grid_node outside, int face)
{
    const chamber_map *map = &work->map;
    const int axis = face / 2, sign = face % 2 ? 1 : -1;
    if (work->nodes->grid.size[axis] == 1)
        return SURFACE_NONE;
    const triple normal = triple_times(sign, triple_axis(axis));
    grid_node cell = chambers_cell_of(map, outside);
    for (int step = 0; step < 2 && chambers_kind_at(map, cell) == CHAMBER_MUSCLE; step++)
        cell.at[axis] += sign;
    const chamber_kind kind = chambers_kind_at(map, cell);
    if (kind == CHAMBER_LEFT || kind == CHAMBER_RIGHT)
        return kind == CHAMBER_LEFT ? SURFACE_LEFT : SURFACE_RIGHT;
    if (kind != CHAMBER_OUTSIDE)
        return SURFACE_NONE;
    if (!map->has_left)
        return faces_along(map, cell, normal, work->thinnest)                     ? SURFACE_OUTER
               : faces_along(map, cell, normal, triple_times(-1, work->thinnest)) ? SURFACE_LEFT
                                                                                  : SURFACE_NONE;
    /* The cut at the base belongs to neither surface, and nor does the lip of a cavity. */
    const triple from_cavity =
        triple_minus(triple_of_node(&work->nodes->grid, outside), map->left_centre);
    const triple cut = triple_times(triple_dot(from_cavity, map->upward) < 0 ? -1 : 1, map->upward);
    if (map->openings == 0 || (map->openings == 1 && triple_dot(cut, map->upward) < 0))
        return SURFACE_OUTER;
    if (faces_along(map, cell, normal, cut))
        return SURFACE_NONE;
    return chambers_faces_out(map, cell) ? SURFACE_OUTER : SURFACE_NONE;
}

static void link_nodes(wall_search *work)
{
    FOR_EACH_NODE (walk, work->nodes)
        for (int face = 0; face < 6; face++) {
            grid_node next = walk.place;
            next.at[face / 2] += face % 2 ? 1 : -1;
            const int64_t node = body_find(work->nodes, next);
            work->beyond[walk.node][face] =
                node >= 0 ? (int32_t)node : -1 - (int32_t)surface_of(work, next, face);
        }
}

/* Each node offers its nearest face to its neighbours (Danielsson 1980, Comput Graph Image Process
 * 14:227). The offers pass only through muscle, so none crosses a cavity. */
static void spread_from(wall_search *work, surface start)
{
    const int64_t count = work->nodes->count;
    float *squares = work->squares[start];
    int64_t head = 0, waiting = 0;
    for (int64_t node = 0; node < count; node++) {
        squares[node] = INFINITY;
        for (int face = 0; face < 6 && !work->is_queued[node]; face++)
            if (work->beyond[node][face] == -1 - (int)start) {
                triple_store_floats(triple_times(face % 2 ? 0.5 : -0.5, triple_axis(face / 2)),
                                    work->to_surface[node]);
                squares[node] = 0.25f;
                work->is_queued[node] = true;
                work->queue[waiting++] = (int32_t)node;
            }
    }
    for (; waiting > 0; waiting--, head = head + 1 < count ? head + 1 : 0) {
        const int32_t node = work->queue[head];
        const float *gap = work->to_surface[node];
        for (int face = 0; face < 6; face++) {
            const int32_t next = work->beyond[node][face];
            const float step = face % 2 ? -1 : 1;
            const float square = squares[node] + 2 * step * gap[face / 2] + 1;
            /* Gains under 0.1 % would only keep the front alive. */
            if (next < 0 || square >= 0.998f * squares[next])
                continue;
            squares[next] = square;
            for (int axis = 0; axis < 3; axis++)
                work->to_surface[next][axis] = gap[axis] + (axis == face / 2 ? step : 0);
            if (!work->is_queued[next])
                work->queue[(head + waiting++) % count] = next;
            work->is_queued[next] = true;
        }
        work->is_queued[node] = false;
    }
}

static void measure_wall(wall_search *work, float *depth)
{
    if (!work->map.has_left)
        work->thinnest = landmarks_thinnest(work->nodes);
    link_nodes(work);
    for (surface each = 0; each < SURFACE_NONE; each++)
        spread_from(work, each);
    for (int64_t node = 0; node < work->nodes->count; node++) {
        const float left = work->squares[SURFACE_LEFT][node];
        const float right = work->squares[SURFACE_RIGHT][node];
        const float inner = sqrtf(fminf(left, right));
        const float outer = sqrtf(fminf(work->squares[SURFACE_OUTER][node], fmaxf(left, right)));
        /* A loose piece may lack either surface, or both. */
        depth[node] = !isinf(inner) ? inner / (inner + outer) : isinf(outer) ? 0.5f : 1;
    }
}

myo_status depth_find(const body *nodes, triple upward, float *depth, myo_error *error)
{

    const size_t count = (size_t)nodes->count;
    wall_search work = {
        nodes,
        .beyond = calloc(count, sizeof *work.beyond),
        .to_surface = calloc(count, sizeof *work.to_surface),
        .squares = {calloc(count, sizeof(float)), calloc(count, sizeof(float)), depth},
        .queue = calloc(count, sizeof *work.queue),
        .is_queued = calloc(count, sizeof *work.is_queued)};
    const bool has_memory = work.beyond && work.to_surface && work.squares[0] && work.squares[1] &&
                            work.queue && work.is_queued;
    const myo_status status =
        has_memory ? chambers_find(nodes, upward, &work.map, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        measure_wall(&work, depth);
    chambers_free(&work.map);
    free(work.beyond);
    free(work.to_surface);
    free(work.squares[0]);
    free(work.squares[1]);
    free(work.queue);
    free(work.is_queued);
    return status;
}
