/* Dyad cells on a device. They lie there as they do in the batch. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"
#include "dyad/batch.h"
#include "dyad/lot_gpu.h"

enum { MEMBRANE_GROUP_SIZE = 64, SETUP_BYTES = offsetof(dyad_setup, closing) };

struct dyad_lot {
    cell_lot head;
    lot_shape shape;
    device_kernel *step_gates, *step_dyads, *step_ions, *sum_dyads;
    device_buffer *setups, *cells, *steps, *dyads, *rings, *ltype_map, *watched_cells, *exchange;
    lot_cell *staged; /* the host's copy of `cells` */
    int32_t *watched; /* counted from the lot's first */
    int watched_count;

    /* The batch has a cell as it is if that, or the lot, was fetched in this round. */
    int64_t round, fetched_round;
    pthread_mutex_t lock;
};

static dyad_batch *batch_of(const dyad_lot *self)
{
    return (dyad_batch *)self->head.batch;
}

static lot_shape shape_of(const dyad_grid *grid, int64_t count)
{
    lot_shape shape = {(int32_t)count,
                       0,
                       grid->count,
                       grid->stride[grid->order[1]],
                       grid->reach,
                       (int32_t)groups_of(grid->reach, STRIP),
                       1};
    while (shape.ring < lesser(grid->count, (2 * (int64_t)shape.lag + 1) * STRIP))
        shape.ring *= 2;
    return shape;
}

static size_t ring_bytes(const dyad_batch *batch)
{
    return (size_t)shape_of(grid_of(batch), 1).ring * DIFFUSING_FIELDS *
           (batch->is_single ? sizeof(float) : sizeof(double));
}

static double cell_bytes(const cells *head)
{
    const dyad_batch *batch = (const dyad_batch *)head;
    return (double)(batch->cell_bytes + ring_bytes(batch) + sizeof(lot_cell) + CELL_STEP_BYTES +
                    2 * sizeof(double) + (batch->design.recipe.field_count > 0 ? SETUP_BYTES : 0));
}

static myo_status find_kernels(dyad_lot *self, myo_error *error)
{
    char source[160];
    portable_snprintf(
        source, sizeof source,
        "%s#define SETUP_BYTES %d\n#include \"dyad/membrane.cl\"\n#include \"dyad/dyads.cl\"\n",
        batch_of(self)->is_single ? "" : "#define REAL_IS_DOUBLE\n", SETUP_BYTES);
    device_program *program;
    TRY(device_compile(self->head.device, "dyad", source, &program, error));
    TRY(device_find_kernel(program, "step_gates", DEVICE_REACTION, &self->step_gates, error));
    TRY(device_find_kernel(program, "step_dyads", DEVICE_REACTION, &self->step_dyads, error));
    TRY(device_find_kernel(program, "step_ions", DEVICE_REACTION, &self->step_ions, error));
    return device_find_kernel(program, "sum_dyads", DEVICE_OTHER, &self->sum_dyads, error);
}

/* A run of like cells shares a setup. Returns how many there are. */
static int32_t stage_cells(dyad_lot *self)
{
    dyad_cell *own = batch_of(self)->cell + self->head.cells.begin;
    int32_t setups = 0;
    for (int32_t i = 0; i < self->shape.cells; i++) {
        setups += i == 0 || own[i].setup != own[i - 1].setup;
        self->staged[i] =
            (lot_cell){.node = own[i].node, setups - 1, own[i].watched ? self->watched_count : -1};
        memcpy(self->staged[i].membrane, own[i].membrane, sizeof own[i].membrane);
        if (own[i].watched)
            self->watched[self->watched_count++] = i;
        own[i].lot = self;
        own[i].fetched_round = 0;
    }
    return setups;
}

