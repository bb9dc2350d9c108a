/* The report of a cell or tissue run: its headline numbers and the order of it all. */
#include "tissue/tissue_report.h"

#include <string.h>

static number_text myocytes_text(double myocytes)
{
    if (!(myocytes >= 100 && myocytes < 1e12))
        return report_number(myocytes, report_decimals(myocytes, 2));
    const double unit = pow(10, floor(log10(myocytes)) - 1);
    return number_grouped(llround(unit * round(myocytes / unit)));
}

static number_text three_digits(double value)
{
    return report_number(value, report_decimals(value, 3));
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
    add_beat_fact(page, "APD90", which, "ms", three_digits(shown->APD90_ms));
    if (!shown->stimulated && isfinite(shown->cycle_length_ms))
        add_beat_fact(page, "Cycle length", which, "ms", three_digits(shown->cycle_length_ms));
    if (results->single_cell)
        add_beat_fact(page, "Peak voltage", which, "mV",
                      report_number(shown->V_peak_mV, fabs(shown->V_peak_mV) < 10 ? 2 : 1));
    const int calcium = tissue_report_measure(probe->cells, "Cai_peak_uM");
    if (calcium >= 0 && (results->single_cell || cells_dyads(probe->cells) > 0))
        add_beat_fact(page, "Peak calcium", which, "µM",
                      report_number(shown->measures[calcium], 2));
}

static void add_velocity_fact(report *page, const char *label, double cm_per_s)
{
    if (cm_per_s > 0)
        report_fact(page, label, "cm/s", "%s", report_number(cm_per_s, 1).text);
}

static bool has_spirals(const tissue_results *results)
{
    return results->tips && results->tips->paths > 0;
}

static void add_facts(const tissue_results *results, report *page)
{
    if (has_spirals(results)) {
        const tip_totals totals = tips_totals(results->tips);
        report_fact(page, "Tips at the end", NULL, "%s", number_grouped(totals.at_end).text);
        report_fact(page, "Most at once", NULL, "%s", number_grouped(totals.greatest).text);
    }
    if (portrait_suits(results->tissue) && results->last_activation_ms > 0)
        report_fact(page, "Last node reached", "ms", "%s",
                    three_digits(results->last_activation_ms).text);
    if (results->frequency.Hz)
        report_fact(page, "Dominant frequency", "Hz", "%s",
                    three_digits(results->frequency.median_Hz).text);
    /* Where the front went both ways, the mean over directions says little. */
    if (results->along_fibres_cm_per_s > 0 && results->across_fibres_cm_per_s > 0) {
        add_velocity_fact(page, "Velocity along fibres", results->along_fibres_cm_per_s);
        add_velocity_fact(page, "Velocity across fibres", results->across_fibres_cm_per_s);
    } else {
        add_velocity_fact(page, "Conduction velocity", results->conduction_velocity_cm_per_s);
    }
    if (results->probe_count > 0)
        add_beat_facts(results, page);
    if (!results->single_cell && !has_spirals(results)) {
        char total[48];
        portable_snprintf(total, sizeof total, "of %s", number_grouped(results->muscle_nodes).text);
        report_fact(page, "Nodes activated", total, "%s",
                    number_grouped(results->nodes_activated).text);
    }
    if (results->dyads_per_cell == 0)
        return;
    if (!results->single_cell)
        report_fact(page, "Myocytes per node", NULL, "%s",
                    myocytes_text(results->myocytes_per_node).text);
    report_fact(page, results->single_cell ? "Dyads" : "Dyads per cell", NULL, "%s",
                number_grouped(results->dyads_per_cell).text);
}

