/* Values on the voxels of an image, read from NIfTI, NRRD, .vti or BeatBox's .bbg. */
#ifndef FORMATS_VOLUME_H
#define FORMATS_VOLUME_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* What the file says its x, y and z point to. */
typedef enum { SPACE_UNNAMED, SPACE_RAS, SPACE_LAS, SPACE_LPS } volume_space;

typedef struct {
    char name[128]; /* empty in a file whose one array has none */
    int components; /* 1 for labels or a field, 3 for directions */
    bool is_active; /* a .vti's Scalars, which viewers show first */
    float *values;  /* voxel by voxel with the first index fastest, and components within each */
} volume_array;

/* The centre of voxel (i, j, k) is origin + i steps[0] + j steps[1] + k steps[2]. Steps may be
 * unequal, flipped or oblique. Directions in an array are as the file has them, but that a NRRD's
 * measurement frame is applied. Values may be NaN. */
typedef struct {
    int64_t size[3];
    double origin[3], steps[3][3];
    bool has_spacing;   /* if not, the steps have length 1 */
    double mm_per_unit; /* of origin and steps; 0 if the file names no unit */
    bool is_vti;        /* a format that has no way to name a unit */
    volume_space space;
    volume_array *arrays; /* a .bbg has "labels" and, if it has any, "fibres" */
    int array_count;

    /* For messages. */
    int64_t first_index[3]; /* what a .bbg calls voxel (0, 0, 0) */
    char odd_unit[32];      /* a NRRD's unit that is no known length */
    bool has_other_set; /* a .vti has arrays on both points and cells, and only one set is read */
} volume;

/* The format is told by the content, and gzip is undone. Messages name the file. `out` needs
 * volume_free also after a failure. */
myo_status volume_read(const char *path, volume *out, myo_error *error);
void volume_free(volume *self);

#endif
