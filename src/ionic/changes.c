/* What `set` and `scale` do to the parameters. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "formats/keys.h"
#include "ionic/loaded.h"
#include "model/usual_names.h"
#include "model/walk.h"

typedef struct {
    loaded_model *loaded;
    expr_walk equations; /* all that a run computes */
    double *factors;     /* for each variable; then for each whole current, at its first part */
    unsigned *factor_sources, *sources; /* as in spread_parameter: of each factor, and parameter */
} changes;

typedef myo_status entry_reader(changes *job, const char *name, doc_node *value, myo_error *error);

/* --set cuts a key at its dots, so a map within the map holds the rest of a name. */
static myo_status read_entries(changes *job, doc_node *map, const char *prefix, entry_reader *read,
                               myo_error *error)
{
    for (int i = 0; i < doc_count(map); i++) {
        doc_node *entry = doc_at(map, i);
        char name[MODEL_MAX_NAME + 2];
        portable_snprintf(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", doc_key(entry));
        TRY(doc_type_of(entry) == DOC_MAP && !value_is_field(entry)
                ? read_entries(job, entry, name, read, error)
                : read(job, name, entry, error));
    }
    return MYO_OK;
}

static myo_status read_number(changes *job, doc_node *value, const key_spec *spec, double *plain,
                              unsigned *sources, myo_error *error)
{
    loaded_model *self = job->loaded;
    *sources = 0;
    return value_is_field(value)
               ? spread_read(&self->spread, self->use.fields, value, spec, plain, sources, error)
               : key_read_value(value, spec, plain, error);
}

static myo_status check_use(const changes *job, int parameter, doc_node *value, myo_error *error)
{
    const loaded_model *self = job->loaded;
    expr_graph *graph = self->membrane.system.graph;
    const expr leaf = expr_leaf(graph, LEAF_PARAMETER, parameter);
    if (graph->out_of_memory || job->equations.place[leaf] >= 0)
        return MYO_OK;
    if (!expr_uses(graph, self->membrane.own_stimulus, leaf))
        doc_warn(value, "has no effect, as no rate depends on it");
    else if (self->use.has_stimuli)
        doc_warn(value, "has no effect: it belongs to the model's own stimulus, which the key "
                        "stimuli switches off");
    else if (self->membrane.pace >= 0 && self->model.pulse_count == 0)
        doc_warn(value, "has no effect: it belongs to a stimulus that no protocol drives");
    else if (value_is_field(value))
        return DOC_FAIL(value, error,
                        "cannot be a field: it belongs to the model's own stimulus, which is the "
                        "same at every node; use the key stimuli");
    return MYO_OK;
}

static myo_status read_set(changes *job, const char *name, doc_node *value, myo_error *error)
{
    loaded_model *self = job->loaded;
    int index = self->membrane.roles[ROLE_CAPACITANCE].variable;
    if (index < 0 || strcmp(name, "capacitance") != 0)
        TRY(variable_named(&self->model, name, value, &index, error));
    const model_variable *variable = &self->model.variables[index];
    const membrane_variable *made = &self->membrane.variables[index];
    if (variable_is_option(self, index))
        return DOC_FAIL(value, error, "cannot be set here; use the key %s", variable->name);
    if (made->parameter < 0)
        return DOC_FAIL(value, error, "cannot be set: %s is neither a constant nor a state%s",
                        variable->name, made->current ? "; use cell.scale for a current" : "");
    number_text unit;
    const bool has_unit = model_unit_name(variable->unit, &unit) && *unit.text;
    const key_spec spec = {.type = KEY_NUMBER, .unit = has_unit ? unit.text : NULL};
    TRY(read_number(job, value, &spec, &self->parameters[made->parameter],
                    &job->sources[made->parameter], error));
    if (made->state >= 0 || index == self->membrane.voltage_state)
        self->initial_keys[1 + made->state] = value;
    if (made->flag >= 0)
        self->parameters[made->flag] = 1;
    return check_use(job, made->parameter, value, error);
}

/* The first part of the current, or -1. */
static int find_current(const membrane *self, const char *name)
{
    for (int i = 0; i < self->model->variable_count; i++)
        if (self->variables[i].scale >= 0 && strcmp(self->variables[i].current, name) == 0)
            return i;
    return -1;
}

static myo_status refuse_current(const membrane *self, const char *name, const doc_node *value,
                                 myo_error *error)
{
    nearest search = {name};
    text names = {0};
    for (int i = 0; i < self->current_count; i++) {
        nearest_offer(&search, self->outputs[self->first_current + i].name);
        text_printf(&names, "%s%s", i ? ", " : "", self->outputs[self->first_current + i].name);
    }
    if (self->current_count == 0)
        doc_write_error(value, error, "is not a current; none was found in this model");
    else
        doc_write_error(value, error, "is not a current of this model, which has %.200s%s",
                        text_string(&names), nearest_hint(search).text);
    text_free(&names);
    return MYO_BAD_INPUT;
}

/* A factor is noted and applied later, so that --set replaces the one in the file. */
static myo_status read_scale(changes *job, const char *name, doc_node *value, myo_error *error)
{
    const membrane *self = &job->loaded->membrane;
    int whole = find_current(self, name), part = -1;
    if (whole < 0 && variable_named(self->model, name, value, &part, NULL) == MYO_OK &&
        self->variables[part].current) {
        if (self->variables[part].scale < 0)
            whole = find_current(self, self->variables[part].current);
    } else {
        part = -1;
    }
    if (whole < 0 && (part < 0 || self->variables[part].scale < 0))
        return refuse_current(self, name, value, error);
    const int factor = whole >= 0 ? self->model->variable_count + whole : part;
    return read_number(job, value, &(key_spec){.type = KEY_NUMBER, .range = KEY_NOT_NEGATIVE},
                       &job->factors[factor], &job->factor_sources[factor], error);
}

static void apply_factor(const changes *job, int factor, int parameter)
{
    job->loaded->parameters[parameter] *= job->factors[factor];
    job->sources[parameter] |= job->factor_sources[factor];
}

static void apply_factors(const changes *job)
{
    const membrane_variable *variables = job->loaded->membrane.variables;
    const int count = job->loaded->model.variable_count;
    for (int i = 0; i < count; i++) {
        if (variables[i].scale >= 0)
            apply_factor(job, i, variables[i].scale);
        const bool scales_whole = job->factors[count + i] != 1 || job->factor_sources[count + i];
        for (int k = 0; scales_whole && k < count; k++)
            if (variables[k].scale >= 0 &&
                current_goes_with(variables[k].current, variables[i].current))
                apply_factor(job, count + i, variables[k].scale);
    }
}

static expr_walk walk_equations(const ode_system *system)
{
    /* A leaf that is made after the walk would have no place in it. */
    for (int i = 0; i < system->parameter_count; i++)
        (void)expr_leaf(system->graph, LEAF_PARAMETER, i);
    expr roots[2 * MODEL_MAX_STATES + MEMBRANE_MAX_OBSERVED + 2] = {system->voltage_rate,
                                                                    system->initial_voltage};
    int count = 2;
    for (int i = 0; i < system->state_count; i++) {
        roots[count++] = system->rates[i];
        roots[count++] = system->initials[i];
    }
    for (int i = 0; i < system->observed_count; i++)
        roots[count++] = system->observed[i];
    return walk_from(system->graph, roots, count);
}

myo_status changes_apply(doc_node *set, doc_node *scale, loaded_model *self, myo_error *error)
{
    expr_graph *graph = &self->model.graph;
    const int factor_count = 2 * self->model.variable_count;
    changes job = {self, walk_equations(&self->membrane.system)};
    job.factors = walk_allocate(graph, factor_count, sizeof *job.factors);
    const int parameter_count = self->membrane.system.parameter_count;
    job.factor_sources = walk_allocate(graph, factor_count, sizeof *job.factor_sources);
    job.sources = walk_allocate(graph, parameter_count, sizeof *job.sources);
    for (int i = 0; job.factors && i < factor_count; i++)
        job.factors[i] = 1;
    myo_status status = job.factors && job.factor_sources && job.sources
                            ? expr_status(graph, self->model.file, error)
                            : FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        status = read_entries(&job, set, "", read_set, error);
    if (status == MYO_OK)
        status = read_entries(&job, scale, "", read_scale, error);
    if (status == MYO_OK) {
        apply_factors(&job);
        status =
            spread_finish(&self->spread, job.sources, self->parameters, parameter_count, error);
    }
    free(job.sources);
    free(job.factor_sources);
    free(job.factors);
    walk_free(&job.equations);
    return status;
}
