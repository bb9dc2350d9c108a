#include "tissue/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/number.h"
#include "measure/beat.h"

enum { TISSUE_ONLY_KEYS = 4, MAX_REACTION_SUBSTEPS = 100, MAX_DIFFUSION_SUBSTEPS = 1000 };

/* As in Sato et al. 2009. */
static const double adaptive_dt_ms = 0.1, usual_shortest_ms = 0.01;

typedef struct {
    solver_common_keys common;
    double duration_ms, dt_ms;
    double shortest_ms; /* 0 unless the step is adaptive */
    int64_t seed, diffusion_substeps;
    int precision;
    doc_node *adaptive, *cell, *stimuli, *record, *tissue, *regions, *probes;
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
};

static const key_spec adaptive_table[] = {
    {"shortest", KEY_NUMBER, 0, "ms", "0.01 ms", KEY_POSITIVE,
     "No cell takes a shorter step. It lies between a hundredth and a half of `dt`."},
};

/* Leaves `shortest_ms` as it is for a fixed step. */
static myo_status read_adaptive(doc_node *key, double *shortest_ms, myo_error *error)
{
    if (!key)
        return MYO_OK;
    if (doc_type_of(key) == DOC_MAP)
        return keys_read(key, (key_table)KEY_TABLE(adaptive_table), shortest_ms, error);
    bool is_on;
    if (key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, &is_on, NULL) != MYO_OK)
        return DOC_FAIL(key, error, "must be true, false or a map such as {shortest: 0.01 ms}");
    if (is_on)
        *shortest_ms = usual_shortest_ms;
    return MYO_OK;
}

static myo_status read_keys(doc_node *root, bool single_cell, study_keys *keys, myo_error *error)
{
    key_table table = KEY_TABLE(study_table);
    for (int i = 0; single_cell && i < TISSUE_ONLY_KEYS; i++)
        TRY(solver_refuse_key(root, table.keys[--table.count].name,
                              "has no meaning for kind: cell, which is one node with one probe "
                              "called cell; remove it, or use kind: tissue",
                              error));
    TRY(keys_read(root, table, keys, error));
    return read_adaptive(keys->adaptive, &keys->shortest_ms, error);
}

static myo_status find_model(doc_node *cell, const solver_request *request, const cell_model **out,
                             myo_error *error)
{
    const cell_model *const *models = request->models;
    TRY(doc_default(cell, "model", models[0]->name, error));
    doc_node *key = doc_find(cell, "model");
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, &name, error));
    nearest search = {name};
    for (; *models; models++) {
        *out = *models;
        if (strcmp(name, (*out)->name) == 0)
            return MYO_OK;
        nearest_offer(&search, (*out)->name);
    }
    const bool is_path = strpbrk(name, "./\\") != NULL;
    if (is_path && request->file_model) {
        *out = request->file_model;
        return MYO_OK;
    }
    if (is_path)
        return DOC_FAIL(key, error,
                        "is %.200s, but this version does not have a reader for model files; use a "
                        "built-in model, such as %s",
                        name, search.name);
    return DOC_FAIL(key, error,
                    "is %.80s, a model that this version does not have; the nearest is %s", name,
                    search.name);
}

static myo_status default_level(doc_node *record, const char *key, double level_mV,
                                myo_error *error)
{
    char yaml[48];
    portable_snprintf(yaml, sizeof yaml, "%g mV", level_mV + 0.0);
    return isnan(level_mV) ? MYO_OK : doc_default(record, key, yaml, error);
}

