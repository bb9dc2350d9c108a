/* The directions of a shape: its long axis, its left, and where it is thinnest. */
#ifndef ANATOMY_LANDMARKS_H
#define ANATOMY_LANDMARKS_H

#include "anatomy/anatomy.h"
#include "grid/triple.h"

/* Sets apex_mm, base_mm, to_left and has_cavity. `apex_mm` and `base_mm` are the user's, or NULL.
 */
myo_status landmarks_find(const body *nodes, const double *apex_mm, const double *base_mm,
                          anatomy *self, myo_error *error);

/* From apex to base, of length 1; 0 for a plain box. */
triple landmarks_upward(const anatomy *self);

/* The principal axis of least spread, leaving out axes that have one node. Of equal ones, z. */
triple landmarks_thinnest(const body *nodes);

#endif
