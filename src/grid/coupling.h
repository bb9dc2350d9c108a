/* Diffusion between the nodes of a body, and the field that it acts on. A uniform box whose fibres
 * follow an axis uses the stencil of diffusion.h, and all else a web. */
#ifndef GRID_COUPLING_H
#define GRID_COUPLING_H

#include "grid/diffusion.h"
#include "grid/partition.h"
#include "grid/web.h"

typedef struct {
    const body *nodes;
    tensor_field tensors;
    bool is_uniform; /* a box with one tensor */
    bool is_double;  /* else a web finds its fluxes in single precision */
    lane_isa isa;
    const partition *part; /* NULL for all the nodes */
    int threads;           /* that will sweep it */
} coupling_request;

/* Zero is the empty one. */
typedef struct coupling {
    coupling_request request;
    team_range own, held; /* it sweeps the former; the fields hold all that those read, and more */
    double longest_step_ms; /* that is stable */
    double usual_step_ms;   /* h^2 / (2 trace D) in a uniform box, and else 0 */
    int64_t reach;          /* no node reads one that is further from it in index */
    double step_ms;
    diffusion_stencil stencil;
    web web;
    const web_kernels *kernels; /* NULL unless it is a web */

    /* A sweep on an even turn reads the first of each pair and writes the second, and on an odd
     * turn the reverse. In a web the two fields are one, and it is the copies that alternate. */
    double *V[2];
    void *copies[2];
    void *memory; /* partial */
} coupling;

/* What coupling_open may allocate, at most. */
double coupling_opening_bytes(const coupling_request *request);

/* Collective, as is coupling_start. It needs coupling_close also after a failure. */
myo_status coupling_open(coupling *self, const coupling_request *request, myo_error *error);

/* Once it is started: for each held node, for each own one, and in all on this rank. */
double coupling_field_node_bytes(const coupling *self);
double coupling_web_node_bytes(const coupling *self);
double coupling_bytes(const coupling *self);

/* Allocates the field, which is all zero, for sweeps of `step_ms`. */
myo_status coupling_start(coupling *self, double step_ms, myo_error *error);
void coupling_close(coupling *self);

/* The field that the sweep of a turn reads, and the size of its values. */
static inline char *coupling_field(const coupling *self, int64_t turn)
{
    return self->kernels ? self->copies[turn & 1] : (char *)self->V[turn & 1];
}

static inline size_t coupling_value_bytes(const coupling *self)
{
    return self->kernels ? web_real_bytes(&self->web) : sizeof(double);
}

/* Call it for nodes whose values were changed, before the sweep of that turn. Returns false if it
 * saw one that is not finite. */
static inline bool coupling_take_in(const coupling *self, int64_t turn, int64_t begin, int64_t end)
{
    return !self->kernels || self->kernels->copy(self->V[0], self->copies[turn & 1], begin, end);
}

/* One step for the nodes [begin, end). A node's result does not depend on the range. Returns false
 * if a value within reach, which coupling_take_in has not seen, may not have been finite. */
bool coupling_sweep(const coupling *self, int64_t turn, int64_t begin, int64_t end);

/* Writes div(D grad V) at the nodes [begin, end) to rates[0], rates[1], ..., in V's unit per ms.
 * It is that of the field which the sweep of this turn would read. A node's result does not depend
 * on the range. */
void coupling_rates(const coupling *self, int64_t turn, int64_t begin, int64_t end, double *rates);

#endif
