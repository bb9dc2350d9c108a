/* The study's `tissue` map, and the ways in which other keys point into the tissue. */
#ifndef TISSUE_GEOMETRY_H
#define TISSUE_GEOMETRY_H

#include "anatomy/anatomy.h"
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

typedef struct {
    body body;
    anatomy anatomy;
    region *regions;
    int region_count;

    /* For each node; NULL if all would be 0. */
    uint8_t *matter;  /* a node_matter */
    uint8_t *cell_of; /* 1 + the index of the last region that gives it a `cell`, or 0 */

    double D_mm2_per_ms[3]; /* the tensor's diagonal */
    double cross_mm2_per_ms[DIFFUSION_PLANES];
} geometry;

diffusion_tensor geometry_tensor(const geometry *tissue);

static inline bool geometry_is_muscle(const geometry *tissue, int64_t node)
{
    return !tissue->matter || tissue->matter[node] == MATTER_MUSCLE;
}

enum { MAX_DIFFUSION_SUBSTEPS = 1000 };

myo_status geometry_read(doc_node *tissue, geometry *out, myo_error *error);

/* Of diffusion, for it to be stable. */
double geometry_longest_step_ms(const geometry *tissue);

/* Refuses a step whose substeps are beyond the stability limit of diffusion. */
myo_status geometry_check_step(const geometry *tissue, const doc_node *dt_key, double dt_ms,
                               int64_t substeps, myo_error *error);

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
