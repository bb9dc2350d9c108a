/* The probes' traces: the voltage, calcium, the currents and the concentrations. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "measure/voltage_scale.h"
#include "tissue/tissue_report.h"

enum {
    LONGEST_SUBSCRIPT = 12,
    MOST_LINE_SCANS = 2,
    FEW_DYADS = 1000,
    MOST_CURRENTS = 18,
    MOST_CONCENTRATIONS = 9
};

/* How a variable is plotted. Of the many that a cell with dyads has, these few are. */
typedef struct {
    const char *name, *title, *symbol, *subscript;
    double least_span; /* in its unit */
    bool brief;        /* an inward current that flows only in the upstroke */
} trace_choice;

static const trace_choice calcium_traces[] = {{"Ca_ds", "Dyadic calcium", "[Ca]", "ds", 1},
                                              {"Cai", "Mean calcium", "[Ca]", "i", 0.1},
                                              {"Ca_jsr", "JSR calcium", "[Ca]", "JSR", 1}};

static const trace_choice current_traces[] = {
    {"INa", "Fast sodium current", "I", "Na", .brief = true},
    {"ICaL", "L-type Ca current", "I", "CaL"},
    {"INaCa", "Na–Ca exchange", "I", "NaCa"},
    {"IKr", "Rapid K current", "I", "Kr"},
    {"IKs", "Slow K current", "I", "Ks"},
    {"IK1", "Inward rectifier", "I", "K1"}};

static const double least_marked_A_per_F = 1;

/* Calcium and currents are drawn from results that hold only the probes of one model. */
static const cells *batch_of(const tissue_results *results)
{
    return results->probes[0].cells;
}

static void add_heading(const tissue_results *results, report *page, const char *heading)
{
    bool is_mixed = false;
    for (int i = 1; i < results->kind_count; i++)
        is_mixed |=
            strcmp(results->kinds[i].cells->model->name, results->kinds[0].cells->model->name) != 0;
    report_section(page, "%s%s%s", heading, is_mixed ? ": " : "",
                   is_mixed ? batch_of(results)->model->name : "");
}

static int find_variable(const cells *batch, const char *name)
{
    for (int i = 0; i < batch->variable_count; i++)
        if (strcmp(batch->variables[i].name, name) == 0)
            return i;
    return -1;
}

static bool has_any(const cells *batch, const trace_choice *choices, int count)
{
    for (int i = 0; i < count; i++)
        if (find_variable(batch, choices[i].name) >= 0)
            return true;
    return false;
}

/* The time around the upstrokes, if each probe has just one and the traces can resolve it. */
static report_axis upstroke_or_whole_run(const tissue_results *results)
{
    const double coarsest_ms = 0.25, margin_ms = 2;
    const report_axis whole = tissue_report_time(results);
    report_axis close = {"Time around the upstroke", whole.unit, INFINITY, -INFINITY};
    for (int i = 0; i < plotted_probes(results); i++) {
        const probe_results *probe = &results->probes[i];
        if (probe->beat_count != 1 || isnan(probe->activation_ms) ||
            results->time_ms > coarsest_ms * (double)probe->traces->count)
            return whole;
        close.low = fmin(close.low, fmax(probe->activation_ms - margin_ms, whole.low));
        close.high = fmax(close.high, fmin(probe->activation_ms + margin_ms, whole.high));
    }
    return close;
}

/* Plots one curve of every probe; `plot` brings the figure, the axes and any marks. */
static void add_traces(const tissue_results *results, report *page, int curve, report_plot plot)
{
    report_series series[REPORT_MAX_SERIES];
    plot.series = series;
    plot.series_count = plotted_probes(results);
    for (int i = 0; i < plot.series_count; i++) {
        const trace_history *traces = results->probes[i].traces;
        series[i] = (report_series){probe_label(results, i), traces->count, traces->t_ms,
                                    .y = trace_history_curve(traces, curve),
                                    .colour = results->probes[i].colour};
    }
    report_add_plot(page, &plot);
}

/* The lowest point of a curve over the plotted probes; y is 0 if none is negative. */
static report_mark inward_peak(const tissue_results *results, int curve)
{
    report_mark peak = {0};
    for (int i = 0; i < plotted_probes(results); i++) {
        const trace_history *traces = results->probes[i].traces;
        const double *values = trace_history_curve(traces, curve);
        for (int64_t n = 0; n < traces->count; n++)
            if (values[n] < peak.y)
                peak = (report_mark){NULL, traces->t_ms[n], values[n]};
    }
    return peak;
}

