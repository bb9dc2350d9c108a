#include "sparks/mirror.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "sparks/tiles.h"

enum { GROUP_SIZE = 128 };

struct spark_mirror {
    device *device;
    const spark_fields *fields;
    device_kernel *step_layers, *step_faces, *sum_clefts;
    device_buffer *layers, *weights, *footprints, *row_has_walls, *values, *open, *amounts,
        *ryr_places, *cleft_sums;
    int64_t source; /* its place in the first array of its layer, or -1 */
    bool is_ahead;
};

static size_t value_bytes(const spark_fields *fields)
{
    return sizeof(double) * (size_t)fields_value_count(fields);
}

myo_status spark_mirror_check_room(const device *on, const spark_fields *fields, myo_error *error)
{
    return device_require_memory(on, "the box", spark_fields_bytes(fields),
                                 (double)value_bytes(fields), error);
}

static myo_status send_weights(spark_mirror *self, myo_error *error)
{
    const mesh_axis *axes = self->fields->plan->mesh.axes;
    TRY(device_allocate(self->device, 2 * sizeof(double) * (size_t)(axes[0].count + axes[1].count),
                        &self->weights, error));
    size_t offset = 0;
    for (int i = 0; i < 4; i++) {
        const mesh_axis *axis = &axes[i / 2];
        device_upload(self->device, DEVICE_MAIN, self->weights, offset,
                      i % 2 ? axis->above : axis->below, sizeof(double) * (size_t)axis->count);
        offset += sizeof(double) * (size_t)axis->count;
    }
    return MYO_OK;
}

static myo_status fill(spark_mirror *self, team_range ryrs, myo_error *error)
{
    const spark_fields *fields = self->fields;
    const spark_mesh *mesh = &fields->plan->mesh;
    const size_t count = (size_t)range_length(ryrs);
    device *on = self->device;
    device_program *compiled;
    TRY(device_compile(on, "spark", "#include \"sparks/step.cl\"\n", &compiled, error));
    TRY(device_find_kernel(compiled, "step_layers", DEVICE_REACTION, &self->step_layers, error));
    TRY(device_find_kernel(compiled, "step_faces", DEVICE_REACTION, &self->step_faces, error));
    TRY(device_find_kernel(compiled, "sum_clefts", DEVICE_OTHER, &self->sum_clefts, error));
    TRY(send_weights(self, error));
    TRY(device_allocate_copy(on, mesh->layers, sizeof *mesh->layers * (size_t)mesh->axes[2].count,
                             &self->layers, error));
    TRY(device_allocate_copy(on, fields->footprints - FIELD_MARGIN,
                             sizeof(double) * (size_t)fields_footprint_count(fields),
                             &self->footprints, error));
    TRY(device_allocate_copy(on, fields->row_has_walls,
                             (size_t)(range_length(fields->planes) * fields->shape.rows),
                             &self->row_has_walls, error));
    TRY(device_allocate_copy(on, fields->values, value_bytes(fields), &self->values, error));
    TRY(device_allocate_copy(on, mesh->ryr_places + ryrs.begin, sizeof(ryr_place) * count,
                             &self->ryr_places, error));
    TRY(device_allocate(on, sizeof(ryr_place) * count, &self->open, error));
    TRY(device_allocate(on, sizeof(double) * count, &self->cleft_sums, error));
    return device_allocate(on, sizeof(double) * (size_t)fields_amount_count(fields), &self->amounts,
                           error);
}

myo_status spark_mirror_open(device *on, const spark_fields *fields, team_range ryrs,
                             spark_mirror **out, myo_error *error)
{
    const spark_plan *plan = fields->plan;
    const mesh_axis *axes = plan->mesh.axes;
    if (!(*out = malloc(sizeof **out)))
        return FAIL_NO_MEMORY(error);
    **out = (spark_mirror){on, fields, .source = -1};
    if (plan->has_source && range_holds(fields->layers, axes[2].cell_of[plan->source[2]]))
        (*out)->source = field_offset(fields->shape, axes[2].cell_of[plan->source[2]], 0, 0) +
                         (int64_t)axes[1].cell_of[plan->source[1]] * fields->shape.pitch +
                         axes[0].cell_of[plan->source[0]];
    return fill(*out, ryrs, error);
}

/* Its buffers go with the device. */
void spark_mirror_close(spark_mirror *self)
{
    if (self)
        (void)device_wait_all(self->device, NULL);
    free(self);
}

static void queue_layers(const spark_mirror *self, const step_work *work, team_range layers)
{
    const spark_fields *fields = self->fields;
    const int32_t first = (int32_t)layers.begin, first_plane = (int32_t)fields->planes.begin,
                  is_even = fields->plan->mesh.is_even;
    device_grid items =
        device_grid_over((size_t)fields->shape.rows * (size_t)fields->shape.pitch, GROUP_SIZE);
    items.groups[1] = (size_t)range_length(layers);
    if (layers.begin < layers.end)
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, self->step_layers, items,
                      DEVICE_VALUE(fields->shape), DEVICE_VALUE(fields->plan->constants),
                      DEVICE_VALUE(*work), DEVICE_VALUE(first), DEVICE_VALUE(first_plane),
                      DEVICE_VALUE(is_even), DEVICE_VALUE(self->source),
                      DEVICE_BUFFER(self->layers), DEVICE_BUFFER(self->weights),
                      DEVICE_BUFFER(self->footprints), DEVICE_BUFFER(self->row_has_walls),
                      DEVICE_BUFFER(self->values));
}

