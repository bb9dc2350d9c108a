#include "anatomy/anatomy.h"

#include "anatomy/budget.h"
#include "anatomy/depth.h"
#include "anatomy/landmarks.h"
#include "anatomy/pieces.h"
#include "anatomy/sources.h"
#include "anatomy/ventricles.h"
#include "anatomy/walk.h"
#include "base/number.h"
#include "formats/named_file.h"
#include "grid/halo.h"

#define BUILT_IN_SPACING_MM 0.25
#define SMALLEST_HEART_MM 2
#define LARGEST_HEART_MM 300

void *anatomy_array(const anatomy *self, int64_t count, size_t size)
{
    const team_range own = anatomy_own_nodes(self, count);
    return partial_allocate(size * (size_t)count, size * (size_t)own.begin, size * (size_t)own.end);
}

myo_status anatomy_allocate(anatomy *self, int64_t count, bool has_fibres, bool has_sheets,
                            bool has_depth, myo_error *error)
{
    if (!(self->labels = anatomy_array(self, count, sizeof *self->labels)) ||
        (has_fibres && !(self->fibres = anatomy_array(self, count, sizeof *self->fibres))) ||
        (has_sheets && !(self->sheets = anatomy_array(self, count, sizeof *self->sheets))) ||
        (has_depth && !(self->depth = anatomy_array(self, count, sizeof *self->depth))))
        return FAIL_NO_MEMORY(error);
    return MYO_OK;
}

myo_status anatomy_trim(const doc_node *blamed, triple corner, triple extent_mm, body *nodes,
                        anatomy *self, myo_error *error)
{
    if (nodes->count == 0)
        return DOC_FAIL(blamed, error,
                        "is %.3g x %.3g x %.3g mm, and has no node at a spacing of %g mm; check "
                        "the units, or use a finer spacing",
                        extent_mm.at[0], extent_mm.at[1], extent_mm.at[2], nodes->grid.spacing_mm);
    grid_node low;
    TRY(body_trim(nodes, &low, error));
    triple_store(triple_plus(corner, nodes->grid.spacing_mm, TRIPLE_OF(low.at)), self->corner_mm);
    return MYO_OK;
}

myo_status anatomy_check_ranks(const doc_node *blamed, const body *nodes, int ranks,
                               myo_error *error)
{
    if (ranks <= nodes->count)
        return MYO_OK;
    return DOC_FAIL(
        blamed, error,
        "makes %s node%s, too few for %s ranks, each of which needs one; use fewer ranks",
        number_grouped(nodes->count).text, nodes->count > 1 ? "s" : "", number_grouped(ranks).text);
}

myo_status anatomy_divide(const doc_node *blamed, const body *nodes, myo_ranks *ranks,
                          partition *part, myo_error *error)
{
    TRY(anatomy_check_ranks(blamed, nodes, ranks_count(ranks), error));
    return partition_evenly(nodes, ranks, part, error);
}

static myo_status count_pieces(doc_node *key, const body *nodes, anatomy *self, myo_error *error)
{
    const int64_t before = self->pieces;
    TRY(pieces_count(nodes, &self->pieces, error));
    if (self->pieces > before)
        doc_warn(key,
                 "falls into %lld pieces at a spacing of %g mm, where it had %lld; no wave passes "
                 "between them. A finer spacing keeps thin walls whole",
                 (long long)self->pieces, nodes->grid.spacing_mm, (long long)before);
    return MYO_OK;
}

static void warn_of_size(doc_node *key, const grid *box)
{
    const double x = grid_length_mm(box, 0), y = grid_length_mm(box, 1), z = grid_length_mm(box, 2);
    const double longest = fmax(x, fmax(y, z));
    if (longest < SMALLEST_HEART_MM || longest > LARGEST_HEART_MM)
        doc_warn(key, "is %.4g x %.4g x %.4g mm, which is very %s for a heart; check its units", x,
                 y, z, longest < SMALLEST_HEART_MM ? "small" : "large");
}

