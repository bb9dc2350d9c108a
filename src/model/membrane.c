#include "model/membrane.h"

#include <math.h>
#include <stdlib.h>

#include "model/expansion.h"
#include "model/outputs.h"
#include "model/roles.h"
#include "model/usual_names.h"

/* What stands for each of the file's leaves in the system. */
typedef struct {
    expr voltage, time, stimulus, pace;
} conversion;

typedef struct {
    const membrane *self;
    const double *parameters;
} start_point;

static double parameter_value(leaf_kind kind, int index, const void *context)
{
    return kind == LEAF_PARAMETER ? ((const start_point *)context)->parameters[index] : 0;
}

static double start_value(leaf_kind kind, int index, const void *context)
{
    const ode_system *system = &((const start_point *)context)->self->system;
    if (kind != LEAF_STATE && kind != LEAF_VOLTAGE)
        return parameter_value(kind, index, context);
    const expr initial = kind == LEAF_STATE ? system->initials[index] : system->initial_voltage;
    return expr_evaluate(system->graph, initial, parameter_value, context);
}

double membrane_at_start(const membrane *self, const double *parameters, expr root)
{
    return expr_evaluate(self->system.graph, root, start_value, &(start_point){self, parameters});
}

static double default_start(const membrane *self, expr root)
{
    return membrane_at_start(self, self->system.defaults, root);
}

static expr slope_by(expr_graph *graph, expr root, leaf_kind kind, int index)
{
    expr_differentiate(graph, &root, 1, expr_leaf(graph, kind, index));
    return root;
}

static bool is_constant(expr_graph *graph, expr root)
{
    return !(expr_leaf_kinds(graph, root) & ~(1u << LEAF_PARAMETER));
}

/* A resting membrane relaxes at 0.003 to 1 per ms, and the median state at 0.01 to 1 per ms unless
 * Markov chains make up most of the states. Per second, both are 1,000 times that. */
static bool time_seems_in_seconds(const membrane *self)
{
    const ode_system *system = &self->system;
    int fast_count = 0;
    for (int i = 0; i < system->state_count; i++)
        fast_count +=
            fabs(default_start(self, slope_by(system->graph, system->rates[i], LEAF_STATE, i))) > 5;
    const expr relaxation = slope_by(system->graph, system->voltage_rate, LEAF_VOLTAGE, 0);
    return 2 * fast_count > system->state_count && fabs(default_start(self, relaxation)) > 1.5;
}

static double factor_to(const membrane *self, int variable, const char *unit)
{
    return model_unit_factor(self->model->variables[variable].unit, model_unit_named(unit));
}

static myo_status settle_time(membrane *self, double given, myo_error *error)
{
    const ode_model *model = self->model;
    for (int i = 0; i < model->variable_count; i++) {
        if (model->variables[i].kind != VARIABLE_TIME)
            continue;
        self->ms_per_time = factor_to(self, i, "ms");
        if (self->ms_per_time == 0 && given == 0 && model->variables[i].unit.factor != 0 &&
            factor_to(self, i, "") == 0)
            return MODEL_FAIL(model->variables[i].place, error,
                              "the unit of %s cannot be converted to ms; give the unit of time "
                              "with the key cell.time_unit",
                              model->variables[i].name);
    }
    self->time_is_assumed = self->ms_per_time == 0 && given == 0;
    if (given != 0)
        self->ms_per_time = given;
    else if (self->time_is_assumed)
        self->ms_per_time = time_seems_in_seconds(self) ? 1000 : 1;
    return MYO_OK;
}

/* Hodgkin and Huxley (1952) count from rest, and downwards: sodium reverses at -115 mV. */
static bool seems_inverted(const membrane *self)
{
    const expr voltage = self->variables[self->roles[ROLE_VOLTAGE].variable].value;
    if (!(fabs(default_start(self, voltage) * self->mV_per_voltage) < 20))
        return false;
    for (int i = 0; i < self->model->variable_count; i++)
        if (name_is_among(self->model->variables[i].name, "ena vna") &&
            default_start(self, self->variables[i].value) * self->mV_per_voltage < -80)
            return true;
    return false;
}

