/* A model's page of the manual. */
#include "ionic/ionic.h"
#include "ionic/loaded.h"

static void write_name_and_value(const membrane *self, int index, text *out)
{
    const model_variable *variable = &self->model->variables[index];
    number_text unit;
    const bool has_unit = model_unit_name(variable->unit, &unit) && *unit.text;
    const double value =
        membrane_at_start(self, self->system.defaults, self->variables[index].value);
    text_printf(out, "| `%s` | %.10g%s%s | ", variable->name, value, has_unit ? " " : "",
                has_unit ? unit.text : "");
}

static void write_currents(const membrane *self, text *out)
{
    text_add(out, "\n## Currents\n\nEach can be scaled under `cell.scale`, by either name.\n\n"
                  "| Current | Variable |\n|---|---|\n");
    for (int i = 0; i < self->model->variable_count; i++)
        if (self->variables[i].scale >= 0)
            text_printf(out, "| `%s` | `%s` |\n", self->variables[i].current,
                        self->model->variables[i].name);
}

static void write_states(const loaded_model *self, text *out)
{
    static const char *const schemes[] = {[SCHEME_EXPLICIT] = "forward Euler",
                                          [SCHEME_GATE] = "gate, Rush-Larsen",
                                          [SCHEME_CHAIN] = "Markov chain, backward Euler",
                                          [SCHEME_STIFF] = "stiff, linearly implicit"};
    const membrane *found = &self->membrane;
    text_add(out, "\n## States\n\nA state's name under `cell.set` gives its first value.\n\n"
                  "| State | First value | Scheme |\n|---|---|---|\n");
    write_name_and_value(found, found->voltage_state, out);
    text_add(out, "the voltage |\n");
    for (int i = 0; i < found->system.state_count; i++) {
        write_name_and_value(found, found->state_variables[i], out);
        text_printf(out, "%s |\n", schemes[compiled_scheme(self->compiled, i)]);
    }
}

static void write_parameters(const loaded_model *self, text *out)
{
    text_add(out,
             "\n## Parameters\n\nEach can be changed under `cell.set`. A derived one follows "
             "the others unless it is set.\n\n| Parameter | Default | Kind |\n|---|---|---|\n");
    for (int i = 0; i < self->model.variable_count; i++) {
        const membrane_variable *made = &self->membrane.variables[i];
        if (made->parameter < 0 || self->model.variables[i].kind == VARIABLE_STATE ||
            variable_is_option(self, i))
            continue;
        write_name_and_value(&self->membrane, i, out);
        text_add(out, made->flag >= 0 ? "derived |\n" : "number |\n");
    }
}

static myo_status describe(const char *name_or_path, loaded_model *self, text *out,
                           myo_error *error)
{
    membrane *found = &self->membrane;
    TRY(loaded_read(name_or_path, self, error));
    TRY(membrane_build(&self->model, NULL, found, error));
    TRY(membrane_pulses(found, found->system.defaults, &self->pulses, &self->pulse_count, error));
    TRY(loaded_compile(self, isa_best(), error));
    text_printf(out, "# %s\n\n%s\n\n## Roles\n\n", self->head.name, self->head.summary);
    findings_write_roles(self, "- ", out);
    text_add(out, "\n## Keys\n\n");
    settings_describe(self, out);
    write_currents(found, out);
    write_states(self, out);
    write_parameters(self, out);
    return expr_status(&self->model.graph, self->model.file, error);
}

myo_status ionic_describe(const char *name_or_path, text *out, myo_error *error)
{
    loaded_model loaded = {0};
    const myo_status status = describe(name_or_path, &loaded, out, error);
    loaded_free(&loaded);
    return status;
}