/* Between the device and the host: the outermost layers, or those just beyond them. */
static void carry_layers(const spark_mirror *self, const step_work *work, bool are_halos)
{
    const spark_fields *fields = self->fields;
    const size_t bytes = sizeof(double) * (size_t)fields->shape.rows * (size_t)fields->shape.pitch;
    for (int side = -1; side <= 1; side += 2) {
        const int64_t face = side < 0 ? fields->layers.begin : fields->layers.end - 1;
        for (int of = 0; face + side >= 0 && face + side < fields->plan->mesh.axes[2].count &&
                         of < MOBILE_SPECIES;
             of++) {
            const size_t first =
                (size_t)field_offset(fields->shape, face + side * are_halos, of, work->from[of]);
            if (work->diffuses[of] && are_halos)
                device_upload(self->device, DEVICE_INWARD, self->values, sizeof(double) * first,
                              fields->values + first, bytes);
            else if (work->diffuses[of])
                device_download(self->device, DEVICE_OUTWARD, fields->values + first, self->values,
                                sizeof(double) * first, bytes);
        }
    }
}

/* The inner layers are computed while the halos travel. */
static void queue_with_halos(const spark_mirror *self, const step_work *work)
{
    const team_range own = self->fields->layers,
                     inner = {own.begin + 1, greater(own.end - 1, own.begin + 1)};
    device_follow(self->device, DEVICE_OUTWARD, DEVICE_MAIN);
    queue_layers(self, work, inner);
    carry_layers(self, work, false);
    (void)device_wait(self->device, DEVICE_OUTWARD, NULL);
    spark_post_halos(self->fields, work);
    ranks_wait(self->fields->ranks);
    carry_layers(self, work, true);
    device_follow(self->device, DEVICE_MAIN, DEVICE_INWARD);
    queue_layers(self, work, (team_range){own.begin, inner.begin});
    queue_layers(self, work, (team_range){inner.end, own.end});
}

myo_status spark_mirror_take(spark_mirror *self, team_range steps, double *cleft_sums,
                             myo_error *error)
{
    const spark_fields *fields = self->fields;
    const spark_plan *plan = fields->plan;
    const int32_t side = (int32_t)plan->box.site_voxels;
    const size_t faces = (size_t)(fields->open_count * fields_face_count(fields));
    device *on = self->device;
    self->is_ahead = true;
    device_upload(on, DEVICE_MAIN, self->open, 0, fields->open,
                  sizeof(ryr_place) * (size_t)fields->open_count);
    for (int32_t row = 0; row < range_length(steps); row++) {
        const step_work work = rhythm_work(&plan->rhythm, steps.begin + row);
        if (ranks_count(fields->ranks) > 1)
            queue_with_halos(self, &work);
        else
            queue_layers(self, &work, fields->layers);
        DEVICE_LAUNCH(on, DEVICE_MAIN, self->step_faces, device_grid_over(faces, GROUP_SIZE),
                      DEVICE_VALUE(fields->shape), DEVICE_VALUE(plan->constants),
                      DEVICE_VALUE(work), DEVICE_VALUE(fields->open_count), DEVICE_VALUE(side),
                      DEVICE_VALUE(row), DEVICE_BUFFER(self->open), DEVICE_BUFFER(self->values),
                      DEVICE_BUFFER(self->amounts));
    }
    device_download(on, DEVICE_MAIN, fields->amounts, self->amounts, 0,
                    sizeof(double) * faces * ROUND_STEPS);
    if (cleft_sums) {
        const int32_t current = rhythm_work(&plan->rhythm, steps.end).from[SPECIES_C];
        DEVICE_LAUNCH(on, DEVICE_MAIN, self->sum_clefts,
                      device_grid_over((size_t)fields->ryr_room, GROUP_SIZE),
                      DEVICE_VALUE(fields->shape), DEVICE_VALUE(current),
                      DEVICE_VALUE(fields->ryr_room), DEVICE_VALUE(side),
                      DEVICE_BUFFER(self->ryr_places), DEVICE_BUFFER(self->values),
                      DEVICE_BUFFER(self->cleft_sums));
        device_download(on, DEVICE_MAIN, cleft_sums, self->cleft_sums, 0,
                        sizeof(double) * (size_t)fields->ryr_room);
    }
    return device_wait_all(on, error);
}

myo_status spark_mirror_fetch(spark_mirror *self, myo_error *error)
{
    if (!self)
        return MYO_OK;
    if (self->is_ahead)
        device_download(self->device, DEVICE_MAIN, self->fields->values, self->values, 0,
                        value_bytes(self->fields));
    self->is_ahead = false;
    return device_wait_all(self->device, error);
}
