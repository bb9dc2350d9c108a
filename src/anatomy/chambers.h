/* Finding the cavities of a heart, on a coarse copy of its box. They are open at the base, so they
 * are told from the outside by how far the muscle encloses them. */
#ifndef ANATOMY_CHAMBERS_H
#define ANATOMY_CHAMBERS_H

#include "grid/body.h"
#include "grid/triple.h"

typedef enum {
    CHAMBER_OUTSIDE,
    CHAMBER_MUSCLE,
    CHAMBER_LEFT,  /* the roundest cavity */
    CHAMBER_RIGHT, /* all others */
    CHAMBER_POCKET /* a hole too small to be one, such as a vessel */
} chamber_kind;

typedef struct {
    grid box;          /* with an empty layer all round */
    int64_t stride;    /* nodes to a cell, along each axis */
    uint8_t *kinds;    /* a chamber_kind for each cell */
    uint8_t *enclosed; /* how many of the 13 lattice lines through it meet muscle both ways */
    bool has_left, has_right;
    int openings; /* of the left cavity: 0, 1 at the base, or 2 for a ring or a tube */

    /* Centres are in the study's coordinates. `upward` is 0 unless there is an opening. */
    triple upward, left_centre, right_centre, opening_centre;
} chamber_map;

/* `upward`, from apex to base, is found if it is 0. `out` needs chambers_free after a failure. */
myo_status chambers_find(const body *nodes, triple upward, chamber_map *out, myo_error *error);
void chambers_free(chamber_map *map);

/* The cell that holds a node's place, which may lie outside the box. */
grid_node chambers_cell_of(const chamber_map *map, grid_node place);
chamber_kind chambers_kind_at(const chamber_map *map, grid_node cell);

/* The direction away from the muscle near a cell, of length 1 or 0. */
triple chambers_normal_at(const chamber_map *map, grid_node cell);

/* Whether that direction, taken across the long axis, leads away without meeting muscle. */
bool chambers_faces_out(const chamber_map *map, grid_node cell);

#endif
