#include "tissue/geometry.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "solver/solver.h"

#define MAX_NODES 1e12
#define DIFFUSIVITY .unit = "mm^2/ms", .range = KEY_BETWEEN, .low = 0, .high = 1000

typedef struct {
    doc_node *nodes, *diffusion;
    double spacing_mm, fibres[3];
    int walls;
} tissue_keys;

static const char *const wall_names[] = {
    [WALLS_AT_FACES] = "faces", [WALLS_AT_NODES] = "nodes", NULL};

static const key_spec tissue_table[] = {
    {"nodes", KEY_ANY, offsetof(tissue_keys, nodes),
     .help = "Nodes along x, y and z, such as `[64, 8, 8]`; `[64]` is a cable and `[64, 64]` a "
             "sheet. At most 10^9 on an axis and 10^12 in all."},
    {"spacing", KEY_NUMBER, offsetof(tissue_keys, spacing_mm), "mm", "0.5 mm", KEY_BETWEEN,
     "The distance between nodes, on every axis.", 1e-4, 1000},
    {"diffusion", KEY_ANY, offsetof(tissue_keys, diffusion), .fallback = "0.2 mm^2/ms",
     .help = "The diffusivity of voltage: one value in mm^2/ms, or `along` and `across`."},
    {"fibres", KEY_NUMBERS, offsetof(tissue_keys, fibres), .length = 3, .optional = true,
     .help = "The direction of `along`, such as `[1, 1, 0]`; `[1, 0, 0]` if left out."},
    {"walls", KEY_CHOICE, offsetof(tissue_keys, walls), .fallback = "faces", .choices = wall_names,
     .help = "Where no current flows out: at the outer faces of the voxels, or at the outer "
             "nodes, about which the tissue is mirrored."},
};

typedef struct {
    double along, across;
} fibre_keys;

static const key_spec fibre_table[] = {
    {"along", KEY_NUMBER, offsetof(fibre_keys, along), DIFFUSIVITY, .help = "Along the fibres."},
    {"across", KEY_NUMBER, offsetof(fibre_keys, across), DIFFUSIVITY, .help = "Across them."},
};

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
     .help = "A point in the tissue or on its surface, such as `[2 mm, 2 mm, 0 mm]`."},
    {"radius", KEY_NUMBER, offsetof(sphere_keys, radius_mm), "mm", .range = KEY_POSITIVE,
     .help = "The walls cut the sphere off."},
};

static const key_spec index_spec = {.type = KEY_INTEGER};
static const key_spec length_spec = {.type = KEY_NUMBER, .unit = "mm"};
static const char axis_names[] = "xyz";

