#include "kernel/kernel.h"

#include <stdlib.h>

#include "kernel/interpreter.h"
#include "kernel/native.h"
#include "lane/lane.h"

struct kernel {
    kernel_origin origin;
    native_kernel native;
    interpreter steps;
    myo_error setback;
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
    kernel opened = {0};
    if (native_open(code, isa, &opened.native, &opened.setback) != MYO_OK) {
        TRY(kernel_open_interpreted(code, isa, out, error));
        (*out)->setback = opened.setback;
        return MYO_OK;
    }
    *out = malloc(sizeof **out);
    if (!*out) {
        native_close(&opened.native);
        return FAIL_NO_MEMORY(error);
    }
    **out = (kernel){opened.native.was_cached ? KERNEL_CACHED : KERNEL_COMPILED, opened.native};
    return MYO_OK;
}

kernel_origin kernel_origin_of(const kernel *self)
{
    return self->origin;
}

const char *kernel_setback(const kernel *self)
{
    return *self->setback.message ? self->setback.message : NULL;
}

size_t kernel_scratch_bytes(const kernel *self)
{
    /* Never none, so that a caller need not tell an empty allocation from a failed one. */
    return self->steps.scratch_bytes + LANE_ALIGNMENT;
}

void kernel_run(const kernel *self, const kernel_arrays *arrays, int count, void *scratch)
{
    if (self->native.function)
        self->native.function(arrays->constants, arrays->moment, arrays->states, arrays->exchange,
                              count);
    else
        self->steps.engine->run(&self->steps, arrays, count, scratch);
}

void kernel_close(kernel *self)
{
    if (!self)
        return;
    native_close(&self->native);
    interpreter_close(&self->steps);
    free(self);
}
