/* A set of nodes: a block, or the part of a block that lies in a ball. */
#ifndef GRID_SHAPE_H
#define GRID_SHAPE_H

#include "device/team.h"
#include "grid/grid.h"

typedef struct {
    grid_block block; /* may be empty, with low above high */
    bool is_ball;
    double centre_mm[3], radius_mm;
} shape;

/* The nodes within these limits. One on the surface is inside, whichever way rounding went. */
shape shape_box(const grid *box, const double low_mm[3], const double high_mm[3]);
shape shape_ball(const grid *box, const double centre_mm[3], double radius_mm);

bool shape_contains(const shape *form, const grid *box, grid_node node);
bool shape_is_empty(const shape *form, const grid *box);

/* The centre of the ball, or else of the block. */
void shape_middle(const shape *form, const grid *box, double out_mm[3]);

/* Sets the field to `value`, or adds `value` to it, at those of the nodes that the shape holds. */
void shape_paint(const shape *form, const grid *box, team_range nodes, bool adding, double value,
                 double *field);

#endif
