/* From an image's voxels to nodes along the world's axes. */
#include "anatomy/budget.h"
#include "anatomy/direction_sum.h"
#include "anatomy/sources.h"
#include "anatomy/walk.h"
#include "base/number.h"

typedef struct {
    const placed_image *labelled;
    const body *voxels;
    const myo_ranks *ranks;
    grid box;
    triple corner;
} resampling;

static triple index_of(const resampling *job, grid_node place)
{
    return placed_image_index(job->labelled,
                              triple_plus(job->corner, 1, triple_of_node(&job->box, place)));
}

static void tissue_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    const resampling *job = context;
    for (int64_t x = 0; x < job->box.size[0]; x++) {
        const triple index = index_of(job, (grid_node){{x, y, z}});
        is_tissue[x] = body_find(job->voxels, placed_image_nearest(job->labelled, index)) >= 0;
    }
}

/* The finest step, without the digits that a header's single precision adds. */
static double own_spacing(const placed_image *labelled)
{
    double finest = INFINITY;
    for (int i = 0; i < 3; i++)
        if (labelled->file.size[i] > 1)
            finest = fmin(finest, triple_length(labelled->steps[i]));
    char digits[32];
    (void)portable_snprintf(digits, sizeof digits, "%.6g",
                            isinf(finest) ? triple_length(labelled->steps[0]) : finest);
    return portable_strtod(digits, NULL);
}

/* The world's axis across an image that has one voxel along its own axis `flat`; or -1. */
static int axis_across(const placed_image *labelled, int flat)
{
    const triple normal = triple_unit(labelled->inverse[flat]);
    for (int axis = 0; axis < 3; axis++)
        if (fabs(normal.at[axis]) > 1 - 1e-9)
            return axis;
    return -1;
}

static myo_status lay_box(resampling *job, double spacing_mm, triple *extent, myo_error *error)
{
    const placed_image *labelled = job->labelled;
    triple low = {{INFINITY, INFINITY, INFINITY}}, high = triple_times(-1, low);
    for (int64_t index = 0; index < 2 * job->voxels->run_count; index++) {
        body_run run = body_run_at(job->voxels, index / 2);
        run.start.at[0] += index % 2 * (run.length - 1);
        const triple end = placed_image_point(labelled, TRIPLE_OF(run.start.at));
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = fmin(low.at[axis], end.at[axis]);
            high.at[axis] = fmax(high.at[axis], end.at[axis]);
        }
    }
    triple voxel = {{0}};
    bool is_flat[3] = {false};
    double count = (double)job->voxels->count;
    for (int i = 0; i < 3; i++) {
        if (labelled->file.size[i] > 1) {
            count /= triple_length(labelled->inverse[i]) * spacing_mm;
            for (int axis = 0; axis < 3; axis++)
                voxel.at[axis] += fabs(labelled->steps[i].at[axis]);
        } else if (axis_across(labelled, i) >= 0) {
            is_flat[axis_across(labelled, i)] = true;
        } else {
            return DOC_FAIL(labelled->key, error,
                            "names %.200s, a single slice that is oblique to the axes; save it "
                            "without its rotation",
                            doc_text(labelled->key));
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        const double width = is_flat[axis] ? spacing_mm : voxel.at[axis];
        job->corner.at[axis] = low.at[axis] - width / 2;
        extent->at[axis] = (is_flat[axis] ? 0 : high.at[axis] - low.at[axis]) + width;
    }
    return anatomy_budget_box(labelled->key, triple_times(1 / spacing_mm, *extent).at, spacing_mm,
                              count, job->ranks, &job->box, error);
}

/* f and -f are one fibre, so the tensors f f' are interpolated, among tissue voxels only. */
static void blend_directions(float (*directions)[3], const int64_t *voxels, const double *weights,
                             int64_t nearest, float *out)
{
    direction_sum sum = {0};
    for (int i = 0; i < 8; i++)
        if (voxels[i] >= 0)
            direction_sum_add(&sum, weights[i], TRIPLE_OF(directions[voxels[i]]));
    const triple blend = direction_sum_main(sum);
    const double sign = triple_dot(blend, TRIPLE_OF(directions[nearest])) < 0 ? -1 : 1;
    triple_store_floats(triple_times(sign, blend), out);
}

static void sample_node(const resampling *job, const anatomy *in, node_walk walk, anatomy *out)
{
    const triple index = index_of(job, walk.place);
    const int64_t nearest = body_find(job->voxels, placed_image_nearest(job->labelled, index));
    out->labels[walk.node] = in->labels[nearest];
    if (!in->fibres && !in->sheets && !in->depth)
        return;
    const lattice_cell cell = lattice_cell_around(index);
    int64_t voxels[8];
    double total = 0, depth = 0;
    for (int i = 0; i < 8; i++) {
        voxels[i] =
            cell.weights[i] > 1e-4 ? body_find(job->voxels, lattice_corner(cell.low, i)) : -1;
        if (voxels[i] >= 0 && in->depth)
            total += cell.weights[i], depth += cell.weights[i] * in->depth[voxels[i]];
    }
    if (in->depth)
        out->depth[walk.node] = (float)(depth / total);
    if (in->fibres)
        blend_directions(in->fibres, voxels, cell.weights, nearest, out->fibres[walk.node]);
    if (in->sheets)
        blend_directions(in->sheets, voxels, cell.weights, nearest, out->sheets[walk.node]);
}

myo_status anatomy_resample(const placed_image *labelled, const body *voxels, const anatomy *in,
                            double spacing_mm, body *nodes, anatomy *out, myo_error *error)
{
    if (spacing_mm == 0)
        spacing_mm = own_spacing(labelled);
    if (!(spacing_mm >= 1e-4 && spacing_mm <= 1000))
        return DOC_FAIL(labelled->key, error,
                        "names %.200s, whose voxels are %g mm; check the units",
                        doc_text(labelled->key), spacing_mm);
    resampling job = {labelled, voxels, out->ranks};
    triple extent;
    TRY(lay_box(&job, spacing_mm, &extent, error));
    TRY(body_build_together(job.box, tissue_row, &job, out->ranks, nodes, error));
    TRY(anatomy_budget_nodes(labelled->key, spacing_mm, (double)nodes->count, out->ranks, error));
    TRY(anatomy_allocate(out, nodes->count, in->fibres, in->sheets, in->depth, error));
    /* Before the trim, so that each node meets the very voxel that made it tissue. */
    FOR_NODES_IN (walk, nodes, anatomy_own_nodes(out, nodes->count))
        sample_node(&job, in, walk, out);
    return anatomy_trim(labelled->key, job.corner, extent, nodes, out, error);
}
