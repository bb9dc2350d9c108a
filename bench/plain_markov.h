/* RK4 for a Markov chain as Bylina and Potiopa (2016) have it: compressed rows, and an OpenMP loop
 * for each product and each update of a vector. */
#ifndef BENCH_PLAIN_MARKOV_H
#define BENCH_PLAIN_MARKOV_H

#include <stdint.h>

#include "lane/isa.h"

typedef struct {
    int32_t count;
    int32_t *starts, *columns; /* of the transpose of Q, with its diagonal */
    double *values;
    double *p, *trial, *slopes[4];
    int threads;
} plain_markov;

typedef void plain_markov_stepper(const plain_markov *chain, double h, int steps);
ISA_DECLARE(plain_markov_stepper, plain_markov_advance);

#endif
