#include "sparks/mesh.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "lane/lane.h"

/* Finer than the microscope's spot along the line. */
static const double widest_nm = 300;

/* In voxels. What a source is for, the steep field around it, needs them. */
enum { SOURCE_REACH = 24 };

/* What an axis must resolve, by voxel. */
typedef struct {
    int64_t count;
    double *widest; /* of a cell that holds the voxel */
    bool *is_face;  /* a cell must begin with it */
} axis_needs;

static void limit_width(const axis_needs *needs, int64_t begin, int64_t end, int64_t width)
{
    for (int64_t i = greater(begin, 0); i < lesser(end, needs->count); i++)
        needs->widest[i] = fmin(needs->widest[i], (double)width);
}

/* All that leaves the cleft turns the corners of its rim. Fine grids resolve that, with cells of a
 * fifth of a site. */
static int64_t rim_width(const spark_geometry *box)
{
    return box->site_voxels >= 5 ? box->site_voxels / 5 : SPARK_MAX_VOXELS;
}

static void find_needs_across(const spark_geometry *box, int axis, const axis_needs *needs)
{
    const int64_t m = box->site_voxels, *size = box->footprint_size,
                  stride = axis == 0 ? 1 : size[0];
    for (const spark_plane *plane = box->planes; plane < box->planes + box->plane_count; plane++)
        for (int64_t site = 0; site < size[0] * size[1]; site++) {
            const int64_t at = axis == 0 ? site % size[0] : site / size[0];
            if (plane->footprint[site])
                limit_width(needs, at * m, (at + 1) * m, m);
            if (at > 0 && plane->footprint[site] != plane->footprint[site - stride]) {
                needs->is_face[at * m] = true;
                limit_width(needs, at * m - 1, at * m + 1, rim_width(box));
            }
        }
    for (const spark_ryr *ryr = box->ryrs; ryr < box->ryrs + box->ryr_count; ryr++)
        limit_width(needs, (axis == 0 ? ryr->x : ryr->y) * m,
                    ((axis == 0 ? ryr->x : ryr->y) + 1) * m, 1);
}

static void find_needs_along(const spark_geometry *box, const axis_needs *needs)
{
    for (const spark_plane *plane = box->planes; plane < box->planes + box->plane_count; plane++) {
        const int64_t low = plane_low_layer(box, plane), high = plane->layer + box->store_layers;
        limit_width(needs, low, high, box->site_voxels);
        limit_width(needs, plane->layer - 1, plane->layer + 1, 1);
        limit_width(needs, plane->layer - box->cleft_layers - 1, plane->layer, rim_width(box));
        if (plane > box->planes) {
            /* No cell may touch the walls of two planes. */
            const int64_t gap = plane[-1].layer + box->store_layers;
            limit_width(needs, gap, low, (low - gap) / 2);
        }
        needs->is_face[low] = needs->is_face[plane->layer - box->cleft_layers] =
            needs->is_face[high] = true;
    }
}

/* The widest cell that can begin with a voxel, going up or down, within so many. */
static int64_t fitting_width(const axis_needs *needs, int64_t from, int direction, int64_t room)
{
    int64_t width = 1;
    for (double most = needs->widest[from]; width < room; width++) {
        most = fmin(most, needs->widest[from + direction * width]);
        if ((double)(width + 1) > most + 1e-9)
            break;
    }
    return width < room && room < 2 * width ? room / 2 : width;
}

/* From both ends, the finer first, so that what is left over lies where the cells are coarsest. */
static void cut_stretch(const axis_needs *needs, int64_t begin, int64_t end)
{
    while (begin < end) {
        const int64_t low = fitting_width(needs, begin, 1, end - begin),
                      high = fitting_width(needs, end - 1, -1, end - begin);
        const bool takes_low =
            low < high || (low == high && needs->widest[begin] <= needs->widest[end - 1]);
        needs->is_face[takes_low ? begin += low : (end -= high)] = true;
    }
}

static void cut_axis(const axis_needs *needs, double growth)
{
    for (int64_t i = 1; i < needs->count; i++) {
        const int64_t back = needs->count - 1 - i;
        needs->widest[i] = fmin(needs->widest[i], needs->widest[i - 1] + (growth - 1));
        needs->widest[back] = fmin(needs->widest[back], needs->widest[back + 1] + (growth - 1));
    }
    needs->is_face[0] = needs->is_face[needs->count] = true;
    for (int64_t begin = 0, end = 1; end <= needs->count; end++)
        if (needs->is_face[end]) {
            cut_stretch(needs, begin, end);
            begin = end;
        }
}

static void list_cells(const axis_needs *needs, double voxel_nm, mesh_axis *out)
{
    for (int32_t voxel = 0; voxel < needs->count; voxel++) {
        if (needs->is_face[voxel])
            out->faces[out->count++] = voxel;
        out->cell_of[voxel] = (int32_t)out->count - 1;
    }
    out->faces[out->count] = (int32_t)needs->count;
    for (int64_t i = 1; i < out->count; i++) {
        const double apart_nm2 =
            (mesh_middle(out, i) - mesh_middle(out, i - 1)) * voxel_nm * voxel_nm;
        out->below[i] = 1 / (mesh_width(out, i) * apart_nm2);
        out->above[i - 1] = 1 / (mesh_width(out, i - 1) * apart_nm2);
    }
}

