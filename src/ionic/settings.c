/* The keys of `cell` for a model from text. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "formats/keys.h"
#include "ionic/loaded.h"
#include "model/usual_names.h"

enum { MOST_RECORDED = 64, MOST_NAMED_CURRENTS = 128, OPTION_COUNT = 2 };

typedef struct {
    const char *model, *roles[ROLE_COUNT], *time_unit, *voltage_unit;
    doc_node *set, *scale, *record, *currents;
    int options[OPTION_COUNT];
} cell_keys;

static const key_spec common_keys[] = {
    {"model", KEY_TEXT, offsetof(cell_keys, model),
     .help = "A built-in name, or the path of a CellML or Myokit file from the study's folder."},
    {"set", KEY_MAP, offsetof(cell_keys, set), .fallback = "{}",
     .help = "Values, with units, for parameters and for the start of states. In tissue, each may "
             "be a field."},
    {"scale", KEY_MAP, offsetof(cell_keys, scale), .fallback = "{}",
     .help = "Factors for currents. In tissue, each may be a field."},
    {"record", KEY_LIST, offsetof(cell_keys, record), .optional = true,
     .help = "At most 64 more variables for the traces."},
    {"voltage", KEY_TEXT, offsetof(cell_keys, roles[ROLE_VOLTAGE]), .optional = true,
     .help = "The variable that is the membrane voltage."},
    {"stimulus", KEY_TEXT, offsetof(cell_keys, roles[ROLE_STIMULUS]), .optional = true,
     .help = "The variable that is the stimulus current, or `none`."},
    {"capacitance", KEY_TEXT, offsetof(cell_keys, roles[ROLE_CAPACITANCE]), .optional = true,
     .help = "The constant that is the capacitance, or `none`."},
    {"calcium", KEY_TEXT, offsetof(cell_keys, roles[ROLE_CALCIUM]), .optional = true,
     .help = "The variable that is cytosolic calcium, or `none`."},
    {"currents", KEY_ANY, offsetof(cell_keys, currents), .optional = true,
     .help = "Variables that are currents: a list, or a map from the name that each should have."},
    {"time_unit", KEY_TEXT, offsetof(cell_keys, time_unit), .optional = true,
     .help = "The unit of the model's time, such as `s`."},
    {"voltage_unit", KEY_TEXT, offsetof(cell_keys, voltage_unit), .optional = true,
     .help = "The unit of the model's voltage, such as `V`."},
};

static const char *const role_keys[ROLE_COUNT] = {"voltage", "stimulus", "capacitance", "calcium"};

/* A choice's index is the value of the parameter of the same name in the component `cell`. */
static const char *const type_names[] = {"endo", "epi", "mid", NULL};
static const char *const sodium_names[] = {"ohara-rudy", "ten-tusscher", NULL};
static const key_spec option_keys[OPTION_COUNT] = {
    {"type", KEY_CHOICE, offsetof(cell_keys, options[0]), .choices = type_names,
     .help = "The layer of the wall."},
    {"sodium", KEY_CHOICE, offsetof(cell_keys, options[1]), .choices = sodium_names,
     .help = "Whose fast sodium current."},
};

static int option_variable(const loaded_model *self, const char *key)
{
    char name[32];
    portable_snprintf(name, sizeof name, "cell.%s", key);
    return self->is_built_in ? model_find(&self->model, name) : -1;
}

bool variable_is_option(const loaded_model *self, int variable)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (variable == option_variable(self, option_keys[i].name))
            return true;
    return false;
}

typedef struct {
    key_spec keys[COUNT_OF(common_keys) + OPTION_COUNT];
    int count;
} model_keys;

static model_keys keys_of(const loaded_model *self)
{
    model_keys table = {.count = COUNT_OF(common_keys)};
    memcpy(table.keys, common_keys, sizeof common_keys);
    for (int i = 0; i < OPTION_COUNT; i++) {
        const int variable = option_variable(self, option_keys[i].name);
        if (variable < 0)
            continue;
        const expr value = self->model.variables[variable].definition;
        table.keys[table.count] = option_keys[i];
        table.keys[table.count++].fallback =
            option_keys[i].choices[(int)expr_at(&self->model.graph, value).number];
    }
    return table;
}

void settings_describe(const loaded_model *self, text *out)
{
    const model_keys table = keys_of(self);
    keys_describe((key_table){table.keys, table.count}, "cell.", out);
}

static bool ends_with_parts(const char *name, const char *parts)
{
    const size_t length = strlen(name), tail = strlen(parts);
    return length > tail && name[length - tail - 1] == '.' &&
           strcmp(name + length - tail, parts) == 0;
}

myo_status variable_named(const ode_model *model, const char *name, const doc_node *blamed,
                          int *index, myo_error *error)
{
    *index = model_find(model, name);
    if (*index >= 0 && model->variables[*index].kind != VARIABLE_UNDEFINED)
        return MYO_OK;
    *index = -1;
    nearest search = {name};
    for (int i = 0; i < model->variable_count; i++) {
        const char *full = model->variables[i].name;
        if (model->variables[i].kind == VARIABLE_UNDEFINED)
            continue;
        nearest_offer(&search, strchr(name, '.') ? full : short_name(full));
        if (!ends_with_parts(full, name))
            continue;
        if (*index >= 0)
            return DOC_FAIL(blamed, error, "could mean %.100s or %.100s; give the full name",
                            model->variables[*index].name, full);
        *index = i;
    }
    if (*index < 0)
        return DOC_FAIL(blamed, error, "names %.80s, which the model does not have%s", name,
                        nearest_match(search) ? nearest_hint(search).text
                                              : "; `myoscale models` lists what it has");
    return MYO_OK;
}