static myo_status send_setups(dyad_lot *self, int32_t count, myo_error *error)
{
    const dyad_cell *own = batch_of(self)->cell + self->head.cells.begin;
    char *setups = calloc((size_t)count + 1, SETUP_BYTES);
    if (!setups)
        return FAIL_NO_MEMORY(error);
    for (int32_t i = 0; i < self->shape.cells; i++)
        memcpy(setups + (size_t)self->staged[i].setup * SETUP_BYTES, own[i].setup, SETUP_BYTES);
    const myo_status status = device_allocate_copy(
        self->head.device, setups, (size_t)count * SETUP_BYTES, &self->setups, error);
    free(setups);
    return status;
}

static size_t voltage_bytes(const dyad_lot *self)
{
    return sizeof(double) * (size_t)self->shape.cells;
}

static size_t sample_bytes(const dyad_lot *self)
{
    return sizeof(lot_sample) * (size_t)self->watched_count;
}

static myo_status fill(dyad_lot *self, myo_error *error)
{
    const dyad_batch *batch = batch_of(self);
    const size_t count = (size_t)self->shape.cells;
    const int16_t *map = batch->design.typical.maps[CHANNEL_LTYPE].counts;
    device *on = self->head.device;
    TRY(find_kernels(self, error));
    self->staged = calloc(count + 1, sizeof *self->staged);
    self->watched = calloc(count + 1, sizeof *self->watched);
    if (!self->staged || !self->watched)
        return FAIL_NO_MEMORY(error);
    TRY(send_setups(self, stage_cells(self), error));
    TRY(device_allocate_copy(on, self->staged, count * sizeof(lot_cell), &self->cells, error));
    TRY(device_allocate_copy(on, dyads_of(batch, self->head.cells.begin), count * batch->cell_bytes,
                             &self->dyads, error));
    TRY(device_allocate_copy(on, self->watched, sizeof(int32_t) * (size_t)self->watched_count,
                             &self->watched_cells, error));
    if (map)
        TRY(device_allocate_copy(on, map, sizeof *map * (size_t)self->shape.dyads, &self->ltype_map,
                                 error));
    TRY(device_allocate(on, count * CELL_STEP_BYTES, &self->steps, error));
    TRY(device_allocate(on, count * ring_bytes(batch), &self->rings, error));
    const size_t exchange_bytes = 2 * voltage_bytes(self) + sample_bytes(self);
    void *exchange;
    TRY(device_allocate(on, exchange_bytes, &self->exchange, error));
    TRY(device_allocate_host(on, exchange_bytes, &exchange, error));
    self->head.stimulus_A_per_F = memset(exchange, 0, exchange_bytes);
    self->head.V_mV = self->head.stimulus_A_per_F + count;
    return MYO_OK;
}

static myo_status send(const lot_request *request, cell_lot **out, myo_error *error)
{
    dyad_lot *self = malloc(sizeof *self);
    *out = (cell_lot *)self;
    if (!self)
        return FAIL_NO_MEMORY(error);
    *self = (dyad_lot){request->head, .lock = PTHREAD_MUTEX_INITIALIZER};
    self->shape = shape_of(grid_of(batch_of(self)), range_length(request->head.cells));
    return fill(self, error);
}

static void close_lot(cell_lot *head)
{
    dyad_lot *self = (dyad_lot *)head;
    device_buffer *const buffers[] = {self->setups,        self->cells,   self->steps,
                                      self->dyads,         self->rings,   self->ltype_map,
                                      self->watched_cells, self->exchange};
    for (int i = 0; i < COUNT_OF(buffers); i++)
        device_free(head->device, buffers[i]);
    device_free_host(head->device, head->stimulus_A_per_F);
    for (int64_t cell = head->cells.begin; cell < head->cells.end; cell++)
        batch_of(self)->cell[cell].lot = NULL;
    pthread_mutex_destroy(&self->lock);
    free(self->staged);
    free(self->watched);
    free(self);
}

static void download(dyad_lot *self, team_range range)
{
    const dyad_batch *batch = batch_of(self);
    const size_t first = (size_t)(range.begin - self->head.cells.begin),
                 count = (size_t)range_length(range);
    device *on = self->head.device;
    device_download(on, DEVICE_MAIN, dyads_of(batch, range.begin), self->dyads,
                    first * batch->cell_bytes, count * batch->cell_bytes);
    device_download(on, DEVICE_MAIN, self->staged + first, self->cells, first * sizeof(lot_cell),
                    count * sizeof(lot_cell));
    (void)device_wait(on, DEVICE_MAIN, NULL);
    for (size_t i = 0; i < count; i++)
        memcpy(batch->cell[(size_t)range.begin + i].membrane, self->staged[first + i].membrane,
               sizeof self->staged->membrane);
}