static myo_status make_axis(const spark_geometry *box, int axis, double growth,
                            const int64_t *source, mesh_axis *out, myo_error *error)
{
    const size_t room = (size_t)box->voxels[axis] + LANE_GROUP;
    const axis_needs needs = {box->voxels[axis], calloc(room, sizeof(double)),
                              calloc(room, sizeof(bool))};
    *out = (mesh_axis){0, calloc(room, sizeof(int32_t)), calloc(room, sizeof(int32_t)),
                       calloc(room, sizeof(double)), calloc(room, sizeof(double))};
    const bool has_memory =
        needs.widest && needs.is_face && out->faces && out->cell_of && out->below && out->above;
    if (has_memory) {
        for (int64_t i = 0; i < needs.count; i++)
            needs.widest[i] = growth > 1 ? fmax(1, widest_nm / box->voxel_nm) : 1;
        if (axis == 2)
            find_needs_along(box, &needs);
        else
            find_needs_across(box, axis, &needs);
        if (source)
            limit_width(&needs, source[axis] - SOURCE_REACH, source[axis] + SOURCE_REACH + 1, 1);
        cut_axis(&needs, growth);
        list_cells(&needs, box->voxel_nm, out);
    }
    free(needs.widest);
    free(needs.is_face);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}

static double open_share(double own, double other)
{
    return own > 0 ? fmin(own, other) / own : 0;
}

static void wall_in(const spark_mesh *self, const spark_plane *plane, int64_t index)
{
    const spark_geometry *box = self->box;
    const int32_t *faces = self->axes[2].faces;
    spark_layer *layer = &self->layers[index];
    layer->plane = (int32_t)(plane - box->planes);
    layer->type = (int32_t)plane_type_at(box, plane, faces[index]);
    for (compartment in = 0; in < COMPARTMENTS; in++) {
        const double own = box->fractions[layer->type][in], bulk = box->fractions[VOXEL_BULK][in];
        layer->walls[in] = (wall_shares){
            open_share(own, own), open_share(own, bulk), open_share(bulk, own),
            open_share(own, box->fractions[plane_type_at(box, plane, faces[index] - 1)][in]),
            open_share(own, box->fractions[plane_type_at(box, plane, faces[index + 1])][in])};
    }
}

static void make_layers(spark_mesh *self)
{
    const spark_geometry *box = self->box;
    const mesh_axis *z = &self->axes[2];
    for (int64_t i = 0; i < z->count; i++)
        self->layers[i] = (spark_layer){z->below[i], z->above[i], .plane = -1};
    for (const spark_plane *plane = box->planes; plane < box->planes + box->plane_count; plane++) {
        const int64_t low = greater(plane_low_layer(box, plane) - 1, 0),
                      high = lesser(plane->layer + box->store_layers, box->voxels[2] - 1);
        for (int64_t i = z->cell_of[low]; i <= z->cell_of[high]; i++)
            wall_in(self, plane, i);
    }
    for (int32_t i = 0; i < z->count; i++)
        if (self->layers[i].type != VOXEL_JSR || self->layers[i - 1].type == VOXEL_JSR)
            self->tiers[self->tier_count++] = i;
    self->tiers[self->tier_count] = (int32_t)z->count;
    for (int32_t i = 0; i < box->ryr_count; i++)
        self->ryr_places[i] = (ryr_place){self->axes[0].cell_of[box->ryrs[i].x * box->site_voxels],
                                          self->axes[1].cell_of[box->ryrs[i].y * box->site_voxels],
                                          z->cell_of[box->planes[box->ryrs[i].plane].layer]};
}

myo_status spark_mesh_make(const spark_geometry *box, double growth, const int64_t *source,
                           spark_mesh *out, myo_error *error)
{
    out->box = box;
    out->is_even = !(growth > 1);
    for (int axis = 0; axis < 3; axis++)
        TRY(make_axis(box, axis, growth, source, &out->axes[axis], error));
    out->layers = calloc((size_t)out->axes[2].count + 1, sizeof *out->layers);
    out->tiers = calloc((size_t)out->axes[2].count + 1, sizeof *out->tiers);
    out->ryr_places = calloc((size_t)box->ryr_count + 1, sizeof *out->ryr_places);
    if (!out->layers || !out->tiers || !out->ryr_places)
        return FAIL_NO_MEMORY(error);
    make_layers(out);
    return MYO_OK;
}

void spark_mesh_free(spark_mesh *self)
{
    for (mesh_axis *axis = self->axes; axis < self->axes + 3; axis++) {
        free(axis->faces);
        free(axis->cell_of);
        free(axis->below);
        free(axis->above);
    }
    free(self->layers);
    free(self->tiers);
    free(self->ryr_places);
}

team_range mesh_rank_tiers(const spark_mesh *self, int ranks, int index)
{
    return (team_range){self->tier_count * index / ranks, self->tier_count * (index + 1) / ranks};
}
