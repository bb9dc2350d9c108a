/* Reads a few scattered values of a device's array again and again, each time into one row of a
 * table. The rows then come to the host together. All its work is in the main queue. */
#ifndef DEVICE_TAP_H
#define DEVICE_TAP_H

#include "device/device.h"

/* Zero is the empty one, on which the calls do nothing. */
typedef struct {
    device *device;
    int32_t count;
    size_t value_bytes;
    device_kernel *gather;
    device_buffer *places, *table;
    void *rows; /* the host's copy of the table */
} device_tap;

/* `places` are indices into the array. It needs tap_close also after a failure. */
myo_status tap_open(device_tap *self, device *on, const int64_t *places, int32_t count,
                    size_t value_bytes, int rows, myo_error *error);
void tap_close(device_tap *self);

void tap_read(const device_tap *self, const device_buffer *array, int32_t row);

/* The first so many rows are on the host once the queue has been waited for. */
void tap_download(const device_tap *self, int rows);

static inline void *tap_row(const device_tap *self, int row)
{
    return (char *)self->rows + (size_t)row * (size_t)self->count * self->value_bytes;
}

#endif
