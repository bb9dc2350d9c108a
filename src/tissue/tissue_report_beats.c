/* The beats of each probe: how they change over the run, and their table. */
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "tissue/tissue_report.h"

enum { FEWEST_BEATS_PLOTTED = 3, MOST_ROWS = 48, MOST_PROBES_LISTED = MOST_ROWS / 2 };

/* A number of each beat: a field of `beat`, or else the model's measure of this key. */
typedef struct {
    report_column column;
    int decimals;
    size_t offset;
    const char *key;
    const char *trend; /* the title of its plot against the beat, if it has one */
    bool is_unpaced;   /* it is shown only if the cell sets its own rhythm somewhere */
} beat_quantity;

static const beat_quantity quantities[] = {
    {{"V rest", "mV"}, 1, offsetof(beat, V_rest_mV)},
    {{"V peak", "mV"}, 1, offsetof(beat, V_peak_mV)},
    {{"APD50", "ms"}, 1, offsetof(beat, APD50_ms)},
    {{"APD90", "ms"}, 1, offsetof(beat, APD90_ms), .trend = "Action potential duration"},
    {{"Cycle length", "ms"},
     1,
     offsetof(beat, cycle_length_ms),
     .trend = "Cycle length",
     .is_unpaced = true},
    {{"dV/dt max", "V/s"}, 1, offsetof(beat, dVdt_max_V_per_s)},
    {{"INa peak", "A/F"}, 0, .key = "INa_peak_A_per_F"},
    {{"ICaL peak", "A/F"}, 2, .key = "ICaL_peak_A_per_F"},
    {{"Cai rest", "µM"}, 3, .key = "Cai_dia_uM"},
    {{"Cai peak", "µM"}, 3, .key = "Cai_peak_uM", .trend = "Peak calcium"},
    {{"Dyad peak", "µM"}, 0, .key = "Ca_ds_peak_uM"},
    {{"JSR min", "mM"}, 3, .key = "Ca_jsr_min_mM"}};

int tissue_report_measure(const cells *batch, const char *key)
{
    for (int i = 0; i < batch->measure_count; i++)
        if (strcmp(batch->measures[i].key, key) == 0)
            return i;
    return -1;
}

static bool has_unpaced_cycle(const tissue_results *results)
{
    for (int i = 0; i < results->probe_count; i++)
        for (int64_t n = 0; n < results->probes[i].beat_count; n++)
            if (!results->probes[i].beats[n].stimulated &&
                isfinite(results->probes[i].beats[n].cycle_length_ms))
                return true;
    return false;
}

static bool is_measured(const tissue_results *results, const beat_quantity *quantity)
{
    if (quantity->is_unpaced)
        return has_unpaced_cycle(results);
    for (int i = 0; quantity->key && i < results->probe_count; i++)
        if (tissue_report_measure(results->probes[i].cells, quantity->key) >= 0)
            return true;
    return !quantity->key;
}

static double value_of(const cells *batch, const beat_quantity *quantity, const beat *measured)
{
    if (quantity->key) {
        const int index = tissue_report_measure(batch, quantity->key);
        return index < 0 ? NAN : measured->measures[index];
    }
    double value;
    memcpy(&value, (const char *)measured + quantity->offset, sizeof value);
    return value;
}

static int64_t most_beats(const tissue_results *results, int probe_count)
{
    int64_t most = 0;
    for (int i = 0; i < probe_count; i++)
        if (results->probes[i].beat_count > most)
            most = results->probes[i].beat_count;
    return most;
}

/* Leaves a margin of 5 % of the values, so that steady beats look steady. */
static report_axis trend_axis(const report_column *column, const report_series *series, int count)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        for (int64_t n = 0; n < series[i].count; n++) {
            low = fmin(low, series[i].y[n]);
            high = fmax(high, series[i].y[n]);
        }
    }
    const double margin = 0.05 * fabs(high);
    return (report_axis){column->label, column->unit, fmax(low - margin, 0), high + margin};
}

