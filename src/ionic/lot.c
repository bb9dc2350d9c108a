/* Ordinary cells on a device. They lie there as they do in the population. */
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "device/tap.h"
#include "ionic/batch.h"
#include "ionic/lot_source.h"

enum { GROUP_SIZE = 128, MOMENT_STEPS = 128 };

typedef struct {
    cell_lot head;
    population *all;
    lot_model model;
    int32_t first_place;
    device_buffer *places, *states, *last_mV, *stir;

    /* What changes with time alone is found on the host, for some steps ahead. */
    device_buffer *moments;
    void *staged_moments;
    team_range moment_steps;

    device_tap log;
    int64_t *logged; /* the places in the lot's states */
} ionic_lot;

static double cell_bytes(const cells *batch)
{
    const population *all = batch_population(batch);
    return (double)lot_real_bytes(all) * all->code->slots[ARRAY_STATES] + sizeof(int32_t) +
           (adapts(all) ? 2 * sizeof(float) : 0);
}

static char *states_of(const ionic_lot *self)
{
    return (char *)self->all->states +
           array_bytes(self->all->code, ARRAY_STATES, self->head.cells.begin);
}

static size_t state_bytes(const ionic_lot *self)
{
    return array_bytes(self->all->code, ARRAY_STATES, range_length(self->head.cells));
}

static size_t moment_bytes(const ionic_lot *self)
{
    return lot_real_bytes(self->all) * (size_t)self->model.step_moments * MOMENT_STEPS;
}

static myo_status open_log(ionic_lot *self, const lot_request *request, myo_error *error)
{
    const program *code = self->all->code;
    const int slots = code->slots[ARRAY_STATES], count = request->watched_count * slots;
    if (!(self->logged = calloc((size_t)count + 1, sizeof *self->logged)))
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < count; i++)
        self->logged[i] = (int64_t)slot_index(code, ARRAY_STATES, i % slots,
                                              request->watched[i / slots] - self->head.cells.begin);
    return tap_open(&self->log, self->head.device, self->logged, count, lot_real_bytes(self->all),
                    LOT_LOG_ROWS, error);
}

static myo_status fill(ionic_lot *self, const lot_request *request, myo_error *error)
{
    const adapter *pace = &self->all->adapter;
    const size_t count = (size_t)range_length(self->head.cells),
                 first = (size_t)self->head.cells.begin;
    device *on = self->head.device;
    TRY(lot_model_open(&self->model, self->all, on, error));
    TRY(device_allocate_copy(on, states_of(self), state_bytes(self), &self->states, error));
    if (request->places)
        TRY(device_allocate_copy(on, request->places, count * sizeof(int32_t), &self->places,
                                 error));
    if (adapts(self->all)) {
        TRY(device_allocate_copy(on, pace->last_mV + first, count * sizeof(float), &self->last_mV,
                                 error));
        TRY(device_allocate_copy(on, pace->stir + first, count * sizeof(float), &self->stir,
                                 error));
    }
    TRY(device_allocate(on, moment_bytes(self), &self->moments, error));
    TRY(device_allocate_host(on, moment_bytes(self), &self->staged_moments, error));
    return open_log(self, request, error);
}

static myo_status send(const lot_request *request, cell_lot **out, myo_error *error)
{
    ionic_lot *self = malloc(sizeof *self);
    *out = (cell_lot *)self;
    if (!self)
        return FAIL_NO_MEMORY(error);
    *self = (ionic_lot){request->head, batch_population(request->head.batch),
                        .first_place = request->first_place};
    return fill(self, request, error);
}

static void close_lot(cell_lot *head)
{
    ionic_lot *self = (ionic_lot *)head;
    device_buffer *const buffers[] = {self->places, self->states, self->last_mV, self->stir,
                                      self->moments};
    for (int i = 0; i < COUNT_OF(buffers); i++)
        device_free(head->device, buffers[i]);
    device_free_host(head->device, self->staged_moments);
    lot_model_close(&self->model, head->device);
    tap_close(&self->log);
    free(self->logged);
    free(self);
}

