/* What product.cl and the host agree on. */
#ifndef MARKOV_PRODUCT_GPU_H
#define MARKOV_PRODUCT_GPU_H

enum { MIRROR_SLICE_ROWS = 32, MIRROR_GROUP_SIZE = 128 };

#endif
