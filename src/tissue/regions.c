#include "tissue/regions.h"

#include <stdlib.h>
#include <string.h>

#include "solver/solver.h"
#include "tissue/geometry.h"

enum { MAX_NAME_BYTES = 64 };

typedef struct {
    const char *name;
    place_keys where;
    doc_node *cell, *dt, *prepace, *diffusion, *fibrosis;
    bool is_scar;
} region_keys;

static const key_spec region_table[] = {
    {"name", KEY_TEXT, offsetof(region_keys, name), .optional = true,
     .help = "What the results call it: one line of up to 64 bytes."},
    PLACE_KEYS(offsetof(region_keys, where), ""),
    {"cell", KEY_MAP, offsetof(region_keys, cell), .optional = true,
     .help = "Its cells. With the study's model, these keys are laid over the study's `cell`."},
    {"dt", KEY_ANY, offsetof(region_keys, dt), .optional = true,
     .help = "With `cell`: the time step of those cells."},
    {"prepace", KEY_ANY, offsetof(region_keys, prepace), .optional = true,
     .help = "With `cell`: as the study's `prepace`, for those cells."},
    {"diffusion", KEY_ANY, offsetof(region_keys, diffusion), .optional = true,
     .help = "As `tissue.diffusion`, or a share of what lies beneath, such as `{scale: 0.3}`."},
    {"scar", KEY_BOOLEAN, offsetof(region_keys, is_scar), .optional = true,
     .help = "Scar has no cells and does not conduct. `false` undoes an earlier region's."},
    {"fibrosis", KEY_MAP, offsetof(region_keys, fibrosis), .optional = true,
     .help = "Takes away a share of its nodes, as scar does."},
};

static myo_status check_name(const geometry *tissue, const region *self, myo_error *error)
{
    const doc_node *key = doc_find(self->key, "name");
    for (const char *letter = self->name; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == 0x7f ||
            letter - self->name >= MAX_NAME_BYTES)
            return DOC_FAIL(key, error, "must be one line of at most %d bytes", MAX_NAME_BYTES);
    for (const region *other = tissue->regions; other < self; other++)
        if (other->name && strcmp(other->name, self->name) == 0)
            return DOC_FAIL(key, error, "is %s, as is that of regions.%d; names must differ",
                            self->name, (int)(other - tissue->regions));
    return MYO_OK;
}

static myo_status refuse_bare_value(const doc_node *map, const char *key, const char *inner_key,
                                    myo_error *error)
{
    const doc_node *value = doc_find(map, key);
    if (!value || !doc_text(value))
        return MYO_OK;
    return DOC_FAIL(value, error, "is %.80s; it must be a map, such as {%s: %.80s}",
                    doc_text(value), inner_key, doc_text(value));
}

static myo_status read_region(doc_node *map, int index, uint64_t seed, geometry *tissue,
                              myo_error *error)
{
    static const char *const cell_keys[] = {"model", "type", "set", "scale", "dyads"};
    for (int i = 0; i < COUNT_OF(cell_keys); i++)
        TRY(solver_refuse_key(map, cell_keys[i], "belongs under the region's cell", error));
    TRY(refuse_bare_value(map, "cell", "model", error));
    TRY(refuse_bare_value(map, "fibrosis", "fraction", error));
    region_keys keys = {0};
    TRY(keys_read(map, (key_table)KEY_TABLE(region_table), &keys, error));
    region *self = &tissue->regions[index];
    *self = (region){map,
                     keys.name,
                     keys.cell,
                     keys.dt,
                     keys.prepace,
                     .where_keys = keys.where,
                     .sets_scar = doc_find(map, "scar") != NULL,
                     .is_scar = keys.is_scar,
                     .cell_fields = node_field_source_of(tissue, index, true)};
    if (keys.name)
        TRY(check_name(tissue, self, error));
    if (!keys.cell && (keys.dt || keys.prepace))
        return DOC_FAIL(keys.dt ? keys.dt : keys.prepace, error,
                        "needs a cell beside it; cell: {} stands for the study's own");
    if (!keys.name && !keys.cell && !keys.diffusion && !keys.fibrosis && !self->sets_scar)
        return DOC_FAIL(map, error,
                        "would have no effect; give it a cell, diffusion, scar or fibrosis, or a "
                        "name to have it measured");
    if (keys.diffusion)
        TRY(conductivity_read(tissue, keys.diffusion, index, &self->diffusion, error));
    return keys.fibrosis ? fibrosis_read(keys.fibrosis, seed, &self->fibrosis, error) : MYO_OK;
}

