/* The conductances between the nodes of any body, with a tensor for each node.
 *
 * Each link is stored once, at its lower node, in an array for its direction. Nodes that find their
 * neighbours at the same distances in index form a strand, which is swept with plain vector loads.
 */
#ifndef GRID_WEB_H
#define GRID_WEB_H

#include <stddef.h>

#include "grid/body.h"
#include "grid/tensor.h"
#include "lane/isa.h"

enum { WEB_DIRECTIONS = 9 };

typedef struct {
    diffusion_tensor (*at)(const void *context, int64_t node);
    const void *context;
} tensor_field;

/* It ends where the next begins. Along x, which is direction 0, the distances are always 1. */
typedef struct {
    int64_t first;
    int32_t ahead[WEB_DIRECTIONS - 1], behind[WEB_DIRECTIONS - 1];
} web_strand;

/* Zero is the empty one. The `void` arrays hold floats, or doubles with `is_double`. */
typedef struct {
    int64_t count;
    bool is_double;
    int directions;     /* 2, 3, 4, 5 or 9: those that the tensors use */
    void *conductances; /* in mm^2/ms; read them through web_conductances */
    int64_t stride;
    int32_t *has_behind;  /* for each node, a bit for each direction in which a link ends at it */
    void *inverse_volume; /* NULL if every node has a whole voxel */
    web_strand *strands;  /* and one more, which begins at `count` */
    int64_t strand_count;
    int64_t reach;                   /* no node reads one that is further from it in index */
    double fastest_decay_mm2_per_ms; /* a bound on the eigenvalues, times the spacing squared */
} web;

/* Vectors may begin just before a node and end after it. */
enum { WEB_MARGIN = 16 };

static inline size_t web_real_bytes(const web *self)
{
    return self->is_double ? sizeof(double) : sizeof(float);
}

static inline void *web_conductances(const web *self, int direction)
{
    return (char *)self->conductances +
           web_real_bytes(self) * (size_t)(WEB_MARGIN + direction * self->stride);
}

static inline double web_real(const web *self, const void *array, int64_t index)
{
    return self->is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

/* While it is built, and without the strands, which are few unless the body is very ragged. */
double web_bytes_at_most(int64_t count, bool is_double);
double web_bytes(const web *self);

/* `out` needs web_free also after a failure. */
myo_status web_build(const body *nodes, tensor_field tensors, bool is_double, web *out,
                     myo_error *error);
void web_free(web *self);

/* The strand that holds a node. */
const web_strand *web_strand_of(const web *self, int64_t node);

/* The kernels read neighbours from a copy of the field in the web's precision, which needs finite
 * values for reach + WEB_MARGIN nodes beyond each end. No result depends on the range. */
typedef struct {
    /* Makes the copy. Returns false if a value is not finite. */
    bool (*copy)(const double *V, void *copy, int64_t begin, int64_t end);

    /* Adds `factor` times the net inflow to V, and writes the copy of the result to `to`. */
    void (*sweep)(const web *self, double factor, const void *from, void *to, double *V,
                  int64_t begin, int64_t end);

    /* Writes `factor` times the net inflow from rates[0] on. V itself needs the margins. */
    void (*rates)(const web *self, double factor, const double *V, int64_t begin, int64_t end,
                  double *rates);
} web_kernels;

ISA_DECLARE(const web_kernels, web_kernels_mixed);
ISA_DECLARE(const web_kernels, web_kernels_double);

#endif
