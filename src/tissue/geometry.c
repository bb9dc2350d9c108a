#include "tissue/geometry.h"

#include <math.h>
#include <stdlib.h>

#include "anatomy/pieces.h"
#include "base/bounds.h"
#include "base/memory.h"
#include "base/number.h"
#include "grid/halo.h"
#include "solver/solver.h"
#include "tissue/directions.h"
#include "tissue/islands.h"

#define MAX_NODES 1e12

typedef struct {
    doc_node *nodes, *anatomy, *diffusion, *fibres, *sheets;
    double spacing_mm;
    int walls;
} tissue_keys;

static const char *const wall_names[] = {
    [WALLS_AT_FACES] = "faces", [WALLS_AT_NODES] = "nodes", NULL};

static const key_spec tissue_table[] = {
    {"nodes", KEY_ANY, offsetof(tissue_keys, nodes), .optional = true,
     .help = "Nodes along x, y and z, such as `[64, 8, 8]`; `[64]` is a cable and `[64, 64]` a "
             "sheet. At most 10^9 on an axis and 10^12 in all."},
    {"anatomy", KEY_ANY, offsetof(tissue_keys, anatomy), .optional = true,
     .help = "In place of `nodes`: a shape from a file, or the built-in ventricles."},
    {"spacing", KEY_NUMBER, offsetof(tissue_keys, spacing_mm), "mm", NULL, KEY_BETWEEN,
     "The distance between nodes, on every axis. Left out, it is 0.5 mm, or the anatomy's own.",
     1e-4, 1000, .optional = true},
    {"diffusion", KEY_ANY, offsetof(tissue_keys, diffusion), .fallback = "0.2 mm^2/ms",
     .help = "The diffusivity of voltage: one value in mm^2/ms, a conduction velocity such as "
             "`55 cm/s`, or `along` and `across`."},
    {"fibres", KEY_ANY, offsetof(tissue_keys, fibres), .optional = true,
     .help = "The direction of `along`, such as `[1, 1, 0]`, or in a box the angles `endo` and "
             "`epi`. Left out, it is the anatomy's, or `[1, 0, 0]`."},
    {"sheets", KEY_ANY, offsetof(tissue_keys, sheets), .optional = true,
     .help = "With `normal` and one direction of `fibres`: that of `across`, such as `[0, 0, 1]`. "
             "Left out, it lies in the plane of x and y."},
    {"walls", KEY_CHOICE, offsetof(tissue_keys, walls), .fallback = "faces", .choices = wall_names,
     .help = "Where no current flows out: at the outer faces of the voxels, or at the outer "
             "nodes, about which the tissue is mirrored."},
};

static myo_status read_size(doc_node *nodes, int64_t size[3], myo_error *error)
{
    static const key_spec count = {
        .type = KEY_INTEGER, .range = KEY_BETWEEN, .low = 1, .high = 1e9};
    size[0] = size[1] = size[2] = 1;
    TRY(points_read_axes(nodes, 1, &count, size, error));
    const double total = (double)size[0] * (double)size[1] * (double)size[2];
    if (total > MAX_NODES)
        return DOC_FAIL(nodes, error,
                        "makes %.3g nodes, whose voltages alone need %s of memory; the limit is "
                        "%.0e nodes",
                        total, number_bytes(total * sizeof(double)).text, MAX_NODES);
    return MYO_OK;
}

static myo_status read_anatomy(doc_node *map, const tissue_keys *keys, myo_ranks *ranks,
                               geometry *out, myo_error *error)
{
    TRY(solver_refuse_key(map, "nodes", "cannot stand beside anatomy; give one of them", error));
    if (keys->walls == WALLS_AT_NODES)
        return DOC_FAIL(
            doc_find(map, "walls"), error,
            "is nodes, which only a box can have; an anatomy ends at its voxels' faces");
    anatomy_request request = keys->fibres ? (anatomy_request){0} : directions_wanted(out);
    request.spacing_mm = keys->spacing_mm;
    request.ranks = ranks;
    out->has_anatomy = true;
    TRY(anatomy_read(keys->anatomy, &request, &out->body, &out->part, &out->anatomy, error));
    char spacing[48];
    portable_snprintf(spacing, sizeof spacing, "%s mm",
                      number_exact(out->body.grid.spacing_mm).text);
    return doc_default(map, "spacing", spacing, error);
}

