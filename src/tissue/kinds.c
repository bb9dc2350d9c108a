#include "tissue/kinds.h"

#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "measure/beat.h"

static myo_status find_model(doc_node *cell, const solver_request *request, const cell_model **out,
                             myo_error *error)
{
    doc_node *key = doc_find(cell, "model");
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, &name, error));
    nearest search = {name};
    for (const cell_model *const *models = request->models; *models; models++) {
        *out = *models;
        if (strcmp(name, (*out)->name) == 0)
            return MYO_OK;
        nearest_offer(&search, (*out)->name);
    }
    *out = request->file_model;
    if (strpbrk(name, "./\\"))
        return MYO_OK;
    return DOC_FAIL(key, error,
                    "is %.80s, a model that this version does not have; the nearest is %s", name,
                    search.name);
}

/* What a region's map leaves out, it takes from the study's. A field is taken whole or not at all.
 */
static myo_status inherit_keys(doc_node *map, const doc_node *from, myo_error *error)
{
    for (int i = 0; i < doc_count(from); i++) {
        const doc_node *entry = doc_at(from, i);
        doc_node *own = doc_find(map, doc_key(entry));
        if (!own)
            TRY(doc_inherit(map, entry, error));
        else if (doc_type_of(entry) == DOC_MAP && doc_type_of(own) == DOC_MAP &&
                 !value_is_field(entry) && !value_is_field(own))
            TRY(inherit_keys(own, entry, error));
    }
    return MYO_OK;
}

static bool names_another_model(const doc_node *cell, const doc_node *own_cell)
{
    const doc_node *key = doc_find(cell, "model");
    const char *usual = doc_text(doc_find(own_cell, "model"));
    return key && (!doc_text(key) || !usual || strcmp(doc_text(key), usual) != 0);
}

static myo_status load_model(cell_kind *kind, const solver_request *request, cell_model_use use,
                             myo_error *error)
{
    const cell_model *named = NULL;
    TRY(find_model(kind->key, request, &named, error));
    kind->model = named;
    if (!named->load)
        return MYO_OK;
    TRY(named->load(named, kind->key, &use, &kind->model, error));
    kind->unload = kind->model->unload ? kind->model->unload : named->unload;
    return MYO_OK;
}

/* Entry 0 is the study's own cell, and entry 1 + i that of region i. */
typedef struct {
    int64_t counts[REGIONS_MAX + 1], firsts[REGIONS_MAX + 1];
} kind_tally;

static myo_status count_nodes(const geometry *tissue, kind_tally *out, myo_error *error)
{
    *out = (kind_tally){{0}};
    if (!tissue->cell_of && !tissue->matter) {
        out->counts[0] = tissue->body.count;
        return MYO_OK;
    }
    const partition *part = &tissue->part;
    const size_t entries = (size_t)tissue->region_count + 1;
    for (size_t i = 0; i < entries; i++)
        out->firsts[i] = part->count;
    for (int64_t node = part->own.begin; node < part->own.end; node++) {
        const int entry = 1 + geometry_cell_region(tissue, node);
        if (geometry_is_muscle(tissue, node) && out->counts[entry]++ == 0)
            out->firsts[entry] = node;
    }
    TRY(ranks_combine_integers(part->ranks, RANKS_SUM, out->counts, entries, error));
    return ranks_combine_integers(part->ranks, RANKS_LEAST, out->firsts, entries, error);
}

