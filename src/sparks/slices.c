#include "sparks/slices.h"

#include <math.h>
#include <string.h>

#include "base/bounds.h"

static int64_t kept_count(const mesh_axis *axis)
{
    return lesser(axis->count, SLICE_MOST_CELLS);
}

static int64_t kept_cell(const mesh_axis *axis, int64_t index)
{
    return (2 * index + 1) * axis->count / (2 * kept_count(axis));
}

const spark_plane *slices_plane(const spark_plan *plan)
{
    const double layer = plan->scan.through_nm[2] / plan->box.voxel_nm;
    const spark_plane *nearest = NULL;
    for (const spark_plane *each = plan->box.planes;
         each < plan->box.planes + plan->box.plane_count; each++)
        if (!nearest || fabs((double)each->layer - layer) < fabs((double)nearest->layer - layer))
            nearest = each;
    return nearest;
}

static int64_t cell_of_scan(const spark_plan *plan, int axis)
{
    return plan->mesh.axes[axis].cell_of[lesser(
        (int64_t)(plan->scan.through_nm[axis] / plan->box.voxel_nm), plan->box.voxels[axis] - 1)];
}

static void take_slice(const spark_fields *fields, int64_t step, slice_view view, species of,
                       float *values)
{
    const spark_plan *plan = fields->plan;
    const mesh_axis *x = &plan->mesh.axes[0], *other = &plan->mesh.axes[slice_axis(view)];
    const spark_plane *plane = slices_plane(plan);
    const int64_t across = plane ? plan->mesh.axes[2].cell_of[plane->layer - (of != SPECIES_S)]
                                 : cell_of_scan(plan, 2);
    for (int64_t j = 0; j < kept_count(other); j++) {
        const int64_t layer = view == SLICE_ALONG ? kept_cell(other, j) : across,
                      row = view == SLICE_ALONG ? cell_of_scan(plan, 1) : kept_cell(other, j);
        if (!range_holds(fields->layers, layer))
            continue;
        const double *from = fields_array(fields, step, layer, of) + row * fields->shape.pitch;
        for (int64_t i = 0; i < kept_count(x); i++) {
            const bool exists = plan->box.fractions[mesh_type_at(&plan->mesh, kept_cell(x, i), row,
                                                                 layer)][of == SPECIES_S] > 0;
            values[j * SLICE_MOST_CELLS + i] = exists ? (float)from[kept_cell(x, i)] : NAN;
        }
    }
}

myo_status slices_take(const spark_fields *fields, int64_t step, spark_slices *out,
                       myo_error *error)
{
    static const species shown[SLICE_SPECIES] = {SPECIES_C, SPECIES_S, SPECIES_FLUO};
    memset(out, 0, sizeof *out);
    for (slice_view view = 0; view < SLICE_VIEWS; view++)
        for (int i = 0; i < SLICE_SPECIES; i++)
            take_slice(fields, step, view, shown[i], out->values[view][i]);
    return ranks_fill_in(fields->ranks, out, sizeof *out, error);
}

/* A pixel's nearest kept cell, the one on its other side, and the share of that. */
typedef struct {
    int64_t near, far;
    double share;
} pixel_place;

static pixel_place place_of(const spark_plan *plan, int axis, int64_t pixel)
{
    const mesh_axis *cut = &plan->mesh.axes[axis];
    const double voxel =
        ((double)pixel + 0.5) * (double)plan->box.voxels[axis] / (double)slice_pixels(plan, axis);
    const int64_t near =
        (2 * (int64_t)cut->cell_of[(int64_t)voxel] + 1) * kept_count(cut) / (2 * cut->count);
    const double middle = mesh_middle(cut, kept_cell(cut, near));
    const int64_t far =
        voxel < middle ? greater(near - 1, 0) : lesser(near + 1, kept_count(cut) - 1);
    return (pixel_place){
        near, far,
        far == near ? 0
                    : fmin(1, (voxel - middle) / (mesh_middle(cut, kept_cell(cut, far)) - middle))};
}

static double between(double near, double far, double share)
{
    return isnan(far) ? near : near + share * (far - near);
}

void slices_draw(const spark_plan *plan, const spark_slices *self, slice_view view, int index,
                 float *pixels)
{
    const float *values = self->values[view][index];
    for (int64_t j = 0; j < slice_pixels(plan, slice_axis(view)); j++) {
        const pixel_place y = place_of(plan, slice_axis(view), j);
        const float *near = values + y.near * SLICE_MOST_CELLS,
                    *far = values + y.far * SLICE_MOST_CELLS;
        for (int64_t i = 0; i < slice_pixels(plan, 0); i++) {
            const pixel_place x = place_of(plan, 0, i);
            *pixels++ = (float)between(between(near[x.near], near[x.far], x.share),
                                       between(far[x.near], far[x.far], x.share), y.share);
        }
    }
}
