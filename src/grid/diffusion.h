/* Forward Euler diffusion on a box through whose walls nothing flows, with a diagonal tensor. */
#ifndef GRID_DIFFUSION_H
#define GRID_DIFFUSION_H

#include "grid/grid.h"

typedef struct {
    grid grid;
    double weight[3]; /* D dt / h^2 along each axis */
} diffusion_stencil;

diffusion_stencil diffusion_stencil_for(const grid *box, const double D_mm2_per_ms[3],
                                        double dt_ms);

/* The longest stable step, h^2 / (2 trace D) over the axes that have more than one node. */
double diffusion_longest_step_ms(const grid *box, const double D_mm2_per_ms[3]);

/* One Jacobi sweep for the nodes [begin, end). A node's result does not depend on the range. */
void diffusion_sweep(const diffusion_stencil *stencil, const double *restrict from,
                     double *restrict to, int64_t begin, int64_t end);

#endif