static void add_variable(const tissue_results *results, report *page, int index,
                         const trace_choice *choice, report_width width)
{
    const cell_variable *variable = &batch_of(results)->variables[index];
    report_plot plot = {{variable->name, choice->title, NULL, width},
                        choice->brief ? upstroke_or_whole_run(results)
                                      : tissue_report_time(results),
                        .y = {choice->symbol, variable->unit, .subscript = choice->subscript,
                              .least_span = choice->least_span}};
    /* Slow variables are not sampled at every step, and so may miss the peak. */
    const bool has_peak = choice->brief && index < batch_of(results)->quick_variable_count;
    report_mark peak = has_peak ? inward_peak(results, 1 + index) : (report_mark){0};
    /* Where another current carries the upstroke, the peak may come at any time. */
    if (peak.y < 0 && (peak.x < plot.x.low || peak.x > plot.x.high))
        plot.x = tissue_report_time(results);
    char label[64];
    if (peak.y < -least_marked_A_per_F) {
        portable_snprintf(label, sizeof label, "peak %s",
                          report_number(peak.y, report_decimals(peak.y, 3)).text);
        peak.label = label;
        plot.marks = &peak;
        plot.mark_count = 1;
    }
    add_traces(results, page, 1 + index, plot);
}

static void add_choice(const tissue_results *results, report *page, const trace_choice *choice)
{
    const int index = find_variable(batch_of(results), choice->name);
    if (index >= 0)
        add_variable(results, page, index, choice, REPORT_THIRD);
}

void tissue_report_voltage(const tissue_results *results, report *page, report_width width)
{
    char caption[128];
    portable_snprintf(caption, sizeof caption,
                      "The plots show the first %d of %d probes; the folder “traces” has them all.",
                      plotted_probes(results), results->probe_count);
    const bool some_left_out = results->probe_count > plotted_probes(results);
    const trace_history *first = results->probes[0].traces;
    const voltage_scale units =
        voltage_scale_of(trace_history_curve(first, VOLTAGE_CURVE), first->count);
    add_traces(results, page, VOLTAGE_CURVE,
               (report_plot){{"voltage", "Membrane voltage", some_left_out ? caption : NULL, width},
                             tissue_report_time(results),
                             {"V", "mV", .least_span = 10 / units.unit_mV}});
}

static void add_line_scan(const tissue_results *results, report *page, int index,
                          report_width width)
{
    const probe_results *probe = &results->probes[index];
    const line_history *scan = probe->scan;
    const cell_variable *field = &batch_of(results)->interior.fields[0];
    const double line_ms = (double)scan->every_steps * results->dt_ms;
    char name[96], title[128] = "Calcium line scan", caption[192];
    portable_snprintf(name, sizeof name, "line-scan-%s", probe->name);
    if (!results->single_cell)
        portable_snprintf(title, sizeof title, "Calcium line scan, %s", probe->name);
    portable_snprintf(caption, sizeof caption, "The %s along the middle of the cell, every %g ms.",
                      field->label, line_ms);
    report_add_image(
        page,
        &(report_image){{name, title, caption, width},
                        .x = {"Time", "ms", -0.5 * line_ms, ((double)scan->count - 0.5) * line_ms},
                        .y = {"Position", "dyads", -0.5, (double)scan->width - 0.5, .whole = true},
                        .colour = {"Calcium", field->unit, .least_span = 0.5},
                        .values = scan->values,
                        .size = {scan->count, scan->width},
                        .stride = {scan->width, 1},
                        .colours = REPORT_BLACK_TO_FIRE,
                        .keep_peaks = true,
                        .missing = "not finite"});
}

static void add_calcium(const tissue_results *results, report *page)
{
    int scans = 0;
    while (scans < results->probe_count && scans < MOST_LINE_SCANS && results->probes[scans].scan &&
           results->probes[scans].scan->count > 1)
        scans++;
    if (scans == 0 && !has_any(batch_of(results), calcium_traces, COUNT_OF(calcium_traces)))
        return;
    add_heading(results, page, "Calcium");
    for (int i = 0; i < scans; i++)
        add_line_scan(results, page, i, scans == 1 ? REPORT_FULL : REPORT_HALF);
    for (int i = 0; i < COUNT_OF(calcium_traces); i++)
        add_choice(results, page, &calcium_traces[i]);
    if (scans > 0 && scans < results->probe_count)
        report_paragraph(page,
                         "Line scans are shown for the first %d of %d probes. To see another's, "
                         "list it first in the study, or give it dyads_every for 3D frames.",
                         scans, results->probe_count);
}

