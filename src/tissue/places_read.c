#include "tissue/places.h"

#include <math.h>

#include "base/number.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

/* A key for each axis; the struct is doc_node *[3]. */
#define AXIS_KEYS(help_for_x)                                                                      \
    {"x", KEY_ANY, 0, .optional = true, .help = (help_for_x)},                                     \
        {"y", KEY_ANY, sizeof(doc_node *), .optional = true, .help = "Likewise."},                 \
    {                                                                                              \
        "z", KEY_ANY, 2 * sizeof(doc_node *), .optional = true, .help = "Likewise."                \
    }

static const key_spec range_table[] = {
    AXIS_KEYS("`[first, last]`, counted from 0 with both included, or one index; left out, all of "
              "the axis.")};
static const key_spec box_table[] = {
    AXIS_KEYS("`[from, to]` from the low wall, such as `[0 mm, 1.5 mm]`; left out, all of the "
              "axis. With `walls: faces` the first node is half a spacing from the wall.")};

typedef struct {
    doc_node *centre;
    double radius_mm;
} sphere_keys;

static const key_spec sphere_table[] = {
    {"centre", KEY_ANY, offsetof(sphere_keys, centre),
     .help = "A point in the tissue's bounding box, such as `[2 mm, 2 mm, 0 mm]`; or an anatomy's "
             "`apex` or `base`."},
    {"radius", KEY_NUMBER, offsetof(sphere_keys, radius_mm), "mm", .range = KEY_POSITIVE,
     .help = "The walls cut the sphere off."},
};

static myo_status check_not_empty(const grid *box, const doc_node *key, const shape *form,
                                  myo_error *error)
{
    if (!shape_is_empty(form, box))
        return MYO_OK;
    return DOC_FAIL(key, error, "covers no node; along each axis they lie at %g mm, %g mm, ...",
                    grid_position_mm(box, 0), grid_position_mm(box, 1));
}

static myo_status read_range(const grid *box, doc_node *key, int axis, grid_block *block,
                             myo_error *error)
{
    static const key_spec index_spec = {.type = KEY_INTEGER};
    static const key_spec pair = {.type = KEY_INTEGERS, .length = 2};
    const bool is_single = doc_type_of(key) == DOC_SCALAR;
    int64_t ends[2];
    TRY(key_read_value(key, is_single ? &index_spec : &pair, ends, error));
    block->low[axis] = ends[0];
    block->high[axis] = ends[is_single ? 0 : 1];
    TRY(points_check_index(box, key, axis, block->low[axis], error));
    TRY(points_check_index(box, key, axis, block->high[axis], error));
    if (block->low[axis] > block->high[axis])
        return DOC_FAIL(key, error, "covers no node; write the lower index first");
    return MYO_OK;
}

static myo_status read_ranges(const grid *box, doc_node *map, shape *out, myo_error *error)
{
    doc_node *axes[3] = {NULL};
    TRY(keys_read(map, (key_table)KEY_TABLE(range_table), axes, error));
    *out = (shape){.block = grid_whole(box)};
    for (int axis = 0; axis < 3; axis++)
        if (axes[axis])
            TRY(read_range(box, axes[axis], axis, &out->block, error));
    return MYO_OK;
}

static myo_status read_extent(const grid *box, doc_node *key, int axis, double ends_mm[2],
                              myo_error *error)
{
    static const key_spec pair = {.type = KEY_NUMBERS, .unit = "mm", .length = 2};
    TRY(key_read_value(key, &pair, ends_mm, error));
    TRY(points_check_position(box, key, axis, ends_mm[0], error));
    TRY(points_check_position(box, key, axis, ends_mm[1], error));
    if (ends_mm[0] > ends_mm[1])
        return DOC_FAIL(key, error, "covers no node; write the lower limit first");
    return MYO_OK;
}

static myo_status read_box(const grid *box, doc_node *map, shape *out, myo_error *error)
{
    doc_node *axes[3] = {NULL};
    TRY(keys_read(map, (key_table)KEY_TABLE(box_table), axes, error));
    double low_mm[3], high_mm[3];
    for (int axis = 0; axis < 3; axis++) {
        double ends_mm[2] = {0, grid_length_mm(box, axis)};
        if (axes[axis])
            TRY(read_extent(box, axes[axis], axis, ends_mm, error));
        low_mm[axis] = ends_mm[0];
        high_mm[axis] = ends_mm[1];
    }
    *out = shape_box(box, low_mm, high_mm);
    return check_not_empty(box, map, out, error);
}