/* The voltage in mV is gain times its state, plus offset. */
static myo_status settle_voltage(membrane *self, double given, expr *gain, expr *offset,
                                 myo_error *error)
{
    expr_graph *graph = self->system.graph;
    model_role *role = &self->roles[ROLE_VOLTAGE];
    const model_variable *variables = self->model->variables;
    *offset = self->variables[role->variable].value;
    *gain = slope_by(graph, *offset, LEAF_VOLTAGE, 0);
    expr_replace(graph, offset, 1, expr_leaf(graph, LEAF_VOLTAGE, 0), EXPR_ZERO);
    if (!is_constant(graph, *gain) || !is_constant(graph, *offset) ||
        !isnormal(default_start(self, *gain))) {
        if (role->source == FOUND_BY_STUDY)
            return MODEL_FAIL(variables[role->variable].place, error,
                              "cell.voltage is %s, which is neither a state nor a linear function "
                              "of the state %s",
                              variables[role->variable].name, variables[self->voltage_state].name);
        *role = (model_role){FOUND_BY_NAME, self->voltage_state};
        *gain = EXPR_ONE;
        *offset = EXPR_ZERO;
    }
    const model_variable *voltage = &variables[role->variable];
    self->mV_per_voltage = given != 0 ? given : factor_to(self, role->variable, "mV");
    self->voltage_is_assumed = self->mV_per_voltage == 0;
    if (self->voltage_is_assumed && voltage->unit.factor != 0 &&
        factor_to(self, role->variable, "") == 0)
        return MODEL_FAIL(voltage->place, error,
                          "the unit of the voltage %s cannot be converted to mV; give its unit "
                          "with the key cell.voltage_unit, or name another with cell.voltage",
                          voltage->name);
    if (self->voltage_is_assumed) {
        const double rest = default_start(self, self->variables[role->variable].value);
        self->mV_per_voltage = rest > -0.12 && rest < -0.03 ? 1000 : 1;
    }
    self->is_inverted = given == 0 && seems_inverted(self);
    if (self->is_inverted)
        self->mV_per_voltage = -self->mV_per_voltage;
    *gain = expr_multiply(graph, *gain, expr_number(graph, self->mV_per_voltage));
    *offset = expr_multiply(graph, *offset, expr_number(graph, self->mV_per_voltage));
    return MYO_OK;
}

/* Where the unit is not stated, it is the one that puts the first value nearest 0.1 uM. */
static void settle_calcium(membrane *self)
{
    const int calcium = self->roles[ROLE_CALCIUM].variable;
    if (calcium < 0)
        return;
    self->uM_per_calcium = factor_to(self, calcium, "uM");
    self->calcium_is_assumed = self->uM_per_calcium == 0;
    const double rest = default_start(self, self->variables[calcium].value);
    if (self->calcium_is_assumed)
        self->uM_per_calcium = rest < 3e-6 ? 1e6 : rest < 3e-3 ? 1e3 : rest < 3 ? 1 : 1e-3;
}

static expr convert_leaf(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    const conversion *to = context;
    const expr_node node = expr_at(graph, original);
    return node.op != OP_LEAF           ? rebuilt
           : node.leaf == LEAF_VOLTAGE  ? to->voltage
           : node.leaf == LEAF_TIME     ? to->time
           : node.leaf == LEAF_STIMULUS ? to->stimulus
           : node.leaf == LEAF_VARIABLE ? to->pace
                                        : rebuilt;
}

static void convert(expr_graph *graph, expr *roots, int count, conversion to)
{
    expr_rewrite(graph, roots, count, convert_leaf, &to);
}

static bool rates_use(const ode_system *system, leaf_kind kind)
{
    unsigned kinds = expr_leaf_kinds(system->graph, system->voltage_rate);
    for (int i = 0; i < system->state_count; i++)
        kinds |= expr_leaf_kinds(system->graph, system->rates[i]);
    return kinds >> kind & 1;
}

/* Takes the stimulus out of dV/dt, which is in mV/ms, and says what stands for it elsewhere. */
static myo_status settle_stimulus(membrane *self, conversion *to, myo_error *error)
{
    ode_system *system = &self->system;
    expr_graph *graph = system->graph;
    const model_role role = self->roles[ROLE_STIMULUS];
    const model_variable *variables = self->model->variables;
    const expr pace = self->pace < 0 ? EXPR_ZERO : expr_leaf(graph, LEAF_VARIABLE, self->pace);
    if (self->pace >= 0 && role.source != FOUND_BY_STUDY && self->model->pulse_count > 0 &&
        rates_use(system, LEAF_VARIABLE))
        return MODEL_FAIL(variables[self->pace].place, error,
                          "the protocol acts through %s on more than a stimulus; name the stimulus "
                          "with the key cell.stimulus, or leave the protocol out with "
                          "cell.stimulus: none",
                          variables[self->pace].name);
    expr slope = slope_by(graph, system->voltage_rate, LEAF_STIMULUS, 0);
    const expr stimulus = expr_leaf(graph, LEAF_STIMULUS, 0);
    self->stimulus_is_odd = role.variable >= 0 && (expr_uses(graph, slope, stimulus) ||
                                                   !isnormal(default_start(self, slope)));
    if (self->stimulus_is_odd)
        return MODEL_FAIL(variables[role.variable].place, error,
                          "the rate of %s is not in proportion to the stimulus %s; name another "
                          "with the key cell.stimulus, or write cell.stimulus: none",
                          variables[self->voltage_state].name, variables[role.variable].name);
    convert(graph, &slope, 1, *to);
    convert(graph, &self->own_stimulus, 1, (conversion){.time = to->time, .pace = pace});
    self->own_stimulus = expr_multiply(graph, self->own_stimulus, slope);
    convert(graph, &system->voltage_rate, 1, *to);
    system->voltage_rate = expr_add(graph, system->voltage_rate, stimulus);
    if (role.variable >= 0)
        to->stimulus = expr_multiply(graph, stimulus, expr_divide(graph, EXPR_ONE, slope));
    return MYO_OK;
}

