/* A program as machine code, from the cache or the C compiler. */
#ifndef KERNEL_NATIVE_H
#define KERNEL_NATIVE_H

#include "kernel/emitter.h"
#include "lane/isa.h"

/* A compiler's time grows faster than the length of a function. */
enum { NATIVE_MAX_INSTRUCTIONS = 50000 };

typedef struct {
    kernel_function *function;
    void *library;
    bool was_cached;
} native_kernel;

/* The message of a failure is a clause, as kernel_setback gives it. */
myo_status native_open(const program *code, lane_isa isa, native_kernel *out, myo_error *error);

/* Accepts one that is all zero. */
void native_close(native_kernel *self);

#endif
