#include "tissue/stepping.h"

#include <math.h>

#include "base/number.h"

enum { MAX_REACTION_SUBSTEPS = 100, MAX_STEP_RATIO = 1000 };

/* As in Sato et al. 2009. */
static const double adaptive_dt_ms = 0.1, usual_shortest_ms = 0.01;

static const key_spec adaptive_table[] = {
    {"shortest", KEY_NUMBER, 0, "ms", "0.01 ms", KEY_POSITIVE,
     "No cell takes a shorter step. It lies between a hundredth and a half of `dt`."},
};

myo_status stepping_read_adaptive(doc_node *key, double *shortest_ms, myo_error *error)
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

static myo_status count_reaction_substeps(doc_node *key, double shortest_ms,
                                          const cell_model *model, tissue_plan *plan,
                                          myo_error *error)
{
    plan->most_reaction_substeps = 1;
    if (shortest_ms == 0)
        return MYO_OK;
    if (!model->can_adapt)
        return DOC_FAIL(
            key, error,
            "cannot be used with the model %.80s, which takes only fixed steps; remove it",
            model->name);
    const double dt_ms = plan->time.dt_ms, ratio = dt_ms / shortest_ms;
    const double most = floor(ratio * (1 + 1e-9));
    if (most < 2 || most > MAX_REACTION_SUBSTEPS)
        return DOC_FAIL(key, error,
                        "has a shortest step of %g ms, and dt is %g ms; dt is the longest step, "
                        "and must be 2 to %d times the shortest",
                        shortest_ms, dt_ms, MAX_REACTION_SUBSTEPS);
    if (ratio > most * (1 + 1e-9))
        doc_warn(key, "has a shortest step of %g ms, which does not divide dt; it becomes %g ms",
                 shortest_ms, dt_ms / most);
    plan->most_reaction_substeps = (int)most;
    return MYO_OK;
}

/* The fraction with the least denominator that is the ratio of the two steps. */
static myo_status find_ratio(cell_kind *kind, double tissue_dt_ms, myo_error *error)
{
    const double ratio = tissue_dt_ms / kind->dt_ms;
    if (ratio > MAX_STEP_RATIO || ratio * MAX_STEP_RATIO < 1)
        return DOC_FAIL(
            kind->dt_key, error,
            "is %g ms, and the study's dt is %g ms; neither may be over %d times the other",
            kind->dt_ms, tissue_dt_ms, MAX_STEP_RATIO);
    const int64_t most = kind->model->is_resolved ? MAX_STEP_RATIO : 1;
    for (kind->tissue_steps = 1; kind->tissue_steps <= most; kind->tissue_steps++) {
        const double own_steps = ratio * (double)kind->tissue_steps;
        kind->own_steps = llround(own_steps);
        /* A third may be written to six digits. */
        const double miss = fabs((double)kind->own_steps / own_steps - 1);
        if (miss > 1e-9 && miss <= 1e-5)
            kind->dt_ms = tissue_dt_ms * (double)kind->tissue_steps / (double)kind->own_steps;
        if (miss <= 1e-5)
            return MYO_OK;
    }
    return DOC_FAIL(
        kind->dt_key, error, "is %g ms, %s the study's dt of %g ms; try %g ms", kind->dt_ms,
        most > 1 ? "which is no simple fraction or multiple of"
                 : "but for ordinary cells it must divide",
        tissue_dt_ms,
        ratio >= 1 || most == 1 ? tissue_dt_ms / ceil(ratio) : tissue_dt_ms * floor(1 / ratio));
}

/* Another model keeps its own step. For ordinary cells that is cut to divide the study's, or left
 * to the adaptive step. */
static double usual_step_ms(const cell_kind *kind, const tissue_plan *plan)
{
    const double dt_ms = plan->time.dt_ms, own_ms = kind->model->default_dt_ms;
    if (kind->is_of_own_model || (kind->model->can_adapt && plan->most_reaction_substeps > 1))
        return dt_ms;
    return kind->model->is_resolved ? own_ms : dt_ms / ceil(dt_ms / own_ms * (1 - 1e-9));
}

