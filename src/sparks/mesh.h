/* The cells on which the fields are computed. A cell is a block of whole voxels of one type: a
 * single one at a RyR, and larger ones with the distance from those. */
#ifndef SPARKS_MESH_H
#define SPARKS_MESH_H

#include "device/team.h"
#include "sparks/geometry.h"

typedef struct {
    int64_t count;
    int32_t *faces;        /* each cell's first voxel, and then the number of voxels */
    int32_t *cell_of;      /* each voxel's */
    double *below, *above; /* weights as in spark_layer, with zeros for a vector beyond the last */
} mesh_axis;

/* Zero is the empty one. */
typedef struct {
    const spark_geometry *box;
    mesh_axis axes[3];
    bool is_even; /* every cell is a voxel */
    spark_layer *layers;
    ryr_place *ryr_places;

    /* A step takes the layers in tiers of one, but the two between which RyRs lie together. These
     * are the first layer of each, and then the number of layers. */
    int32_t *tiers;
    int64_t tier_count;
} spark_mesh;

/* A cell is up to `growth` times as wide as its neighbour towards the RyRs; with 1, every cell is a
 * voxel. `source` is a voxel around which they stay so, or NULL. It needs spark_mesh_free also
 * after a failure. */
myo_status spark_mesh_make(const spark_geometry *box, double growth, const int64_t *source,
                           spark_mesh *out, myo_error *error);
void spark_mesh_free(spark_mesh *self);

/* In voxels. */
static inline double mesh_width(const mesh_axis *axis, int64_t cell)
{
    return axis->faces[cell + 1] - axis->faces[cell];
}

static inline double mesh_middle(const mesh_axis *axis, int64_t cell)
{
    return 0.5 * (axis->faces[cell + 1] + axis->faces[cell]);
}

static inline double mesh_cell_count(const spark_mesh *self)
{
    return (double)(self->axes[0].count * self->axes[1].count * self->axes[2].count);
}

static inline voxel_type mesh_type_at(const spark_mesh *self, int64_t column, int64_t row,
                                      int64_t layer)
{
    const spark_layer *own = &self->layers[layer];
    return own->type != VOXEL_BULK &&
                   plane_covers(self->box, &self->box->planes[own->plane],
                                self->axes[0].faces[column], self->axes[1].faces[row])
               ? (voxel_type)own->type
               : VOXEL_BULK;
}

/* The tiers of one of so many ranks. There are no more ranks than tiers. */
team_range mesh_rank_tiers(const spark_mesh *self, int ranks, int index);

static inline team_range mesh_tier_layers(const spark_mesh *self, team_range tiers)
{
    return (team_range){self->tiers[tiers.begin], self->tiers[tiers.end]};
}

#endif
