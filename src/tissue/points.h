/* The ways in which a study points at one spot: by a node's indices, or by a point in mm. */
#ifndef TISSUE_POINTS_H
#define TISSUE_POINTS_H

#include "formats/keys.h"
#include "grid/grid.h"

typedef struct geometry geometry;

/* Reads from `fewest` to three values, of eight bytes each. A lone value needs no brackets. */
myo_status points_read_axes(doc_node *list, int fewest, const key_spec *each, void *values,
                            myo_error *error);

/* Each refuses what lies outside the box. */
myo_status points_check_index(const grid *box, const doc_node *key, int axis, int64_t index,
                              myo_error *error);
myo_status points_check_position(const grid *box, const doc_node *key, int axis, double at_mm,
                                 myo_error *error);

/* Such as [3, 0, 0]. Trailing axes on which the tissue has one node may be left out. */
myo_status geometry_read_node(const grid *box, doc_node *list, grid_node *out, myo_error *error);

/* Likewise [2 mm, 0 mm, -40 mm], anywhere; or `apex` or `base`. */
myo_status geometry_read_point(const geometry *tissue, doc_node *key, double out_mm[3],
                               myo_error *error);

/* The same, within the tissue's bounding box. */
myo_status geometry_read_inner_point(const geometry *tissue, doc_node *key, double out_mm[3],
                                     myo_error *error);

typedef struct {
    int64_t index;
    grid_node node;
    double distance_mm;
} nearest_muscle;

/* Collective. Of several that are as near, the first. */
myo_status geometry_nearest_muscle(const geometry *tissue, const double point_mm[3],
                                   nearest_muscle *out, myo_error *error);
myo_status geometry_muscle_near_node(const geometry *tissue, grid_node node, nearest_muscle *out,
                                     myo_error *error);

/* For messages: "[3, 0, 0]", and "[1.75 mm, 0.25 mm, 0.25 mm]". */
typedef struct {
    char text[80];
} spot_text;

spot_text node_as_indices(grid_node node);
spot_text node_as_point(const grid *box, grid_node node);

#endif
