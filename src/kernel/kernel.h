/* A program made ready to run: built in, compiled through the cache, or interpreted. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "base/text.h"
#include "kernel/program.h"
#include "lane/isa.h"

typedef enum { KERNEL_BUILT_IN, KERNEL_CACHED, KERNEL_COMPILED, KERNEL_INTERPRETED } kernel_origin;

typedef struct kernel kernel;

/* Takes a built-in kernel if there is one for this program, and otherwise compiles it. Where that
 * is not possible it is interpreted, which is no failure. The program is not needed afterwards. */
myo_status kernel_open(const program *code, lane_isa isa, kernel **out, myo_error *error);

/* Interpreted, for a program that is run too little to be worth compiling. */
myo_status kernel_open_interpreted(const program *code, lane_isa isa, kernel **out,
                                   myo_error *error);

kernel_origin kernel_origin_of(const kernel *self);

/* Why kernel_open had to interpret, as a clause: "no C compiler was found". NULL if it did not. */
const char *kernel_setback(const kernel *self);

/* Each thread that runs the kernel brings this much room, aligned to LANE_ALIGNMENT. */
size_t kernel_scratch_bytes(const kernel *self);

typedef struct {
    const void *constants, *moment;
    void *states, *exchange;
    const void *rows; /* of the fitted functions */
} kernel_arrays;

/* Runs the first `count` cells. Others in the last of their vectors are run too. The
 * floating-point mode is the caller's. */
void kernel_run(const kernel *self, const kernel_arrays *arrays, int count, void *scratch);

/* Accepts NULL. */
void kernel_close(kernel *self);

#endif
