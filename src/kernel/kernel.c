#include "kernel/kernel.h"

#include <stdlib.h>

#include "kernel/interpreter.h"

struct kernel {
    kernel_origin origin;
    interpreter steps;
};

myo_status kernel_open_interpreted(const program *code, lane_isa isa, kernel **out,
                                   myo_error *error)
{
    *out = NULL;
    kernel *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->origin = KERNEL_INTERPRETED;
    const myo_status status = interpreter_open(code, isa, &self->steps, error);
    if (status == MYO_OK)
        *out = self;
    else
        kernel_close(self);
    return status;
}

myo_status kernel_open(const program *code, lane_isa isa, kernel **out, myo_error *error)
{
    return kernel_open_interpreted(code, isa, out, error);
}

kernel_origin kernel_origin_of(const kernel *self)
{
    return self->origin;
}

const char *kernel_setback(const kernel *self)
{
    (void)self;
    return NULL;
}

size_t kernel_scratch_bytes(const kernel *self)
{
    return self->steps.scratch_bytes;
}

void kernel_run(const kernel *self, const kernel_arrays *arrays, int count, void *scratch)
{
    self->steps.engine->run(&self->steps, arrays, count, scratch);
}

void kernel_close(kernel *self)
{
    if (!self)
        return;
    interpreter_close(&self->steps);
    free(self);
}