static void add_node_size(const tissue_results *results, report *page)
{
    /* A cable has no cross-section, so at this spacing it is a strand of single cells. */
    const double myocyte_length_mm = 0.1;
    const bool is_strand =
        !tips_are_possible(&results->grid) && results->grid.spacing_mm <= myocyte_length_mm;
    const bool lumped = results->myocytes_per_node >= 2 && !is_strand;
    report_paragraph(page, "A node is %g mm across, the volume of about %s myocytes.%s",
                     results->grid.spacing_mm, myocytes_text(results->myocytes_per_node).text,
                     lumped
                         ? " One simulated cell stands for them all, as if they released calcium "
                           "in unison. That overstates how readily spontaneous release triggers "
                           "a beat in tissue."
                         : "");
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

static void add_regions(const tissue_results *results, report *page)
{
    static const report_column columns[] = {{"Region", .is_text = true},
                                            {"Own cell", .is_text = true},
                                            {"Muscle nodes"},
                                            {"Scar or fibrosis"},
                                            {"Activated"},
                                            {"First activation", "ms"},
                                            {"Mean activation", "ms"},
                                            {"Mean APD", "ms"}};
    report_section(page, "Regions");
    report_table(page, columns, COUNT_OF(columns));
    for (int i = 0; i < results->region_count; i++) {
        const region_results *part = &results->regions[i];
        report_cell(page, "%s", part->name);
        report_cell(page, "%s", part->cells ? part->cells->model->name : "–");
        report_cell(page, "%s", number_grouped(part->nodes).text);
        report_cell(page, "%s", number_grouped(part->nodes_inert).text);
        report_cell(page, "%s", number_grouped(part->nodes_activated).text);
        report_number_cell(page, part->first_activation_ms, 2);
        report_number_cell(page, part->mean_activation_ms, 2);
        report_number_cell(page, part->mean_APD_ms, 1);
    }
    const geometry *tissue = results->tissue;
    if (tissue->matter && tissue->muscle_pieces > 1)
        report_paragraph(page, "The muscle is in %s pieces, and no wave passes between them.",
                         number_grouped(tissue->muscle_pieces).text);
}

/* Widths are chosen so that the rows come out full. */
static myo_status add_planes(const tissue_results *results, report *page, myo_error *error)
{
    if (has_spirals(results))
        TRY(tissue_report_spirals(results, page, error));
    const bool with_movie = results->movie && !has_spirals(results);
    const int pictures = with_movie + tissue_report_map_count(results);
    report_section(page, "Voltage and activation");
    if (results->probe_count > 0)
        tissue_report_voltage(results, page, pictures == 1 ? REPORT_HALF : REPORT_FULL);
    if (with_movie)
        TRY(tissue_report_movie(results, page, error));
    TRY(tissue_report_maps(results, page, pictures == 3 ? REPORT_THIRD : REPORT_HALF, error));
    if (results->frequency.Hz && tips_are_possible(&results->grid))
        tissue_report_frequency(results, page);
    return ecg_report(results->ecg, page, error);
}

static myo_status add_tissue(const tissue_results *results, report *page, myo_error *error)
{
    TRY(portrait_suits(results->tissue) ? tissue_report_heart(results, page, error)
                                        : add_planes(results, page, error));
    if (results->frequency.is_undersampled)
        report_paragraph(page, "The movie's frames are too far apart for a dominant frequency. "
                               "fields/activation.vti has each node's mean cycle length.");
    if (results->dyads_per_cell > 0)
        add_node_size(results, page);
    if (results->region_count > 0)
        add_regions(results, page);
    return MYO_OK;
}

static const char *caution_of(const cells *batch)
{
    return batch->caution;
}

static const char *findings_of(const cells *batch)
{
    return batch->found;
}

static bool is_first_to_say(const tissue_results *results, int kind,
                            const char *(*words_of)(const cells *))
{
    const char *words = words_of(results->kinds[kind].cells);
    for (int i = 0; words && i < kind; i++) {
        const char *earlier = words_of(results->kinds[i].cells);
        if (earlier && strcmp(earlier, words) == 0)
            return false;
    }
    return words;
}

myo_status tissue_report(const tissue_results *results, report *page, myo_error *error)
{
    add_facts(results, page);
    warn_of_unnatural_voltage(results, page);
    for (int i = 0; i < results->kind_count; i++)
        if (is_first_to_say(results, i, caution_of))
            report_notice(page, REPORT_NOTE, "%s", results->kinds[i].cells->caution);

    if (grid_count(&results->grid) > 1) {
        TRY(add_tissue(results, page, error));
    } else if (results->probe_count > 0) {
        report_section(page, "Voltage");
        tissue_report_voltage(results, page, REPORT_FULL);
    }
    if (results->probe_count > 0) {
        TRY(tissue_report_traces(results, page, error));
        TRY(tissue_report_beats(results, page, error));
    } else {
        report_paragraph(page, "The study has no probes, so there are no traces and no beats.");
    }
    for (int i = 0; i < results->kind_count; i++) {
        if (!is_first_to_say(results, i, findings_of))
            continue;
        const cell_kind *kind = &results->kinds[i];
        report_section(page, "Cell model%s%s", kind->region < 0 ? "" : " of ",
                       kind->region < 0 ? "" : results->regions[kind->region].name);
        report_preformatted(page, kind->cells->found);
    }
    return MYO_OK;
}