static void fetch(cell_lot *head)
{
    const ionic_lot *self = (const ionic_lot *)head;
    const adapter *pace = &self->all->adapter;
    const size_t float_bytes = sizeof(float) * (size_t)range_length(head->cells);
    device_download(head->device, DEVICE_MAIN, states_of(self), self->states, 0, state_bytes(self));
    if (adapts(self->all)) {
        device_download(head->device, DEVICE_MAIN, pace->last_mV + head->cells.begin, self->last_mV,
                        0, float_bytes);
        device_download(head->device, DEVICE_MAIN, pace->stir + head->cells.begin, self->stir, 0,
                        float_bytes);
    }
    (void)device_wait(head->device, DEVICE_MAIN, NULL);
}

/* It borrows the room of the first thread, which is the caller. */
static void send_moments(ionic_lot *self, int64_t first_step)
{
    const population *all = self->all;
    const size_t bytes = lot_real_bytes(all) * (size_t)all->code->slots[ARRAY_MOMENT];
    stepper_room *room = &all->threads->room;
    char *next = self->staged_moments;
    (void)device_wait(self->head.device, DEVICE_MAIN, NULL);
    self->moment_steps = (team_range){first_step, first_step + MOMENT_STEPS};
    for (int64_t step = first_step; step < self->moment_steps.end; step++)
        for (int level = 0; level < lot_level_count(all); level++)
            for (int k = 0; k < lot_substeps(all, level); k++, next += bytes) {
                stepper_begin(lot_stepper(all, level), room, step * lot_substeps(all, level) + k);
                memcpy(next, room->step.moment, bytes);
            }
    device_upload(self->head.device, DEVICE_MAIN, self->moments, 0, self->staged_moments,
                  moment_bytes(self));
}

static void advance(cell_lot *head, int64_t step, team_range range, const device_field *field)
{
    ionic_lot *self = (ionic_lot *)head;
    const population *all = self->all;
    const lot_model *model = &self->model;
    if (!range_holds(self->moment_steps, step))
        send_moments(self, step);
    const lot_step job = {(int32_t)(range.begin - head->cells.begin),
                          (int32_t)(range.end - head->cells.begin),
                          self->first_place,
                          (int32_t)(step - self->moment_steps.begin) * model->step_moments,
                          all->renewal_kernel && step % all->steps_per_renewal == 0,
                          model->renewal_constants,
                          all->adapter.weights};
    DEVICE_LAUNCH(head->device, DEVICE_MAIN, model->step,
                  device_grid_over((size_t)range_length(range), GROUP_SIZE), FIELD_ARGUMENTS(field),
                  DEVICE_VALUE(job), DEVICE_BUFFER(model->levels), DEVICE_BUFFER(model->constants),
                  DEVICE_BUFFER(self->moments), DEVICE_BUFFER(model->function_constants),
                  DEVICE_BUFFER(model->batches), DEVICE_BUFFER(self->places),
                  DEVICE_BUFFER(self->states), DEVICE_BUFFER(self->last_mV),
                  DEVICE_BUFFER(self->stir));
}

static void write_log(cell_lot *head, int row)
{
    const ionic_lot *self = (const ionic_lot *)head;
    tap_read(&self->log, self->states, row);
}

static void download_log(cell_lot *head, int rows)
{
    tap_download(&((const ionic_lot *)head)->log, rows);
}

static void replay(cell_lot *head, int row)
{
    const ionic_lot *self = (const ionic_lot *)head;
    const program *code = self->all->code;
    for (int32_t i = 0; i < self->log.count; i++)
        set_number(code, states_of(self), (size_t)self->logged[i],
                   number_at(code, tap_row(&self->log, row), (size_t)i));
}

const cell_courier ionic_courier = {cell_bytes,         send,      fetch,        close_lot,
                                    .advance = advance, write_log, download_log, replay};