static myo_status load_model(const solver_request *request, const study_keys *keys,
                             tissue_plan *plan, const cell_model **out, myo_error *error)
{
    TRY(find_model(keys->cell, request, out, error));
    const cell_model *named = *out;
    if (!named->load)
        return MYO_OK;
    const cell_model_use use = {request->machine,
                                .wants_dt = keys->dt_ms == 0 && keys->shortest_ms == 0,
                                .has_stimuli = keys->stimuli != NULL};
    TRY(named->load(named, keys->cell, &use, out, error));
    plan->loaded = *out;
    plan->unload = (*out)->unload ? (*out)->unload : named->unload;
    if (!(*out)->has_levels)
        return MYO_OK;
    TRY(default_level(keys->record, "activation_level", (*out)->activation_mV, error));
    return default_level(keys->record, "repolarisation_level", (*out)->repolarisation_mV, error);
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

static myo_status count_reaction_substeps(const study_keys *keys, const cell_model *model,
                                          tissue_plan *plan, myo_error *error)
{
    plan->most_reaction_substeps = 1;
    if (keys->shortest_ms == 0)
        return MYO_OK;
    if (!model->can_adapt)
        return DOC_FAIL(
            keys->adaptive, error,
            "cannot be used with the model %.80s, which takes only fixed steps; remove it",
            model->name);
    const double dt_ms = plan->time.dt_ms, ratio = dt_ms / keys->shortest_ms;
    const double most = floor(ratio * (1 + 1e-9));
    if (most < 2 || most > MAX_REACTION_SUBSTEPS)
        return DOC_FAIL(keys->adaptive, error,
                        "has a shortest step of %g ms, and dt is %g ms; dt is the longest step, "
                        "and must be 2 to %d times the shortest",
                        keys->shortest_ms, dt_ms, MAX_REACTION_SUBSTEPS);
    if (ratio > most * (1 + 1e-9))
        doc_warn(keys->adaptive,
                 "has a shortest step of %g ms, which does not divide dt; it becomes %g ms",
                 keys->shortest_ms, dt_ms / most);
    plan->most_reaction_substeps = (int)most;
    return MYO_OK;
}

static double geometry_longest_step_ms(const geometry *tissue)
{
    const diffusion_tensor D = geometry_tensor_at(tissue, 0);
    return diffusion_longest_step_ms(&tissue->body.grid, &D);
}

static myo_status geometry_check_step(const geometry *tissue, const doc_node *dt_key, double dt_ms,
                                      int64_t substeps, myo_error *error)
{
    const double substep_ms = geometry_longest_step_ms(tissue) * (1 + 1e-12);
    const double longest_ms = substep_ms * (double)substeps, needed = ceil(dt_ms / substep_ms);
    if (dt_ms <= longest_ms)
        return MYO_OK;
    char splitting[48] = "";
    if (needed <= MAX_DIFFUSION_SUBSTEPS)
        portable_snprintf(splitting, sizeof splitting, "diffusion_substeps: %.0f, ", needed);
    const double third_digit_ms = pow(10, floor(log10(longest_ms)) - 2);
    return DOC_FAIL(dt_key, error,
                    "is %s%s, beyond the stability limit of diffusion at a spacing of %g mm; use a "
                    "dt of at most %.3g ms, %sa wider spacing or less diffusion",
                    doc_text(dt_key), doc_is_given(dt_key) ? "" : " by default",
                    tissue->body.grid.spacing_mm,
                    floor(longest_ms / third_digit_ms) * third_digit_ms, splitting);
}

/* Steps that are stable may still be too long to trust. */
static void warn_of_long_steps(doc_node *root, const study_keys *keys, const cell_model *model,
                               const tissue_plan *plan)
{
    const bool adapts = plan->most_reaction_substeps > 1;
    const double shortest_ms = plan->time.dt_ms / plan->most_reaction_substeps;
    if (model->can_adapt && shortest_ms > (adapts ? 2.001 : 5.001) * model->default_dt_ms)
        doc_warn(adapts ? keys->adaptive : doc_find(root, "dt"),
                 "allows no step below %g ms, and the cell model's own is %g ms; check the result "
                 "against a run with that step",
                 shortest_ms, model->default_dt_ms);
    /* Near the limit, long steps of diffusion speed the sheet of Sato et al. up by a tenth. */
    const double advised = ceil(plan->time.dt_ms / (geometry_longest_step_ms(&plan->tissue) / 4));
    if (adapts && plan->diffusion_substeps == 1 && advised > 1)
        doc_warn(keys->adaptive,
                 "comes with one step of diffusion in each dt, which can make waves too fast; "
                 "consider diffusion_substeps: %.0f",
                 advised);
}

static myo_status read_time(doc_node *root, const study_keys *keys, const cell_model *model,
                            tissue_plan *plan, myo_error *error)
{
    timeline *time = &plan->time;
    *time = timeline_with_step(keys->dt_ms > 0         ? keys->dt_ms
                               : keys->shortest_ms > 0 ? adaptive_dt_ms
                                                       : model->default_dt_ms);
    plan->diffusion_substeps = keys->diffusion_substeps;
    TRY(timeline_default(root, "dt", time->dt_ms, error));
    TRY(count_reaction_substeps(keys, model, plan, error));
    TRY(geometry_check_step(&plan->tissue, doc_find(root, "dt"), time->dt_ms,
                            plan->diffusion_substeps, error));
    warn_of_long_steps(root, keys, model, plan);
    return timeline_steps(time, doc_find(root, "duration"), keys->duration_ms, TIME_LENGTH,
                          &time->steps, error);
}

static myo_status configure_cells(const solver_request *request, const study_keys *keys,
                                  const cell_model *model, tissue_plan *plan, myo_error *error)
{
    const cells_request batch = {.model = model,
                                 .most_substeps = plan->most_reaction_substeps,
                                 .count = grid_count(&plan->tissue.body.grid),
                                 .dt_ms = plan->time.dt_ms,
                                 .dt_key = doc_find(request->root, "dt"),
                                 .steps = plan->time.steps,
                                 .first_stimulus_step = stimuli_first_step(&plan->stimuli),
                                 .seed = (uint64_t)keys->seed,
                                 .precision = (cells_precision)keys->precision,
                                 .machine = request->machine};
    TRY(model->configure(keys->cell, &batch, &plan->cells, error));
    if (plan->cells->variable_count > CELLS_MAX_VARIABLES ||
        plan->cells->measure_count > BEAT_MAX_MEASURES)
        return DOC_FAIL(keys->cell, error,
                        "has too much to record; the limits are %d variables and %d beat measures",
                        CELLS_MAX_VARIABLES, BEAT_MAX_MEASURES);
    plan->kinds = malloc(sizeof *plan->kinds);
    if (!plan->kinds)
        return FAIL_NO_MEMORY(error);
    plan->kinds[plan->kind_count++] =
        (cell_kind){-1, keys->cell, plan->cells, batch.count, batch.dt_ms};
    const doc_node *dyads = doc_find(keys->cell, "dyads");
    plan->size_key = batch.count > 1 ? doc_find(keys->tissue, "nodes") : dyads ? dyads : keys->cell;
    plan->precision =
        precision_names[plan->cells->forces_double ? PRECISION_DOUBLE : keys->precision];
    return MYO_OK;
}

myo_status plan_read(const solver_request *request, bool single_cell, tissue_plan *plan,
                     myo_error *error)
{
    study_keys keys = {.diffusion_substeps = 1};
    const cell_model *model = NULL;
    plan->single_cell = single_cell;
    plan->tissue.body = body_of_box((grid){.size = {1, 1, 1}, .spacing_mm = 1});
    TRY(read_keys(request->root, single_cell, &keys, error));
    TRY(load_model(request, &keys, plan, &model, error));
    if (!single_cell)
        TRY(geometry_read(keys.tissue, keys.regions, (uint64_t)keys.seed, &plan->tissue, error));
    TRY(read_time(request->root, &keys, model, plan, error));
    TRY(read_stimuli(request->root, model, plan, error));
    TRY(configure_cells(request, &keys, model, plan, error));
    const recording_context context = {&plan->tissue, &plan->time, single_cell,
                                       plan->cells->interior.field_count > 0};
    TRY(recording_read(request->root, &context, &plan->record, error));
    return stimuli_find_probes(&plan->stimuli, &plan->record, error);
}

void plan_free(tissue_plan *plan)
{
    if (plan->cells)
        plan->cells->model->close(plan->cells);
    if (plan->unload)
        plan->unload(plan->loaded);
    stimuli_free(&plan->stimuli);
    geometry_free(&plan->tissue);
    free(plan->record.probes);
    free(plan->kinds);
}

void plan_describe(text *out)
{
    text_add(out, "### Top level\n\n");
    keys_describe((key_table)KEY_TABLE(study_table), "", out);
    solver_describe_keys("adaptive", (key_table)KEY_TABLE(adaptive_table), out);
    geometry_describe(out);
    stimuli_describe(out);
    recording_describe(out);
}
