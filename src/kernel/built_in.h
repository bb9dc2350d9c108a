/* The kernels of models/, which scripts/write_kernels.c writes while the library is built. */
#ifndef KERNEL_BUILT_IN_H
#define KERNEL_BUILT_IN_H

#include "kernel/emitter.h"
#include "lane/isa.h"

typedef struct {
    const char *digest; /* its program's; NULL ends the table */
    kernel_function *functions[ISA_COUNT];
} built_in_kernel;

extern const built_in_kernel built_in_kernels[];

#endif
