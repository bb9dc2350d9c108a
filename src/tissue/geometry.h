/* The study's `tissue` and `regions`: the nodes, what each is made of, and how it conducts. */
#ifndef TISSUE_GEOMETRY_H
#define TISSUE_GEOMETRY_H

#include "anatomy/anatomy.h"
#include "grid/diffusion.h"
#include "grid/partition.h"
#include "tissue/regions.h"

/* Only muscle has cells and conducts. */
typedef enum { MATTER_MUSCLE, MATTER_SCAR, MATTER_FIBROSIS } node_matter;

/* A diffusivity that the study gives as a conduction velocity. The plan finds it by trials. */
typedef struct {
    doc_node *key;
    int region_index; /* whose `diffusion` it is in, or -1 */
    double cm_per_s;
    double *D_mm2_per_ms; /* where the geometry keeps the answer */
} velocity_wish;

struct geometry {
    body body;
    partition part; /* of its nodes, among the ranks */
    anatomy anatomy;
    bool has_anatomy; /* or else it was given as a box of nodes */
    region *regions;
    int region_count;
    velocity_wish *wishes;
    int wish_count;
    node_field **fields; /* all that have been read */
    int field_count;
    int64_t muscle_count, muscle_pieces; /* pieces share no face */
    int64_t scar_count, fibrosis_count;
    int depth_layers; /* how far beyond its own nodes a rank needs the depth, if further than it
                         holds */

    /* These, and the anatomy's, are for each held node; NULL if all would be 0. */
    uint8_t *matter;       /* a node_matter */
    uint8_t *cell_of;      /* 1 + the index of the last region that gives it a `cell`, or 0 */
    uint8_t *diffusion_of; /* likewise for a `diffusion` that is more than a scale */

    float *diffusion_scale; /* for each node; NULL if all would be 1 */
    conductivity diffusion;
    double fibres[3], sheets[3]; /* where the anatomy has none; all 0 if nothing needs them */
    node_field_source cell_fields;
};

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

/* The index of the region that gives the node its `cell`; -1 if it has the study's own. */
static inline int geometry_cell_region(const geometry *tissue, int64_t node)
{
    return tissue->cell_of ? tissue->cell_of[node] - 1 : -1;
}

/* Whether a region's place holds the node, whatever later regions do there. */
static inline bool geometry_region_holds(const geometry *tissue, int region_index, int64_t node)
{
    return place_holds(&tissue->regions[region_index].where, tissue, node);
}

/* Directions, of any length. */
static inline void geometry_fibre_at(const geometry *tissue, int64_t node, double out[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] =
            tissue->anatomy.fibres ? tissue->anatomy.fibres[node][axis] : tissue->fibres[axis];
}

static inline void geometry_sheet_at(const geometry *tissue, int64_t node, double out[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] =
            tissue->anatomy.sheets ? tissue->anatomy.sheets[node][axis] : tissue->sheets[axis];
}

/* Collective. `regions` may be NULL. `out` must be zero, must not move, and needs geometry_free
 * also after a failure. */
myo_status geometry_read(doc_node *tissue, doc_node *regions, uint64_t seed, myo_ranks *ranks,
                         geometry *out, myo_error *error);
void geometry_free(geometry *tissue);

/* Of each held node. */
double geometry_node_bytes(const geometry *tissue);

/* Collective. Divides the nodes anew, at borders from malloc, which it keeps or frees. */
myo_status geometry_divide_at(geometry *tissue, int64_t *borders, myo_error *error);

/* As partition_allocate. If they cannot fit, it is NULL, with a message that blames the
 * key; the status for that is MYO_NO_MEMORY. */
void *geometry_allocate(const geometry *tissue, const doc_node *blamed, size_t size,
                        myo_error *error);

/* Collective. Fills anatomy.depth unless it is there. */
myo_status geometry_need_depth(geometry *tissue, const doc_node *blamed, myo_error *error);

/* The keys, as Markdown. */
void geometry_describe(text *out);

#endif
