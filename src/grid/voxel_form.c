#include "grid/voxel_form.h"

#include <math.h>

/* How much of the damping of the finest ripple may be given up for accuracy across the fibres. */
static const double most_lean = 0.8;
static const double rounding = 1e-12;

/* The cross terms lean on the diagonals that run with the fibres, as central differences would let
 * diffusion along the fibres leak across them. Full leaning is 1. In three dimensions that can
 * make Q negative, which the spectral radius of the correlations |Dij| / sqrt(Dii Djj) tells. */
static double lean_of(const diffusion_tensor *D)
{
    double squares = 0, product = 1;
    for (int a = 0; a < 3; a++)
        for (int b = a + 1; b < 3; b++) {
            const double cross = D->cross[tensor_plane(a, b)];
            const double scale = D->diagonal[a] * D->diagonal[b];
            const double squared = scale > 0 ? cross * cross / scale : 0;
            squares += squared;
            product *= squared;
        }
    product = 2 * sqrt(product);
    double radius = sqrt(squares * 4 / 3); /* no less than the root of r^3 - squares r - product */
    for (int i = 0; i < 4 && radius > most_lean; i++)
        radius -=
            ((radius * radius - squares) * radius - product) / (3 * radius * radius - squares);
    return radius > most_lean ? most_lean / radius : 1;
}

static voxel_form whole_form(const diffusion_tensor *D)
{
    const double lean = lean_of(D);
    voxel_form form = {.volume = 1};
    for (int i = 0; i < VOXEL_FACES; i++) {
        form.Q[i][i] = D->diagonal[i / 2] / 2;
        for (int j = 0; j < i / 2 * 2; j++) {
            const double cross = D->cross[tensor_plane(i / 2, j / 2)];
            form.Q[i][j] = form.Q[j][i] =
                ((i % 2 == j % 2 ? cross : -cross) - lean * fabs(cross)) / 4;
        }
    }
    return form;
}

static void clear_face(voxel_form *form, int face)
{
    for (int i = 0; i < VOXEL_FACES; i++)
        form->Q[i][face] = form->Q[face][i] = 0;
}

/* In the half that is left, the slope on the missing side is that on the other. */
static void cut_off(voxel_form *form, int face)
{
    for (int i = 0; i < VOXEL_FACES; i++)
        form->Q[face ^ 1][i] -= form->Q[face][i];
    for (int i = 0; i < VOXEL_FACES; i++)
        form->Q[i][face ^ 1] -= form->Q[i][face];
    clear_face(form, face);
    form->volume /= 2;
}

/* The difference at a closed face takes the value that dissipates least, which is that at which
 * no current flows through it. Returns false if the form turns out to be negative. */
static bool close_face(voxel_form *form, int face, double negligible)
{
    const double pivot = form->Q[face][face];
    bool is_sound = pivot >= -negligible;
    for (int i = 0; i < VOXEL_FACES; i++) {
        if (i == face || form->Q[i][face] == 0)
            continue;
        if (pivot <= negligible) {
            is_sound &= fabs(form->Q[i][face]) <= negligible;
            continue;
        }
        for (int j = 0; j < VOXEL_FACES; j++)
            if (j != face)
                form->Q[i][j] -= form->Q[i][face] * form->Q[face][j] / pivot;
    }
    clear_face(form, face);
    return is_sound;
}

static bool is_never_negative(voxel_form form, double negligible)
{
    for (int face = 0; face < VOXEL_FACES; face++)
        if (!close_face(&form, face, negligible))
            return false;
    return true;
}

/* Closing faces links opposite ones, which the stencil does not join. `exactly` keeps the form's
 * value for a constant slope; the other way can only add to it. */
static voxel_form without_long_links(voxel_form form, bool exactly)
{
    for (int low = 0; low < VOXEL_FACES; low += 2) {
        const double link = form.Q[low][low + 1], moved = exactly ? -link : fabs(link);
        form.Q[low][low] += moved;
        form.Q[low + 1][low + 1] += moved;
        form.Q[low][low + 1] = form.Q[low + 1][low] = 0;
    }
    return form;
}

voxel_form voxel_form_of(const voxel *at)
{
    const double *own = at->D.diagonal, negligible = rounding * (own[0] + own[1] + own[2]);
    voxel_form form = whole_form(&at->D);
    bool is_on_surface = false;
    for (int face = 0; face < VOXEL_FACES; face++)
        if (at->is_cut[face])
            cut_off(&form, face);
    for (int face = 0; face < VOXEL_FACES; face++)
        if (at->beyond[face] == 0) {
            (void)close_face(&form, face, negligible);
            is_on_surface = true;
        }
    if (is_on_surface) {
        const voxel_form exact = without_long_links(form, true);
        form = is_never_negative(exact, negligible) ? exact : without_long_links(form, false);
    }

    /* Two half voxels in series: the poorer conductor has more of the difference. */
    double share[VOXEL_FACES];
    for (int face = 0; face < VOXEL_FACES; face++)
        share[face] =
            at->beyond[face] > 0 ? 2 * at->beyond[face] / (at->beyond[face] + own[face / 2]) : 0;
    for (int i = 0; i < VOXEL_FACES; i++)
        for (int j = 0; j < VOXEL_FACES; j++)
            form.Q[i][j] *= share[i] * share[j] * form.volume;
    return form;
}
