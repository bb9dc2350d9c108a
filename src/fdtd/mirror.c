#include "fdtd/mirror.h"

#include <stdlib.h>

#include "fdtd/signals.h"

enum { GROUP_SIZE = 128 };

struct yee_mirror {
    device *device;
    const yee_fields *fields;
    device_kernel *step_field, *step_contacts, *step_sums;
    device_buffer *values, *sums, *profiles, *blocks, *block_numbers, *contacts, *signals, *samples;
    bool are_values_ahead, are_sums_ahead;
};

static myo_status fill(yee_mirror *self, myo_error *error)
{
    const yee_fields *fields = self->fields;
    const size_t real_bytes = fields->real_bytes,
                 sample_bytes = sizeof(double) * YEE_MOST_DEPTH * (size_t)fields->plan->slot_count;
    device *on = self->device;
    device_program *compiled;
    TRY(device_compile(on, "field",
                       fields->plan->is_double
                           ? "#define REAL_IS_DOUBLE\n#include \"fdtd/step.cl\"\n"
                           : "#include \"fdtd/step.cl\"\n",
                       &compiled, error));
    TRY(device_find_kernel(compiled, "step_field", DEVICE_DIFFUSION, &self->step_field, error));
    TRY(device_find_kernel(compiled, "step_contacts", DEVICE_OTHER, &self->step_contacts, error));
    TRY(device_find_kernel(compiled, "step_sums", DEVICE_OTHER, &self->step_sums, error));
    TRY(device_allocate_copy(on, fields->values, real_bytes * (size_t)fields_length(fields),
                             &self->values, error));
    TRY(device_allocate_copy(on, fields->sums, real_bytes * (size_t)fields_sum_length(fields),
                             &self->sums, error));
    TRY(device_allocate_copy(on, fields->profiles,
                             real_bytes * (size_t)yee_profile(&fields->layout, 3, 0),
                             &self->profiles, error));
    TRY(device_allocate_copy(on, fields->blocks,
                             real_bytes * YEE_BLOCK * (size_t)fields->block_count, &self->blocks,
                             error));
    TRY(device_allocate_copy(on, fields->block_numbers,
                             sizeof(uint32_t) * (size_t)fields_group_count(fields),
                             &self->block_numbers, error));
    TRY(device_allocate_copy(on, fields->contacts,
                             sizeof(yee_contact) * (size_t)fields->contact_count, &self->contacts,
                             error));
    TRY(device_allocate(on, sizeof(double) * YEE_MOST_DEPTH * (size_t)signal_count(fields->plan),
                        &self->signals, error));
    TRY(device_allocate(on, sample_bytes, &self->samples, error));
    device_zero(on, DEVICE_MAIN, self->samples, 0, sample_bytes);
    return MYO_OK;
}

myo_status yee_mirror_open(device *on, const yee_fields *fields, yee_mirror **out, myo_error *error)
{
    if (!(*out = malloc(sizeof **out)))
        return FAIL_NO_MEMORY(error);
    **out = (yee_mirror){on, fields};
    return fill(*out, error);
}

/* Its buffers go with the device. */
void yee_mirror_close(yee_mirror *self)
{
    if (self)
        (void)device_wait_all(self->device, NULL);
    free(self);
}

static void queue_step(const yee_mirror *self, const yee_step *step, int64_t index)
{
    const yee_fields *fields = self->fields;
    const double *side_m = fields->plan->box.side_m,
                 per[3] = {1 / side_m[0], 1 / side_m[1], 1 / side_m[2]};
    const int64_t first_signal = index * signal_count(fields->plan),
                  first_sample = index * fields->plan->slot_count;
    device_grid nodes =
        device_grid_over((size_t)fields->layout.rows * (size_t)fields->layout.pitch, GROUP_SIZE);
    nodes.groups[1] = (size_t)range_length(fields->held);
    for (int32_t field = YEE_H; field >= YEE_E; field -= YEE_H) {
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, self->step_field, nodes,
                      DEVICE_VALUE(fields->layout), DEVICE_VALUE(field), DEVICE_VALUE(per[0]),
                      DEVICE_VALUE(per[1]), DEVICE_VALUE(per[2]), DEVICE_BUFFER(self->profiles),
                      DEVICE_BUFFER(self->blocks), DEVICE_BUFFER(self->block_numbers),
                      DEVICE_BUFFER(self->values));
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, self->step_contacts,
                      device_grid_over((size_t)fields->contact_count, GROUP_SIZE),
                      DEVICE_VALUE(fields->layout), DEVICE_VALUE(field),
                      DEVICE_VALUE(fields->contact_count), DEVICE_VALUE(first_signal),
                      DEVICE_VALUE(first_sample), DEVICE_BUFFER(self->contacts),
                      DEVICE_BUFFER(self->signals), DEVICE_BUFFER(self->samples),
                      DEVICE_BUFFER(self->values));
    }
    nodes.groups[1] = (size_t)(fields->layout.end_summed - fields->layout.first_summed);
    for (int32_t i = 0; step->adds_to_sums && i < fields->layout.frequencies; i++)
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, self->step_sums, nodes,
                      DEVICE_VALUE(fields->layout), DEVICE_VALUE(i),
                      DEVICE_VALUE(step->turns[i][0]), DEVICE_VALUE(step->turns[i][1]),
                      DEVICE_BUFFER(self->values), DEVICE_BUFFER(self->sums));
}

static void carry_borders(const yee_mirror *self, bool are_received)
{
    const yee_fields *fields = self->fields;
    for (int i = 0; i < 4; i++) {
        const team_range part =
            fields_stretch(fields, fields_border(fields, i < 2 ? -1 : 1, are_received), i % 2);
        const size_t first = (size_t)part.begin * fields->real_bytes,
                     bytes = (size_t)range_length(part) * fields->real_bytes;
        if (are_received)
            device_upload(self->device, DEVICE_MAIN, self->values, first,
                          (char *)fields->values + first, bytes);
        else
            device_download(self->device, DEVICE_MAIN, (char *)fields->values + first, self->values,
                            first, bytes);
    }
}

myo_status yee_mirror_take(yee_mirror *self, const yee_step *steps, int64_t count, myo_error *error)
{
    const fdtd_plan *plan = self->fields->plan;
    self->are_values_ahead = self->are_sums_ahead = true;
    device_upload(self->device, DEVICE_MAIN, self->signals, 0, steps->signals,
                  sizeof(double) * (size_t)(count * signal_count(plan)));
    for (int64_t i = 0; i < count; i++)
        queue_step(self, &steps[i], i);
    device_download(self->device, DEVICE_MAIN, steps->samples, self->samples, 0,
                    sizeof(double) * (size_t)(count * plan->slot_count));
    carry_borders(self, false);
    (void)device_wait_all(self->device, NULL);
    fields_exchange(self->fields);
    carry_borders(self, true);
    return device_wait_all(self->device, error);
}

myo_status yee_mirror_fetch(yee_mirror *self, bool with_sums, myo_error *error)
{
    if (!self)
        return MYO_OK;
    const yee_fields *fields = self->fields;
    if (self->are_values_ahead)
        device_download(self->device, DEVICE_MAIN, fields->values, self->values, 0,
                        fields->real_bytes * (size_t)fields_length(fields));
    if (self->are_sums_ahead && with_sums)
        device_download(self->device, DEVICE_MAIN, fields->sums, self->sums, 0,
                        fields->real_bytes * (size_t)fields_sum_length(fields));
    self->are_values_ahead = false;
    self->are_sums_ahead &= !with_sums;
    return device_wait_all(self->device, error);
}
