#include "tissue/plan.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "tissue/levels.h"
#include "tissue/probe.h"
#include "tissue/shares.h"
#include "tissue/stepping.h"
#include "tissue/wishes.h"

enum { TISSUE_ONLY_KEYS = 5 };

typedef struct {
    solver_common_keys common;
    double duration_ms, dt_ms;
    double shortest_ms; /* 0 unless the step is adaptive */
    int64_t seed, diffusion_substeps;
    int precision;
    doc_node *adaptive, *cell, *stimuli, *record, *tissue, *regions, *probes, *ecg, *prepace;
} study_keys;

static const char *const precision_names[] = {
    [PRECISION_MIXED] = "mixed", [PRECISION_DOUBLE] = "double", NULL};

/* A single cell's table ends before the last keys. */
static const key_spec study_table[] = {
    SOLVER_COMMON_KEYS,
    {"duration", KEY_NUMBER, offsetof(study_keys, duration_ms), "ms", NULL, KEY_POSITIVE,
     "The time to simulate; at most 10^12 steps."},
    {"dt", KEY_NUMBER, offsetof(study_keys, dt_ms), "ms", NULL, KEY_POSITIVE,
     "The time step. Left out, it is the cell model's own, or 0.1 ms with `adaptive`.",
     .optional = true},
    {"adaptive", KEY_ANY, offsetof(study_keys, adaptive), .optional = true,
     .help = "`true`, or a map with `shortest`: each cell divides `dt` into shorter steps while it "
             "changes quickly. Left out, it is `false`."},
    {"seed", KEY_INTEGER, offsetof(study_keys, seed), NULL, "1", KEY_NOT_NEGATIVE,
     "Chooses the random numbers. The same seed gives the same result."},
    {"precision", KEY_CHOICE, offsetof(study_keys, precision), .fallback = "mixed",
     .choices = precision_names, .help = "`mixed` uses single precision where that is safe."},
    {"cell", KEY_MAP, offsetof(study_keys, cell), .fallback = "{}",
     .help = "`model` names the cell model, `dyad` by default. The other keys are the model's."},
    {"stimuli", KEY_LIST, offsetof(study_keys, stimuli), .optional = true,
     .help = "At most 1,000 stimuli, each a train of pulses. Left out, it is the cell model's own "
             "stimulus, if it has one."},
    {"prepace", KEY_ANY, offsetof(study_keys, prepace), .optional = true,
     .help = "Pace each kind of cell alone first, and start from its last state."},
    {"record", KEY_MAP, offsetof(study_keys, record), .fallback = "{}",
     .help = "How often results are written."},
    {"diffusion_substeps", KEY_INTEGER, offsetof(study_keys, diffusion_substeps), NULL, "1",
     KEY_BETWEEN,
     "Tissue only: diffusion takes this many steps in each `dt`, and its stability limit applies "
     "to those.",
     1, MAX_DIFFUSION_SUBSTEPS},
    {"tissue", KEY_MAP, offsetof(study_keys, tissue), .help = "Tissue only: the grid."},
    {"regions", KEY_LIST, offsetof(study_keys, regions), .optional = true,
     .help = "Tissue only: parts with cells, diffusion or fibrosis of their own."},
    {"probes", KEY_MAP, offsetof(study_keys, probes), .optional = true,
     .help = "Tissue only: at most 1,000 nodes to record and measure, by name. Left out, it is "
             "one called `centre`. A name has up to 64 of A-Z, a-z, 0-9, `_` and `-`."},
    {"ecg", KEY_ANY, offsetof(study_keys, ecg), .optional = true,
     .help = "Tissue only: the pseudo-ECG; `true` for the standard leads, `false`, or a map."},
};

static myo_status read_keys(doc_node *root, bool single_cell, study_keys *keys, myo_error *error)
{
    key_table table = KEY_TABLE(study_table);
    for (int i = 0; single_cell && i < TISSUE_ONLY_KEYS; i++)
        TRY(solver_refuse_key(root, table.keys[--table.count].name,
                              "has no meaning for kind: cell, which is one node with one probe "
                              "called cell; remove it, or use kind: tissue",
                              error));
    TRY(keys_read(root, table, keys, error));
    return stepping_read_adaptive(keys->adaptive, &keys->shortest_ms, error);
}

static myo_status default_level(doc_node *record, const char *key, double level_mV,
                                myo_error *error)
{
    char yaml[48];
    portable_snprintf(yaml, sizeof yaml, "%g mV", level_mV + 0.0);
    return isnan(level_mV) ? MYO_OK : doc_default(record, key, yaml, error);
}

