/* A rank's planes of the fields, with all that a step needs. */
#ifndef FDTD_FIELDS_H
#define FDTD_FIELDS_H

#include "fdtd/plan.h"

/* Zero is the empty one. The arrays of `void` have the study's precision. */
typedef struct {
    const fdtd_plan *plan;
    myo_ranks *ranks;
    yee_layout layout;
    size_t real_bytes;

    /* Planes of nodes. A rank holds enough of its neighbours' to take `depth` steps by itself. */
    team_range own, held;
    int64_t depth;

    void *values, *sums, *profiles;

    /* Equal blocks of coefficients are kept once, and each group of a row has the number of its
     * own. */
    void *blocks;
    int64_t block_count;
    uint32_t *block_numbers;

    /* By place. A row's for E begin at its number times two in `first_contacts`, and those for H
     * next. */
    yee_contact *contacts;
    int32_t *first_contacts;
    int32_t contact_count;
} yee_fields;

/* For one of so many ranks, which have two planes or more each. It allocates nothing. */
yee_fields fields_lay_out(const fdtd_plan *plan, int ranks, int index, int64_t most_depth);

int64_t fields_length(const yee_fields *self);

static inline int64_t fields_sum_length(const yee_fields *self)
{
    return yee_sum_place(&self->layout, 0, 0, self->layout.end_summed);
}

static inline int64_t fields_row_count(const yee_fields *self)
{
    return range_length(self->held) * self->layout.rows;
}

static inline int64_t fields_group_count(const yee_fields *self)
{
    return fields_row_count(self) * (self->layout.pitch / YEE_GROUP);
}

/* Without the blocks and contacts, which grow with the objects' surfaces. */
double fields_bytes(const yee_fields *self);

/* Allocates, with the study's initial field. It needs fields_free also after a failure. */
myo_status fields_start(yee_fields *self, int threads, myo_error *error);
void fields_free(yee_fields *self);

static inline void *real_address(const yee_fields *self, void *array, int64_t index)
{
    return (char *)array + (size_t)index * self->real_bytes;
}

static inline double real_at(const yee_fields *self, const void *array, int64_t index)
{
    return self->plan->is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void real_set(const yee_fields *self, void *array, int64_t index, double value)
{
    if (self->plan->is_double)
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

static inline int64_t fields_place(const yee_fields *self, const int64_t node[3], int component)
{
    return yee_place(&self->layout, node[1], node[2], component) + node[0];
}

/* Cb of an edge, which is 0 in metal. */
double fields_gain(const yee_fields *self, const int64_t node[3], int axis);

/* For fields that come from a study with other objects. */
void fields_clear_metal(const yee_fields *self);

/* Of this rank's planes. Those of ranks add up. */
uint64_t fields_hash(const yee_fields *self);

/* Fills the blocks and their numbers (edges.c), and then the contacts (contacts.c). */
myo_status fields_make_blocks(yee_fields *self, myo_error *error);
myo_status fields_make_contacts(yee_fields *self, myo_error *error);

/* Refuses a plane wave that would enter through anything but vacuum. */
myo_status contacts_check_wave(const fdtd_plan *plan, myo_error *error);

#endif
