#include "sparks/fields.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/pages.h"

/* The arrays of a layer begin at different places within a page, or their rows would fight over the
 * same lines of the first cache. */
enum { PAGE_DOUBLES = 512, ARRAY_SHIFT = 184 };

spark_fields spark_fields_lay_out(const spark_plan *plan, int ranks, int index)
{
    const spark_mesh *mesh = &plan->mesh;
    spark_fields made = {plan, .tiers = mesh_rank_tiers(mesh, ranks, index)};
    made.layers = mesh_tier_layers(mesh, made.tiers);
    const int64_t pitch = groups_of(mesh->axes[0].count + 1, FIELD_MARGIN) * FIELD_MARGIN,
                  used = pitch * mesh->axes[1].count + FIELD_MARGIN;
    const int64_t stride = used + ((ARRAY_SHIFT - used) & (PAGE_DOUBLES - 1));
    made.shape = (field_shape){stride,
                               LAYER_ARRAYS * stride,
                               (int32_t)mesh->axes[0].count,
                               (int32_t)mesh->axes[1].count,
                               (int32_t)pitch,
                               (int32_t)made.layers.begin};
    for (int64_t i = made.layers.begin; i < made.layers.end; i++)
        if (mesh->layers[i].plane >= 0)
            made.planes =
                (team_range){made.planes.end > 0 ? made.planes.begin : mesh->layers[i].plane,
                             mesh->layers[i].plane + 1};
    for (int32_t i = 0; i < plan->box.ryr_count; i++)
        made.ryr_room += range_holds(made.layers, mesh->ryr_places[i].layer);
    return made;
}

double spark_fields_bytes(const spark_fields *self)
{
    return sizeof(double) *
           ((double)(range_length(self->layers) + 2) * (double)self->shape.layer_stride +
            (double)fields_footprint_count(self) + (double)fields_amount_count(self));
}

static void lay_footprint(const spark_fields *self, int64_t plane)
{
    const spark_mesh *mesh = &self->plan->mesh;
    const field_shape shape = self->shape;
    double *footprint = self->footprints + (plane - self->planes.begin) * shape.array_stride;
    bool *has_walls = self->row_has_walls + (plane - self->planes.begin) * shape.rows;
    for (int64_t row = 0; row < shape.rows; row++)
        for (int64_t column = 0; column < shape.columns; column++)
            if (plane_covers(mesh->box, &mesh->box->planes[plane], mesh->axes[0].faces[column],
                             mesh->axes[1].faces[row])) {
                footprint[row * shape.pitch + column] = 1;
                has_walls[greater(row - 1, 0)] = has_walls[row] =
                    has_walls[lesser(row + 1, shape.rows - 1)] = true;
            }
}

/* Each thread is the first to touch its rows, which places them in the memory nearest to it. */
static void start_share(const team_member *member, void *context)
{
    const spark_fields *self = context;
    const spark_parameters *p = &self->plan->p;
    const field_shape shape = self->shape;
    const team_range own = team_share(member, shape.array_stride);
    double rest[SPECIES] = {p->c_start, p->s0};
    for (int of = SPECIES_ATP; of < SPECIES; of++)
        rest[of] = buffer_at_rest(&p->buffers[of - SPECIES_ATP], p->c0);
    for (int64_t layer = self->layers.begin - 1; layer <= self->layers.end; layer++)
        for (int array = 0; array < LAYER_ARRAYS; array++) {
            double *values = self->values + field_offset(shape, layer, 0, array);
            for (int64_t i = own.begin; i < own.end; i++)
                values[i] = rest[array / 2];
            if (array / 2 != SPECIES_FIXED || !range_holds(self->layers, layer) ||
                self->plan->mesh.layers[layer].type != VOXEL_JSR)
                continue;
            const double *footprint =
                self->footprints +
                (self->plan->mesh.layers[layer].plane - self->planes.begin) * shape.array_stride;
            for (int64_t i = own.begin; i < own.end; i++)
                values[i] =
                    footprint[i] > 0 ? buffer_at_rest(&p->buffers[BUFFER_CSQN], p->s0) : values[i];
        }
}

myo_status spark_fields_start(spark_fields *self, int threads, myo_error *error)
{
    if (spark_fields_bytes(self) >= (double)PTRDIFF_MAX)
        return FAIL_NO_MEMORY(error);
    double *footprints = calloc((size_t)fields_footprint_count(self), sizeof *footprints);
    self->footprints = footprints ? footprints + FIELD_MARGIN : NULL;
    self->values = pages_allocate(sizeof(double) * (size_t)fields_value_count(self));
    self->row_has_walls =
        calloc((size_t)(range_length(self->planes) * self->shape.rows) + 1, sizeof(bool));
    self->open = calloc((size_t)self->ryr_room + 1, sizeof *self->open);
    self->amounts = calloc((size_t)fields_amount_count(self) + 1, sizeof *self->amounts);
    if (!self->footprints || !self->values || !self->row_has_walls || !self->open || !self->amounts)
        return FAIL_NO_MEMORY(error);
    for (int64_t plane = self->planes.begin; plane < self->planes.end; plane++)
        lay_footprint(self, plane);
    team_run(threads, start_share, self);
    return MYO_OK;
}

void spark_fields_free(spark_fields *self)
{
    free(self->footprints ? self->footprints - FIELD_MARGIN : NULL);
    free(self->values);
    free(self->row_has_walls);
    free(self->open);
    free(self->amounts);
}

typedef struct {
    const spark_fields *fields;
    int64_t step;
    _Atomic uint64_t sum;
} hash_job;

static void hash_share(const team_member *member, void *context)
{
    hash_job *job = context;
    const field_shape shape = job->fields->shape;
    const team_range own = team_share(member, range_length(job->fields->layers));
    uint64_t sum = 0;
    for (int64_t layer = shape.first_layer + own.begin; layer < shape.first_layer + own.end;
         layer++)
        for (int of = 0; of < SPECIES; of++) {
            const double *values = fields_array(job->fields, job->step, layer, of);
            uint64_t key = (uint64_t)((layer * SPECIES + of) * shape.rows * shape.columns);
            for (int64_t row = 0; row < shape.rows; row++)
                for (int64_t column = 0; column < shape.columns; column++)
                    sum += hash_double(key++, values[row * shape.pitch + column] + 0.0);
        }
    job->sum += sum;
}

uint64_t spark_fields_hash(const spark_fields *self, int64_t step, int threads)
{
    hash_job job = {self, step, 0};
    team_run(threads, hash_share, &job);
    return job.sum;
}
