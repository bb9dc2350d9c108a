#include "device/tap.h"

enum { GROUP_SIZE = 32 };

myo_status tap_open(device_tap *self, device *on, const int64_t *places, int32_t count,
                    size_t value_bytes, int rows, myo_error *error)
{
    if (count == 0)
        return MYO_OK;
    *self = (device_tap){on, count, value_bytes};
    const size_t bytes = (size_t)rows * (size_t)count * value_bytes;
    device_program *program;
    TRY(device_compile(on, "gathering", "#include \"device/tap.cl\"\n", &program, error));
    TRY(device_find_kernel(program, "gather", DEVICE_OTHER, &self->gather, error));
    TRY(device_allocate_copy(on, places, sizeof *places * (size_t)count, &self->places, error));
    TRY(device_allocate(on, bytes, &self->table, error));
    return device_allocate_host(on, bytes, &self->rows, error);
}

void tap_close(device_tap *self)
{
    device_free(self->device, self->places);
    device_free(self->device, self->table);
    device_free_host(self->device, self->rows);
}

void tap_read(const device_tap *self, const device_buffer *array, int32_t row)
{
    const int32_t words = (int32_t)(self->value_bytes / sizeof(uint32_t));
    if (self->count > 0)
        DEVICE_LAUNCH(self->device, DEVICE_MAIN, self->gather,
                      device_grid_over((size_t)self->count, GROUP_SIZE), DEVICE_VALUE(self->count),
                      DEVICE_VALUE(words), DEVICE_BUFFER(self->places), DEVICE_BUFFER(array),
                      DEVICE_BUFFER(self->table), DEVICE_VALUE(row));
}

void tap_download(const device_tap *self, int rows)
{
    if (self->count > 0)
        device_download(self->device, DEVICE_MAIN, self->rows, self->table, 0,
                        (size_t)rows * (size_t)self->count * self->value_bytes);
}
