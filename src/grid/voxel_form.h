/* What one voxel adds to the conductances between nodes.
 *
 * A voxel dissipates u' Q u, where u holds the differences from its node to the six that share a
 * face with it. Q is never negative, so whatever the shape and the fibres, the sum over voxels is
 * a symmetric stencil of 19 points that keeps the sum of the field and never adds to its variance.
 * docs/diffusion.md derives it. */
#ifndef GRID_VOXEL_FORM_H
#define GRID_VOXEL_FORM_H

#include <stdbool.h>

#include "grid/tensor.h"

/* Face 2 a is the low one along axis a, and 2 a + 1 the high one. */
enum { VOXEL_FACES = 6 };

typedef struct {
    diffusion_tensor D;
    double beyond[VOXEL_FACES]; /* the neighbour's D along that axis; 0 where there is none */
    bool is_cut[VOXEL_FACES];   /* a wall runs through the node, and that half is missing */
} voxel;

/* Zero in the rows of faces that pass nothing, and between opposite faces. */
typedef struct {
    double Q[VOXEL_FACES][VOXEL_FACES];
    double volume; /* in whole voxels */
} voxel_form;

voxel_form voxel_form_of(const voxel *at);

#endif
