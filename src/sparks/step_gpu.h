/* What the kernels of a step are told, on the processor and on devices. */
#ifndef SPARKS_STEP_GPU_H
#define SPARKS_STEP_GPU_H

#include <stdint.h>

/* The last is the calcium on troponin; or in the junctional SR, which has no cytosol, that on
 * calsequestrin. */
typedef enum {
    SPECIES_C,
    SPECIES_S,
    SPECIES_ATP,
    SPECIES_CMDN,
    SPECIES_FLUO,
    SPECIES_FIXED,
    SPECIES,
    MOBILE_SPECIES = SPECIES_FIXED
} species;

/* The first four are in the order of their species. */
typedef enum {
    BUFFER_ATP,
    BUFFER_CMDN,
    BUFFER_FLUO,
    BUFFER_TRPN,
    BUFFER_CSQN,
    BUFFERS
} buffer_kind;

typedef enum { VOXEL_BULK, VOXEL_JSR, VOXEL_CLEFT, VOXEL_TUBULE, VOXEL_TYPES } voxel_type;
typedef enum { IN_CYTOSOL, IN_SR, COMPARTMENTS } compartment;

enum {
    LAYER_ARRAYS = 2 * MOBILE_SPECIES + 1, /* a mobile species alternates between two */
    ROUND_STEPS = 16                       /* the most between two looks at the RyRs */
};

/* Arrays have a margin before their first value, as a cell reads its neighbours with weight 0. */
enum { FIELD_MARGIN = 8 };

typedef struct {
    double total, on, off;
} buffer_rates;

/* Each process acts once in some steps, and its `dt` is for all of those. */
typedef struct {
    double diffusion_dt[MOBILE_SPECIES]; /* times D */
    double even_share[MOBILE_SPECIES];   /* that over h^2 */
    double fast_dt, slow_dt,
        store_dt; /* of ATP; of the other buffers and the pump; of calsequestrin */
    buffer_rates buffers[BUFFERS];
    double pump_c, pump_s, a3, a4, a5, leak, per_gamma;
    double exchanged_nm3, per_cleft_nm3, per_store_nm3; /* of one face of an open RyR, in a step */
    double source_uM;                                   /* in a step */
} spark_constants;

/* What acts in one step. All are 0 or 1. */
typedef struct {
    int32_t diffuses[MOBILE_SPECIES],
        from[MOBILE_SPECIES]; /* the second says which array is current */
    int32_t has_fast, has_slow, has_store;
} step_work;

/* The open share of a face over the cell's own fraction, by whether the cell and its neighbour are
 * in the footprint. Between two outside it, it is 1. */
typedef struct {
    double in_in, in_out, out_in, below, above;
} wall_shares;

/* A weight is 1 over the cell's width and the distance between the centres, and 0 at the box. */
typedef struct {
    double below, above;
    wall_shares walls[COMPARTMENTS];
    int32_t plane; /* whose walls it has or touches, or -1 */
    int32_t type;  /* within that plane's footprint */
} spark_layer;

/* In doubles. A rank holds its layers from `first_layer` on, with one more on each side. */
typedef struct {
    int64_t array_stride, layer_stride;
    int32_t columns, rows, pitch, first_layer;
} field_shape;

/* A RyR's first face, at its layer of the junctional SR. */
typedef struct {
    int32_t column, row, layer;
} ryr_place;

static inline int64_t field_offset(field_shape layout, int64_t layer, int of, int which)
{
    return (layer - layout.first_layer + 1) * layout.layer_stride +
           (2 * of + which) * layout.array_stride;
}

/* Which array has a species once the step has diffused it. */
static inline int step_target(const step_work *work, int of)
{
    return of < MOBILE_SPECIES ? work->from[of] ^ work->diffuses[of] : 0;
}

#endif
