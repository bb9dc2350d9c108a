#include "model/roles.h"

#include <string.h>

#include "model/usual_names.h"

#define VOLTAGE_NAMES "v vm vmem vode voltage potential membranepotential membranevoltage em"
#define CALCIUM_NAMES "cai caic cain cacyt cacyto camyo cabulk caibulk caiconc conccai cca ccai"

static const model_role no_role = {FOUND_NOT, -1};

static const char *const role_terms[ROLE_COUNT][2] = {
    [ROLE_VOLTAGE] = {"membrane_voltage", "membrane_potential"},
    [ROLE_STIMULUS] = {"membrane_stimulus_current", "stimulus_current"},
    [ROLE_CAPACITANCE] = {"membrane_capacitance", "capacitance"},
    [ROLE_CALCIUM] = {"cytosolic_calcium_concentration", "Ca_i"}};

static model_role stated_role(const model_survey *survey, role_kind kind)
{
    if (survey->overrides->roles[kind].source != FOUND_NOT)
        return survey->overrides->roles[kind];
    for (int i = 0; i < COUNT_OF(role_terms[kind]); i++) {
        const int index = model_find_term(survey->model, role_terms[kind][i]);
        if (index >= 0 && survey->model->variables[index].kind != VARIABLE_UNDEFINED)
            return (model_role){FOUND_BY_ANNOTATION, index};
    }
    return no_role;
}

static bool is_in(const model_variable *variable, const char *unit)
{
    return model_unit_factor(variable->unit, model_unit_named(unit)) != 0;
}

static bool has_no_dimension(const model_variable *variable)
{
    return variable->unit.factor == 0 || is_in(variable, "");
}

/* In reduced models the voltage is u and v is a gate, unless v starts below zero. */
static int voltage_score(const ode_model *model, const model_variable *state)
{
    const bool is_voltage = is_in(state, "mV");
    if (state->kind != VARIABLE_STATE || !(is_voltage || has_no_dimension(state)))
        return 0;
    const bool starts_low = expr_at(&model->graph, state->initial).number < -0.02;
    const int by_name = name_is_among(state->name, VOLTAGE_NAMES)       ? (starts_low ? 12 : 4)
                        : name_is_among(state->name, "u")               ? 6
                        : name_is_among(state->name, "e") && starts_low ? 8
                                                                        : 0;
    const int score = by_name + (is_voltage ? 16 : 0);
    return score + (score && strncmp(state->name, "membrane", strlen("membrane")) == 0);
}

static myo_status find_voltage_state(const ode_model *model, int *out, myo_error *error)
{
    int best = 0, rival = -1;
    model_place place = {model->file, 1};
    for (int i = model->variable_count - 1; i >= 0; i--) {
        const int score = voltage_score(model, &model->variables[i]);
        if (model->variables[i].kind == VARIABLE_STATE)
            place = model->variables[i].place;
        if (score > 0 && score >= best) {
            rival = score == best ? *out : -1;
            best = score;
            *out = i;
        }
    }
    if (best == 0)
        return MODEL_FAIL(place, error,
                          "no state is the membrane voltage by its annotation, name or unit; name "
                          "one with the key cell.voltage, as in --set cell.voltage=membrane.V");
    if (rival >= 0)
        return MODEL_FAIL(model->variables[rival].place, error,
                          "both %s and %s could be the membrane voltage; name one with the key "
                          "cell.voltage",
                          model->variables[*out].name, model->variables[rival].name);
    return MYO_OK;
}

static myo_status find_voltage(const model_survey *survey, membrane *out, myo_error *error)
{
    const ode_model *model = survey->model;
    model_role *role = &out->roles[ROLE_VOLTAGE];
    *role = stated_role(survey, ROLE_VOLTAGE);
    out->voltage_state = role->variable;
    if (role->variable >= 0 && model->variables[role->variable].kind == VARIABLE_STATE)
        return MYO_OK;
    TRY(find_voltage_state(model, &out->voltage_state, error));
    if (role->variable >= 0)
        return MYO_OK;
    *role = (model_role){FOUND_BY_NAME, out->voltage_state};
    for (int i = 0; i < model->variable_count; i++)
        if (!is_in(&model->variables[role->variable], "mV") && is_in(&model->variables[i], "mV") &&
            name_is_among(model->variables[i].name, VOLTAGE_NAMES) &&
            survey_varies(survey, i) == VARIES_WITH_STATE)
            role->variable = i;
    return MYO_OK;
}

