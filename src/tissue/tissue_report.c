/* The report of a cell or tissue run: its headline numbers, its traces and the order of it all. */
#include "tissue/tissue_report.h"

#include <math.h>
#include <string.h>

enum { VOLTAGE_CURVE = 0, MOST_LINE_SCANS = 2, FEW_DYADS = 1000 };

/* A variable that is plotted if the model has one of this name. */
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

static int64_t dyad_count(const cells *batch)
{
    return batch->interior.size[0] * batch->interior.size[1] * batch->interior.size[2];
}

static number_text myocytes_text(double myocytes)
{
    if (!(myocytes >= 100 && myocytes < 1e12))
        return report_number(myocytes, report_decimals(myocytes, 2));
    const double unit = pow(10, floor(log10(myocytes)) - 1);
    return number_grouped(llround(unit * round(myocytes / unit)));
}

static void add_beat_fact(report *page, const char *what, const char *which, const char *unit,
                          number_text value)
{
    char label[96];
    portable_snprintf(label, sizeof label, "%s%s", what, which);
    report_fact(page, label, unit, "%s", value.text);
}

/* From the first probe's last whole action potential. */
static void add_beat_facts(const tissue_results *results, report *page)
{
    const probe_results *probe = &results->probes[0];
    int64_t last = probe->beat_count - 1;
    while (last >= 0 && !isfinite(probe->beats[last].APD90_ms))
        last--;
    if (last < 0)
        return;
    char place[40] = "", which[72];
    if (!results->single_cell)
        portable_snprintf(place, sizeof place, ", %.24s", probe->name);
    portable_snprintf(which, sizeof which, probe->beat_count > 1 ? "%s, beat %s" : "%s%.0s", place,
                      number_grouped(last + 1).text);

    const beat *shown = &probe->beats[last];
    add_beat_fact(page, "APD90", which, "ms", report_number(shown->APD90_ms, 0));
    if (results->single_cell)
        add_beat_fact(page, "Peak voltage", which, "mV", report_number(shown->V_peak_mV, 1));
    const int calcium = tissue_report_measure(results->cells, "Cai_peak_uM");
    if (calcium >= 0)
        add_beat_fact(page, "Peak calcium", which, "µM",
                      report_number(shown->measures[calcium], 2));
}

static void add_facts(const tissue_results *results, report *page)
{
    const double velocity = results->conduction_velocity_cm_per_s;
    if (isfinite(velocity))
        report_fact(page, "Conduction velocity", "cm/s", "%s", report_number(velocity, 1).text);
    if (results->probe_count > 0)
        add_beat_facts(results, page);
    if (!results->single_cell) {
        char total[48];
        portable_snprintf(total, sizeof total, "of %s",
                          number_grouped(grid_count(&results->grid)).text);
        report_fact(page, "Nodes activated", total, "%s",
                    number_grouped(results->nodes_activated).text);
        report_fact(page, "Myocytes per node", NULL, "%s",
                    myocytes_text(results->myocytes_per_node).text);
    }
    if (dyad_count(results->cells) > 0)
        report_fact(page, results->single_cell ? "Dyads" : "Dyads per cell", NULL, "%s",
                    number_grouped(dyad_count(results->cells)).text);
}

static report_axis whole_run(const tissue_results *results)
{
    return (report_axis){"Time", "ms", 0, fmax(results->time_ms, results->dt_ms)};
}

/* The time around the upstrokes, if each probe has just one and the traces can resolve it. */
static report_axis upstroke_or_whole_run(const tissue_results *results)
{
    const double coarsest_ms = 0.25, margin_ms = 2;
    const report_axis whole = whole_run(results);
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
                                    .y = trace_history_curve(traces, curve)};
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

