#include "anatomy/ventricles.h"

#include "anatomy/budget.h"
#include "anatomy/sources.h"
#include "anatomy/walk.h"

/* In mm. The long axis of the left ventricle is the z axis, and its equator lies at z = 0. */
typedef struct {
    triple left, right; /* the outer half-axes */
    double right_x;     /* the centre of the right ellipsoid */
    double left_wall, apex_wall, right_wall;
    double base_z, muscle_mm3;
} heart_shape;

static const heart_shape species_shapes[] = {
    [VENTRICLES_RABBIT] = {{{11.5, 11.5, 22}}, {{14, 11.5, 18}}, -4, 4.5, 2.8, 1.6, 6, 6800},
    [VENTRICLES_HUMAN] = {{{35, 35, 70}}, {{48, 36, 58}}, -14, 10, 7, 4, 20, 170000},
};

/* A signed distance, and its gradient. */
typedef struct {
    double mm;
    triple slope;
} distance;

static distance negated(distance a)
{
    return (distance){-a.mm, triple_times(-1, a.slope)};
}

static distance nearer(distance a, distance b)
{
    return a.mm < b.mm ? a : b;
}

static distance farther(distance a, distance b)
{
    return a.mm < b.mm ? b : a;
}

/* Negative inside. It is exact on the surface and along the axes, and close near them. */
static distance from_ellipsoid(triple point, triple half_axes)
{
    triple scaled, slope;
    for (int axis = 0; axis < 3; axis++) {
        scaled.at[axis] = point.at[axis] / half_axes.at[axis];
        slope.at[axis] = scaled.at[axis] / half_axes.at[axis];
    }
    const double radius = triple_length(scaled), steepness = triple_length(slope);
    if (steepness == 0)
        return (distance){-half_axes.at[1], triple_axis(1)};
    return (distance){radius * (radius - 1) / steepness, triple_times(1 / steepness, slope)};
}

/* From what lies inside both, as if they were planes: to the one, the other, or their edge. */
static distance from_overlap(distance a, distance b)
{
    const double cosine = triple_dot(a.slope, b.slope);
    const double past_a = a.mm - cosine * b.mm, past_b = b.mm - cosine * a.mm;
    if (past_a <= 0 || past_b <= 0)
        return farther(a, b);
    const triple from_edge = triple_plus(triple_times(past_a, a.slope), past_b, b.slope);
    const double square = (a.mm * past_a + b.mm * past_b) / fmax(1 - cosine * cosine, 1e-12);
    return (distance){sqrt(square), triple_unit(from_edge)};
}

/* From each surface; all three are positive in muscle. */
typedef struct {
    distance left, right, outside;
    int32_t label;
} wall_point;

static wall_point wall_point_at(const heart_shape *heart, triple point)
{
    const triple left_walls = {{heart->left_wall, heart->left_wall, heart->apex_wall}};
    const triple right_walls = {{heart->right_wall, heart->right_wall, heart->right_wall}};
    const triple shifted = triple_plus(point, -heart->right_x, triple_axis(0));
    const distance left = from_ellipsoid(point, heart->left);
    const distance right = from_ellipsoid(shifted, heart->right);
    const distance hollow = from_ellipsoid(shifted, triple_minus(heart->right, right_walls));
    const distance to_right = from_overlap(hollow, negated(left));
    /* The septum is the part of the left wall that faces the right cavity. */
    return (wall_point){from_ellipsoid(point, triple_minus(heart->left, left_walls)), to_right,
                        negated(nearer(left, right)),
                        left.mm > 0               ? LABEL_RIGHT_WALL
                        : to_right.mm <= -left.mm ? LABEL_SEPTUM
                                                  : LABEL_LEFT_WALL};
}

typedef struct {
    const heart_shape *heart;
    grid box;      /* with the spacing before scaling */
    triple corner; /* of the box */
} heart_grid;

static triple point_of(const heart_grid *laid, grid_node place)
{
    return triple_plus(laid->corner, 1, triple_of_node(&laid->box, place));
}

static void muscle_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    const heart_grid *laid = context;
    for (int64_t x = 0; x < laid->box.size[0]; x++) {
        const wall_point here = wall_point_at(laid->heart, point_of(laid, (grid_node){{x, y, z}}));
        is_tissue[x] = here.left.mm > 0 && here.right.mm > 0 && here.outside.mm > 0;
    }
}

/* The depth is defined as for any other heart; see depth.h. */
static void describe_node(const heart_grid *laid, const fibre_rules *rules, grid_node place,
                          int64_t node, anatomy *out)
{
    const wall_point here = wall_point_at(laid->heart, point_of(laid, place));
    const distance inner = nearer(here.left, here.right);
    const distance outer = nearer(here.outside, farther(here.left, here.right));
    const triple outward = triple_plus(triple_times(outer.mm, inner.slope), -inner.mm, outer.slope);
    out->labels[node] = here.label;
    out->depth[node] = (float)(inner.mm / (inner.mm + outer.mm));
    fibre_rules_apply(rules, triple_length(outward) > 0 ? triple_unit(outward) : inner.slope,
                      triple_axis(2), node, out);
}

myo_status ventricles_build(const doc_node *blamed, const ventricles_request *request, body *nodes,
                            anatomy *out, myo_error *error)
{
    const heart_shape *heart = &species_shapes[request->species];
    const double step = request->spacing_mm / request->scale;
    /* In spacings. The base and the plane of symmetry lie on faces of voxels. */
    const double size[3] = {ceil((heart->left.at[0] + heart->right.at[0] - heart->right_x) / step),
                            2 * ceil(fmax(heart->left.at[1], heart->right.at[1]) / step),
                            ceil((heart->left.at[2] + heart->base_z) / step)};
    grid box;
    TRY(anatomy_budget_box(blamed, size, request->spacing_mm, heart->muscle_mm3 / pow(step, 3),
                           out->ranks, &box, error));
    heart_grid laid = {heart,
                       box,
                       {{heart->left.at[0] - size[0] * step, -size[1] / 2 * step,
                         heart->base_z - size[2] * step}}};
    laid.box.spacing_mm = step;
    TRY(body_build_together(box, muscle_row, &laid, out->ranks, nodes, error));
    if (nodes->count == 0)
        return DOC_FAIL(blamed, error, "has no node at a spacing of %g mm; use a finer one",
                        request->spacing_mm);
    grid_node corner;
    TRY(body_trim(nodes, &corner, error));
    laid.corner = triple_plus(laid.corner, step, TRIPLE_OF(corner.at));

    TRY(anatomy_allocate(out, nodes->count, false, false, true, error));
    out->has_cavity = true;
    TRY(fibre_rules_prepare(&request->rules, nodes->count, out, error));
    FOR_NODES_IN (walk, nodes, anatomy_own_nodes(out, nodes->count))
        describe_node(&laid, &request->rules, walk.place, walk.node, out);
    triple_store(triple_times(-request->scale, laid.corner), out->apex_mm);
    triple_store(TRIPLE_OF(out->apex_mm), out->base_mm);
    out->apex_mm[2] = 0;
    out->base_mm[2] = grid_length_mm(&nodes->grid, 2);
    triple_store(triple_axis(0), out->to_left);
    return MYO_OK;
}