/* Leaves in the survey's weights each current's value in A/F. */
static void convert_variables(membrane *self, model_survey *survey, expr to_mV_per_ms,
                              conversion to)
{
    expr_graph *graph = self->system.graph;
    const int count = self->model->variable_count;
    expr *values = walk_allocate(graph, count, sizeof *values);
    if (!values)
        return;
    const expr outward = expr_unary(graph, OP_NEGATE, to_mV_per_ms);
    for (int i = 0; i < count; i++) {
        values[i] = self->variables[i].value;
        const expr factor = expr_multiply(graph, outward, survey->weights[i]);
        survey->weights[i] = expr_multiply(graph, factor, values[i]);
    }
    convert(graph, survey->weights, count, to);
    convert(graph, values, count, to);
    for (int i = 0; i < count; i++)
        self->variables[i].value = values[i];
    free(values);
}

static myo_status convert_units(membrane *self, model_survey *survey, myo_error *error)
{
    ode_system *system = &self->system;
    expr_graph *graph = system->graph;
    expr gain, offset;
    TRY(settle_time(self, survey->overrides->ms_per_time, error));
    TRY(settle_voltage(self, survey->overrides->mV_per_voltage, &gain, &offset, error));
    settle_calcium(self);
    const expr per_ms = expr_number(graph, 1 / self->ms_per_time);
    const expr to_mV_per_ms = expr_multiply(graph, gain, per_ms);
    const expr above_offset = expr_subtract(graph, expr_leaf(graph, LEAF_VOLTAGE, 0), offset);
    conversion to = {expr_multiply(graph, above_offset, expr_divide(graph, EXPR_ONE, gain))};
    to.time = expr_multiply(graph, expr_leaf(graph, LEAF_TIME, 0), per_ms);
    system->voltage_rate = expr_multiply(graph, system->voltage_rate, to_mV_per_ms);
    TRY(settle_stimulus(self, &to, error));
    system->initial_voltage =
        expr_add(graph, expr_multiply(graph, system->initial_voltage, gain), offset);
    for (int i = 0; i < system->state_count; i++)
        system->rates[i] = expr_multiply(graph, system->rates[i], per_ms);
    convert(graph, system->rates, system->state_count, to);
    convert_variables(self, survey, to_mV_per_ms, to);
    return expr_status(graph, self->model->file, error);
}

static myo_status build_from(model_survey *survey, membrane *out, myo_error *error)
{
    ode_system *system = &out->system;
    out->pace = survey->pace;
    TRY(roles_find(survey, out, error));
    TRY(expand_model(survey, out, error));
    TRY(convert_units(out, survey, error));
    out->uses_time = rates_use(system, LEAF_TIME);
    TRY(outputs_list(out, survey->overrides, survey->weights, error));
    const bool is_off = survey->overrides->has_stimuli;
    const myo_status status = membrane_pulses(out, system->defaults, &system->pulses,
                                              &system->pulse_count, is_off ? NULL : error);
    if (status != MYO_OK)
        system->pulse_count = 0;
    out->stimulus_is_odd = status == MYO_BAD_INPUT;
    return is_off ? MYO_OK : status;
}

static myo_status build_once(ode_model *model, const membrane_overrides *overrides, membrane *out,
                             myo_error *error)
{
    *out = (membrane){model, {model->file, &model->graph}};
    model_survey survey;
    myo_status status = survey_model(model, overrides, &survey, error);
    if (status == MYO_OK)
        status = build_from(&survey, out, error);
    survey_free(&survey);
    /* A graph that is full gives zeros, which would pass for other faults. */
    TRY(expr_status(&model->graph, model->file, error));
    return status;
}

myo_status membrane_build(ode_model *model, const membrane_overrides *overrides, membrane *out,
                          myo_error *error)
{
    membrane_overrides wanted = overrides ? *overrides : (membrane_overrides){0};
    const myo_status status = build_once(model, &wanted, out, error);
    if (status != MYO_BAD_INPUT || !out->stimulus_is_odd || wanted.has_stimuli ||
        wanted.roles[ROLE_STIMULUS].source == FOUND_BY_STUDY)
        return status;
    membrane_free(out);
    wanted.roles[ROLE_STIMULUS] = (model_role){FOUND_TOO_ODD, -1};
    return build_once(model, &wanted, out, error);
}

void membrane_free(membrane *self)
{
    free(self->variables);
    free(self->state_variables);
    free(self->system.defaults);
    free(self->system.rates);
    free(self->system.initials);
    free(self->system.observed);
    free(self->system.pulses);
    *self = (membrane){0};
}