static void fetch(cell_lot *head)
{
    dyad_lot *self = (dyad_lot *)head;
    if (self->fetched_round < self->round)
        download(self, head->cells);
    self->fetched_round = self->round;
}

void dyad_fetch_cell(const dyad_batch *batch, int64_t cell)
{
    dyad_cell *own = &batch->cell[cell];
    dyad_lot *self = own->lot;
    if (!self || self->fetched_round == self->round)
        return;
    pthread_mutex_lock(&self->lock);
    if (own->fetched_round < self->round)
        download(self, (team_range){cell, cell + 1});
    own->fetched_round = self->round;
    pthread_mutex_unlock(&self->lock);
}

static void queue_membrane(dyad_lot *self, device_kernel *stage)
{
    DEVICE_LAUNCH(self->head.device, DEVICE_MAIN, stage,
                  device_grid_over((size_t)self->shape.cells, MEMBRANE_GROUP_SIZE),
                  DEVICE_VALUE(self->shape), DEVICE_BUFFER(self->setups),
                  DEVICE_BUFFER(self->cells), DEVICE_BUFFER(self->steps),
                  DEVICE_BUFFER(self->exchange));
}

static void begin(cell_lot *head, team_range steps)
{
    dyad_lot *self = (dyad_lot *)head;
    device *on = head->device;
    const device_grid all = {{(size_t)self->shape.cells}, {STRIP}},
                      watched = {{(size_t)self->watched_count}, {STRIP}};
    self->round++;
    device_upload(on, DEVICE_MAIN, self->exchange, 0, head->stimulus_A_per_F,
                  2 * voltage_bytes(self));
    for (int64_t step = steps.begin; step < steps.end; step++) {
        self->shape.step = (int32_t)step;
        queue_membrane(self, self->step_gates);
        DEVICE_LAUNCH(on, DEVICE_MAIN, self->step_dyads, all, DEVICE_VALUE(self->shape),
                      DEVICE_BUFFER(self->steps), DEVICE_BUFFER(self->dyads),
                      DEVICE_BUFFER(self->rings), DEVICE_BUFFER(self->ltype_map));
        queue_membrane(self, self->step_ions);
    }
    DEVICE_LAUNCH(on, DEVICE_MAIN, self->sum_dyads, watched, DEVICE_VALUE(self->shape),
                  DEVICE_BUFFER(self->watched_cells), DEVICE_BUFFER(self->dyads),
                  DEVICE_BUFFER(self->exchange));
    device_download(on, DEVICE_MAIN, head->V_mV, self->exchange, voltage_bytes(self),
                    voltage_bytes(self) + sample_bytes(self));
}

static void end(cell_lot *head)
{
    const dyad_lot *self = (const dyad_lot *)head;
    const lot_sample *samples = (const lot_sample *)(head->V_mV + self->shape.cells);
    (void)device_wait(head->device, DEVICE_MAIN, NULL);
    for (int i = 0; i < self->watched_count; i++) {
        dyad_cell *own = &batch_of(self)->cell[head->cells.begin + self->watched[i]];
        double means[MEAN_COUNT] = {0};
        for (int k = 0; k < STATE_MEANS; k++)
            means[FEEDBACK_COUNT + k] = samples[i].totals[k] / self->shape.dyads;
        dyad_sample_means(own->setup->mean_ryrs, means, own->sample);
        memcpy(own->sample, samples[i].currents, sizeof samples[i].currents);
        own->membrane[ION_NA] = samples[i].Na_i;
        own->membrane[ION_K] = samples[i].K_i;
    }
}

const cell_courier dyad_courier = {cell_bytes, send, fetch, close_lot, begin, end};
