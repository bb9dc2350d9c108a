/* An openCARP mesh: BASE.pts, BASE.elem and, if it is there, BASE.lon. */
#ifndef FORMATS_MESH_H
#define FORMATS_MESH_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Tags become labels, which are floats. */
enum { MESH_LARGEST_TAG = 1 << 24 };

typedef enum {
    ELEMENT_LINE,
    ELEMENT_TRIANGLE,
    ELEMENT_QUADRILATERAL,
    ELEMENT_TETRAHEDRON,
    ELEMENT_PYRAMID,
    ELEMENT_PRISM,
    ELEMENT_HEXAHEDRON
} element_type;

typedef struct {
    element_type type;
    int32_t tag;       /* 0 where the file has none */
    int32_t points[8]; /* as many as the type has, in the file's order; each names a point */
} mesh_element;

typedef struct {
    int64_t point_count, element_count;
    double (*points)[3]; /* in the file's unit, which by convention is the micrometre */
    mesh_element *elements;
    float (*fibres)[3], (*sheets)[3]; /* of each element, as written; NULL if there are none */
} mesh;

/* Whether a path names one of a mesh's files, or their common base. */
bool mesh_is_named_by(const char *path);

/* Messages name the file and the line. `out` needs mesh_free also after a failure. */
myo_status mesh_read(const char *path, mesh *out, myo_error *error);
void mesh_free(mesh *self);

#endif
