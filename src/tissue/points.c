#include "tissue/points.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "tissue/geometry.h"

static const char axis_names[] = "xyz";

myo_status points_read_axes(doc_node *list, int fewest, const key_spec *each, void *values,
                            myo_error *error)
{
    if (doc_type_of(list) == DOC_SCALAR && fewest == 1)
        return key_read_value(list, each, values, error);
    if (doc_type_of(list) != DOC_LIST || doc_count(list) < fewest || doc_count(list) > 3)
        return DOC_FAIL(list, error, "must be a list of %s, in square brackets",
                        fewest == 3   ? "3 values, for x, y and z"
                        : fewest == 2 ? "2 or 3 values, for x, y and z"
                                      : "1 to 3 values, for x, y and z");
    for (int axis = 0; axis < doc_count(list); axis++)
        TRY(key_read_value(doc_at(list, axis), each, (char *)values + sizeof(double) * axis,
                           error));
    return MYO_OK;
}

static int axes_to_give(const grid *box)
{
    return box->size[2] > 1 ? 3 : box->size[1] > 1 ? 2 : 1;
}

myo_status points_check_index(const grid *box, const doc_node *key, int axis, int64_t index,
                              myo_error *error)
{
    if (index >= 0 && index < box->size[axis])
        return MYO_OK;
    return DOC_FAIL(key, error, "has %c = %lld, outside the tissue, whose nodes run from 0 to %lld",
                    axis_names[axis], (long long)index, (long long)box->size[axis] - 1);
}

myo_status points_check_position(const grid *box, const doc_node *key, int axis, double at_mm,
                                 myo_error *error)
{
    const double length_mm = grid_length_mm(box, axis);
    if (at_mm >= 0 && at_mm <= length_mm * (1 + 1e-9))
        return MYO_OK;
    return DOC_FAIL(key, error, "has %c = %g mm, outside the tissue, which runs from 0 to %g mm",
                    axis_names[axis], at_mm, length_mm);
}

myo_status geometry_read_node(const grid *box, doc_node *list, grid_node *out, myo_error *error)
{
    *out = (grid_node){{0}};
    TRY(points_read_axes(list, axes_to_give(box), &(key_spec){.type = KEY_INTEGER}, out->at,
                         error));
    for (int axis = 0; axis < 3; axis++)
        TRY(points_check_index(box, list, axis, out->at[axis], error));
    return MYO_OK;
}

static bool is_word(const doc_node *key)
{
    const char *written = doc_text(key);
    return written && (*written | ' ') >= 'a' && (*written | ' ') <= 'z';
}

myo_status geometry_read_point(const geometry *tissue, doc_node *key, double out_mm[3],
                               myo_error *error)
{
    const grid *box = &tissue->body.grid;
    if (!is_word(key)) {
        out_mm[0] = out_mm[1] = out_mm[2] = grid_position_mm(box, 0);
        return points_read_axes(key, axes_to_give(box),
                                &(key_spec){.type = KEY_NUMBER, .unit = "mm"}, out_mm, error);
    }
    const bool is_apex = strcasecmp(doc_text(key), "apex") == 0;
    if (!is_apex && strcasecmp(doc_text(key), "base") != 0)
        return DOC_FAIL(key, error,
                        "is %.80s; it must be apex, base or a point such as [2 mm, 2 mm, 0 mm]",
                        doc_text(key));
    if (!tissue->has_anatomy)
        return DOC_FAIL(key, error,
                        "is %s, which only an anatomy has; in a box, give a point such as [2 mm, 2 "
                        "mm, 0 mm]",
                        doc_text(key));
    memcpy(out_mm, is_apex ? tissue->anatomy.apex_mm : tissue->anatomy.base_mm, 3 * sizeof(double));
    return MYO_OK;
}

