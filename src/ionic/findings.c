/* What was found in a model, in words. */
#include <math.h>

#include "ionic/loaded.h"

static const char *const sources[] = {[FOUND_BY_STUDY] = "named by the study",
                                      [FOUND_BY_ANNOTATION] = "by its annotation",
                                      [FOUND_BY_NAME] = "by its name or unit",
                                      [FOUND_BY_EQUATION] = "by its place in dV/dt"};

static bool write_role(const loaded_model *self, role_kind kind, const char *bullet,
                       const char *key, text *out)
{
    const model_role role = self->membrane.roles[kind];
    text_printf(out, "%s%s: ", bullet, key);
    if (role.variable >= 0)
        text_printf(out, "%s, %s", self->model.variables[role.variable].name, sources[role.source]);
    else if (role.source == FOUND_TOO_ODD)
        text_add(out, "not a plain train of pulses, so it stays in the equations as it is written");
    else
        text_add(out, role.source == FOUND_BY_STUDY ? "none, as the study says" : "none found");
    return role.variable >= 0;
}

static void write_unit(const char *usual, double factor, text *out)
{
    model_unit unit = model_unit_named(usual);
    unit.factor *= factor;
    number_text name;
    if (model_unit_name(unit, &name))
        text_add(out, name.text);
    else
        text_printf(out, "units of %g %s", factor, usual);
}

static void write_assumption(const char *usual, double factor, text *out)
{
    text_add(out, "it has no unit, and its values suggest ");
    write_unit(usual, factor, out);
}

static void write_voltage(const loaded_model *self, const char *bullet, text *out)
{
    const membrane *found = &self->membrane;
    (void)write_role(self, ROLE_VOLTAGE, bullet, "voltage", out);
    if (found->voltage_state != found->roles[ROLE_VOLTAGE].variable)
        text_printf(out, "; it follows the state %s",
                    self->model.variables[found->voltage_state].name);
    const double rest_mV =
        membrane_at_start(found, found->system.defaults, found->system.initial_voltage);
    if (found->is_inverted) {
        text_add(out, "; the file counts it downwards from rest, so its sign is turned; "
                      "cell.voltage_unit keeps it");
    } else if (fabs(rest_mV) < 3) {
        text_printf(out,
                    "; it starts at %g, so it may be scaled or shifted, and is reported as it is",
                    rest_mV);
    } else if (found->voltage_is_assumed) {
        text_add(out, "; ");
        write_assumption("mV", found->mV_per_voltage, out);
        text_add(out, "; if that is wrong, give cell.voltage_unit");
    }
    text_add(out, "\n");
}

static void write_train(const system_pulses *train, text *out)
{
    text_printf(out, "%g A/F for %g ms at %g ms", train->strength_A_per_F, train->duration_ms,
                train->start_ms);
    if (train->count != 1)
        text_printf(out, ", every %g ms", train->period_ms);
    if (train->count > 1)
        text_printf(out, ", %lld times", (long long)train->count);
}

static void write_pacing(const loaded_model *self, text *out)
{
    const membrane *found = &self->membrane;
    if (self->use.has_stimuli) {
        text_add(out, found->system.pulse_count > 0 || found->stimulus_is_odd
                          ? "the study's stimuli; the model's own stimulus is switched off"
                          : "the study's stimuli");
        return;
    }
    if (found->roles[ROLE_STIMULUS].source == FOUND_TOO_ODD) {
        text_add(out, "the model's own stimulus; beats are found from the voltage alone");
        return;
    }
    if (self->pulse_count == 0 && self->fires_by_itself) {
        text_add(out, "none; the model has no repeating stimulus, and fired by itself in a trial");
        return;
    }
    if (self->pulse_count > 0) {
        text_add(out, "the model's own stimulus, ");
        write_train(&self->pulses[0], out);
    }
    if (self->pulse_count > 1) {
        text_printf(out, ", and %d more", self->pulse_count - 1);
    } else if (self->pulse_count == 0 || self->pulses[0].count == 1) {
        text_add(out, self->pulse_count ? "; " : "none; ");
        text_add(out, "the model has no repeating stimulus. Unless it fires by itself, pace it "
                      "from a study, or with --set 'stimuli=[{start: 50 ms, period: 1000 ms}]'");
    }
}

void findings_write_roles(const loaded_model *self, const char *bullet, text *out)
{
    const membrane *found = &self->membrane;
    write_voltage(self, bullet, out);
    if (found->time_is_assumed) {
        text_printf(out, "%stime: ", bullet);
        write_assumption("ms", found->ms_per_time, out);
        text_add(out, "; if that is wrong, give cell.time_unit\n");
    }
    if (found->uses_time)
        text_printf(out, "%stime: some rates depend on it, and stay as they are\n", bullet);
    if (!write_role(self, ROLE_STIMULUS, bullet, "stimulus", out))
        text_add(out, "; stimuli are added to dV/dt");
    else if (found->stimulus_is_constant)
        text_add(out, "; it is a constant, which stays, and stimuli are added to it");
    text_printf(out, "\n%spacing: ", bullet);
    write_pacing(self, out);
    text_add(out, "\n");
    (void)write_role(self, ROLE_CAPACITANCE, bullet, "capacitance", out);
    text_add(out, "\n");
    if (write_role(self, ROLE_CALCIUM, bullet, "calcium", out) && found->calcium_is_assumed) {
        text_add(out, "; ");
        write_assumption("uM", found->uM_per_calcium, out);
    }
    text_printf(out, "\n%scurrents: %s", bullet, found->current_count ? "" : "none found");
    for (int i = 0; i < found->current_count; i++)
        text_printf(out, "%s%s", i ? ", " : "", found->outputs[found->first_current + i].name);
    text_add(out, "\n");
    if (found->unobserved_count > 0)
        text_printf(out, "%straces: %d variables do not fit; name those you need in cell.record\n",
                    bullet, found->unobserved_count);
}

void findings_write_method(const loaded_model *self, text *out)
{
    static const char *const schemes[] = {[SCHEME_EXPLICIT] = "explicit",
                                          [SCHEME_GATE] = "as gates",
                                          [SCHEME_CHAIN] = "in Markov chains",
                                          [SCHEME_STIFF] = "stiff"};
    int counts[COUNT_OF(schemes)] = {0};
    for (int i = 0; i < self->membrane.system.state_count; i++)
        counts[compiled_scheme(self->compiled, i)]++;
    text_add(out, "states: the voltage");
    for (int i = 0; i < COUNT_OF(schemes); i++)
        if (counts[i] > 0)
            text_printf(out, ", %d %s", counts[i], schemes[i]);
    const int repairs = compiled_repairs(self->compiled);
    if (repairs > 0)
        text_printf(out, "; 0/0 is repaired at %d voltage%s", repairs, repairs > 1 ? "s" : "");
    text_add(out, "\n");
}
