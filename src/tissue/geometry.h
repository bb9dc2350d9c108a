/* The study's `tissue` map, and the ways in which other keys point into the tissue. */
#ifndef TISSUE_GEOMETRY_H
#define TISSUE_GEOMETRY_H

#include "anatomy/anatomy.h"
#include "cells/fields.h"
#include "formats/document.h"
#include "grid/diffusion.h"
#include "grid/shape.h"

/* Only muscle has cells and conducts. */
typedef enum { MATTER_MUSCLE, MATTER_SCAR, MATTER_FIBROSIS } node_matter;

/* An entry of the study's `regions`. */
typedef struct {
    doc_node *key;
    doc_node *cell, *dt, *prepace; /* NULL where it has none */
    int64_t node_count;            /* that it covers, whatever later ones do */
} region;

/* A diffusivity that the study gives as a conduction velocity. The plan finds it by trials. */
typedef struct {
    doc_node *key;
    int region_index; /* whose `diffusion` it is in, or -1 */
    double cm_per_s;
    double *D_mm2_per_ms; /* where the geometry keeps the answer */
} velocity_wish;

typedef struct {
    body body;
    anatomy anatomy;
    region *regions;
    int region_count;
    velocity_wish *wishes;
    int wish_count;

    /* For each node; NULL if all would be 0. */
    uint8_t *matter;  /* a node_matter */
    uint8_t *cell_of; /* 1 + the index of the last region that gives it a `cell`, or 0 */

    double D_mm2_per_ms[3]; /* the tensor's diagonal */
    double cross_mm2_per_ms[DIFFUSION_PLANES];
} geometry;

/* Whether it is a box of nothing but muscle, with one tensor. */
bool geometry_is_uniform(const geometry *tissue);

/* Zero where there is no muscle. Threads may call it at once. */
diffusion_tensor geometry_tensor_at(const geometry *tissue, int64_t node);

/* Reads the fields of the `cell` of a region, or with -1 of the study's own. */
field_reader *geometry_fields(geometry *tissue, int region_index);

static inline bool geometry_is_muscle(const geometry *tissue, int64_t node)
{
    return !tissue->matter || tissue->matter[node] == MATTER_MUSCLE;
}

/* `regions` may be NULL. `out` must be zero, must not move, and needs geometry_free also after a
 * failure. */
myo_status geometry_read(doc_node *tissue, doc_node *regions, uint64_t seed, geometry *out,
                         myo_error *error);
void geometry_free(geometry *tissue);
double geometry_bytes(const geometry *tissue);

/* Such as [3, 0, 0]. Trailing axes on which the tissue has one node may be left out. */
myo_status geometry_read_node(const grid *box, doc_node *list, grid_node *out, myo_error *error);

/* The three ways to give a shape. Each refuses one that is empty or lies outside the tissue. */
myo_status geometry_read_ranges(const grid *box, doc_node *map, shape *out, myo_error *error);
myo_status geometry_read_box(const grid *box, doc_node *map, shape *out, myo_error *error);
myo_status geometry_read_sphere(const grid *box, doc_node *map, shape *out, myo_error *error);

/* The keys, as Markdown. */
void geometry_describe(text *out);
void geometry_describe_stimulus_shapes(text *out);

#endif
