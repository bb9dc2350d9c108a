/* Anatomy from files. Each fills the body, corner_mm, the labels, and what else the file has. */
#ifndef ANATOMY_SOURCES_H
#define ANATOMY_SOURCES_H

#include "anatomy/anatomy_keys.h"
#include "anatomy/placed_image.h"

/* Both leave in `pieces` how many the file itself has. A spacing of 0 is that of the file. */
myo_status anatomy_from_image(const anatomy_keys *keys, double spacing_mm, body *nodes,
                              anatomy *out, myo_error *error);
myo_status anatomy_from_mesh(const anatomy_keys *keys, const char *path, double spacing_mm,
                             body *nodes, anatomy *out, myo_error *error);

/* From the tissue voxels of an image, with directions in world axes, to the study's grid. */
myo_status anatomy_resample(const placed_image *labelled, const body *voxels, const anatomy *in,
                            double spacing_mm, body *nodes, anatomy *out, myo_error *error);

/* Those of so many nodes that this rank fills. */
static inline team_range anatomy_own_nodes(const anatomy *self, int64_t count)
{
    return partition_even_share(count, ranks_count(self->ranks), ranks_index(self->ranks));
}

/* Zeros, `size` bytes for each of those; NULL on failure. */
void *anatomy_array(const anatomy *self, int64_t count, size_t size);

/* Makes room for labels, and for the other arrays that are asked for. */
myo_status anatomy_allocate(anatomy *self, int64_t count, bool has_fibres, bool has_sheets,
                            bool has_depth, myo_error *error);

/* Trims a body that was built from `corner`, and sets corner_mm. It must have a node. */
myo_status anatomy_trim(const doc_node *blamed, triple corner, triple extent_mm, body *nodes,
                        anatomy *self, myo_error *error);

#endif