static myo_status add_trend(const tissue_results *results, report *page,
                            const beat_quantity *quantity, myo_error *error)
{
    const int probe_count = plotted_probes(results);
    const int64_t most = most_beats(results, probe_count);
    if (most < FEWEST_BEATS_PLOTTED)
        return MYO_OK;
    double *values = malloc((size_t)(most * probe_count) * sizeof *values);
    if (!values)
        return FAIL_NO_MEMORY(error);
    report_series series[REPORT_MAX_SERIES];
    for (int i = 0; i < probe_count; i++) {
        const probe_results *probe = &results->probes[i];
        double *row = values + i * most;
        for (int64_t n = 0; n < probe->beat_count; n++)
            row[n] = value_of(probe->cells, quantity, &probe->beats[n]);
        series[i] = (report_series){probe_label(results, i),
                                    probe->beat_count,
                                    .x_first = 1,
                                    .x_step = 1,
                                    .y = row,
                                    .dots = true};
    }
    const report_column *column = &quantity->column;
    char name[48];
    portable_snprintf(name, sizeof name, "beats-%s", column->label);
    report_add_plot(page, &(report_plot){{name, quantity->trend, NULL, REPORT_HALF},
                                         {"Beat", NULL, 0.5, (double)most + 0.5, .whole = true},
                                         trend_axis(column, series, probe_count),
                                         series,
                                         probe_count});
    free(values);
    return MYO_OK;
}

static void begin_table(const tissue_results *results, report *page)
{
    report_column columns[3 + COUNT_OF(quantities)];
    int count = 0;
    if (!results->single_cell)
        columns[count++] = (report_column){"Probe", .is_text = true};
    columns[count++] = (report_column){"Beat", .is_text = true};
    columns[count++] = (report_column){"Upstroke", "ms"};
    for (int i = 0; i < COUNT_OF(quantities); i++)
        if (is_measured(results, &quantities[i]))
            columns[count++] = quantities[i].column;
    report_table(page, columns, count);
}

static const char *remark_on(const tissue_results *results, const beat *measured)
{
    if (!measured->fired)
        return " (no capture)";
    return results->single_cell && !measured->stimulated ? " (unpaced)" : "";
}

static void add_row(const tissue_results *results, report *page, const probe_results *probe,
                    int64_t index)
{
    const beat *measured = &probe->beats[index];
    if (!results->single_cell)
        report_cell(page, "%s", probe->name);
    report_cell(page, "%s%s", number_grouped(index + 1).text, remark_on(results, measured));
    report_number_cell(page, measured->start_ms + measured->t_up_ms, 2);
    for (int i = 0; i < COUNT_OF(quantities); i++)
        if (is_measured(results, &quantities[i]))
            report_number_cell(page, value_of(probe->cells, &quantities[i], measured),
                               quantities[i].decimals);
}

static void add_table(const tissue_results *results, report *page, int probe_count)
{
    /* A long run keeps as many beats from its start as from its end. */
    const int64_t each_end = MOST_PROBES_LISTED / probe_count;
    begin_table(results, page);
    for (int i = 0; i < probe_count; i++) {
        const probe_results *probe = &results->probes[i];
        for (int64_t n = 0; n < probe->beat_count; n++)
            if (n < each_end || n >= probe->beat_count - each_end)
                add_row(results, page, probe, n);
    }
    const bool shortened =
        probe_count < results->probe_count || most_beats(results, probe_count) > 2 * each_end;
    report_paragraph(page,
                     "Measured at every time step. APD runs from the upstroke, and a dash is a "
                     "value that was not reached. %s",
                     shortened ? "The table is shortened: summary.json has every beat."
                               : "There are more measures in summary.json.");
}

myo_status tissue_report_beats(const tissue_results *results, report *page, myo_error *error)
{
    report_section(page, "Beats");
    if (most_beats(results, results->probe_count) == 0) {
        report_paragraph(page, "No beat was recorded.");
        return MYO_OK;
    }
    for (int i = 0; i < COUNT_OF(quantities); i++)
        if (quantities[i].trend && is_measured(results, &quantities[i]))
            TRY(add_trend(results, page, &quantities[i], error));
    add_table(results, page,
              results->probe_count < MOST_PROBES_LISTED ? results->probe_count
                                                        : MOST_PROBES_LISTED);
    return MYO_OK;
}