static myo_status read_box(doc_node *map, const tissue_keys *keys, myo_ranks *ranks, geometry *out,
                           myo_error *error)
{
    if (!keys->nodes)
        return DOC_FAIL(map, error,
                        "lacks the key nodes, such as nodes: [64, 8, 8], or else anatomy, such as "
                        "anatomy: {ventricles: rabbit}");
    grid box = {.spacing_mm = keys->spacing_mm, .walls = (grid_walls)keys->walls};
    TRY(read_size(keys->nodes, box.size, error));
    out->body = body_of_box(box);
    return anatomy_divide(keys->nodes, &out->body, ranks, &out->part, error);
}

static team_range depth_range(const geometry *tissue, const partition *part)
{
    return partition_around(&tissue->body, part->own,
                            greater(tissue->depth_layers, PARTITION_HELD_LAYERS));
}

/* From the ranks that own the nodes now, to those that hold them in `to`. */
static myo_status move_arrays(geometry *tissue, const partition *to, myo_error *error)
{
    const partition *from = &tissue->part;
    anatomy *parts = &tissue->anatomy;
    const struct {
        void *values;
        size_t size;
    } arrays[] = {{parts->labels, sizeof *parts->labels},
                  {parts->fibres, sizeof *parts->fibres},
                  {parts->sheets, sizeof *parts->sheets},
                  {tissue->matter, 1},
                  {tissue->cell_of, 1},
                  {tissue->diffusion_of, 1},
                  {tissue->diffusion_scale, sizeof(float)}};
    for (int i = 0; i < COUNT_OF(arrays); i++)
        TRY(halo_move(from, to->held, arrays[i].values, arrays[i].size, error));
    for (int i = 0; i < tissue->field_count; i++)
        TRY(halo_move(from, to->own, (float *)tissue->fields[i]->field.values, sizeof(float),
                      error));
    return halo_move(from, depth_range(tissue, to), parts->depth, sizeof *parts->depth, error);
}

myo_status geometry_divide_at(geometry *tissue, int64_t *borders, myo_error *error)
{
    const partition anew = partition_at(&tissue->body, tissue->part.ranks, borders);
    const myo_status status = move_arrays(tissue, &anew, error);
    partition_free(&tissue->part);
    tissue->part = anew;
    return status;
}

/* Fibrosis always leaves some islands, and a few of those are no surprise. */
static myo_status warn_if_cut_off(const geometry *tissue, doc_node *regions, int64_t largest,
                                  myo_error *error)
{
    const double noted_share = 0.05, muscle = (double)tissue->muscle_count;
    int64_t pieces_before, largest_before;
    TRY(pieces_measure(&tissue->body, &pieces_before, &largest_before, error));
    const int64_t apart = tissue->muscle_count - largest;
    const int64_t apart_before = tissue->body.count - largest_before;
    if (tissue->muscle_pieces > pieces_before &&
        (double)(apart - apart_before) >= noted_share * muscle)
        doc_warn(regions,
                 "cut the muscle into %s pieces, and no wave can pass between them; %.0f %% of it "
                 "lies outside the largest",
                 number_grouped(tissue->muscle_pieces).text, floor(100 * (double)apart / muscle));
    return MYO_OK;
}

static myo_status count_pieces(geometry *tissue, doc_node *regions, myo_error *error)
{
    tissue->muscle_pieces = tissue->has_anatomy ? tissue->anatomy.pieces : 1;
    if (!tissue->matter)
        return MYO_OK;
    int64_t largest;
    TRY(islands_measure(tissue, &tissue->muscle_pieces, &largest, error));
    return warn_if_cut_off(tissue, regions, largest, error);
}

