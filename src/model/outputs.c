#include "model/outputs.h"

#include <string.h>

#include "base/text.h"
#include "model/usual_names.h"
#include "model/walk.h"

static void add_plainly(text *out, const char *name)
{
    for (; *name; name++) {
        const bool is_plain = (*name >= '0' && *name <= '9') || (*name >= 'a' && *name <= 'z') ||
                              (*name >= 'A' && *name <= 'Z');
        text_add_bytes(out, is_plain ? name : "_", 1);
    }
}

/* "mS/cm^2" gives "_mS_per_cm2", and "1/ms" gives "_per_ms". */
static void add_unit(text *out, const char *unit)
{
    if (strncmp(unit, "1/", 2) == 0)
        unit++;
    else if (*unit)
        text_add(out, "_");
    for (; *unit; unit++)
        if (*unit == '/')
            text_add(out, "_per_");
        else if (!strchr("^()", *unit))
            add_plainly(out, (char[]){*unit, '\0'});
}

static bool is_taken(const membrane *self, const char *name, const char *column)
{
    for (int i = 0; i < self->system.observed_count; i++)
        if (strcmp(name, self->outputs[i].name) == 0 ||
            strcmp(column, self->outputs[i].column) == 0)
            return true;
    return strcmp(column, "t_ms") == 0 || strcmp(column, "V_mV") == 0;
}

static const char *keep(membrane *self, const char *string)
{
    const char *kept = model_keep(self->model, string, strlen(string));
    self->system.graph->out_of_memory |= !kept;
    return kept ? kept : "";
}

static bool has_room(membrane *self)
{
    const bool fits = self->system.observed_count < MEMBRANE_MAX_OBSERVED;
    self->unobserved_count += !fits;
    return fits;
}

static void add_output(membrane *self, const char *wanted, const char *unit, const char *label,
                       expr value)
{
    text name = {0}, column = {0};
    for (int attempt = 1; !name.failed && !column.failed; attempt++) {
        text_free(&name);
        text_free(&column);
        add_plainly(&name, wanted);
        if (attempt > 1)
            text_printf(&name, "_%d", attempt);
        text_add(&column, text_string(&name));
        add_unit(&column, unit);
        if (!is_taken(self, text_string(&name), text_string(&column)))
            break;
    }
    self->system.graph->out_of_memory |= name.failed || column.failed;
    membrane_output *output = &self->outputs[self->system.observed_count];
    *output = (membrane_output){keep(self, text_string(&name)), keep(self, text_string(&column)),
                                keep(self, unit), label};
    self->system.observed[self->system.observed_count++] = value;
    text_free(&name);
    text_free(&column);
}

static bool shares_short_name(const membrane *self, int index)
{
    const model_variable *variables = self->model->variables;
    const char *name = short_name(variables[index].name);
    for (int i = 0; i < self->system.state_count; i++)
        if (self->state_variables[i] != index &&
            strcmp(name, short_name(variables[self->state_variables[i]].name)) == 0)
            return true;
    return is_taken(self, name, "");
}

static void add_variable(membrane *self, int index)
{
    const model_variable *variable = &self->model->variables[index];
    for (int i = 0; i < self->system.observed_count; i++)
        if (self->outputs[i].label == variable->name)
            return;
    if (!has_room(self))
        return;
    number_text unit;
    const bool has_unit = model_unit_name(variable->unit, &unit);
    add_output(self, shares_short_name(self, index) ? variable->name : short_name(variable->name),
               has_unit ? unit.text : "", variable->name, self->variables[index].value);
}

static bool is_part_of(const membrane_variable *part, const char *current)
{
    return part->scale >= 0 && strcmp(part->current, current) == 0;
}

/* Adds the current at its first part. */
static void add_current(membrane *self, int index, const expr *outward)
{
    const char *name = self->variables[index].current, *label = usual_current_label(name);
    expr sum = EXPR_ZERO;
    for (int i = 0; i < self->model->variable_count; i++) {
        if (!is_part_of(&self->variables[i], name))
            continue;
        if (i < index)
            return;
        sum = expr_add(self->system.graph, sum, outward[i]);
    }
    add_output(self, name, "A/F", label ? label : name, sum);
    self->current_count++;
}

myo_status outputs_list(membrane *self, const membrane_overrides *overrides, const expr *outward,
                        myo_error *error)
{
    ode_system *system = &self->system;
    expr_graph *graph = system->graph;
    system->observed = walk_allocate(graph, MEMBRANE_MAX_OBSERVED, sizeof *system->observed);
    TRY(expr_status(graph, self->model->file, error));
    const int calcium = self->roles[ROLE_CALCIUM].variable;
    if (calcium >= 0)
        add_output(self, "Cai", "uM", "cytosolic calcium",
                   expr_multiply(graph, self->variables[calcium].value,
                                 expr_number(graph, self->uM_per_calcium)));
    self->first_current = system->observed_count;
    for (int i = 0; i < self->model->variable_count; i++)
        if (self->variables[i].scale < 0)
            continue;
        else if (system->observed_count + overrides->recorded_count < MEMBRANE_MAX_OBSERVED)
            add_current(self, i, outward);
        else
            self->unobserved_count++;
    for (int i = 0; i < overrides->recorded_count; i++)
        add_variable(self, overrides->recorded[i]);
    for (int i = 0; i < system->state_count; i++)
        if (self->state_variables[i] != calcium)
            add_variable(self, self->state_variables[i]);
    return expr_status(graph, self->model->file, error);
}
