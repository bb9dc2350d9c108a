/* How a run uses the machine. Apart from `variant`, none of it changes a result. */
#ifndef DEVICE_MACHINE_H
#define DEVICE_MACHINE_H

#include "lane/isa.h"

/* Which kernels run. All but the first exist for benchmarks and tests. */
typedef enum {
    VARIANT_TUNED,
    VARIANT_EAGER,         /* tuned, but every random number is made and used; the same result */
    VARIANT_PLAIN,         /* the scalar double version, with random numbers of its own */
    VARIANT_PLAIN_REPLAY,  /* the scalar version, with the random numbers of the tuned one */
    VARIANT_PLAIN_EXPECTED /* the scalar version, with each draw replaced by its mean */
} kernel_variant;

/* How threads divide a batch of cells. All but the first exist for benchmarks and tests. */
typedef enum {
    SHARING_AUTOMATIC,
    SHARING_OVER_CELLS,  /* a cell is advanced by one thread */
    SHARING_WITHIN_CELLS /* every cell is advanced by all threads together */
} thread_sharing;

typedef struct device_set device_set;

typedef struct {
    int threads;
    lane_isa isa;
    kernel_variant variant;
    thread_sharing sharing;
    int steps_per_pass;  /* over the nodes of tissue, for tests; 0 lets the solver choose */
    myo_ranks *ranks;    /* NULL for a process alone */
    device_set *devices; /* NULL if the processor does all the work */
} machine;

#endif
