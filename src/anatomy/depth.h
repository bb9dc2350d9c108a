/* The depth in the wall, from the shape alone.
 *
 * It is a / (a + b), where a is the distance through muscle to the nearest endocardium, and b that
 * to the surface opposite: the epicardium or the other ventricle's endocardium. So it is linear
 * across a free wall, and in the septum it rises from 0 on both faces to 1/2 in the middle. A shape
 * without a cavity has its endocardium on the low side of its thinnest direction. */
#ifndef ANATOMY_DEPTH_H
#define ANATOMY_DEPTH_H

#include "grid/body.h"
#include "grid/triple.h"

/* `upward` is as for chambers_find. The body is no box, and has fewer than 2^31 nodes. */
myo_status depth_find(const body *nodes, triple upward, float *depth, myo_error *error);

#endif