static myo_status check_end(doc_node *key, const double *point_mm, const grid *box,
                            myo_error *error)
{
    for (int axis = 0; key && axis < 3; axis++) {
        const double length = grid_length_mm(box, axis), margin = length / 4 + box->spacing_mm;
        if (point_mm[axis] < -margin || point_mm[axis] > length + margin)
            return DOC_FAIL(key, error,
                            "is far outside the tissue, whose %c runs from 0 to %g mm; points "
                            "count from its low corner",
                            "xyz"[axis], length);
    }
    return MYO_OK;
}

static myo_status find_long_axis(const anatomy_keys *keys, const body *nodes, anatomy *self,
                                 myo_error *error)
{
    TRY(check_end(keys->apex, keys->apex_mm, &nodes->grid, error));
    TRY(check_end(keys->base, keys->base_mm, &nodes->grid, error));
    TRY(landmarks_find(nodes, keys->apex ? keys->apex_mm : NULL, keys->base ? keys->base_mm : NULL,
                       self, error));
    if (triple_length(landmarks_upward(self)) == 0)
        return DOC_FAIL(keys->key, error, "has its apex and its base at the same point");
    return MYO_OK;
}

static myo_status square_sheets(const anatomy_keys *keys, const body *nodes, anatomy *self,
                                myo_error *error)
{
    const team_range own = anatomy_own_nodes(self, nodes->count);
    int64_t parallel = 0;
    for (int64_t node = own.begin; node < own.end; node++) {
        const triple fibre = TRIPLE_OF(self->fibres[node]), sheet = TRIPLE_OF(self->sheets[node]);
        parallel += fabs(triple_dot(fibre, sheet)) > 0.999;
        triple_store_floats(triple_across(sheet, fibre), self->sheets[node]);
    }
    TRY(ranks_add_up(self->ranks, &parallel, error));
    if (2 * parallel > nodes->count)
        return DOC_FAIL(
            keys->sheets.key ? keys->sheets.key : keys->key, error,
            "has sheet directions that lie along the fibres; they must lie across them");
    return MYO_OK;
}

/* A sheet or a strand with no cavity has no wall for fibres to turn across: the rule would point
 * them out of the tissue. So they lie along its first axis, as in a box. */
static myo_status lay_parallel_fibres(const anatomy_keys *keys, bool wants_sheets,
                                      const body *nodes, anatomy *out, myo_error *error)
{
    const int64_t *size = nodes->grid.size;
    if (out->fibres || out->has_cavity || (size[0] > 1 && size[1] > 1 && size[2] > 1))
        return MYO_OK;
    const int along = size[0] > 1 || nodes->count == 1 ? 0 : size[1] > 1 ? 1 : 2;
    const int across = along == 2 ? 0 : along == 0 && (size[1] > 1 || size[2] == 1) ? 1 : 2;
    const fibre_rules laid = {{true}, {wants_sheets && !keys->sheets.key}};
    TRY(fibre_rules_prepare(&laid, nodes->count, out, error));
    const team_range own = anatomy_own_nodes(out, nodes->count);
    for (int64_t node = own.begin; node < own.end; node++) {
        out->fibres[node][along] = 1;
        if (laid.sheets.is_used)
            out->sheets[node][across] = 1;
    }
    doc_warn(keys->key,
             "is flat and has no fibres, so they lie along %c; for others set tissue.fibres",
             "xyz"[along]);
    return MYO_OK;
}

