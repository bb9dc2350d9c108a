/* The study's `tissue.anatomy`: a shape from a file or from the built-in ventricles, on the study's
 * grid, with what is known about each of its nodes. */
#ifndef ANATOMY_ANATOMY_H
#define ANATOMY_ANATOMY_H

#include "formats/keys.h"
#include "formats/volume.h"
#include "grid/body.h"
#include "grid/partition.h"

/* The arrays are partial (base/partial.h), by node, and any may be NULL. They are filled at a
 * rank's own nodes. All zero is that of a plain box. */
typedef struct {
    myo_ranks *ranks;
    int32_t *labels;
    float (*fibres)[3], (*sheets)[3]; /* of length 1, and at right angles */
    float *depth;                     /* in the wall: 0 at the endocardium, 1 at the epicardium */

    double corner_mm[3]; /* where the box's low corner lies in the file's coordinates */
    volume_space space;
    volume header, voxels; /* a label image's grid, as written and in mm; they have no arrays */
    bool has_cavity;
    int64_t pieces; /* that share no face; 0 for a plain box */

    /* In the study's coordinates, which count from the box's low corner. */
    double apex_mm[3], base_mm[3]; /* the ends of the long axis */
    double to_left[3]; /* from the right ventricle to the left, of length 1; 0 if not known */
} anatomy;

typedef struct {
    double spacing_mm; /* of the nodes; 0 for that of the file */
    bool wants_fibres, wants_sheets;
    myo_ranks *ranks;
} anatomy_request;

/* Collective. Refuses an anatomy that could not fit in memory before it builds it, and divides it
 * evenly among the ranks. The results must be zero, and need freeing also after a failure. */
myo_status anatomy_read(doc_node *key, const anatomy_request *request, body *nodes, partition *part,
                        anatomy *out, myo_error *error);

/* Blames the key if the nodes are fewer than the ranks. */
myo_status anatomy_check_ranks(const doc_node *blamed, const body *nodes, int ranks,
                               myo_error *error);

/* The same, and divides them evenly. */
myo_status anatomy_divide(const doc_node *blamed, const body *nodes, myo_ranks *ranks,
                          partition *part, myo_error *error);

/* Collective. Fills `depth` unless it is there. `blamed` is the key that needs it. */
myo_status anatomy_need_depth(anatomy *self, const body *nodes, const partition *part,
                              const doc_node *blamed, myo_error *error);

/* The axis along which the depth of a plain box runs: the thinnest that has more than one node. */
int anatomy_depth_axis(const grid *box);

/* Rows for the table of a map that goes to anatomy_read_field. `keys` is the table's struct, and
 * `unread` a doc_node * in it. */
#define ANATOMY_FIELD_KEYS(keys, unread)                                                           \
    {"file", KEY_ANY, offsetof(keys, unread), .optional = true,                                    \
     .help = "An image of the values: NIfTI, NRRD or .vti, in the coordinates of the anatomy."},   \
        {"array", KEY_ANY, offsetof(keys, unread), .optional = true,                               \
         .help = "Which array of a .vti, if it has several."},                                     \
    {                                                                                              \
        "length_unit", KEY_ANY, offsetof(keys, unread),                                            \
            .optional = true,                                                                      \
            .help = "The unit of the image's lengths, `mm`, `um`, `cm` or `m`, if it names none."  \
    }

/* Reads the scalar image that a map such as {file: x.nii} names, at some nodes. Those for which
 * `is_wanted` is false, unless that is NULL, may lie outside the image. The map's other keys are
 * the caller's. */
myo_status anatomy_read_field(const anatomy *self, const body *nodes, team_range some,
                              doc_node *map, const bool *is_wanted, float *values,
                              myo_error *error);

/* Of each node. */
size_t anatomy_node_bytes(const anatomy *self);
void anatomy_free(anatomy *self);

/* Writes the keys as Markdown. */
void anatomy_describe(text *out);

#endif
