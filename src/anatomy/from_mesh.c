/* Voxels from an openCARP mesh: a node is tissue if it lies in an element, and one that lies in
 * two belongs to the first. */
#include <stdlib.h>

#include "anatomy/budget.h"
#include "anatomy/element_hull.h"
#include "anatomy/pieces.h"
#include "anatomy/sources.h"

static const struct {
    const char *name;
    double share; /* of its bounding box, roughly */
} element_kinds[] = {
    [ELEMENT_LINE] = {"line", 0},
    [ELEMENT_TRIANGLE] = {"triangle", 1. / 2},
    [ELEMENT_QUADRILATERAL] = {"quadrilateral", 1},
    [ELEMENT_TETRAHEDRON] = {"tetrahedron", 1. / 6},
    [ELEMENT_PYRAMID] = {"pyramid", 1. / 3},
    [ELEMENT_PRISM] = {"prism", 1. / 2},
    [ELEMENT_HEXAHEDRON] = {"hexahedron", 1},
};

typedef struct {
    int64_t voxel, element;
} voxel_claim;

typedef struct {
    const anatomy_keys *keys;
    mesh file;
    bool *is_tissue; /* for each element */
    double mm_per_unit;
    triple corner, extent;
    int flat_axis; /* of a sheet; otherwise -1 */
    grid box;
    voxel_claim *claims;
    int64_t claim_count, claim_room, next_claim;
} mesh_source;

/* In mm from `corner`. */
static element_points points_of(const mesh_source *source, int64_t index)
{
    const mesh_element *element = &source->file.elements[index];
    element_points out = {.count = element_point_count(element->type)};
    for (int i = 0; i < out.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double mm = source->file.points[element->points[i]][axis] * source->mm_per_unit -
                              source->corner.at[axis];
            out.points[i].at[axis] = mm;
            out.low.at[axis] = i && out.low.at[axis] < mm ? out.low.at[axis] : mm;
            out.high.at[axis] = i && out.high.at[axis] > mm ? out.high.at[axis] : mm;
        }
    return out;
}

static bool lacks_fibre(const mesh *file, int64_t element)
{
    return file->fibres && triple_length(TRIPLE_OF(file->fibres[element])) == 0;
}

static myo_status choose_listed(mesh_source *source, myo_error *error)
{
    const anatomy_keys *keys = source->keys;
    bool is_seen[MAX_LISTED_LABELS] = {false};
    for (int64_t i = 0; i < source->file.element_count; i++) {
        const int listed = anatomy_keys_find_label(keys, source->file.elements[i].tag);
        if (listed < 0)
            continue;
        source->is_tissue[i] = is_seen[listed] = true;
        if (keys->fibres.is_read && lacks_fibre(&source->file, i))
            return DOC_FAIL(keys->file, error,
                            "names %.200s, whose element %lld has a fibre of no length, and a tag, "
                            "%d, that is listed as tissue",
                            doc_text(keys->file), (long long)i, keys->listed[listed]);
    }
    return anatomy_keys_check_labels(keys, is_seen, error);
}

/* openCARP marks bath by fibres of no length. One among the fibres of its tag is more likely a
 * fault, and would leave a hole. */
static myo_status choose_all_but_bath(mesh_source *source, myo_error *error)
{
    const mesh *file = &source->file;
    bool *has_fibres = calloc(2 * MESH_LARGEST_TAG + 1, sizeof *has_fibres);
    if (!has_fibres)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 0; i < file->element_count; i++) {
        source->is_tissue[i] = !lacks_fibre(file, i);
        has_fibres[MESH_LARGEST_TAG + file->elements[i].tag] |= source->is_tissue[i];
    }
    int64_t bath = 0, stray = -1;
    for (int64_t i = file->element_count - 1; i >= 0; i--) {
        bath += !source->is_tissue[i];
        if (!source->is_tissue[i] && has_fibres[MESH_LARGEST_TAG + file->elements[i].tag])
            stray = i;
    }
    free(has_fibres);
    doc_node *key = source->keys->file;
    if (stray >= 0)
        return DOC_FAIL(key, error,
                        "names %.200s, whose element %lld has a fibre of no length, though others "
                        "with its tag, %d, have fibres; if it is bath, give it a tag of its own",
                        doc_text(key), (long long)stray, file->elements[stray].tag);
    if (bath == file->element_count)
        return DOC_FAIL(key, error,
                        "names %.200s, which has no tissue: every fibre has no length, and that "
                        "marks bath",
                        doc_text(key));
    if (bath > 0)
        doc_warn(key, "has %lld element%s with fibres of no length, left out as bath",
                 (long long)bath, bath > 1 ? "s" : "");
    return MYO_OK;
}