static myo_status load_models(const solver_request *request, const study_keys *keys,
                              tissue_plan *plan, myo_error *error)
{
    const cell_model_use use = {request->machine,
                                .wants_dt = keys->dt_ms == 0 && keys->shortest_ms == 0,
                                .has_stimuli = keys->stimuli != NULL};
    TRY(kinds_load(request, use, &plan->tissue, &plan->kinds, &plan->kind_count, error));
    TRY(levels_check_kinds(plan->kinds, plan->kind_count, error));
    const cell_model *model = plan->kinds[0].model;
    if (!model->has_levels)
        return MYO_OK;
    TRY(default_level(keys->record, "activation_level", model->activation_mV, error));
    return default_level(keys->record, "repolarisation_level", model->repolarisation_mV, error);
}

static myo_status read_stimuli(doc_node *root, const cell_model *model, tissue_plan *plan,
                               myo_error *error)
{
    TRY(doc_default(root, "stimuli", model->own_stimuli ? model->own_stimuli : "[]", error));
    doc_node *list = doc_find(root, "stimuli");
    TRY(stimuli_read(list, &plan->tissue, plan->single_cell, &plan->time, &plan->stimuli, error));
    if (doc_is_given(list))
        return MYO_OK;
    if (!model->own_stimuli)
        doc_warn(list, "is left out, so nothing is stimulated; write stimuli: [] if that "
                       "is meant, or stimuli: [{start: 50 ms}] for one beat");
    else if (!plan->single_cell && plan->stimuli.count > 0)
        doc_warn(list, "is left out, so the cell model's own stimulus paces every node at once; "
                       "for a wave, give a stimulus with a place");
    return MYO_OK;
}

static cells_request common_request(const solver_request *request, const study_keys *keys,
                                    const tissue_plan *plan)
{
    bool has_resolved = false;
    for (int i = 0; i < plan->kind_count; i++)
        has_resolved |= plan->kinds[i].model->is_resolved;
    return (cells_request){.shares_caches = has_resolved,
                           .most_substeps = plan->most_reaction_substeps,
                           .steps = plan->time.steps,
                           .first_stimulus_step = stimuli_first_step(&plan->stimuli),
                           .seed = (uint64_t)keys->seed,
                           .precision = (cells_precision)keys->precision,
                           .machine = request->machine};
}

static diffusion_tensor tensor_at(const void *tissue, int64_t node)
{
    return geometry_tensor_at(tissue, node);
}

/* Planes from the middle, which stand for all in the stencil's size and stability. */
static partition sample_of(const body *nodes)
{
    const int64_t middle = nodes->count / 2;
    const team_range own = partition_around(nodes, (team_range){middle, middle + 1}, 1);
    return (partition){NULL, nodes->count, own,
                       partition_around(nodes, own, PARTITION_HELD_LAYERS)};
}

static myo_status open_coupling(const solver_request *request, tissue_plan *plan, myo_error *error)
{
    const bool is_sampled = request->foreseen_ranks > 0;
    plan->sample = sample_of(&plan->tissue.body);
    const coupling_request wanted = {&plan->tissue.body,
                                     {tensor_at, &plan->tissue},
                                     geometry_is_uniform(&plan->tissue),
                                     .is_double =
                                         plan->precision == precision_names[PRECISION_DOUBLE],
                                     request->machine.isa,
                                     is_sampled ? &plan->sample : &plan->tissue.part,
                                     request->machine.threads};
    double bytes = coupling_opening_bytes(&wanted);
    TRY(ranks_sum_on_host(plan->tissue.part.ranks, &bytes, error));
    const double available = bytes > 0 ? (double)memory_available_bytes() : 0;
    if (bytes > available)
        return DOC_FAIL(
            plan->size_key, error,
            "makes %s nodes, whose diffusion alone needs %s of memory, and %s is available",
            number_grouped(plan->tissue.body.count).text, number_bytes(bytes).text,
            number_bytes(available).text);
    return coupling_open(&plan->coupling, &wanted, error);
}

static const doc_node *size_key_of(const study_keys *keys, int64_t nodes)
{
    const doc_node *const candidates[] = {nodes > 1 ? doc_find(keys->tissue, "nodes") : NULL,
                                          nodes > 1 ? doc_find(keys->tissue, "spacing") : NULL,
                                          doc_find(keys->cell, "dyads")};
    for (int i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i])
            return candidates[i];
    return keys->cell;
}