static void add_choice(const tissue_results *results, report *page, const trace_choice *choice)
{
    const int index = find_variable(results->cells, choice->name);
    if (index < 0)
        return;
    const cell_variable *variable = &results->cells->variables[index];
    report_plot plot = {{variable->name, choice->title, NULL, REPORT_THIRD},
                        choice->brief ? upstroke_or_whole_run(results) : whole_run(results),
                        .y = {choice->symbol, variable->unit, .subscript = choice->subscript,
                              .least_span = choice->least_span}};
    report_mark peak = choice->brief ? inward_peak(results, 1 + index) : (report_mark){0};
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

static void add_voltage(const tissue_results *results, report *page)
{
    char caption[128];
    portable_snprintf(caption, sizeof caption,
                      "The plots show the first %d of %d probes; the folder “traces” has them all.",
                      plotted_probes(results), results->probe_count);
    const bool some_left_out = results->probe_count > plotted_probes(results);
    const report_width width = grid_count(&results->grid) > 1 ? REPORT_HALF : REPORT_FULL;
    add_traces(results, page, VOLTAGE_CURVE,
               (report_plot){{"voltage", "Membrane voltage", some_left_out ? caption : NULL, width},
                             whole_run(results),
                             {"V", "mV", .least_span = 10}});
}

static void add_node_size(const tissue_results *results, report *page)
{
    const bool lumped = results->myocytes_per_node >= 2 && dyad_count(results->cells) > 0;
    report_paragraph(page, "A node is %g mm across, the volume of about %s myocytes.%s",
                     results->grid.spacing_mm, myocytes_text(results->myocytes_per_node).text,
                     lumped
                         ? " One simulated cell stands for them all, as if they released calcium "
                           "in unison. That overstates how readily spontaneous release triggers "
                           "a beat in tissue."
                         : "");
}

static void add_line_scan(const tissue_results *results, report *page, int index,
                          report_width width)
{
    const probe_results *probe = &results->probes[index];
    const line_history *scan = probe->scan;
    const cell_variable *field = &results->cells->interior.fields[0];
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
    if (scans == 0 && !has_any(results->cells, calcium_traces, COUNT_OF(calcium_traces)))
        return;
    report_section(page, "Calcium");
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
    if (!has_any(results->cells, current_traces, COUNT_OF(current_traces)))
        return;
    report_section(page, "Currents");
    for (int i = 0; i < COUNT_OF(current_traces); i++)
        add_choice(results, page, &current_traces[i]);
    const int64_t dyads = dyad_count(results->cells);
    if (dyads > 0 && dyads < FEW_DYADS)
        report_paragraph(page, "With so few dyads, the random openings of single channels show as "
                               "noise in the L-type current.");
}

/* A step that is too long for the membrane can swing the voltage wildly and yet keep it finite. */
static void warn_of_unnatural_voltage(const tissue_results *results, report *page)
{
    const double natural_mV = 130;
    double farthest_mV = 0;
    for (int i = 0; i < results->probe_count; i++) {
        const trace_history *traces = results->probes[i].traces;
        const double *V_mV = trace_history_curve(traces, VOLTAGE_CURVE);
        for (int64_t n = 0; n < traces->count; n++)
            farthest_mV = fabs(V_mV[n]) > fabs(farthest_mV) ? V_mV[n] : farthest_mV;
    }
    if (fabs(farthest_mV) > natural_mV)
        report_notice(page, REPORT_WARNING,
                      "The voltage reached %s mV, which no living cell does. The stimulus may be "
                      "too strong, or dt too long for these currents.",
                      report_number(farthest_mV, 0).text);
}

myo_status tissue_report(const tissue_results *results, report *page, myo_error *error)
{
    add_facts(results, page);
    warn_of_unnatural_voltage(results, page);
    if (results->cells->caution)
        report_notice(page, REPORT_NOTE, "%s", results->cells->caution);

    report_section(page, results->single_cell ? "Voltage" : "Voltage and activation");
    if (results->probe_count > 0)
        add_voltage(results, page);
    if (!results->single_cell) {
        TRY(tissue_report_activation(results, page, error));
        add_node_size(results, page);
    }
    if (results->probe_count == 0) {
        report_paragraph(page, "The study has no probes, so there are no traces and no beats.");
        return MYO_OK;
    }
    add_calcium(results, page);
    add_currents(results, page);
    return tissue_report_beats(results, page, error);
}