static myo_status read_file(anatomy_keys *keys, const anatomy_request *request, body *nodes,
                            partition *part, anatomy *out, myo_error *error)
{
    file_path path;
    TRY(named_file_path(keys->file, &path, error));
    if (mesh_is_named_by(path.text)) {
        TRY(named_file_pin(keys->file, path.text, error));
        TRY(anatomy_from_mesh(keys, path.text, request->spacing_mm, nodes, out, error));
    } else {
        TRY(anatomy_from_image(keys, request->spacing_mm, nodes, out, error));
    }
    TRY(anatomy_divide(keys->key, nodes, request->ranks, part, error));
    warn_of_size(keys->key, &nodes->grid);
    TRY(find_long_axis(keys, nodes, out, error));
    if (keys->fibres.is_read)
        TRY(lay_parallel_fibres(keys, request->wants_sheets, nodes, out, error));
    TRY(anatomy_keys_settle_rules(keys, request, out, error));
    if (keys->rules.fibres.is_used && !keys->fibres.key && !out->has_cavity)
        doc_warn(keys->key,
                 "has neither fibres nor a cavity, so the fibres turn across its thinnest "
                 "direction; for parallel ones set tissue.fibres");
    if (keys->rules.fibres.is_used || keys->rules.sheets.is_used) {
        TRY(anatomy_need_depth(out, nodes, part, keys->key, error));
        TRY(fibre_rules_fill(&keys->rules, nodes, part, out, error));
    }
    return out->sheets ? square_sheets(keys, nodes, out, error) : MYO_OK;
}

myo_status anatomy_read(doc_node *key, const anatomy_request *request, body *nodes, partition *part,
                        anatomy *out, myo_error *error)
{
    anatomy_keys keys;
    out->ranks = request->ranks;
    TRY(anatomy_keys_read(key, request, &keys, error));
    if (keys.file) {
        TRY(read_file(&keys, request, nodes, part, out, error));
    } else {
        TRY(anatomy_keys_settle_rules(&keys, request, out, error));
        const ventricles_request wish = {
            keys.species, keys.scale,
            request->spacing_mm > 0 ? request->spacing_mm : BUILT_IN_SPACING_MM, keys.rules};
        TRY(ventricles_build(key, &wish, nodes, out, error));
        TRY(anatomy_divide(key, nodes, request->ranks, part, error));
        out->pieces = 1;
    }
    return count_pieces(key, nodes, out, error);
}

int anatomy_depth_axis(const grid *box)
{
    int thinnest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (box->size[axis] > 1 &&
            (box->size[thinnest] == 1 || box->size[axis] <= box->size[thinnest]))
            thinnest = axis;
    return thinnest;
}

static void fill_depth_of_box(const body *nodes, team_range some, float *depth)
{
    const grid *box = &nodes->grid;
    const int axis = anatomy_depth_axis(box);
    FOR_NODES_IN (walk, nodes, some)
        depth[walk.node] =
            (float)(grid_position_mm(box, walk.place.at[axis]) / grid_length_mm(box, axis));
}

/* The search goes node by node through the whole wall, so it cannot be divided. */
static myo_status search_depth(anatomy *self, const body *nodes, const doc_node *blamed,
                               myo_error *error)
{
    TRY(anatomy_budget_nodes(blamed, nodes->grid.spacing_mm, (double)nodes->count, NULL, error));
    if (!partial_hold(self->depth, 0, sizeof *self->depth * (size_t)nodes->count))
        return FAIL_NO_MEMORY(error);
    return depth_find(nodes, landmarks_upward(self), self->depth, error);
}

myo_status anatomy_need_depth(anatomy *self, const body *nodes, const partition *part,
                              const doc_node *blamed, myo_error *error)
{
    if (self->depth)
        return MYO_OK;
    if (nodes->count == 1)
        return DOC_FAIL(blamed, error, "needs a depth in the wall, which a single node lacks");
    if (!(self->depth = partition_allocate(part, sizeof *self->depth)))
        return FAIL_NO_MEMORY(error);
    if (body_is_box(nodes)) {
        fill_depth_of_box(nodes, part->own, self->depth);
        return MYO_OK;
    }
    if (ranks_is_first(part->ranks))
        TRY(search_depth(self, nodes, blamed, error));
    return halo_deal_out(part, self->depth, sizeof *self->depth, error);
}

size_t anatomy_node_bytes(const anatomy *self)
{
    return (self->labels ? sizeof *self->labels : 0) + (self->fibres ? sizeof *self->fibres : 0) +
           (self->sheets ? sizeof *self->sheets : 0) + (self->depth ? sizeof *self->depth : 0);
}

void anatomy_free(anatomy *self)
{
    partial_free(self->labels);
    partial_free(self->fibres);
    partial_free(self->sheets);
    partial_free(self->depth);
    *self = (anatomy){0};
}