static myo_status choose_own_step(doc_node *root, cell_kind *kind, const tissue_plan *plan,
                                  myo_error *error)
{
    static const key_spec step_spec = {.type = KEY_NUMBER, .unit = "ms", .range = KEY_POSITIVE};
    doc_node *map = kind->region < 0 ? root : plan->tissue.regions[kind->region].key;
    TRY(timeline_default(map, "dt", usual_step_ms(kind, plan), error));
    kind->dt_key = doc_find(map, "dt");
    TRY(key_read_value(kind->dt_key, &step_spec, &kind->dt_ms, error));
    return find_ratio(kind, plan->time.dt_ms, error);
}

myo_status stepping_choose(doc_node *root, double dt_ms, double shortest_ms, tissue_plan *plan,
                           myo_error *error)
{
    const cell_model *model = plan->kinds[0].model;
    plan->time = timeline_with_step(dt_ms > 0                             ? dt_ms
                                    : shortest_ms > 0 && model->can_adapt ? adaptive_dt_ms
                                                                          : model->default_dt_ms);
    TRY(timeline_default(root, "dt", plan->time.dt_ms, error));
    for (int i = 0; i < plan->kind_count && !model->can_adapt; i++)
        model = plan->kinds[i].model;
    TRY(count_reaction_substeps(doc_find(root, "adaptive"), shortest_ms, model, plan, error));
    for (cell_kind *kind = plan->kinds; kind->key; kind++)
        TRY(choose_own_step(root, kind, plan, error));
    return MYO_OK;
}

static myo_status check_stability(const doc_node *dt_key, const tissue_plan *plan, myo_error *error)
{
    const double dt_ms = plan->time.dt_ms;
    const double substep_ms =
        fmax(plan->coupling.longest_step_ms, plan->coupling.usual_step_ms) * (1 + 1e-12);
    const double longest_ms = substep_ms * (double)plan->diffusion_substeps,
                 needed = ceil(dt_ms / substep_ms);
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
                    plan->tissue.body.grid.spacing_mm,
                    floor(longest_ms / third_digit_ms) * third_digit_ms, splitting);
}

static void warn_of_long_reaction(doc_node *adaptive, const cell_kind *kind,
                                  const tissue_plan *plan)
{
    const bool adapts = plan->most_reaction_substeps > 1;
    const double shortest_ms = fmin(kind->dt_ms, plan->time.dt_ms / plan->most_reaction_substeps);
    const double own_ms = kind->model->default_dt_ms;
    const bool was_warned_of = kind > plan->kinds && kind->is_of_own_model && kind->own_steps == 1;
    if (kind->model->can_adapt && !was_warned_of && shortest_ms > (adapts ? 2.001 : 5.001) * own_ms)
        doc_warn(adapts ? adaptive : kind->dt_key,
                 "allows no step below %g ms, and the cell model's own is %g ms; check the result "
                 "against a run with that step",
                 shortest_ms, own_ms);
}

myo_status stepping_check(doc_node *root, tissue_plan *plan, myo_error *error)
{
    doc_node *adaptive = doc_find(root, "adaptive");
    TRY(check_stability(doc_find(root, "dt"), plan, error));
    /* The usual limit holds for every uniform box, though oblique fibres stiffen its corners. */
    const double needed = ceil(plan->time.dt_ms / plan->coupling.longest_step_ms * (1 - 1e-11));
    plan->diffusion_substeps = greater(plan->diffusion_substeps, (int64_t)needed);
    for (int i = 0; i < plan->kind_count; i++)
        warn_of_long_reaction(adaptive, &plan->kinds[i], plan);
    /* Near the limit, long steps of diffusion speed the sheet of Sato et al. up by a tenth. */
    const double advised = ceil(plan->time.dt_ms / (plan->coupling.longest_step_ms / 4));
    if (plan->most_reaction_substeps > 1 && plan->diffusion_substeps == 1 && advised > 1)
        doc_warn(adaptive,
                 "comes with one step of diffusion in each dt, which can make waves too fast; "
                 "consider diffusion_substeps: %.0f",
                 advised);
    return MYO_OK;
}

void stepping_describe(text *out)
{
    solver_describe_keys("adaptive", (key_table)KEY_TABLE(adaptive_table), out);
}