static myo_status lay_box(mesh_source *source, double spacing_mm, myo_error *error)
{
    triple low = {{INFINITY, INFINITY, INFINITY}}, high = triple_times(-1, low);
    int64_t thinnest = -1;
    double count = 0;
    const mesh_element *elements = source->file.elements;
    for (int64_t i = 0; i < source->file.element_count; i++) {
        if (!source->is_tissue[i])
            continue;
        if (thinnest < 0 || elements[i].type < elements[thinnest].type)
            thinnest = i;
        const element_points element = points_of(source, i);
        double voxels = element_kinds[elements[i].type].share;
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = fmin(low.at[axis], element.low.at[axis]);
            high.at[axis] = fmax(high.at[axis], element.high.at[axis]);
            const double width = element.high.at[axis] - element.low.at[axis];
            voxels *= width > 0 ? width / spacing_mm : 1;
        }
        count += voxels;
    }
    source->corner = low;
    source->extent = triple_minus(high, low);
    const element_type type = elements[thinnest].type;
    for (int axis = 0; axis < 3 && type < ELEMENT_TETRAHEDRON; axis++)
        if (source->extent.at[axis] <= 1e-6 * triple_length(source->extent))
            source->flat_axis = axis;
    if (type == ELEMENT_LINE || (type < ELEMENT_TETRAHEDRON && source->flat_axis < 0))
        return DOC_FAIL(source->keys->file, error,
                        "names %.200s, whose element %lld (tag %d) is a %s. Only volumes, and flat "
                        "sheets across x, y or z, can be put on a grid; choose tags with labels",
                        doc_text(source->keys->file), (long long)thinnest, elements[thinnest].tag,
                        element_kinds[type].name);
    if (source->flat_axis >= 0) {
        source->corner.at[source->flat_axis] -= spacing_mm / 2;
        source->extent.at[source->flat_axis] = spacing_mm;
    }
    const triple size = triple_times(1 / spacing_mm, source->extent);
    return anatomy_budget_box(source->keys->file, size.at, spacing_mm,
                              fmin(count, size.at[0] * size.at[1] * size.at[2]), NULL, &source->box,
                              error);
}

static myo_status add_claim(mesh_source *source, voxel_claim claim, myo_error *error)
{
    if (source->claim_count == source->claim_room) {
        TRY(anatomy_budget_nodes(source->keys->file, source->box.spacing_mm,
                                 (double)source->claim_count, NULL, error));
        source->claim_room = 2 * source->claim_room + 4096;
        voxel_claim *grown = realloc(source->claims, sizeof *grown * (size_t)source->claim_room);
        if (!grown)
            return FAIL_NO_MEMORY(error);
        source->claims = grown;
    }
    source->claims[source->claim_count++] = claim;
    return MYO_OK;
}

static myo_status claim_voxels(mesh_source *source, int64_t index, myo_error *error)
{
    const double spacing = source->box.spacing_mm;
    /* It takes a node off any face that it lies on, by much more than the slack. */
    const triple nudge = triple_times(1e-4 * spacing, (triple){{1, 0.618, 0.271}});
    const element_points element = points_of(source, index);
    grid near = {0};
    grid_node first;
    for (int axis = 0; axis < 3; axis++) {
        const double end = floor(element.high.at[axis] / spacing + 0.501);
        first.at[axis] = (int64_t)ceil(element.low.at[axis] / spacing - 0.501);
        near.size[axis] = (int64_t)fmin(end, (double)source->box.size[axis]) - first.at[axis];
        if (axis == source->flat_axis)
            first.at[axis] = 0, near.size[axis] = 1;
        if (near.size[axis] <= 0)
            return MYO_OK;
    }
    element_hull hull;
    element_hull_find(&element, source->flat_axis, 1e-8 * spacing, &hull);
    for (int64_t i = 0; i < grid_count(&near); i++) {
        grid_node place = grid_node_at(&near, i);
        for (int axis = 0; axis < 3; axis++)
            place.at[axis] += first.at[axis];
        const triple point = triple_plus(nudge, 1, triple_of_node(&source->box, place));
        if (element_hull_holds(&hull, point))
            TRY(add_claim(source, (voxel_claim){grid_index(&source->box, place), index}, error));
    }
    return MYO_OK;
}

static int compare_claims(const void *first, const void *second)
{
    const voxel_claim *a = first, *b = second;
    const int64_t gap = a->voxel != b->voxel ? a->voxel - b->voxel : a->element - b->element;
    return (gap > 0) - (gap < 0);
}