myo_status geometry_read_inner_point(const geometry *tissue, doc_node *key, double out_mm[3],
                                     myo_error *error)
{
    TRY(geometry_read_point(tissue, key, out_mm, error));
    for (int axis = 0; !is_word(key) && axis < 3; axis++)
        TRY(points_check_position(&tissue->body.grid, key, axis, out_mm[axis], error));
    return MYO_OK;
}

static double squared_distance(grid_node node, const double at[3])
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += ((double)node.at[axis] - at[axis]) * ((double)node.at[axis] - at[axis]);
    return sum;
}

static int64_t nearest_index(double at, int64_t first, int64_t count)
{
    return (int64_t)fmin(fmax(ceil(at - 0.5), (double)first), (double)(first + count - 1));
}

/* Returns the squared distance, which is infinite if the rank has no muscle. */
static double search_own_nodes(const geometry *tissue, const double at[3], int64_t *best)
{
    const body *nodes = &tissue->body;
    const team_range own = tissue->part.own;
    double least = INFINITY;
    for (int64_t i = body_run_of(nodes, own.begin), last = body_run_of(nodes, own.end - 1);
         i <= last; i++) {
        const body_run run = body_run_within(nodes, i, own.begin, own.end);
        grid_node node = run.start;
        node.at[0] = nearest_index(at[0], run.start.at[0], run.length);
        if (squared_distance(node, at) >= least)
            continue;
        for (int64_t along = 0; along < run.length; along++) {
            node.at[0] = run.start.at[0] + along;
            if (geometry_is_muscle(tissue, run.first + along) &&
                squared_distance(node, at) < least) {
                least = squared_distance(node, at);
                *best = run.first + along;
            }
        }
    }
    return least;
}

/* `at` is in nodes. */
static myo_status search(const geometry *tissue, const double at[3], nearest_muscle *out,
                         myo_error *error)
{
    const body *nodes = &tissue->body;
    if (body_is_box(nodes) && !tissue->matter) {
        for (int axis = 0; axis < 3; axis++)
            out->node.at[axis] = nearest_index(at[axis], 0, nodes->grid.size[axis]);
        out->index = grid_index(&nodes->grid, out->node);
    } else {
        out->index = nodes->count - 1;
        const double own_least = search_own_nodes(tissue, at, &out->index);
        double least = own_least;
        TRY(ranks_combine_reals(tissue->part.ranks, RANKS_LEAST, &least, 1, error));
        out->index = own_least == least ? out->index : nodes->count - 1;
        TRY(ranks_combine_integers(tissue->part.ranks, RANKS_LEAST, &out->index, 1, error));
        out->node = body_place_of(nodes, out->index);
    }
    out->distance_mm = sqrt(squared_distance(out->node, at)) * nodes->grid.spacing_mm;
    return MYO_OK;
}

myo_status geometry_nearest_muscle(const geometry *tissue, const double point_mm[3],
                                   nearest_muscle *out, myo_error *error)
{
    const grid *box = &tissue->body.grid;
    double at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (point_mm[axis] - grid_position_mm(box, 0)) / box->spacing_mm;
    return search(tissue, at, out, error);
}

myo_status geometry_muscle_near_node(const geometry *tissue, grid_node node, nearest_muscle *out,
                                     myo_error *error)
{
    return search(tissue, (double[3]){(double)node.at[0], (double)node.at[1], (double)node.at[2]},
                  out, error);
}

spot_text node_as_indices(grid_node node)
{
    spot_text out;
    portable_snprintf(out.text, sizeof out.text, "[%lld, %lld, %lld]", (long long)node.at[0],
                      (long long)node.at[1], (long long)node.at[2]);
    return out;
}

spot_text node_as_point(const grid *box, grid_node node)
{
    spot_text out;
    portable_snprintf(out.text, sizeof out.text, "[%g mm, %g mm, %g mm]",
                      grid_position_mm(box, node.at[0]), grid_position_mm(box, node.at[1]),
                      grid_position_mm(box, node.at[2]));
    return out;
}
