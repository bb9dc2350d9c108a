/* Writes a program as lane C, from its enums and integers alone. */
#ifndef KERNEL_EMITTER_H
#define KERNEL_EMITTER_H

#include "base/digest.h"
#include "base/text.h"
#include "kernel/program.h"

typedef void kernel_function(const void *constants, const void *moment, void *states,
                             void *exchange, const void *rows, int count);

/* The same for equal programs on any machine. */
digest program_digest(const program *code);

/* Adds a source for any instruction set. It defines the kernel_function LANE_NAME(kernel_HEX),
 * where HEX is the program's digest. */
myo_status emit_kernel(const program *code, text *out, myo_error *error);

/* Adds the same statements as a function of one cell, which lane/generated_gpu.h must precede. */
myo_status emit_device_function(const program *code, const char *name, text *out, myo_error *error);

#endif
