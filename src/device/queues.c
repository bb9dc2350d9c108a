/* Giving a device work, and waiting for it. */
#include "device/device_state.h"

static void note(device *self, myo_status status, const myo_error *cause)
{
    if (self->failure == MYO_OK)
        self->failure = device_blame(self, status, cause, &self->cause);
}

static void drain(device *self, device_queue queue)
{
    myo_error cause;
    if (self->mark_counts[queue] > 0)
        note(self, self->driver->finish(self->session, queue, &cause), &cause);
    for (int i = 0; i < self->mark_counts[queue]; i++) {
        double seconds = 0;
        note(self,
             self->driver->collect(self->session, self->marks[queue][i].mark, &seconds, &cause),
             &cause);
        self->seconds[self->marks[queue][i].activity] += seconds;
    }
    self->mark_counts[queue] = 0;
}

myo_status device_wait(device *self, device_queue queue, myo_error *error)
{
    pthread_mutex_lock(&self->lock);
    drain(self, queue);
    const myo_status status =
        self->failure == MYO_OK ? MYO_OK : FAIL(error, self->failure, "%s", self->cause.message);
    pthread_mutex_unlock(&self->lock);
    return status;
}

myo_status device_wait_all(device *self, myo_error *error)
{
    (void)device_wait(self, DEVICE_INWARD, NULL);
    (void)device_wait(self, DEVICE_MAIN, NULL);
    return device_wait(self, DEVICE_OUTWARD, error);
}

static void enqueue(device *self, device_queue queue, const driver_work *work,
                    device_activity activity)
{
    pthread_mutex_lock(&self->lock);
    if (self->mark_counts[queue] == DEVICE_MOST_MARKS)
        drain(self, queue);
    if (self->failure == MYO_OK && (work->kind == WORK_LAUNCH || work->bytes > 0)) {
        myo_error cause;
        device_mark *next = &self->marks[queue][self->mark_counts[queue]];
        *next = (device_mark){NULL, activity};
        note(self, self->driver->enqueue(self->session, queue, work, &next->mark, &cause), &cause);
        self->mark_counts[queue] += next->mark != NULL;
    }
    pthread_mutex_unlock(&self->lock);
}

/* CUDA would not notice. */
static void *within(device *self, const device_buffer *buffer, size_t offset, size_t bytes)
{
    if (offset > buffer->bytes || bytes > buffer->bytes - offset)
        note(self, MYO_IO, &(myo_error){"a copy passes the end of its buffer"});
    return buffer->handle;
}

void device_upload(device *self, device_queue queue, device_buffer *to, size_t offset,
                   const void *from, size_t bytes)
{
    const driver_work work = {WORK_UPLOAD, within(self, to, offset, bytes), .host = (void *)from,
                              .to_offset = offset, .bytes = bytes};
    enqueue(self, queue, &work, DEVICE_TRANSFER);
}

void device_download(device *self, device_queue queue, void *to, const device_buffer *from,
                     size_t offset, size_t bytes)
{
    const driver_work work = {WORK_DOWNLOAD, .from = within(self, from, offset, bytes), .host = to,
                              .from_offset = offset, .bytes = bytes};
    enqueue(self, queue, &work, DEVICE_TRANSFER);
}

void device_copy(device *self, device_queue queue, device_buffer *to, size_t to_offset,
                 const device_buffer *from, size_t from_offset, size_t bytes)
{
    const driver_work work = {WORK_COPY,
                              within(self, to, to_offset, bytes),
                              within(self, from, from_offset, bytes),
                              NULL,
                              to_offset,
                              from_offset,
                              bytes};
    enqueue(self, queue, &work, DEVICE_OTHER);
}

void device_zero(device *self, device_queue queue, device_buffer *to, size_t offset, size_t bytes)
{
    const driver_work work = {WORK_ZERO, within(self, to, offset, bytes), .to_offset = offset,
                              .bytes = bytes};
    enqueue(self, queue, &work, DEVICE_OTHER);
}

void device_launch(device *self, device_queue queue, device_kernel *kernel, device_grid grid,
                   const device_argument *arguments, int count)
{
    static void *const no_buffer = NULL;
    if (grid.groups[0] == 0)
        return;
    driver_work work = {WORK_LAUNCH, .kernel = kernel->handle, .argument_count = count};
    for (int axis = 0; axis < 3; axis++) {
        work.grid.groups[axis] = grid.groups[axis] ? grid.groups[axis] : 1;
        work.grid.group_size[axis] = grid.group_size[axis] ? grid.group_size[axis] : 1;
    }
    for (int i = 0; i < count; i++) {
        const device_argument *each = &arguments[i];
        work.arguments[i] = each->value    ? each->value
                            : each->buffer ? (const void *)&each->buffer->handle
                                           : (const void *)&no_buffer;
        work.argument_bytes[i] = each->value ? each->size : sizeof no_buffer;
    }
    enqueue(self, queue, &work, kernel->activity);
}

void device_follow(device *self, device_queue later, device_queue earlier)
{
    myo_error cause;
    pthread_mutex_lock(&self->lock);
    if (self->failure == MYO_OK && self->mark_counts[earlier] > 0)
        note(self, self->driver->follow(self->session, later, earlier, &cause), &cause);
    pthread_mutex_unlock(&self->lock);
}

double device_seconds(const device *self, device_activity activity)
{
    return self->seconds[activity];
}

double device_busy_seconds(const device *self)
{
    return self->seconds[DEVICE_REACTION] + self->seconds[DEVICE_DIFFUSION] +
           self->seconds[DEVICE_OTHER];
}