static void add_currents(const tissue_results *results, report *page)
{
    if (!has_any(batch_of(results), current_traces, COUNT_OF(current_traces)))
        return;
    add_heading(results, page, "Currents");
    for (int i = 0; i < COUNT_OF(current_traces); i++)
        add_choice(results, page, &current_traces[i]);
    if (cells_dyads(batch_of(results)) < FEW_DYADS)
        report_paragraph(page, "With so few dyads, the random openings of single channels show as "
                               "noise in the L-type current.");
}

static bool is_current(const cell_variable *variable)
{
    return strcmp(variable->unit, "A/F") == 0;
}

static bool is_concentration(const cell_variable *variable)
{
    static const char *const units[] = {"mM", "µM", "uM", "nM"};
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strcmp(variable->unit, units[i]) == 0)
            return strcmp(variable->name, "Cai") != 0;
    return false;
}

/* The "Na" of INa, i_Na and I_Na; NULL if the name is not of that form. */
static const char *subscript_of(const cell_variable *variable)
{
    const char *name = variable->name;
    if (!is_current(variable) || tolower((unsigned char)name[0]) != 'i' || !name[1])
        return NULL;
    const char *rest = name + (name[1] == '_' ? 2 : 1);
    return strchr(rest, '.') || strlen(rest) > LONGEST_SUBSCRIPT ? NULL : rest;
}

static void add_own_variable(const tissue_results *results, report *page, int index)
{
    const cell_variable *variable = &batch_of(results)->variables[index];
    const char *subscript = subscript_of(variable);
    /* A long name would not fit beside the axis. */
    const char *symbol = subscript ? "I" : is_current(variable) ? "Current" : "Concentration";
    text title = {0};
    text_add(&title, variable->label);
    if (title.length > 0 && strchr(title.bytes, ' '))
        title.bytes[0] = (char)toupper((unsigned char)title.bytes[0]);
    add_variable(results, page, index,
                 &(trace_choice){variable->name, text_string(&title), symbol, subscript,
                                 .brief = subscript && strcasecmp(subscript, "Na") == 0},
                 REPORT_THIRD);
    text_free(&title);
}

/* A section of the model's own variables of one kind, under their own names. */
static void add_kind(const tissue_results *results, report *page, const char *heading,
                     bool (*is_of_kind)(const cell_variable *), int most)
{
    int count = 0;
    for (int i = 0; i < batch_of(results)->variable_count; i++) {
        const cell_variable *variable = &batch_of(results)->variables[i];
        if (!is_of_kind(variable) || count++ >= most)
            continue;
        if (count == 1)
            add_heading(results, page, heading);
        add_own_variable(results, page, i);
    }
    if (count > most)
        report_paragraph(page, "These are the first %d of %d; the folder “traces” has them all.",
                         most, count);
}

static void add_model(const tissue_results *results, report *page)
{
    if (cells_dyads(batch_of(results)) > 0) {
        add_calcium(results, page);
        add_currents(results, page);
        return;
    }
    const int calcium = find_variable(batch_of(results), "Cai");
    if (calcium >= 0) {
        add_heading(results, page, "Calcium");
        add_variable(results, page, calcium,
                     &(trace_choice){"Cai", "Cytosolic calcium", "[Ca]", "i", 0.1}, REPORT_FULL);
    }
    add_kind(results, page, "Currents", is_current, MOST_CURRENTS);
    add_kind(results, page, "Concentrations", is_concentration, MOST_CONCENTRATIONS);
}

static bool have_same_variables(const cells *a, const cells *b)
{
    bool same = a->variable_count == b->variable_count;
    for (int i = 0; same && i < a->variable_count; i++)
        same = strcmp(a->variables[i].column, b->variables[i].column) == 0;
    return same;
}

myo_status tissue_report_traces(const tissue_results *results, report *page, myo_error *error)
{
    probe_results *alike = malloc(sizeof *alike * (size_t)results->probe_count);
    if (!alike)
        return FAIL_NO_MEMORY(error);
    tissue_results part = *results;
    part.probes = alike;
    for (int first = 0; first < results->probe_count; first++) {
        part.probe_count = 0;
        for (int i = 0; i < results->probe_count; i++) {
            if (!have_same_variables(results->probes[first].cells, results->probes[i].cells))
                continue;
            if (i < first)
                break;
            alike[part.probe_count++] = results->probes[i];
        }
        if (part.probe_count > 0)
            add_model(&part, page);
    }
    free(alike);
    return MYO_OK;
}