myo_status regions_read(doc_node *list, uint64_t seed, geometry *tissue, myo_error *error)
{
    TRY(key_read_value(list, &(key_spec){.type = KEY_LIST}, (void *)&list, error));
    const int count = doc_count(list);
    if (count > REGIONS_MAX)
        return DOC_FAIL(list, error, "has %d entries; the limit is %d", count, REGIONS_MAX);
    tissue->regions = calloc((size_t)count + 1, sizeof *tissue->regions);
    if (!tissue->regions)
        return FAIL_NO_MEMORY(error);
    tissue->region_count = count;
    for (int i = 0; i < count; i++)
        TRY(read_region(doc_at(list, i), i, seed, tissue, error));
    return MYO_OK;
}

/* Regions are laid from the last to the first. Each node has these bits, for the properties that a
 * later region has settled. */
enum { SETTLED_SCAR = 1, SETTLED_FIBROSIS = 2, SETTLED_CELL = 4, SETTLED_DIFFUSION = 8 };

static bool settle(uint8_t *settled, int property)
{
    const bool was_open = !(*settled & property);
    *settled |= (uint8_t)property;
    return was_open;
}

static myo_status warn_if_hidden(const geometry *tissue, const region *self, const char *property,
                                 bool shows, myo_error *error)
{
    TRY(ranks_any(tissue->part.ranks, &shows, error));
    if (!shows)
        doc_warn(doc_find(self->key, property), "has no effect: other regions hide all of it");
    return MYO_OK;
}

static myo_status need_bytes(const geometry *tissue, const region *self, uint8_t **array,
                             myo_error *error)
{
    if (!*array)
        *array = geometry_allocate(tissue, self->key, 1, error);
    return *array ? MYO_OK : MYO_NO_MEMORY;
}

static myo_status lay_scar(geometry *tissue, const region *self, uint8_t *settled, myo_error *error)
{
    TRY(need_bytes(tissue, self, &tissue->matter, error));
    bool shows = false;
    for (place_walk walk = {&self->where, tissue}; place_next(&walk);)
        if (settle(&settled[walk.node], SETTLED_SCAR)) {
            tissue->matter[walk.node] = self->is_scar ? MATTER_SCAR : MATTER_MUSCLE;
            shows = true;
        }
    return warn_if_hidden(tissue, self, "scar", shows, error);
}

static myo_status lay_fibrosis(geometry *tissue, const region *self, uint8_t *settled,
                               myo_error *error)
{
    TRY(need_bytes(tissue, self, &tissue->matter, error));
    uint32_t *lost = geometry_allocate(tissue, self->fibrosis.key, sizeof *lost, error);
    if (!lost)
        return MYO_NO_MEMORY;
    const myo_status status =
        fibrosis_choose(&self->fibrosis, tissue, &self->where, self->node_count,
                        lost + tissue->part.own.begin, error);
    bool shows = false;
    int64_t i = tissue->part.own.begin;
    for (place_walk walk = {&self->where, tissue}; place_next(&walk); i++)
        if (settle(&settled[walk.node], SETTLED_FIBROSIS) &&
            geometry_is_muscle(tissue, walk.node)) {
            tissue->matter[walk.node] = lost[i] ? MATTER_FIBROSIS : MATTER_MUSCLE;
            shows = true;
        }
    partial_free(lost);
    return status == MYO_OK ? warn_if_hidden(tissue, self, "fibrosis", shows, error) : status;
}

static myo_status lay_cell(geometry *tissue, const region *self, uint8_t *settled, myo_error *error)
{
    TRY(need_bytes(tissue, self, &tissue->cell_of, error));
    bool shows = false;
    for (place_walk walk = {&self->where, tissue}; place_next(&walk);)
        if (settle(&settled[walk.node], SETTLED_CELL)) {
            tissue->cell_of[walk.node] = (uint8_t)(self - tissue->regions + 1);
            shows |= geometry_is_muscle(tissue, walk.node);
        }
    return warn_if_hidden(tissue, self, "cell", shows, error);
}

/* Scales the nodes whose diffusion no later region has replaced. */
static myo_status lay_scale(geometry *tissue, int region_index, doc_node *key,
                            const tissue_place *where, const uint8_t *settled, myo_error *error)
{
    double factor = 1;
    const cell_field *factors = NULL;
    node_field_source source = node_field_source_of(tissue, region_index, false);
    TRY(value_is_field(key)
            ? source.reader.read(&source.reader, key, &conductivity_scale_spec, &factors, error)
            : key_read_value(key, &conductivity_scale_spec, &factor, error));
    if (!tissue->diffusion_scale) {
        tissue->diffusion_scale = geometry_allocate(tissue, key, sizeof(float), error);
        if (!tissue->diffusion_scale)
            return MYO_NO_MEMORY;
        for (int64_t node = tissue->part.own.begin; node < tissue->part.own.end; node++)
            tissue->diffusion_scale[node] = 1;
    }
    for (place_walk walk = {where, tissue}; place_next(&walk);) {
        float *scale = &tissue->diffusion_scale[walk.node];
        if (!(settled[walk.node] & SETTLED_DIFFUSION))
            *scale *= factors ? factors->values[walk.node] : (float)factor;
        if (*scale > 1e12f)
            return DOC_FAIL(key, error, "and the scales laid over it multiply to more than 1e12");
    }
    return MYO_OK;
}

