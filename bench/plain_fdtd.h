/* Yee's scheme in an empty conducting cube, as one threaded sweep for H and one for E. */
#ifndef BENCH_PLAIN_FDTD_H
#define BENCH_PLAIN_FDTD_H

#include <stdint.h>

#include "lane/isa.h"

/* Each component has a value for every node, x fastest. */
typedef struct {
    int64_t side; /* in cells */
    float *e[3], *h[3];
    float e_rate, h_rate;
    int threads;
} plain_fdtd;

typedef void plain_fdtd_stepper(const plain_fdtd *box, int steps);
ISA_DECLARE(plain_fdtd_stepper, plain_fdtd_advance);

#endif
