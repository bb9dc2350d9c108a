/* What one ray of a view meets, and how that is lit. */
#ifndef REPORT_RAY_H
#define REPORT_RAY_H

#include "report/scene.h"

typedef struct {
    double at_mm[3], normal[3];
    bool is_on_cut;
} ray_hit;

/* The ray passes through a point, and runs away from the viewer. Returns false if it misses. */
bool ray_cast(const relief *form, const scene_view *view, const double through_mm[3], ray_hit *out);

/* A colour c is seen as c gain + glow, with white as 1. */
void ray_light(const relief *form, const scene_view *view, const ray_hit *hit, double *gain,
               double *glow);

#endif