static myo_status lay_diffusion(geometry *tissue, const region *self, uint8_t *settled,
                                myo_error *error)
{
    const int index = (int)(self - tissue->regions);
    const bool replaces = self->diffusion.kind != CONDUCTS_AS_BENEATH;
    if (self->diffusion.scale)
        TRY(lay_scale(tissue, index, self->diffusion.scale, &self->where, settled, error));
    if (replaces)
        TRY(need_bytes(tissue, self, &tissue->diffusion_of, error));
    bool shows = false;
    for (place_walk walk = {&self->where, tissue}; place_next(&walk);) {
        shows |= !(settled[walk.node] & SETTLED_DIFFUSION) && geometry_is_muscle(tissue, walk.node);
        if (replaces && settle(&settled[walk.node], SETTLED_DIFFUSION))
            tissue->diffusion_of[walk.node] = (uint8_t)(index + 1);
    }
    return warn_if_hidden(tissue, self, "diffusion", shows, error);
}

static myo_status count_muscle(const doc_node *list, geometry *tissue, myo_error *error)
{
    const partition *part = &tissue->part;
    int64_t counts[MATTER_FIBROSIS + 1] = {0};
    for (int64_t node = part->own.begin; tissue->matter && node < part->own.end; node++)
        counts[tissue->matter[node]]++;
    TRY(ranks_combine_integers(part->ranks, RANKS_SUM, counts, COUNT_OF(counts), error));
    tissue->scar_count = counts[MATTER_SCAR];
    tissue->fibrosis_count = counts[MATTER_FIBROSIS];
    tissue->muscle_count -= tissue->scar_count + tissue->fibrosis_count;
    if (tissue->muscle_count == 0)
        return DOC_FAIL(list, error, "leave no muscle: every node is scar or fibrosis");
    if (tissue->muscle_count == tissue->body.count) {
        partial_free(tissue->matter);
        tissue->matter = NULL;
    }
    return MYO_OK;
}

static myo_status lay_all(const doc_node *list, geometry *tissue, uint8_t *settled,
                          myo_error *error)
{
    region *all = tissue->regions;
    const int last = tissue->region_count - 1;
    for (int i = 0; i <= last; i++) {
        TRY(place_read(tissue, all[i].key, &all[i].where_keys, &all[i].where, error));
        for (place_walk walk = {&all[i].where, tissue}; place_next(&walk);)
            all[i].node_count++;
        TRY(ranks_add_up(tissue->part.ranks, &all[i].node_count, error));
    }
    for (int i = last; i >= 0; i--)
        if (all[i].sets_scar)
            TRY(lay_scar(tissue, &all[i], settled, error));
    for (int i = last; i >= 0; i--)
        if (all[i].fibrosis.key)
            TRY(lay_fibrosis(tissue, &all[i], settled, error));
    TRY(count_muscle(list, tissue, error));
    for (int i = last; i >= 0; i--) {
        if (all[i].cell)
            TRY(lay_cell(tissue, &all[i], settled, error));
        if (doc_find(all[i].key, "diffusion"))
            TRY(lay_diffusion(tissue, &all[i], settled, error));
    }
    const tissue_place whole = {{grid_whole(&tissue->body.grid)}};
    doc_node *scale = tissue->diffusion.scale;
    return scale ? lay_scale(tissue, -1, scale, &whole, settled, error) : MYO_OK;
}

myo_status regions_apply(doc_node *list, geometry *tissue, myo_error *error)
{
    tissue->muscle_count = tissue->body.count;
    const doc_node *blamed = tissue->region_count > 0 ? list : tissue->diffusion.scale;
    if (!blamed)
        return MYO_OK;
    uint8_t *settled = geometry_allocate(tissue, blamed, 1, error);
    const myo_status status = settled ? lay_all(list, tissue, settled, error) : MYO_NO_MEMORY;
    partial_free(settled);
    return status;
}

void regions_describe(text *out)
{
    solver_describe_keys("regions.N", (key_table)KEY_TABLE(region_table), out);
    fibrosis_describe(out);
}
