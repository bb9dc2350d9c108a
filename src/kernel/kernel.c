#include "kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/built_in.h"
#include "kernel/interpreter.h"
#include "kernel/native.h"
#include "kernel/toolchain.h"
#include "lane/lane.h"

struct kernel {
    kernel_origin origin;
    native_kernel native;
    interpreter steps;
    myo_error setback;
};

static kernel_function *find_built_in(const program *code, lane_isa isa)
{
    const digest key = program_digest(code);
    for (const built_in_kernel *known = built_in_kernels; known->digest; known++)
        if (strcmp(known->digest, key.hex) == 0)
            return known->functions[isa];
    return NULL;
}

/* Otherwise it writes the setback. */
static bool open_machine_code(const program *code, lane_isa isa, kernel *self)
{
    if (toolchain_permit(&self->setback) != MYO_OK)
        return false;
    self->origin = KERNEL_BUILT_IN;
    self->native.function = find_built_in(code, isa);
    if (self->native.function)
        return true;
    if (native_open(code, isa, &self->native, &self->setback) != MYO_OK)
        return false;
    self->origin = self->native.was_cached ? KERNEL_CACHED : KERNEL_COMPILED;
    return true;
}

static myo_status open_kernel(const program *code, lane_isa isa, bool wants_machine_code,
                              kernel **out, myo_error *error)
{
    kernel *self = *out = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    if (wants_machine_code && open_machine_code(code, isa, self))
        return MYO_OK;
    self->origin = KERNEL_INTERPRETED;
    const myo_status status = interpreter_open(code, isa, &self->steps, error);
    if (status != MYO_OK) {
        kernel_close(self);
        *out = NULL;
    }
    return status;
}

myo_status kernel_open(const program *code, lane_isa isa, kernel **out, myo_error *error)
{
    return open_kernel(code, isa, true, out, error);
}

myo_status kernel_open_interpreted(const program *code, lane_isa isa, kernel **out,
                                   myo_error *error)
{
    return open_kernel(code, isa, false, out, error);
}

kernel_origin kernel_origin_of(const kernel *self)
{
    return self->origin;
}

const char *kernel_setback(const kernel *self)
{
    return !self->native.function && *self->setback.message ? self->setback.message : NULL;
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
                              arrays->rows, count);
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