static myo_status read_variable(const ode_model *model, doc_node *node, int *index,
                                myo_error *error)
{
    const char *name;
    TRY(key_read_value(node, &(key_spec){.type = KEY_TEXT}, &name, error));
    return variable_named(model, name, node, index, error);
}

static myo_status read_unit(const doc_node *node, const char *wanted, double *factor,
                            myo_error *error)
{
    if (!node)
        return MYO_OK;
    *factor = model_unit_factor(model_unit_named(doc_text(node)), model_unit_named(wanted));
    if (*factor == 0)
        return DOC_FAIL(node, error, "is %.80s; it must be a unit such as %s or %s", doc_text(node),
                        wanted, wanted + 1);
    return MYO_OK;
}

static myo_status read_roles(doc_node *cell, const ode_model *model, membrane_overrides *out,
                             myo_error *error)
{
    for (int role = 0; role < ROLE_COUNT; role++) {
        doc_node *node = doc_find(cell, role_keys[role]);
        if (!node)
            continue;
        out->roles[role] = (model_role){FOUND_BY_STUDY, -1};
        if (role == ROLE_VOLTAGE || strcmp(doc_text(node), "none") != 0)
            TRY(read_variable(model, node, &out->roles[role].variable, error));
    }
    TRY(read_unit(doc_find(cell, "time_unit"), "ms", &out->ms_per_time, error));
    return read_unit(doc_find(cell, "voltage_unit"), "mV", &out->mV_per_voltage, error);
}

static myo_status read_currents(doc_node *node, ode_model *model, named_current *currents,
                                myo_error *error)
{
    if (doc_type_of(node) == DOC_SCALAR || doc_count(node) > MOST_NAMED_CURRENTS)
        return DOC_FAIL(node, error,
                        "must be a list of at most %d variables, or a map such as {IKr: ikr.i}",
                        MOST_NAMED_CURRENTS);
    for (int i = 0; i < doc_count(node); i++) {
        const char *name = doc_type_of(node) == DOC_MAP ? doc_key(doc_at(node, i)) : NULL;
        currents[i].name = name ? model_keep(model, name, strlen(name)) : NULL;
        if (name && !currents[i].name)
            return FAIL_NO_MEMORY(error);
        TRY(read_variable(model, doc_at(node, i), &currents[i].variable, error));
    }
    return MYO_OK;
}

static myo_status build_membrane(doc_node *cell, const cell_keys *keys, loaded_model *self,
                                 myo_error *error)
{
    named_current currents[MOST_NAMED_CURRENTS];
    int recorded[MOST_RECORDED];
    membrane_overrides overrides = {.currents = currents,
                                    .current_count = doc_count(keys->currents),
                                    .recorded = recorded,
                                    .recorded_count = doc_count(keys->record),
                                    .has_stimuli = self->use.has_stimuli};
    TRY(read_roles(cell, &self->model, &overrides, error));
    TRY(read_currents(keys->currents, &self->model, currents, error));
    if (overrides.recorded_count > MOST_RECORDED)
        return DOC_FAIL(keys->record, error, "has %d entries; the limit is %d",
                        overrides.recorded_count, MOST_RECORDED);
    for (int i = 0; i < overrides.recorded_count; i++)
        TRY(read_variable(&self->model, doc_at(keys->record, i), &recorded[i], error));
    TRY(membrane_build(&self->model, &overrides, &self->membrane, error));

    const model_role capacitance = overrides.roles[ROLE_CAPACITANCE];
    if (capacitance.source == FOUND_BY_STUDY && capacitance.variable >= 0 &&
        self->membrane.variables[capacitance.variable].parameter < 0)
        return DOC_FAIL(doc_find(cell, "capacitance"), error, "is %.200s, which is not a constant",
                        keys->roles[ROLE_CAPACITANCE]);
    return MYO_OK;
}

myo_status settings_read(doc_node *cell, loaded_model *self, myo_error *error)
{
    TRY(loaded_read_named(doc_find(cell, "model"), self, error));
    const model_keys table = keys_of(self);
    cell_keys keys = {0};
    TRY(keys_read(cell, (key_table){table.keys, table.count}, &keys, error));
    TRY(build_membrane(cell, &keys, self, error));

    const ode_system *system = &self->membrane.system;
    self->parameters = calloc((size_t)system->parameter_count + 1, sizeof(double));
    if (!self->parameters)
        return FAIL_NO_MEMORY(error);
    memcpy(self->parameters, system->defaults, (size_t)system->parameter_count * sizeof(double));
    for (int i = 0; i < OPTION_COUNT; i++) {
        const int variable = option_variable(self, option_keys[i].name);
        if (variable >= 0)
            self->parameters[self->membrane.variables[variable].parameter] = keys.options[i];
    }
    TRY(changes_apply(keys.set, keys.scale, self, error));
    if (self->use.has_stimuli)
        return MYO_OK;
    return membrane_pulses(&self->membrane, self->parameters, &self->pulses, &self->pulse_count,
                           error);
}
