/* Forward Euler diffusion on a box through whose walls nothing flows, with one tensor whose axes
 * are the box's. It stores nothing for a node; web.h serves all other tissue. */
#ifndef GRID_DIFFUSION_H
#define GRID_DIFFUSION_H

#include "grid/grid.h"
#include "grid/tensor.h"
#include "lane/isa.h"

/* A field needs this many finite values before its first node and after its last. */
enum { DIFFUSION_MARGIN = 1 };

/* What a node reads, as differences in index. */
typedef struct {
    int64_t below[3], above[3];
} diffusion_rule;

typedef enum { PLACE_LOW_WALL, PLACE_INSIDE, PLACE_HIGH_WALL, PLACE_COUNT } axis_place;

typedef struct diffusion_stencil diffusion_stencil;

typedef bool diffusion_kernel(const diffusion_stencil *stencil, const double *from, double *to,
                              int64_t begin, int64_t end);
ISA_DECLARE(diffusion_kernel, diffusion_kernel);

struct diffusion_stencil {
    grid grid;
    double weight[3]; /* D dt / h^2 along each axis */
    int64_t reach;    /* no node reads one that is further from it in index */
    diffusion_rule rules[PLACE_COUNT][PLACE_COUNT][PLACE_COUNT]; /* by place along z, y and x */
    diffusion_kernel *kernel;
};

/* Whether the tensor joins two axes that both have more than one node. */
bool diffusion_is_oblique(const grid *box, const diffusion_tensor *D);

void diffusion_stencil_make(diffusion_stencil *stencil, const grid *box, const diffusion_tensor *D,
                            double dt_ms, lane_isa isa);

/* The longest stable step: h^2 / (2 trace D) over the axes that have more than one node. */
double diffusion_longest_step_ms(const grid *box, const diffusion_tensor *D);

/* One Jacobi sweep for the nodes [begin, end), whose results go to to[0], to[1], ... A node's
 * result does not depend on the range. Returns false if a result is not finite, and may do so for
 * any huge value within reach. */
static inline bool diffusion_sweep(const diffusion_stencil *stencil, const double *from, double *to,
                                   int64_t begin, int64_t end)
{
    return stencil->kernel(stencil, from, to, begin, end);
}

#endif
