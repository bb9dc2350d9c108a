/* What fills the box: shapes and anatomies, of which a later one covers an earlier. Nothing is kept
 * by cell, but an anatomy's labels. */
#ifndef FDTD_OBJECTS_H
#define FDTD_OBJECTS_H

#include "device/team.h"
#include "fdtd/media.h"
#include "grid/body.h"

typedef struct {
    int64_t size[3];  /* in cells */
    double side_m[3]; /* of one */
} yee_box;

static inline double box_cell_count(const yee_box *box)
{
    return (double)box->size[0] * (double)box->size[1] * (double)box->size[2];
}

static inline double box_cell_m3(const yee_box *box)
{
    return box->side_m[0] * box->side_m[1] * box->side_m[2];
}

/* An ellipsoid, or with one infinite radius a cylinder. With three it is everywhere. */
typedef struct {
    double centre_m[3], radii_m[3];
} round_form;

typedef struct {
    team_range bounds[3]; /* of its cells */
    round_form sphere, cylinder;
    uint8_t medium;

    body nodes; /* of an anatomy, with a medium for each */
    uint8_t *node_media;
    int64_t corner[3];
} field_object;

/* Zero is the empty one. */
typedef struct {
    const yee_box *box;
    field_object *list;
    int count;
} field_objects;

/* Reads the study's `objects`. It needs objects_free also after a failure. */
myo_status objects_read(doc_node *list, const yee_box *box, media *known, field_objects *out,
                        myo_error *error);
void objects_free(field_objects *self);
void objects_describe(text *out);

/* The medium of a cell within the box. */
uint8_t objects_at(const field_objects *self, const int64_t cell[3]);

/* Those of a plane of cells, x fastest. */
void objects_fill_plane(const field_objects *self, int64_t plane, uint8_t *out);

#endif