static myo_status read_sphere(const geometry *tissue, doc_node *map, shape *out, myo_error *error)
{
    sphere_keys keys;
    double centre_mm[3];
    TRY(keys_read(map, (key_table)KEY_TABLE(sphere_table), &keys, error));
    TRY(geometry_read_inner_point(tissue, keys.centre, centre_mm, error));
    *out = shape_ball(&tissue->body.grid, centre_mm, keys.radius_mm);
    return tissue->has_anatomy ? MYO_OK : check_not_empty(&tissue->body.grid, map, out, error);
}

static myo_status holds_any(const tissue_place *self, const geometry *tissue, bool *out,
                            myo_error *error)
{
    *out = place_next(&(place_walk){self, tissue});
    return ranks_any(tissue->part.ranks, out, error);
}

static myo_status require_node(const tissue_place *self, const geometry *tissue,
                               const doc_node *key, const char *reason, myo_error *error)
{
    bool has_node;
    TRY(holds_any(self, tissue, &has_node, error));
    return has_node ? MYO_OK : DOC_FAIL(key, error, "leaves no node: %s", reason);
}

static myo_status read_shape(const geometry *tissue, const place_keys *keys, tissue_place *out,
                             myo_error *error)
{
    const grid *box = &tissue->body.grid;
    const doc_node *key = keys->nodes ? keys->nodes : keys->box ? keys->box : keys->sphere;
    if (!key)
        return MYO_OK;
    TRY(keys->nodes ? read_ranges(box, keys->nodes, &out->form, error)
        : keys->box ? read_box(box, keys->box, &out->form, error)
                    : read_sphere(tissue, keys->sphere, &out->form, error));
    bool has_node = true;
    if (tissue->has_anatomy)
        TRY(holds_any(out, tissue, &has_node, error));
    if (has_node)
        return MYO_OK;
    double middle_mm[3];
    shape_middle(&out->form, box, middle_mm);
    nearest_muscle near;
    TRY(geometry_nearest_muscle(tissue, middle_mm, &near, error));
    return DOC_FAIL(key, error,
                    "covers no node, only empty space; the nearest node is %s at %s, %.3g mm from "
                    "its middle",
                    node_as_indices(near.node).text, node_as_point(box, near.node).text,
                    near.distance_mm);
}

static myo_status refuse_label(const geometry *tissue, const doc_node *key, myo_error *error)
{
    enum { MOST_TO_LIST = 20 };
    char known[16 * MOST_TO_LIST] = "";
    int length = 0;
    int64_t last = INT64_MIN;
    for (int i = 0; i <= MOST_TO_LIST; i++) {
        int64_t next = INT64_MAX;
        for (int64_t node = tissue->part.own.begin; node < tissue->part.own.end; node++)
            if (tissue->anatomy.labels[node] > last && tissue->anatomy.labels[node] < next)
                next = tissue->anatomy.labels[node];
        TRY(ranks_combine_integers(tissue->part.ranks, RANKS_LEAST, &next, 1, error));
        if (next == INT64_MAX)
            break;
        length +=
            portable_snprintf(known + length, sizeof known - (size_t)length, "%s%s", i ? ", " : "",
                              i < MOST_TO_LIST ? number_exact((double)next).text : "...");
        last = next;
    }
    return DOC_FAIL(key, error, "is %s, which no node has; the tissue's labels are %s",
                    doc_text(key), known);
}