static myo_status configure_cells(const solver_request *request, const study_keys *keys,
                                  tissue_plan *plan, myo_error *error)
{
    const cells_request common = common_request(request, keys, plan);
    bool all_force_double = true;
    for (cell_kind *kind = plan->kinds; kind->key; kind++) {
        TRY(kind_configure(kind, common, &plan->tissue, error));
        all_force_double &= kind->cells->forces_double || kind->node_count == 0;
    }
    plan->size_key = size_key_of(keys, plan->tissue.body.count);
    plan->precision = precision_names[all_force_double ? PRECISION_DOUBLE : keys->precision];
    return MYO_OK;
}

/* What a node costs is known only once the nodes have been divided somehow. */
static myo_status divide_by_cost(const solver_request *request, const study_keys *keys,
                                 tissue_plan *plan, myo_error *error)
{
    myo_ranks *ranks = plan->tissue.part.ranks;
    if (!ranks || shares_are_even(plan))
        return MYO_OK;
    int64_t *borders;
    TRY(shares_find_borders(plan, ranks_count(ranks), &borders, error));
    TRY(geometry_divide_at(&plan->tissue, borders, error));
    TRY(stimuli_follow_partition(&plan->stimuli, &plan->tissue, error));
    return configure_cells(request, keys, plan, error);
}

static myo_status read_recording(doc_node *root, tissue_plan *plan, myo_error *error)
{
    recording_context context = {&plan->tissue, &plan->time, plan->single_cell};
    for (int i = 0; i < plan->kind_count; i++)
        context.has_dyads |= plan->kinds[i].cells->interior.field_count > 0;
    TRY(recording_read(root, &context, &plan->record, error));
    for (int i = 0; i < plan->record.probe_count; i++) {
        const probe_plan *watched = &plan->record.probes[i];
        const cells *batch = probe_kind(plan, watched)->cells;
        if (watched->dyads_every > 0 && batch->interior.field_count == 0)
            return DOC_FAIL(doc_find(doc_at(doc_find(root, "probes"), i), "dyads_every"), error,
                            "needs a cell that has dyads, but the model at this node is %.80s",
                            batch->model->name);
    }
    return stimuli_find_probes(&plan->stimuli, &plan->record, error);
}

myo_status plan_read(const solver_request *request, bool single_cell, tissue_plan *plan,
                     myo_error *error)
{
    doc_node *root = request->root;
    study_keys keys = {.diffusion_substeps = 1};
    plan->single_cell = single_cell;
    TRY(read_keys(root, single_cell, &keys, error));
    plan->diffusion_substeps = keys.diffusion_substeps;
    if (single_cell) {
        plan->tissue.body = body_of_box((grid){.size = {1, 1, 1}, .spacing_mm = 1});
        plan->tissue.part = partition_whole(1);
    } else {
        TRY(geometry_read(keys.tissue, keys.regions, (uint64_t)keys.seed, request->machine.ranks,
                          &plan->tissue, error));
    }
    TRY(load_models(request, &keys, plan, error));
    TRY(stepping_choose(root, keys.dt_ms, keys.shortest_ms, plan, error));
    TRY(timeline_steps(&plan->time, doc_find(root, "duration"), keys.duration_ms, TIME_LENGTH,
                       &plan->time.steps, error));
    TRY(read_stimuli(root, plan->kinds[0].model, plan, error));
    TRY(request->resumed ? wishes_archive(&plan->tissue, request->resumed, error)
                         : wishes_grant(plan, common_request(request, &keys, plan), error));
    TRY(configure_cells(request, &keys, plan, error));
    TRY(divide_by_cost(request, &keys, plan, error));
    TRY(open_coupling(request, plan, error));
    TRY(stepping_check(root, plan, error));
    TRY(read_recording(root, plan, error));
    return single_cell ? MYO_OK
                       : ecg_open(root, &plan->tissue, &plan->time, request->machine.threads,
                                  &plan->ecg, error);
}

const cell_kind *plan_kind_at(const tissue_plan *plan, int64_t node)
{
    const geometry *tissue = &plan->tissue;
    const int region_index = geometry_cell_region(tissue, node);
    for (int i = 0; i < plan->kind_count && geometry_is_muscle(tissue, node); i++)
        if (plan->kinds[i].region == region_index)
            return &plan->kinds[i];
    return NULL;
}

void plan_free(tissue_plan *plan)
{
    ecg_close(plan->ecg);
    free(plan->record.probes);
    stimuli_free(&plan->stimuli);
    coupling_close(&plan->coupling);
    kinds_free(plan->kinds);
    geometry_free(&plan->tissue);
}

void plan_describe(text *out)
{
    text_add(out, "### Top level\n\n");
    keys_describe((key_table)KEY_TABLE(study_table), "", out);
    stepping_describe(out);
    prepacing_describe(out);
    geometry_describe(out);
    stimuli_describe(out);
    recording_describe(out);
    ecg_describe(out);
}
