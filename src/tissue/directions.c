#include "tissue/directions.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "solver/solver.h"
#include "tissue/geometry.h"

static const key_spec turn_table[] = {
    {"endo", KEY_ANY, 0,
     .help =
         "The angle at depth 0, such as `60 deg`. In a slab that is thinnest along z, it counts "
         "from x towards y."},
    {"epi", KEY_ANY, sizeof(doc_node *), .help = "The angle at depth 1, such as `-60 deg`."},
};

anatomy_request directions_wanted(const geometry *tissue)
{
    anatomy_request wanted = {0};
    for (int i = -1; i < tissue->region_count; i++) {
        const conductivity_kind kind =
            i < 0 ? tissue->diffusion.kind : tissue->regions[i].diffusion.kind;
        wanted.wants_fibres |= kind >= CONDUCTS_ALONG_FIBRES ||
                               (i >= 0 && fibrosis_follows_fibres(&tissue->regions[i].fibrosis));
        wanted.wants_sheets |= kind == CONDUCTS_IN_SHEETS;
    }
    return wanted;
}

static myo_status read_direction(doc_node *key, double out[3], myo_error *error)
{
    TRY(key_read_value(key, &(key_spec){.type = KEY_NUMBERS, .length = 3}, out, error));
    if (out[0] == 0 && out[1] == 0 && out[2] == 0)
        return DOC_FAIL(key, error, "has no direction; write one such as [1, 0, 0] or [1, 1, 0]");
    return MYO_OK;
}

/* Whatever the size of its entries. */
static triple unit_direction(const double v[3])
{
    const double largest = fmax(fabs(v[0]), fmax(fabs(v[1]), fabs(v[2])));
    return triple_unit((triple){{v[0] / largest, v[1] / largest, v[2] / largest}});
}

triple directions_fibre_at(const geometry *tissue, int64_t node)
{
    double fibre[3];
    geometry_fibre_at(tissue, node, fibre);
    return unit_direction(fibre);
}

static myo_status read_sheets(doc_node *key, geometry *tissue, myo_error *error)
{
    const triple fibre = unit_direction(tissue->fibres);
    double given[3] = {-fibre.at[1], fibre.at[0] == 0 && fibre.at[1] == 0 ? 1 : fibre.at[0], 0};
    if (key)
        TRY(read_direction(key, given, error));
    const triple sheet = unit_direction(given);
    if (fabs(triple_dot(fibre, sheet)) > 0.9999)
        return DOC_FAIL(key, error, "lies along the fibres; it must point across them");
    triple_store(triple_across(sheet, fibre), tissue->sheets);
    return MYO_OK;
}

static myo_status read_angle(doc_node *key, double *radians, myo_error *error)
{
    static const char *const units[] = {"deg", "degree", "degrees", "°", "rad"};
    const char *written = doc_text(key) ? doc_text(key) : "";
    char *unit;
    const double number = portable_strtod(written, &unit);
    for (int i = 0; unit > written && i < COUNT_OF(units); i++) {
        *radians = strcmp(units[i], "rad") == 0 ? number : number * (M_PI / 180);
        if (strcmp(unit + strspn(unit, " "), units[i]) == 0 && fabs(*radians) <= 2 * M_PI)
            return MYO_OK;
    }
    return DOC_FAIL(key, error, "must be an angle from -360 deg to 360 deg, such as 60 deg");
}

/* The fibres turn evenly about the axis of depth, which is also the sheets' direction. */
static myo_status turn_fibres(doc_node *map, bool wants_sheets, geometry *tissue, myo_error *error)
{
    doc_node *keys[2];
    double angles[2];
    TRY(keys_read(map, (key_table)KEY_TABLE(turn_table), keys, error));
    TRY(read_angle(keys[0], &angles[0], error));
    TRY(read_angle(keys[1], &angles[1], error));
    TRY(geometry_need_depth(tissue, map, error));
    anatomy *parts = &tissue->anatomy;
    parts->fibres = geometry_allocate(tissue, map, sizeof *parts->fibres, error);
    if (parts->fibres && wants_sheets)
        parts->sheets = geometry_allocate(tissue, map, sizeof *parts->sheets, error);
    if (!parts->fibres || (wants_sheets && !parts->sheets))
        return MYO_NO_MEMORY;
    const int through = anatomy_depth_axis(&tissue->body.grid);
    for (int64_t node = tissue->part.own.begin; node < tissue->part.own.end; node++) {
        const double angle = angles[0] + (angles[1] - angles[0]) * parts->depth[node];
        parts->fibres[node][through == 0 ? 1 : 0] = (float)cos(angle);
        parts->fibres[node][through == 2 ? 1 : 2] = (float)sin(angle);
        if (wants_sheets)
            parts->sheets[node][through] = 1;
    }
    return MYO_OK;
}

myo_status directions_read(doc_node *map, geometry *tissue, myo_error *error)
{
    const anatomy_request wanted = directions_wanted(tissue);
    if (!wanted.wants_sheets)
        TRY(solver_refuse_key(map, "sheets", "would have no effect, as no diffusion has a normal",
                              error));
    if (!wanted.wants_fibres)
        return solver_refuse_key(map, "fibres",
                                 "would have no effect, as diffusion is one value; write "
                                 "diffusion: {along: ..., across: ...}",
                                 error);
    if (!tissue->has_anatomy)
        TRY(doc_default(map, "fibres", "[1, 0, 0]", error));
    doc_node *fibres = doc_find(map, "fibres");
    const bool turns = fibres && doc_type_of(fibres) == DOC_MAP;
    if (turns && tissue->has_anatomy)
        return DOC_FAIL(fibres, error,
                        "can turn only in a box; an anatomy's angles belong under tissue.anatomy");
    if (turns || !fibres) {
        TRY(solver_refuse_key(map, "sheets",
                              "needs fibres that have one direction, such as fibres: [1, 0, 0]",
                              error));
        return turns ? turn_fibres(fibres, wanted.wants_sheets, tissue, error) : MYO_OK;
    }
    partial_free(tissue->anatomy.fibres);
    partial_free(tissue->anatomy.sheets);
    tissue->anatomy.fibres = tissue->anatomy.sheets = NULL;
    TRY(read_direction(fibres, tissue->fibres, error));
    return read_sheets(doc_find(map, "sheets"), tissue, error);
}

void directions_describe(text *out)
{
    solver_describe_keys("tissue.fibres", (key_table)KEY_TABLE(turn_table), out);
}