static void claimed_row(void *context, int64_t y, int64_t z, bool *is_tissue)
{
    mesh_source *source = context;
    const int64_t start = grid_index(&source->box, (grid_node){{0, y, z}});
    for (int64_t x = 0; x < source->box.size[0]; x++) {
        is_tissue[x] = source->next_claim < source->claim_count &&
                       source->claims[source->next_claim].voxel == start + x;
        source->next_claim += is_tissue[x];
    }
}

/* Leaves one claim for each node, in their order. */
static myo_status build_body(mesh_source *source, body *nodes, myo_error *error)
{
    for (int64_t i = 0; i < source->file.element_count; i++)
        if (source->is_tissue[i])
            TRY(claim_voxels(source, i, error));
    voxel_claim *claims = source->claims;
    if (claims)
        qsort(claims, (size_t)source->claim_count, sizeof *claims, compare_claims);
    int64_t kept = 0;
    for (int64_t i = 0; claims && i < source->claim_count; i++)
        if (kept == 0 || claims[i].voxel != claims[kept - 1].voxel)
            claims[kept++] = claims[i];
    source->claim_count = kept;
    return body_build(source->box, claimed_row, source, nodes, error);
}

static myo_status copy_directions(const mesh_source *source, team_range own, const char *noun,
                                  float (*in)[3], float (*out)[3], myo_error *error)
{
    for (int64_t node = own.begin; out && node < own.end; node++) {
        const int64_t element = source->claims[node].element;
        const double length = triple_length(TRIPLE_OF(in[element]));
        if (length == 0)
            return DOC_FAIL(source->keys->file, error,
                            "names %.200s, whose element %lld has a %s of no length",
                            doc_text(source->keys->file), (long long)element, noun);
        triple_store_floats(triple_unit(TRIPLE_OF(in[element])), out[node]);
    }
    return MYO_OK;
}

static myo_status read_mesh(mesh_source *source, const char *path, double spacing_mm, body *nodes,
                            anatomy *out, myo_error *error)
{
    const anatomy_keys *keys = source->keys;
    const mesh *file = &source->file;
    if (keys->unit)
        TRY(anatomy_keys_read_unit(keys->unit, &source->mm_per_unit, error));
    TRY(mesh_read(path, &source->file, error));
    if (!(source->is_tissue = calloc((size_t)file->element_count, sizeof(bool))))
        return FAIL_NO_MEMORY(error);
    TRY((keys->labels ? choose_listed : choose_all_but_bath)(source, error));
    TRY(lay_box(source, spacing_mm, error));
    TRY(build_body(source, nodes, error));
    TRY(anatomy_trim(keys->file, source->corner, source->extent, nodes, out, error));
    const bool has_fibres = keys->fibres.is_read && file->fibres;
    TRY(anatomy_allocate(out, nodes->count, has_fibres,
                         has_fibres && keys->sheets.is_read && file->sheets, false, error));
    const team_range own = anatomy_own_nodes(out, nodes->count);
    for (int64_t node = own.begin; node < own.end; node++)
        out->labels[node] = file->elements[source->claims[node].element].tag;
    TRY(copy_directions(source, own, "fibre", file->fibres, out->fibres, error));
    TRY(copy_directions(source, own, "sheet", file->sheets, out->sheets, error));
    return pieces_count_mesh(file, source->is_tissue, &out->pieces, error);
}

myo_status anatomy_from_mesh(const anatomy_keys *keys, const char *path, double spacing_mm,
                             body *nodes, anatomy *out, myo_error *error)
{
    if (keys->spacing)
        return DOC_FAIL(keys->spacing, error, "is for images; for a mesh set tissue.spacing");
    if (keys->array)
        return DOC_FAIL(keys->array, error, "is for images, and has no effect on a mesh");
    const layer_keys *layers[] = {&keys->fibres, &keys->sheets, &keys->depth};
    for (int i = 0; i < COUNT_OF(layers); i++)
        if (layers[i]->key && layers[i]->is_read)
            return DOC_FAIL(layers[i]->key, error,
                            "cannot come from an image: a mesh has its fibres and sheets from its "
                            ".lon file or from angles, and its depth is computed");
    if (spacing_mm == 0)
        return DOC_FAIL(keys->key, error,
                        "is a mesh, which has no spacing; set tissue.spacing, such as 0.25 mm");
    mesh_source source = {keys, .mm_per_unit = 1e-3, .flat_axis = -1};
    const myo_status status = read_mesh(&source, path, spacing_mm, nodes, out, error);
    mesh_free(&source.file);
    free(source.is_tissue);
    free(source.claims);
    return status;
}
