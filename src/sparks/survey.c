#include "sparks/survey.h"

#include <stdlib.h>

#include "base/bounds.h"

/* A look at the fields that leaves `width` sums for each layer. */
typedef struct look look;

struct look {
    const spark_fields *fields;
    int64_t step, width;
    void (*sum_layer)(const look *self, int64_t layer, double *sums);
    double *weights[3]; /* of the microscope */
    double *sums;
};

static void look_at_share(const team_member *member, void *context)
{
    const look *self = context;
    const team_range layers = self->fields->layers, own = team_share(member, range_length(layers));
    for (int64_t layer = layers.begin + own.begin; layer < layers.begin + own.end; layer++)
        self->sum_layer(self, layer, self->sums + layer * self->width);
}

/* The caller frees the sums. */
static myo_status take_look(look *self, int threads, myo_error *error)
{
    const size_t count = (size_t)(self->fields->plan->mesh.axes[2].count * self->width);
    if (!(self->sums = calloc(count, sizeof *self->sums)))
        return FAIL_NO_MEMORY(error);
    team_run(threads, look_at_share, self);
    return ranks_fill_in(self->fields->ranks, self->sums, sizeof *self->sums * count, error);
}

/* NULL if the layer is all bulk. */
static const double *footprint_of(const spark_fields *fields, int64_t layer)
{
    const spark_layer *own = &fields->plan->mesh.layers[layer];
    return own->type == VOXEL_BULK ? NULL
                                   : fields->footprints + (own->plane - fields->planes.begin) *
                                                              fields->shape.array_stride;
}

/* By type: the number of voxels, and each species summed over them. */
enum { VOXEL_COUNT = SPECIES, TYPE_SUMS };

static void sum_species(const look *self, int64_t layer, double *sums)
{
    const spark_fields *fields = self->fields;
    const mesh_axis *axes = fields->plan->mesh.axes;
    const double *footprint = footprint_of(fields, layer), *arrays[SPECIES];
    for (int of = 0; of < SPECIES; of++)
        arrays[of] = fields_array(fields, self->step, layer, of);
    for (int64_t row = 0; row < fields->shape.rows; row++)
        for (int inside = 0; inside <= (footprint != NULL); inside++) {
            double in_row[TYPE_SUMS] = {0},
                   *of_type =
                       sums +
                       (inside ? fields->plan->mesh.layers[layer].type * (int64_t)TYPE_SUMS : 0);
            for (int64_t column = 0, at = row * fields->shape.pitch; column < fields->shape.columns;
                 column++, at++) {
                const double width =
                    footprint && (footprint[at] > 0) != inside ? 0 : mesh_width(&axes[0], column);
                for (int of = 0; of < SPECIES; of++)
                    in_row[of] += width * arrays[of][at];
                in_row[VOXEL_COUNT] += width;
            }
            for (int i = 0; i < TYPE_SUMS; i++)
                of_type[i] += in_row[i] * mesh_width(&axes[1], row) * mesh_width(&axes[2], layer);
        }
}

myo_status survey_box(const spark_fields *fields, int64_t step, int threads,
                      double values[BOX_VALUES], myo_error *error)
{
    const spark_plan *plan = fields->plan;
    look job = {fields, step, (int64_t)VOXEL_TYPES * TYPE_SUMS, sum_species};
    const myo_status status = take_look(&job, threads, error);
    double sums[VOXEL_TYPES][TYPE_SUMS] = {{0}}, total = 0;
    for (int64_t i = 0; status == MYO_OK && i < plan->mesh.axes[2].count * job.width; i++)
        sums[i / TYPE_SUMS % VOXEL_TYPES][i % TYPE_SUMS] += job.sums[i];
    free(job.sums);
    for (voxel_type type = 0; type < VOXEL_TYPES; type++)
        for (int of = 0; of < SPECIES; of++)
            total += plan->box.fractions[type][compartment_of(of, type)] * sums[type][of];
    const struct {
        voxel_type type;
        species of;
        double rest_uM; /* stands where there is no such voxel */
    } means[] = {[MEAN_S_JSR] = {VOXEL_JSR, SPECIES_S, plan->p.s0},
                 [MEAN_Q_JSR] = {VOXEL_JSR, SPECIES_FIXED,
                                 buffer_at_rest(&plan->p.buffers[BUFFER_CSQN], plan->p.s0)},
                 [MEAN_C_CLEFT] = {VOXEL_CLEFT, SPECIES_C, plan->p.c0},
                 [MEAN_C_BULK] = {VOXEL_BULK, SPECIES_C, plan->p.c0},
                 [MEAN_S_BULK] = {VOXEL_BULK, SPECIES_S, plan->p.s0}};
    for (int i = 0; i < COUNT_OF(means); i++) {
        const double *own = sums[means[i].type];
        values[i] = own[VOXEL_COUNT] > 0 ? own[means[i].of] / own[VOXEL_COUNT] : means[i].rest_uM;
    }
    values[TOTAL_CALCIUM] = total * plan->box.voxel_nm * plan->box.voxel_nm * plan->box.voxel_nm;
    return status;
}

