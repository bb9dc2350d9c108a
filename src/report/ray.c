#include "report/ray.h"

#include <math.h>

#include "grid/vector.h"

/* How far a point is in front of the cut. */
static double before_cut_mm(const scene_view *view, const double at_mm[3])
{
    return vector_dot(at_mm, view->cut_normal) - vector_dot(view->cut_mm, view->cut_normal);
}

static void move(const double from[3], double distance, const double way[3], double out[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = from[axis] + distance * way[axis];
}

/* The stretch of a line that lies in the lattice, in mm towards the viewer. */
static void clip(const relief *form, const double through_mm[3], const double towards[3],
                 double *far_mm, double *near_mm)
{
    *far_mm = -INFINITY;
    *near_mm = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(towards[axis]) < 1e-9)
            continue;
        const double low = (form->first_mm - through_mm[axis]) / towards[axis];
        const double high = low + (double)form->size[axis] * form->cell_mm / towards[axis];
        *far_mm = fmax(*far_mm, fmin(low, high));
        *near_mm = fmin(*near_mm, fmax(low, high));
    }
}

bool ray_cast(const relief *form, const scene_view *view, const double through_mm[3], ray_hit *out)
{
    double towards[3], far_mm, t_mm;
    vector_cross(view->right, view->up, towards);
    clip(form, through_mm, towards, &far_mm, &t_mm);
    *out = (ray_hit){0};
    if (view->style != SCENE_WHOLE) {
        t_mm = -before_cut_mm(view, through_mm) / vector_dot(towards, view->cut_normal);
        move(through_mm, t_mm, towards, out->at_mm);
        out->is_on_cut = relief_at(form, form->shape, out->at_mm) >= RELIEF_LEVEL;
        if (out->is_on_cut || view->style == SCENE_SLICE)
            return out->is_on_cut;
    }
    for (double outside = 0, step_mm = 0; t_mm > far_mm;) {
        move(through_mm, t_mm, towards, out->at_mm);
        const double share = relief_at(form, form->shape, out->at_mm);
        if (share >= RELIEF_LEVEL) {
            t_mm += step_mm * (share - RELIEF_LEVEL) / (share - outside);
            move(through_mm, t_mm, towards, out->at_mm);
            relief_normal(form, out->at_mm, out->normal);
            return true;
        }
        /* Where a blur has not reached, the surface is at least its radius away. */
        step_mm = share > 0                                     ? 0.5 * form->cell_mm
                  : relief_at(form, form->soft, out->at_mm) > 0 ? 2 * form->cell_mm
                                                                : 2.5 * form->soft_mm;
        outside = share;
        t_mm -= step_mm;
    }
    return false;
}

/* The share of the sky that tissue hides, from a few points above the surface. */
static double occlusion(const relief *form, const scene_view *view, const ray_hit *hit)
{
    double hidden = 0;
    for (int reach = 2; reach <= 8; reach *= 2) {
        double above_mm[3];
        move(hit->at_mm, reach * form->soft_mm, hit->normal, above_mm);
        const double kept =
            view->style == SCENE_WHOLE
                ? 1
                : fmin(fmax(0.5 - before_cut_mm(view, above_mm) / form->soft_mm / 4, 0), 1);
        hidden += kept * relief_at(form, form->soft, above_mm) / 3;
    }
    return hidden;
}

void ray_light(const relief *form, const scene_view *view, const ray_hit *hit, double *gain,
               double *glow)
{
    /* To the right, up and towards the viewer: a key light, a fill, and halfway to the key. */
    static const double key[3] = {-0.44, 0.28, 0.853}, fill[3] = {0.66, -0.55, 0.51};
    static const double halfway[3] = {-0.229, 0.145, 0.963};
    *gain = 1;
    *glow = 0;
    if (hit->is_on_cut)
        return;
    double towards[3];
    vector_cross(view->right, view->up, towards);
    const double facing[3] = {vector_dot(hit->normal, view->right),
                              vector_dot(hit->normal, view->up), vector_dot(hit->normal, towards)};
    double open = 1 - 0.5 * occlusion(form, view, hit);
    /* The inside is dimmer with depth, which sets it off from the cut. */
    if (view->style == SCENE_OPENED)
        open *= 0.72 + 0.12 * exp(before_cut_mm(view, hit->at_mm) / (6 * form->soft_mm));
    const double lit =
        0.44 + 0.55 * fmax(vector_dot(facing, key), 0) + 0.2 * fmax(vector_dot(facing, fill), 0);
    const double gleam = fmax(vector_dot(facing, halfway), 0);
    *glow = open * open * (0.17 * pow(gleam, 36) + 0.05 * pow(gleam, 6));
    *gain = open * fmin(lit, 1) * (1 - *glow);
}
