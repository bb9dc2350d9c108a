/* The box of voxels, its Z-planes and their RyRs. */
#ifndef SPARKS_GEOMETRY_H
#define SPARKS_GEOMETRY_H

#include "sparks/parameters.h"
#include "sparks/sites.h"

enum { SPARK_MAX_PLANES = 1000, SPARK_MAX_VOXELS = 65000 /* along an axis */ };

typedef struct {
    int64_t layer; /* its first of the junctional SR */
    site_map sites;
    uint8_t *footprint; /* by site, with those that the box cuts through */
    int32_t first_ryr, end_ryr;
    int64_t covered_sites;
} spark_plane;

typedef struct {
    int32_t x, y, plane; /* its site */
    int32_t unit, cluster;
} spark_ryr;

/* RyRs that are joined by steps of up to three sites. */
typedef struct {
    double at_nm[3]; /* their mean */
    int32_t ryrs, plane;
} release_unit;

/* Zero is the empty one. */
typedef struct {
    double voxel_nm;
    int64_t voxels[3];
    int64_t site_voxels, store_layers, cleft_layers;
    int64_t footprint_size[2];
    double fractions[VOXEL_TYPES][COMPARTMENTS];
    spark_plane *planes; /* by rising layer */
    spark_ryr *ryrs;     /* by plane, y and x */
    release_unit *units;
    int32_t plane_count, ryr_count, unit_count, cluster_count;
} spark_geometry;

/* Reads the root's `voxel`, `voxels` or `size`, and `planes`. It needs spark_geometry_free also
 * after a failure. */
myo_status spark_geometry_read(doc_node *root, const spark_parameters *p, uint64_t seed,
                               spark_geometry *out, myo_error *error);
void spark_geometry_free(spark_geometry *self);
void spark_geometry_describe(text *out);

/* Lists the RyRs of the planes, with their units and clusters, and lays the footprints. */
myo_status spark_geometry_survey(spark_geometry *self, int64_t pad, myo_error *error);

/* The first layer of a plane's T-tubule. */
static inline int64_t plane_low_layer(const spark_geometry *self, const spark_plane *plane)
{
    return plane->layer - self->cleft_layers - self->store_layers;
}

static inline bool plane_covers(const spark_geometry *self, const spark_plane *plane, int64_t x,
                                int64_t y)
{
    return plane
        ->footprint[y / self->site_voxels * self->footprint_size[0] + x / self->site_voxels];
}

/* Of the voxels of a layer that are in the plane's footprint. */
static inline voxel_type plane_type_at(const spark_geometry *self, const spark_plane *plane,
                                       int64_t layer)
{
    if (layer < plane_low_layer(self, plane) || layer >= plane->layer + self->store_layers)
        return VOXEL_BULK;
    return layer >= plane->layer                        ? VOXEL_JSR
           : layer >= plane->layer - self->cleft_layers ? VOXEL_CLEFT
                                                        : VOXEL_TUBULE;
}

/* The middle of its face between the cleft and the SR. */
static inline double ryr_position_nm(const spark_geometry *self, const spark_ryr *ryr, int axis)
{
    return self->voxel_nm *
           (axis == 2 ? (double)self->planes[ryr->plane].layer
                      : ((axis == 0 ? ryr->x : ryr->y) + 0.5) * (double)self->site_voxels);
}

static inline double spark_box_nm(const spark_geometry *self, int axis)
{
    return self->voxel_nm * (double)self->voxels[axis];
}

#endif