static myo_status read_labels(const geometry *tissue, doc_node *key, tissue_place *out,
                              myo_error *error)
{
    const int32_t *labels = tissue->anatomy.labels;
    if (!labels)
        return DOC_FAIL(key, error, "cannot be used, as %s has no labels",
                        tissue->has_anatomy ? "this anatomy" : "a box");
    const bool is_list = doc_type_of(key) == DOC_LIST;
    const int count = is_list ? doc_count(key) : 1;
    if (count < 1 || count > PLACE_MAX_LABELS)
        return DOC_FAIL(key, error, "has %d entries; it must have 1 to %d", count,
                        PLACE_MAX_LABELS);
    for (int i = 0; i < count; i++) {
        doc_node *entry = is_list ? doc_at(key, i) : key;
        int64_t label;
        TRY(key_read_value(entry, &(key_spec){.type = KEY_INTEGER}, &label, error));
        bool is_found = false;
        for (int64_t node = tissue->part.own.begin; !is_found && node < tissue->part.own.end;
             node++)
            is_found = labels[node] == label;
        TRY(ranks_any(tissue->part.ranks, &is_found, error));
        if (!is_found)
            return refuse_label(tissue, entry, error);
        out->labels[out->label_count++] = (int32_t)label;
    }
    return require_node(out, tissue, key, "none within the shape has such a label", error);
}

static myo_status read_depth(geometry *tissue, doc_node *key, tissue_place *out, myo_error *error)
{
    static const key_spec pair = {
        .type = KEY_NUMBERS, .range = KEY_BETWEEN, .low = 0, .high = 1, .length = 2};
    TRY(key_read_value(key, &pair, out->depth, error));
    if (out->depth[0] > out->depth[1])
        return DOC_FAIL(key, error, "covers no node; write the lower limit first");
    TRY(geometry_need_depth(tissue, key, error));
    const tissue_place at_any_depth = *out;
    out->has_depth = true;
    bool has_node;
    TRY(holds_any(out, tissue, &has_node, error));
    if (has_node)
        return MYO_OK;
    const double middle = (out->depth[0] + out->depth[1]) / 2;
    double gaps[2] = {INFINITY, INFINITY}; /* to the nearest below, and above */
    for (place_walk walk = {&at_any_depth, tissue}; place_next(&walk);) {
        const double gap = tissue->anatomy.depth[walk.node] - middle;
        gaps[gap > 0] = fmin(gaps[gap > 0], fabs(gap));
    }
    TRY(ranks_combine_reals(tissue->part.ranks, RANKS_LEAST, gaps, 2, error));
    const double nearest_depth = gaps[0] <= gaps[1] ? middle - gaps[0] : middle + gaps[1];
    return DOC_FAIL(key, error,
                    "covers no node; the nearest depth in the rest of the place is %.3g",
                    nearest_depth);
}

static myo_status read_surface(geometry *tissue, doc_node *key, tissue_place *out, myo_error *error)
{
    static const char *const names[] = {"endo", "epi", NULL};
    int choice;
    TRY(key_read_value(key, &(key_spec){.type = KEY_CHOICE, .choices = names}, &choice, error));
    if (tissue->has_anatomy)
        tissue->depth_layers = PLACE_SURFACE_REACH + PARTITION_HELD_LAYERS;
    TRY(geometry_need_depth(tissue, key, error));
    out->surface = choice == 0 ? SURFACE_ENDO : SURFACE_EPI;
    return require_node(out, tissue, key, "the rest of the place does not reach it", error);
}

myo_status place_read(geometry *tissue, doc_node *map, const place_keys *keys, tissue_place *out,
                      myo_error *error)
{
    if ((keys->nodes != NULL) + (keys->box != NULL) + (keys->sphere != NULL) > 1)
        return DOC_FAIL(map, error, "has more than one place; give one of nodes, box and sphere");
    *out = (tissue_place){{grid_whole(&tissue->body.grid)}};
    TRY(read_shape(tissue, keys, out, error));
    if (keys->label)
        TRY(read_labels(tissue, keys->label, out, error));
    if (keys->depth)
        TRY(read_depth(tissue, keys->depth, out, error));
    return keys->surface ? read_surface(tissue, keys->surface, out, error) : MYO_OK;
}

void places_describe(text *out)
{
    solver_describe_keys("stimuli.N.nodes", (key_table)KEY_TABLE(range_table), out);
    solver_describe_keys("stimuli.N.box", (key_table)KEY_TABLE(box_table), out);
    solver_describe_keys("stimuli.N.sphere", (key_table)KEY_TABLE(sphere_table), out);
}