/* Reads from `fewest` to three values, of eight bytes each. A lone value needs no brackets. */
static myo_status read_axes(doc_node *list, int fewest, const key_spec *each, void *values,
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

static myo_status read_size(doc_node *nodes, int64_t size[3], myo_error *error)
{
    static const key_spec count = {
        .type = KEY_INTEGER, .range = KEY_BETWEEN, .low = 1, .high = 1e9};
    size[0] = size[1] = size[2] = 1;
    TRY(read_axes(nodes, 1, &count, size, error));
    const double total = (double)size[0] * (double)size[1] * (double)size[2];
    if (total > MAX_NODES)
        return DOC_FAIL(nodes, error,
                        "makes %.3g nodes, whose voltages alone need %s of memory; the limit is "
                        "%.0e nodes",
                        total, number_bytes(total * sizeof(double)).text, MAX_NODES);
    return MYO_OK;
}

static myo_status read_diffusion(doc_node *tissue, const tissue_keys *keys, geometry *out,
                                 myo_error *error)
{
    double *D = out->D_mm2_per_ms;
    if (doc_type_of(keys->diffusion) != DOC_MAP) {
        TRY(key_read_value(keys->diffusion, &fibre_table[0], &D[0], error));
        D[1] = D[2] = D[0];
        return solver_refuse_key(tissue, "fibres",
                                 "would have no effect, as diffusion is one value; write "
                                 "diffusion: {along: ..., across: ...}",
                                 error);
    }
    fibre_keys fibre;
    TRY(solver_refuse_key(keys->diffusion, "fibres", "belongs directly under tissue", error));
    TRY(keys_read(keys->diffusion, (key_table)KEY_TABLE(fibre_table), &fibre, error));
    TRY(doc_default(tissue, "fibres", "[1, 0, 0]", error));
    if (keys->fibres[0] == 0 && keys->fibres[1] == 0 && keys->fibres[2] == 0)
        return DOC_FAIL(doc_find(tissue, "fibres"), error,
                        "has no direction; write one such as [1, 0, 0] or [1, 1, 0]");
    const diffusion_tensor tensor = diffusion_tensor_of(fibre.along, fibre.across, keys->fibres);
    memcpy(D, tensor.diagonal, sizeof tensor.diagonal);
    memcpy(out->cross_mm2_per_ms, tensor.cross, sizeof tensor.cross);
    return MYO_OK;
}

diffusion_tensor geometry_tensor_at(const geometry *tissue, int64_t node)
{
    (void)node;
    diffusion_tensor tensor;
    memcpy(tensor.diagonal, tissue->D_mm2_per_ms, sizeof tensor.diagonal);
    memcpy(tensor.cross, tissue->cross_mm2_per_ms, sizeof tensor.cross);
    return tensor;
}

myo_status geometry_read(doc_node *tissue, doc_node *regions, uint64_t seed, geometry *out,
                         myo_error *error)
{
    (void)seed;
    if (regions)
        return DOC_FAIL(regions, error, "cannot be used: this version does not have regions");
    tissue_keys keys = {.fibres = {1, 0, 0}};
    TRY(solver_refuse_key(tissue, "anatomy",
                          "cannot be used: this version does not have anatomy, only a box of nodes",
                          error));
    TRY(keys_read(tissue, (key_table)KEY_TABLE(tissue_table), &keys, error));
    grid box = {.spacing_mm = keys.spacing_mm, .walls = (grid_walls)keys.walls};
    TRY(read_size(keys.nodes, box.size, error));
    out->body = body_of_box(box);
    return read_diffusion(tissue, &keys, out, error);
}

void geometry_free(geometry *tissue)
{
    body_free(&tissue->body);
}

double geometry_bytes(const geometry *tissue)
{
    return body_bytes(&tissue->body);
}

bool geometry_is_uniform(const geometry *tissue)
{
    return body_is_box(&tissue->body);
}

field_reader *geometry_fields(geometry *tissue, int region_index)
{
    (void)tissue;
    (void)region_index;
    return NULL;
}

static myo_status check_index(const grid *box, const doc_node *key, int axis, int64_t index,
                              myo_error *error)
{
    if (index >= 0 && index < box->size[axis])
        return MYO_OK;
    return DOC_FAIL(key, error, "has %c = %lld, outside the tissue, whose nodes run from 0 to %lld",
                    axis_names[axis], (long long)index, (long long)box->size[axis] - 1);
}

static myo_status check_position(const grid *box, const doc_node *key, int axis, double at_mm,
                                 myo_error *error)
{
    const double length_mm = grid_length_mm(box, axis);
    if (at_mm >= 0 && at_mm <= length_mm * (1 + 1e-9))
        return MYO_OK;
    return DOC_FAIL(key, error, "has %c = %g mm, outside the tissue, which runs from 0 to %g mm",
                    axis_names[axis], at_mm, length_mm);
}

static myo_status check_not_empty(const grid *box, const doc_node *key, const shape *form,
                                  myo_error *error)
{
    if (!shape_is_empty(form, box))
        return MYO_OK;
    return DOC_FAIL(key, error, "covers no node; along each axis they lie at %g mm, %g mm, ...",
                    grid_position_mm(box, 0), grid_position_mm(box, 1));
}

myo_status geometry_read_node(const grid *box, doc_node *list, grid_node *out, myo_error *error)
{
    *out = (grid_node){{0}};
    TRY(read_axes(list, axes_to_give(box), &index_spec, out->at, error));
    for (int axis = 0; axis < 3; axis++)
        TRY(check_index(box, list, axis, out->at[axis], error));
    return MYO_OK;
}

static myo_status read_range(const grid *box, doc_node *key, int axis, grid_block *block,
                             myo_error *error)
{
    static const key_spec pair = {.type = KEY_INTEGERS, .length = 2};
    const bool is_single = doc_type_of(key) == DOC_SCALAR;
    int64_t ends[2];
    TRY(key_read_value(key, is_single ? &index_spec : &pair, ends, error));
    block->low[axis] = ends[0];
    block->high[axis] = ends[is_single ? 0 : 1];
    TRY(check_index(box, key, axis, block->low[axis], error));
    TRY(check_index(box, key, axis, block->high[axis], error));
    if (block->low[axis] > block->high[axis])
        return DOC_FAIL(key, error, "covers no node; write the lower index first");
    return MYO_OK;
}

myo_status geometry_read_ranges(const grid *box, doc_node *map, shape *out, myo_error *error)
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
    TRY(check_position(box, key, axis, ends_mm[0], error));
    TRY(check_position(box, key, axis, ends_mm[1], error));
    if (ends_mm[0] > ends_mm[1])
        return DOC_FAIL(key, error, "covers no node; write the lower limit first");
    return MYO_OK;
}

myo_status geometry_read_box(const grid *box, doc_node *map, shape *out, myo_error *error)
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

myo_status geometry_read_sphere(const grid *box, doc_node *map, shape *out, myo_error *error)
{
    sphere_keys keys;
    TRY(keys_read(map, (key_table)KEY_TABLE(sphere_table), &keys, error));
    double centre_mm[3] = {0, grid_position_mm(box, 0), grid_position_mm(box, 0)};
    TRY(read_axes(keys.centre, axes_to_give(box), &length_spec, centre_mm, error));
    for (int axis = 0; axis < 3; axis++)
        TRY(check_position(box, keys.centre, axis, centre_mm[axis], error));
    *out = shape_ball(box, centre_mm, keys.radius_mm);
    return check_not_empty(box, map, out, error);
}

void geometry_describe(text *out)
{
    solver_describe_keys("tissue", (key_table)KEY_TABLE(tissue_table), out);
    solver_describe_keys("tissue.diffusion", (key_table)KEY_TABLE(fibre_table), out);
}

void geometry_describe_stimulus_shapes(text *out)
{
    solver_describe_keys("stimuli.N.nodes", (key_table)KEY_TABLE(range_table), out);
    solver_describe_keys("stimuli.N.box", (key_table)KEY_TABLE(box_table), out);
    solver_describe_keys("stimuli.N.sphere", (key_table)KEY_TABLE(sphere_table), out);
}
