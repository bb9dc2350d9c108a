#include "tissue/places.h"

#include <math.h>

#include "base/bounds.h"
#include "tissue/geometry.h"

/* A node whose depth is on a limit is inside, whichever way rounding went. */
static const double depth_margin = 1e-6;

bool place_is_only_shape(const tissue_place *self)
{
    return self->label_count == 0 && !self->has_depth && self->surface == SURFACE_ANY;
}

/* Whether the depth changes by `slope` in each spacing along some line through the tissue. Lines of
 * some length are needed, as the depth is level on the steps of a ragged surface. */
static bool has_slope(const geometry *tissue, int64_t node, grid_node at, double slope)
{

    const float *depth = tissue->anatomy.depth;
    for (int64_t i = 0; i < 27; i++) {
        const int64_t x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        const double stride = sqrt((double)(x * x + y * y + z * z));
        for (int k = 1; stride > 0 && k <= PLACE_SURFACE_REACH; k++) {
            const int64_t other = body_find(
                &tissue->body, (grid_node){{at.at[0] + k * x, at.at[1] + k * y, at.at[2] + k * z}});
            if (other < 0)
                break;
            if (fabsf(depth[other] - depth[node]) >= slope * k * stride)
                return true;
        }
    }
    return false;
}

/* A node on a surface has a face in the open. So have those where the wall was cut, as at the base,
 * but they lie more than about a spacing from the surface, by the slope of the depth. */
static bool is_on_surface(const geometry *tissue, wall_surface surface, int64_t node, grid_node at)
{
    const float *depth = tissue->anatomy.depth;
    const int through = anatomy_depth_axis(&tissue->body.grid);
    if (!tissue->has_anatomy)
        return at.at[through] ==
               (surface == SURFACE_ENDO ? 0 : tissue->body.grid.size[through] - 1);
    const double below_surface = surface == SURFACE_ENDO ? depth[node] : 1 - depth[node];
    if (below_surface > 0.5 + depth_margin)
        return false;
    bool is_open = false;
    for (int axis = 0; axis < 3; axis++) {
        int open_faces = 0;
        for (int side = -1; tissue->body.grid.size[axis] > 1 && side <= 1; side += 2) {
            grid_node beside = at;
            beside.at[axis] += side;
            open_faces += body_find(&tissue->body, beside) < 0;
        }
        if (open_faces == 2)
            return true;
        is_open |= open_faces > 0;
    }
    return is_open && has_slope(tissue, node, at, below_surface / 1.4);
}

static bool holds_at(const tissue_place *self, const geometry *tissue, int64_t node, grid_node at)
{
    const anatomy *parts = &tissue->anatomy;
    bool has_label = self->label_count == 0;
    for (int i = 0; !has_label && i < self->label_count; i++)
        has_label = parts->labels[node] == self->labels[i];
    if (self->has_depth && (parts->depth[node] < self->depth[0] - depth_margin ||
                            parts->depth[node] > self->depth[1] + depth_margin))
        return false;
    return has_label && shape_contains(&self->form, &tissue->body.grid, at) &&
           (self->surface == SURFACE_ANY || is_on_surface(tissue, self->surface, node, at));
}

bool place_holds(const tissue_place *self, const geometry *tissue, int64_t node)
{
    return holds_at(self, tissue, node, body_place_of(&tissue->body, node));
}

/* Moves to just before the next stretch of a run that lies in the shape's block. */
static bool enter_next_run(place_walk *walk)
{
    const body *nodes = &walk->tissue->body;
    const int64_t *low = walk->where->form.block.low, *high = walk->where->form.block.high;
    const team_range own = walk->tissue->part.own;
    if (walk->next_run == 0)
        walk->next_run = body_run_of(nodes, own.begin);
    while (walk->next_run < nodes->run_count) {
        const body_run run = body_run_within(nodes, walk->next_run++, own.begin, own.end);
        const int64_t *start = run.start.at;
        const int64_t from = greater(start[0], low[0]);
        const int64_t end = lesser(start[0] + run.length, high[0] + 1);
        if (start[2] > high[2] || run.length == 0)
            break;
        if (from >= end || start[1] < low[1] || start[1] > high[1] || start[2] < low[2])
            continue;
        walk->node = run.first + from - start[0] - 1;
        walk->at = (grid_node){{from - 1, start[1], start[2]}};
        walk->left_in_run = end - from;
        return true;
    }
    return false;
}

bool place_next(place_walk *walk)
{
    while (walk->left_in_run > 0 || enter_next_run(walk)) {
        walk->left_in_run--;
        walk->node++;
        walk->at.at[0]++;
        if (holds_at(walk->where, walk->tissue, walk->node, walk->at))
            return true;
    }
    return false;
}
