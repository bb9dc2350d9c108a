/* A rank's layers of the fields, and the RyRs that are open in them. */
#ifndef SPARKS_FIELDS_H
#define SPARKS_FIELDS_H

#include "sparks/plan.h"

/* Zero is the empty one. */
typedef struct {
    const spark_plan *plan;
    myo_ranks *ranks;
    team_range tiers, layers;
    field_shape shape;
    double *values;

    /* For each plane that the layers touch, an array that is 1 in its footprint, and whether each
     * row has or touches that. */
    team_range planes;
    double *footprints;
    bool *row_has_walls;

    /* The open RyRs of these layers, in order. Each has its faces in a row for each step of a
     * round, with the amount that passed them. */
    ryr_place *open;
    int32_t open_count, ryr_room;
    double *amounts;
} spark_fields;

/* For one of so many ranks. It allocates nothing. */
spark_fields spark_fields_lay_out(const spark_plan *plan, int ranks, int index);

static inline int64_t fields_value_count(const spark_fields *self)
{
    return (range_length(self->layers) + 2) * self->shape.layer_stride;
}

static inline int64_t fields_face_count(const spark_fields *self)
{
    return self->plan->box.site_voxels * self->plan->box.site_voxels;
}

static inline int64_t fields_footprint_count(const spark_fields *self)
{
    return range_length(self->planes) * self->shape.array_stride + FIELD_MARGIN;
}

static inline int64_t fields_amount_count(const spark_fields *self)
{
    return self->ryr_room * fields_face_count(self) * ROUND_STEPS;
}

double spark_fields_bytes(const spark_fields *self);

/* Allocates, and puts everything at rest. It needs spark_fields_free also after a failure. */
myo_status spark_fields_start(spark_fields *self, int threads, myo_error *error);
void spark_fields_free(spark_fields *self);

/* A species of a layer after so many steps. */
static inline double *fields_array(const spark_fields *self, int64_t step, int64_t layer, int of)
{
    const step_work work = rhythm_work(&self->plan->rhythm, step);
    return self->values +
           field_offset(self->shape, layer, of, of < MOBILE_SPECIES ? work.from[of] : 0);
}

/* Of this rank's cells. Those of ranks add up. */
uint64_t spark_fields_hash(const spark_fields *self, int64_t step, int threads);

/* Some cells of a layer, in one step of a round. The columns begin on a multiple of 8. */
typedef struct {
    const step_work *work;
    int64_t row_of_round;
    team_range rows, columns;
    ptrdiff_t ahead[2]; /* from the layer's first array to two that are soon needed; or 0 */
} layer_patch;

/* No result depends on the ranges or on the instruction set. */
typedef void layer_kernel(const spark_fields *self, const layer_patch *part, int64_t layer);
ISA_DECLARE(layer_kernel, spark_advance_layer);

#endif