static myo_status list_kinds(doc_node *root, const geometry *tissue, cell_kind *list, int *count,
                             myo_error *error)
{
    kind_tally tally;
    TRY(count_nodes(tissue, &tally, error));
    doc_node *own_cell = doc_find(root, "cell");
    cell_kind *next = list;
    for (int has_nodes = 1; has_nodes >= 0; has_nodes--)
        for (int i = -1; i < tissue->region_count; i++) {
            const region *part = i < 0 ? &(region){.cell = own_cell} : &tissue->regions[i];
            if (!part->cell || (tally.counts[1 + i] > 0) != has_nodes)
                continue;
            *next = (cell_kind){i, part->cell, .node_count = tally.counts[1 + i],
                                .first_node = tally.firsts[1 + i]};
            TRY(prepacing_read(part->prepace ? part->prepace : doc_find(root, "prepace"),
                               &next->prepace, error));
            next->is_of_own_model = !names_another_model(part->cell, own_cell);
            if (i >= 0 && next->is_of_own_model)
                TRY(inherit_keys(part->cell, own_cell, error));
            *count += has_nodes;
            next++;
        }
    return MYO_OK;
}

static field_reader *fields_of(const cell_kind *kind, geometry *tissue)
{
    return tissue->body.count > 1 ? geometry_fields(tissue, kind->region) : NULL;
}

myo_status kinds_load(const solver_request *request, cell_model_use use, geometry *tissue,
                      cell_kind **list, int *count, myo_error *error)
{
    *list = calloc((size_t)tissue->region_count + 2, sizeof **list);
    if (!*list)
        return FAIL_NO_MEMORY(error);
    TRY(doc_default(doc_find(request->root, "cell"), "model", request->models[0]->name, error));
    TRY(list_kinds(request->root, tissue, *list, count, error));
    for (cell_kind *kind = *list; kind->key; kind++) {
        use.fields = fields_of(kind, tissue);
        TRY(load_model(kind, request, use, error));
        /* Only the first gives the study its stimuli and its step. */
        use.has_stimuli = true;
        use.wants_dt = false;
    }
    return MYO_OK;
}

cells_request kind_request(const cell_kind *kind, cells_request common, geometry *tissue)
{
    cells_request own = common;
    own.model = kind->model;
    own.dt_ms = kind->dt_ms;
    own.dt_key = kind->dt_key;
    own.steps = kind_steps_before(kind, common.steps);
    if (common.first_stimulus_step > 0)
        own.first_stimulus_step = kind_steps_before(kind, common.first_stimulus_step);
    own.most_substeps =
        kind->model->can_adapt ? (int)greater(common.most_substeps / kind->own_steps, 1) : 1;
    own.fields = fields_of(kind, tissue);
    return own;
}

static void drop_batch(cell_kind *kind)
{
    if (kind->cells)
        kind->cells->model->close(kind->cells);
    roster_free(&kind->roster);
    kind->cells = NULL;
    kind->roster = (roster){0};
}

myo_status kind_configure(cell_kind *kind, cells_request common, geometry *tissue, myo_error *error)
{
    drop_batch(kind);
    const bool has_all =
        kind->node_count == tissue->body.count && kind->own_steps == kind->tissue_steps;
    if (has_all || kind->node_count == 0)
        kind->roster = roster_of_all(has_all ? tissue->part.own : (team_range){0, 1});
    else
        TRY(roster_build(tissue, kind->region, !kind->model->is_resolved, &kind->roster, error));
    kind->request = kind_request(kind, common, tissue);
    kind->request.count = kind->roster.cell_count;
    if (kind->node_count == 0) /* only its keys are checked */
        kind->request.dt_ms = kind->model->default_dt_ms;
    kind->request.census = roster_census(&kind->roster);
    TRY(kind->model->configure(kind->key, &kind->request, &kind->cells, error));
    if (kind->cells->variable_count > CELLS_MAX_VARIABLES ||
        kind->cells->measure_count > BEAT_MAX_MEASURES)
        return DOC_FAIL(kind->key, error,
                        "has too much to record; the limits are %d variables and %d beat measures",
                        CELLS_MAX_VARIABLES, BEAT_MAX_MEASURES);
    return MYO_OK;
}

void kinds_free(cell_kind *list)
{
    for (cell_kind *kind = list; kind && kind->key; kind++) {
        drop_batch(kind);
        if (kind->unload)
            kind->unload(kind->model);
    }
    free(list);
}