/* For a line along z, a layer has one dye_sum. For one along x, it has one for each column. */
static void sum_dye(const look *self, int64_t layer, double *sums)
{
    const spark_fields *fields = self->fields;
    const spark_plan *plan = fields->plan;
    const double *footprint = footprint_of(fields, layer),
                 *dye = fields_array(fields, self->step, layer, SPECIES_FLUO);
    const double rest_uM = buffer_at_rest(&plan->p.buffers[BUFFER_FLUO], plan->p.c0),
                 inside = plan->box.fractions[plan->mesh.layers[layer].type][IN_CYTOSOL];
    const bool is_along_x = self->width > 2;
    dye_sum *line = (dye_sum *)sums;
    for (int64_t row = 0; row < fields->shape.rows; row++)
        for (int64_t column = 0, at = row * fields->shape.pitch;
             self->weights[1][row] > 0 && column < fields->shape.columns; column++, at++) {
            const double weight =
                self->weights[1][row] *
                (is_along_x ? self->weights[2][layer] : self->weights[0][column]) *
                (footprint && footprint[at] > 0 ? inside : 1);
            line[is_along_x ? column : 0].excess += weight * (dye[at] - rest_uM);
            line[is_along_x ? column : 0].weight += weight;
        }
}

/* Leaves the line at the start of the sums. The caller frees those, and the first weights. */
static myo_status look_along(look *job, int axis, const double through_nm[3], int threads,
                             myo_error *error)
{
    const spark_plan *plan = job->fields->plan;
    const mesh_axis *axes = plan->mesh.axes;
    job->sum_layer = sum_dye;
    job->width = axis == 0 ? 2 * (axes[0].count + 1) : 2;
    double *weights =
        calloc((size_t)(axes[0].count + axes[1].count + axes[2].count), sizeof *weights);
    if (!weights)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < 3; weights += axes[i++].count)
        microscope_weights(plan, i, through_nm[i], job->weights[i] = weights);
    TRY(take_look(job, threads, error));
    for (int64_t i = job->width; axis == 0 && i < job->width * axes[2].count; i++)
        job->sums[i % job->width] += job->sums[i];
    return MYO_OK;
}

myo_status survey_line(const spark_fields *fields, int64_t step, int threads, line_scan *scan,
                       myo_error *error)
{
    look job = {fields, step};
    const myo_status status =
        look_along(&job, fields->plan->scan.axis, fields->plan->scan.through_nm, threads, error);
    if (status == MYO_OK)
        line_scan_add(scan, (const dye_sum *)job.sums);
    free(job.weights[0]);
    free(job.sums);
    return status;
}

/* Along one axis: a voxel's own cell and its two neighbours, weighted for the parabola that has
 * their means. At the box the cell is its own mirror image. */
typedef struct {
    int64_t cells[3];
    double weights[3];
} axis_blend;

static axis_blend blend_along(const mesh_axis *axis, int64_t voxel)
{
    const int64_t own = axis->cell_of[voxel];
    axis_blend made = {{own, greater(own - 1, 0), lesser(own + 1, axis->count - 1)}, {1}};
    const double width = mesh_width(axis, own), low = mesh_width(axis, made.cells[1]),
                 high = mesh_width(axis, made.cells[2]);
    const double x = (double)voxel + 0.5 - mesh_middle(axis, own),
                 square = x * x + (1 - width * width) / 12;
    const double x_low = -(width + low) / 2,
                 square_low = x_low * x_low + (low * low - width * width) / 12;
    const double x_high = (width + high) / 2,
                 square_high = x_high * x_high + (high * high - width * width) / 12;
    const double determinant = x_low * square_high - x_high * square_low;
    made.weights[1] = (x * square_high - x_high * square) / determinant;
    made.weights[2] = (x_low * square - x * square_low) / determinant;
    made.weights[0] = 1 - made.weights[1] - made.weights[2];
    return made;
}

static myo_status interpolate(const spark_fields *fields, int64_t step, const int64_t voxel[3],
                              double values[SPECIES], myo_error *error)
{
    enum { AROUND = 27 };
    const spark_mesh *mesh = &fields->plan->mesh;
    const axis_blend x = blend_along(&mesh->axes[0], voxel[0]),
                     y = blend_along(&mesh->axes[1], voxel[1]),
                     z = blend_along(&mesh->axes[2], voxel[2]);
    double found[AROUND][SPECIES] = {{0}};
    for (int i = 0; i < AROUND; i++)
        for (int of = 0; range_holds(fields->layers, z.cells[i / 9]) && of < SPECIES; of++)
            found[i][of] =
                fields_array(fields, step, z.cells[i / 9],
                             of)[y.cells[i / 3 % 3] * fields->shape.pitch + x.cells[i % 3]];
    TRY(ranks_fill_in(fields->ranks, found, sizeof found, error));
    const voxel_type type = mesh_type_at(mesh, x.cells[0], y.cells[0], z.cells[0]);
    for (int of = 0; of < SPECIES; of++) {
        values[of] = found[0][of];
        for (int i = 1; i < AROUND; i++)
            if (mesh_type_at(mesh, x.cells[i % 3], y.cells[i / 3 % 3], z.cells[i / 9]) == type)
                values[of] += x.weights[i % 3] * y.weights[i / 3 % 3] * z.weights[i / 9] *
                              (found[i][of] - found[0][of]);
    }
    return MYO_OK;
}

myo_status survey_probe(const spark_fields *fields, int64_t step, int threads,
                        const spark_probe *probe, double values[PROBE_VALUES], myo_error *error)
{
    TRY(interpolate(fields, step, probe->voxel, values, error));
    look job = {fields, step};
    const myo_status status = look_along(&job, 2, probe->focus_nm, threads, error);
    if (status == MYO_OK)
        values[PROBE_DFF0] = microscope_blur(fields->plan, (const dye_sum *)job.sums,
                                             job.weights[2], fields->plan->mesh.axes[2].count);
    free(job.weights[0]);
    free(job.sums);
    return status;
}