myo_status geometry_read(doc_node *tissue, doc_node *regions, uint64_t seed, myo_ranks *ranks,
                         geometry *out, myo_error *error)
{
    tissue_keys keys = {0};
    if (!doc_find(tissue, "anatomy"))
        TRY(doc_default(tissue, "spacing", "0.5 mm", error));
    TRY(keys_read(tissue, (key_table)KEY_TABLE(tissue_table), &keys, error));
    out->cell_fields = node_field_source_of(out, -1, true);
    TRY(conductivity_read(out, keys.diffusion, -1, &out->diffusion, error));
    if (regions)
        TRY(regions_read(regions, seed, out, error));
    TRY((keys.anatomy ? read_anatomy : read_box)(tissue, &keys, ranks, out, error));
    TRY(directions_read(tissue, out, error));
    TRY(regions_apply(regions, out, error));
    TRY(move_arrays(out, &out->part, error));
    return count_pieces(out, regions, error);
}

/* A run needs two voltages for each node besides, so there is no use in coming closer. */
static myo_status check_room(const geometry *tissue, const doc_node *blamed, size_t size,
                             myo_error *error)
{
    const double needed = (double)tissue->body.count * (double)(size + 2 * sizeof(double)) *
                          ranks_host_share(tissue->part.ranks);
    const double available = (double)memory_available_bytes();
    if (needed <= available)
        return MYO_OK;
    doc_write_error(blamed, error,
                    "needs values for %s nodes, which with their voltages take at least %s of "
                    "memory, and %s is available",
                    number_grouped(tissue->body.count).text, number_bytes(needed).text,
                    number_bytes(available).text);
    return MYO_NO_MEMORY;
}

void *geometry_allocate(const geometry *tissue, const doc_node *blamed, size_t size,
                        myo_error *error)
{
    if (check_room(tissue, blamed, size, error) != MYO_OK)
        return NULL;
    void *zeros = partition_allocate(&tissue->part, size);
    if (!zeros)
        (void)FAIL_NO_MEMORY(error);
    return zeros;
}

myo_status geometry_need_depth(geometry *tissue, const doc_node *blamed, myo_error *error)
{
    anatomy *parts = &tissue->anatomy;
    if (!parts->depth)
        TRY(check_room(tissue, blamed, sizeof(float), error));
    TRY(anatomy_need_depth(parts, &tissue->body, &tissue->part, blamed, error));
    return halo_fetch(&tissue->part, depth_range(tissue, &tissue->part), parts->depth,
                      sizeof *parts->depth, error);
}

void geometry_free(geometry *tissue)
{
    node_fields_free(tissue);
    free(tissue->regions);
    free(tissue->wishes);
    partial_free(tissue->matter);
    partial_free(tissue->cell_of);
    partial_free(tissue->diffusion_of);
    partial_free(tissue->diffusion_scale);
    anatomy_free(&tissue->anatomy);
    partition_free(&tissue->part);
    body_free(&tissue->body);
}

double geometry_node_bytes(const geometry *tissue)
{
    const int bytes = !!tissue->matter + !!tissue->cell_of + !!tissue->diffusion_of;
    const int floats = !!tissue->diffusion_scale + tissue->field_count;
    return (double)anatomy_node_bytes(&tissue->anatomy) + bytes + floats * (double)sizeof(float);
}

bool geometry_is_uniform(const geometry *tissue)
{
    const bool turns = tissue->anatomy.fibres && tissue->diffusion.kind >= CONDUCTS_ALONG_FIBRES;
    return body_is_box(&tissue->body) && !turns && !tissue->matter && !tissue->diffusion_of &&
           !tissue->diffusion_scale;
}

field_reader *geometry_fields(geometry *tissue, int region_index)
{
    node_field_source *source =
        region_index < 0 ? &tissue->cell_fields : &tissue->regions[region_index].cell_fields;
    return source->tissue ? &source->reader : NULL;
}

void geometry_describe(text *out)
{
    solver_describe_keys("tissue", (key_table)KEY_TABLE(tissue_table), out);
    anatomy_describe(out);
    conductivity_describe(out);
    directions_describe(out);
    regions_describe(out);
    node_fields_describe(out);
}
