/* Where a stimulus or a region lies: the nodes that meet all of its conditions. */
#ifndef TISSUE_PLACES_H
#define TISSUE_PLACES_H

#include "grid/shape.h"
#include "tissue/points.h"

enum { PLACE_MAX_LABELS = 64, PLACE_KEY_COUNT = 6 };

/* Whether a node is on a surface depends on the depth up to so many nodes away. */
enum { PLACE_SURFACE_REACH = 32 };

typedef enum { SURFACE_ANY, SURFACE_ENDO, SURFACE_EPI } wall_surface;

typedef struct {
    shape form;
    int32_t labels[PLACE_MAX_LABELS];
    int label_count; /* 0 for any */
    bool has_depth;
    double depth[2];
    wall_surface surface;
} tissue_place;

typedef struct {
    doc_node *nodes, *box, *sphere, *label, *depth, *surface;
} place_keys;

/* Rows of a key table whose struct holds a place_keys at `offset`. Each help begins with `note`. */
/* clang-format off */
#define PLACE_KEYS(offset, note)                                                                   \
    {"nodes", KEY_MAP, (offset) + offsetof(place_keys, nodes), .optional = true,                   \
     .help = note "The place, as ranges of nodes. With no place, every node."},                    \
    {"box", KEY_MAP, (offset) + offsetof(place_keys, box), .optional = true,                       \
     .help = note "The place, as a box in mm."},                                                   \
    {"sphere", KEY_MAP, (offset) + offsetof(place_keys, sphere), .optional = true,                 \
     .help = note "The place, as a sphere in mm."},                                                \
    {"label", KEY_ANY, (offset) + offsetof(place_keys, label), .optional = true,                   \
     .help = note "Narrows the place to a label of the anatomy, or to a list of up to 64."},       \
    {"depth", KEY_ANY, (offset) + offsetof(place_keys, depth), .optional = true,                   \
     .help = note "Narrows it to `[from, to]` in the wall, where 0 is the endocardium and 1 the "  \
                  "epicardium."},                                                                  \
    {"surface", KEY_ANY, (offset) + offsetof(place_keys, surface), .optional = true,               \
     .help = note "Narrows it to the outermost layer of nodes, `endo` or `epi`."}
/* clang-format on */

/* Collective. Refuses a place that holds no node. The tissue gets its depths if the place needs
 * them. */
myo_status place_read(geometry *tissue, doc_node *map, const place_keys *keys, tissue_place *out,
                      myo_error *error);

bool place_is_only_shape(const tissue_place *self);
bool place_holds(const tissue_place *self, const geometry *tissue, int64_t node);

/* Visits the rank's own nodes of a place in order:
 * for (place_walk walk = {where, tissue}; place_next(&walk);) */
typedef struct {
    const tissue_place *where;
    const geometry *tissue;
    int64_t node;
    grid_node at;
    int64_t next_run, left_in_run;
} place_walk;

bool place_next(place_walk *walk);

/* The keys of the shapes, as Markdown. */
void places_describe(text *out);

#endif
