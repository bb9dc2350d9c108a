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

/* A node on a surface has a face in the open. So have those where the wall was cut, as at the base,
 * but they lie more than about a spacing from the surface, by the slope of the depth. */
static bool is_on_surface(const geometry *tissue, wall_surface surface, int64_t node, grid_node at)
{
    const float *depth = tissue->anatomy.depth;
    if (!tissue->has_anatomy)
        return depth[node] == depth[surface == SURFACE_ENDO ? 0 : tissue->body.count - 1];
    const double below_surface = surface == SURFACE_ENDO ? depth[node] : 1 - depth[node];
    if (below_surface > 0.5 + depth_margin)
        return false;
    bool is_open = false;
    double squared_slope = 0;
    for (int axis = 0; axis < 3; axis++) {
        double slope = 0;
        int open_faces = 0;
        for (int side = -1; tissue->body.grid.size[axis] > 1 && side <= 1; side += 2) {
            grid_node beside = at;
            beside.at[axis] += side;
            const int64_t other = body_find(&tissue->body, beside);
            open_faces += other < 0;
            slope = other < 0 ? slope : fmax(slope, fabsf(depth[other] - depth[node]));
        }
        is_open |= open_faces > 0;
        squared_slope += open_faces == 2 ? 1 : slope * slope;
    }
    return is_open && below_surface <= 1.4 * sqrt(squared_slope);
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
    while (walk->next_run < nodes->run_count) {
        const body_run run = body_run_at(nodes, walk->next_run++);
        const int64_t *start = run.start.at;
        const int64_t from = greater(start[0], low[0]);
        const int64_t end = lesser(start[0] + run.length, high[0] + 1);
        if (start[2] > high[2])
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
