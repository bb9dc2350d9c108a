/* An image that a study names, and where its voxels lie in mm. */
#ifndef ANATOMY_PLACED_IMAGE_H
#define ANATOMY_PLACED_IMAGE_H

#include "formats/document.h"
#include "formats/volume.h"
#include "grid/triple.h"

#define BOTH_SETS_ADVICE "Of point data and cell data only one is read; put all arrays in one"

typedef struct {
    doc_node *key; /* that names it */
    volume file;
    double mm_per_unit; /* 0 while it is not known */

    /* Set by placed_image_place. */
    triple signs; /* that take the file's world axes to the anatomy's */
    triple origin, steps[3], inverse[3];
    triple nudge; /* in voxels */
} placed_image;

/* `out` needs volume_free(&out->file) also after a failure. */
myo_status placed_image_read(doc_node *key, placed_image *out, myo_error *error);

/* Settles mm_per_unit. `unit` is the study's key for it or NULL, and `remedy` ends the message. */
myo_status placed_image_need_unit(placed_image *self, doc_node *unit, const char *remedy,
                                  myo_error *error);

/* Of a voxel, in the file's unit. */
triple placed_image_sides(const placed_image *self);

typedef struct {
    char text[80];
} voxel_name;

/* As the file numbers it. */
voxel_name placed_image_name(const placed_image *self, grid_node voxel);

/* `spacing_mm` is NULL, or replaces the lengths of the three steps. */
void placed_image_place(placed_image *self, const double *spacing_mm, volume_space space);

/* Whether two files have as many voxels, and say nothing of their places that differs. What the
 * study says of the one's lengths then holds for the other. */
bool placed_image_is_twin(const volume *own, const volume *other);

triple placed_image_point(const placed_image *self, triple index);
triple placed_image_index(const placed_image *self, triple point);

/* A point on a face between voxels goes to the one on the high side in the world, so neither
 * rounding nor the order of the file's axes decides. */
grid_node placed_image_nearest(const placed_image *self, triple index);

/* The voxel's place in the arrays; -1 outside the image. */
int64_t placed_image_offset(const placed_image *self, grid_node voxel);

/* The first array with one of the names, which end with NULL, in any case; or NULL. */
const volume_array *placed_image_usual_array(const placed_image *self, const char *const *names,
                                             int components);

/* The array that `name` gives; without one, the only one that fits, or one of the usual names. */
myo_status placed_image_array(const placed_image *self, doc_node *name, const char *const *usual,
                              int components, const volume_array **out, myo_error *error);

#endif
