/* Passes on the processor. Each product trails the one before it by the matrix's reach, so that all
 * of a pass find the rows in the cache (as in Alappat et al. 2023, IEEE TPDS 34:581). Threads take
 * tiles that narrow from product to product, and then the wedges between those. */
#ifndef MARKOV_WAVEFRONT_H
#define MARKOV_WAVEFRONT_H

#include "device/machine.h"
#include "markov/layout.h"
#include "markov/pass.h"

/* Zero is the empty one. */
typedef struct {
    product_matrix matrix;
    const product_kernels *kernels;
    int threads;
    int depth; /* the most stages in a pass */
    int64_t lag, tiles;
    double *block_sums; /* by stage, observed vector and block */
} wavefront;

/* As many as the chain can keep busy. */
int wavefront_threads(int64_t nonzeros, int most);

/* The flows outlive it. It needs wavefront_close also after a failure. */
myo_status wavefront_open(wavefront *self, const flow_matrix *flows, const machine *use,
                          myo_error *error);
void wavefront_close(wavefront *self);

void wavefront_take(const wavefront *self, double *const *vectors, product_pass *pass);

#endif
