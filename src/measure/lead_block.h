/* The nodes that a lead field sums together, for processors and devices alike. */
#ifndef MEASURE_LEAD_BLOCK_H
#define MEASURE_LEAD_BLOCK_H

enum { LEAD_BLOCK_NODES = 1024 };

/* Consecutive nodes, padded with empty sources to whole groups. Places are in spacings from the
 * first node, so that floats hold them exactly. */
typedef struct __attribute__((aligned(64))) {
    float place[3][LEAD_BLOCK_NODES];
    float source[LEAD_BLOCK_NODES];
    int count;
} lead_block;

#endif