static myo_status find_stimulus_among_terms(const model_survey *survey, model_role *role,
                                            myo_error *error)
{
    const model_variable *variables = survey->model->variables;
    int constant = -1;
    for (int i = 0; i < survey->model->variable_count; i++) {
        if (survey->weights[i] == EXPR_ZERO || variables[i].kind != VARIABLE_DEFINED)
            continue;
        const unsigned varies = survey_varies(survey, i);
        const bool is_named = name_suggests_stimulus(variables[i].name);
        if (!varies && is_named && constant < 0 && i != survey->diffusion)
            constant = i;
        if (varies != VARIES_WITH_TIME && !(is_named && (varies & VARIES_WITH_TIME)))
            continue;
        if (role->variable >= 0)
            return MODEL_FAIL(variables[i].place, error,
                              "both %s and %s could be the stimulus; name one with the key "
                              "cell.stimulus, or keep both as they are with cell.stimulus: none",
                              variables[role->variable].name, variables[i].name);
        *role = (model_role){FOUND_BY_EQUATION, i};
    }
    if (role->variable < 0 && constant >= 0)
        *role = (model_role){FOUND_BY_NAME, constant};
    return MYO_OK;
}

static myo_status find_stimulus(const model_survey *survey, membrane *out, myo_error *error)
{
    const model_variable *variables = survey->model->variables;
    model_role *role = &out->roles[ROLE_STIMULUS];
    *role = stated_role(survey, ROLE_STIMULUS);
    if (role->source == FOUND_NOT && survey->has_unnamed_pacing)
        return MODEL_FAIL(variables[out->voltage_state].place, error,
                          "the rate of %s has a term that depends on time alone, and may be a "
                          "stimulus; name its variable with the key cell.stimulus, or keep it as "
                          "it is with cell.stimulus: none",
                          variables[out->voltage_state].name);
    if (role->source == FOUND_NOT)
        TRY(find_stimulus_among_terms(survey, role, error));
    if (role->variable >= 0 && (survey_varies(survey, role->variable) & VARIES_WITH_STATE ||
                                variables[role->variable].kind != VARIABLE_DEFINED))
        return MODEL_FAIL(variables[role->variable].place, error,
                          "the stimulus %s is not a function of time alone; name another with the "
                          "key cell.stimulus, or keep it as it is with cell.stimulus: none",
                          variables[role->variable].name);
    return MYO_OK;
}

static int capacitance_score(const model_survey *survey, int index)
{
    const model_variable *variable = &survey->model->variables[index];
    if (variable->kind != VARIABLE_DEFINED || survey_varies(survey, index))
        return 0;
    const bool has_unit = is_in(variable, "pF") || is_in(variable, "uF/cm^2");
    const bool has_name = name_is_among(variable->name, "cm cmem capacitance membranecapacitance");
    return 2 * has_unit + (has_name && (has_unit || has_no_dimension(variable)));
}

static int calcium_score(const model_survey *survey, int index)
{
    const model_variable *variable = &survey->model->variables[index];
    if (!(survey_varies(survey, index) & VARIES_WITH_STATE))
        return 0;
    const int by_name = name_is_among(variable->name, CALCIUM_NAMES)                      ? 4
                        : name_is_among(variable->name, "ca ci") && is_in(variable, "mM") ? 2
                                                                                          : 0;
    return by_name + (by_name && variable->kind == VARIABLE_STATE);
}

static model_role find_by_score(const model_survey *survey, role_kind kind,
                                int (*score_of)(const model_survey *, int))
{
    model_role role = stated_role(survey, kind);
    if (role.source != FOUND_NOT)
        return role;
    for (int i = 0, best = 0; i < survey->model->variable_count; i++)
        if (score_of(survey, i) > best) {
            best = score_of(survey, i);
            role = (model_role){FOUND_BY_NAME, i};
        }
    return role;
}

myo_status roles_find(model_survey *survey, membrane *out, myo_error *error)
{
    TRY(find_voltage(survey, out, error));
    TRY(survey_terms(survey, out->voltage_state, error));
    out->roles[ROLE_CAPACITANCE] = find_by_score(survey, ROLE_CAPACITANCE, capacitance_score);
    out->roles[ROLE_CALCIUM] = find_by_score(survey, ROLE_CALCIUM, calcium_score);
    const myo_status status = find_stimulus(survey, out, error);
    out->stimulus_is_odd = status != MYO_OK;
    return status;
}
