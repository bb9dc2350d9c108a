/* Forward Euler diffusion on a box through whose walls nothing flows, with a uniform tensor.
 *
 * Each face between two nodes carries one flux, so the sum of the field is kept. The slope along a
 * face is the mean of the differences beside it that lie in the box. */
#ifndef GRID_DIFFUSION_H
#define GRID_DIFFUSION_H

#include "grid/grid.h"
#include "lane/isa.h"

/* A field needs this many finite values before its first node and after its last. */
enum { DIFFUSION_MARGIN = 1 };

enum { DIFFUSION_PLANES = 3, DIFFUSION_CORNERS = 4 * DIFFUSION_PLANES };

/* In mm^2/ms. */
typedef struct {
    double diagonal[3];
    double cross[DIFFUSION_PLANES]; /* xy, xz, yz */
} diffusion_tensor;

/* What a node reads, as differences in index. */
typedef struct {
    int64_t below[3], above[3];
    int64_t corner[DIFFUSION_CORNERS]; /* four in each plane, for the cross terms */
    double corner_weight[DIFFUSION_CORNERS];
} diffusion_rule;

typedef enum { PLACE_LOW_WALL, PLACE_INSIDE, PLACE_HIGH_WALL, PLACE_COUNT } axis_place;

typedef struct diffusion_stencil diffusion_stencil;

typedef bool diffusion_kernel(const diffusion_stencil *stencil, const double *from, double *to,
                              int64_t begin, int64_t end);
ISA_DECLARE(diffusion_kernel, diffusion_kernel);

struct diffusion_stencil {
    grid grid;
    double weight[3]; /* D dt / h^2 along each axis */
    bool is_oblique;
    int64_t reach; /* no node reads one that is further from it in index */
    diffusion_rule rules[PLACE_COUNT][PLACE_COUNT][PLACE_COUNT]; /* by place along z, y and x */
    diffusion_kernel *kernel;
};

/* across I + (along - across) f f', where f is `fibres` scaled to length 1. */
diffusion_tensor diffusion_tensor_of(double along, double across, const double fibres[3]);

void diffusion_stencil_make(diffusion_stencil *stencil, const grid *box, const diffusion_tensor *D,
                            double dt_ms, lane_isa isa);

/* The longest stable step: h^2 / (2 trace D) over the axes that have more than one node, and 3/4
 * of that if the tensor couples all three. */
double diffusion_longest_step_ms(const grid *box, const diffusion_tensor *D);

/* One Jacobi sweep for the nodes [begin, end). A node's result does not depend on the range.
 * Returns false if a result is not finite, and may do so for any huge value within reach. */
static inline bool diffusion_sweep(const diffusion_stencil *stencil, const double *from, double *to,
                                   int64_t begin, int64_t end)
{
    return stencil->kernel(stencil, from, to, begin, end);
}

#endif
