/* The stencil of any body, with a tensor for each node, laid out for vectors.
 *
 * Each group of 16 nodes holds all its conductances together, so a sweep reads them as one stream.
 * Nodes that find their neighbours at the same distances in index form a strand, and those are read
 * with plain vector loads. */
#ifndef GRID_WEB_H
#define GRID_WEB_H

#include <stddef.h>

#include "grid/links.h"
#include "lane/isa.h"

/* Zero is the empty one. */
typedef struct {
    team_range own; /* the nodes that it has */
    int directions;
    bool is_double;

    /* The full stencil is bound by its loads, so in single precision the two links of a direction
     * share a row, as integers of 16 bits. The one ahead has the high half. */
    bool is_packed;

    /* For each group, rows of 16 values: the nodes' scales, and then their links. A link times the
     * scale is its conductance in mm^2/ms over the node's volume in voxels. */
    void *groups; /* partial */

    web_strand *strands; /* and one more, which begins after its nodes */
    int64_t strand_count;
    int64_t reach;                   /* no node reads one that is further from it in index */
    double fastest_decay_mm2_per_ms; /* a bound on the eigenvalues, times the spacing squared */
} web;

static inline size_t web_real_bytes(const web *self)
{
    return self->is_double ? sizeof(double) : sizeof(float);
}

/* While it is built, and without the strands, which are few unless the body is very ragged. */
double web_bytes_at_most(const grid *box, team_range own, bool is_double);
double web_bytes(const web *self);
size_t web_group_bytes(const web *self);

typedef struct {
    const body *nodes;
    const partition *part;
    tensor_field tensors;
    bool is_double;
    int threads; /* that will sweep it */
} web_request;

/* Collective. `out` needs web_free also after a failure. */
myo_status web_build(const web_request *request, web *out, myo_error *error);
void web_free(web *self);

/* The strand that holds a node. */
const web_strand *web_strand_of(const web *self, int64_t node);

/* Vectors may begin just before a node and end after it. */
enum { WEB_MARGIN = 16 };

/* The kernels read neighbours from a copy of the field in the web's precision, which needs finite
 * values for reach + WEB_MARGIN nodes beyond each end. No result depends on the range. */
typedef struct {
    /* Makes the copy. Returns false if a value is not finite. */
    bool (*copy)(const double *V, void *copy, int64_t begin, int64_t end);

    /* Adds `factor` times the net inflow to V, and writes the copy of the result to `to`. */
    void (*sweep)(const web *self, double factor, const void *from, void *to, double *V,
                  int64_t begin, int64_t end);

    /* Writes `factor` times the net inflow from rates[0] on. */
    void (*rates)(const web *self, double factor, const void *from, int64_t begin, int64_t end,
                  double *rates);
} web_kernels;

ISA_DECLARE(const web_kernels, web_kernels_mixed);
ISA_DECLARE(const web_kernels, web_kernels_double);

#endif
