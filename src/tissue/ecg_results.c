/* The ECG in the summary and in the report. */
#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "measure/spectrum.h"
#include "report/ecg_paper.h"
#include "tissue/ecg_state.h"

enum { MOST_PLOTS = 12 };

/* The paper holds a few beats of any heart. */
static const double paper_ms = 2500;

/* A signal within this, at a conductivity ratio of 1, is rounding. */
static const double flat_mV = 1e-9;

static double every_ms(const ecg *self)
{
    return timeline_ms(self->time, self->plan.every);
}

static int64_t kept_count(const ecg *self)
{
    return lesser(self->samples, self->kept);
}

/* Of the first of the last `count` samples. */
static double recent_ms(const ecg *self, int64_t count)
{
    return timeline_ms(self->time, (self->samples - count) * self->plan.every);
}

static myo_status start_spectrum(const ecg *self, spectrum *out, myo_error *error)
{
    return spectrum_start(out, kept_count(self), every_ms(self), SPECTRUM_CARDIAC_BAND,
                          ECG_SPECTRUM_PADDING, error);
}

static double dominant_Hz(const ecg *self, spectrum *powers, int channel)
{
    return spectrum_dominant_Hz(powers, ecg_recent(self, channel, powers->samples), 1,
                                flat_mV * self->plan.K_ms_per_mm2);
}

static void add_numbers(summary_map parent, const char *key, const double *values, int count)
{
    const summary_map list = summary_add_list(parent, key);
    for (int i = 0; i < count; i++)
        summary_number(list, NULL, values[i]);
}

static void summarise_channels(const ecg *self, spectrum *powers, summary_map out)
{
    const ecg_plan *plan = &self->plan;
    const summary_map leads = summary_add_map(out, "leads");
    const summary_map electrodes = summary_add_map(out, "electrodes");
    for (int i = 0; i < ecg_channel_count(plan); i++) {
        const bool is_lead = i < plan->lead_count;
        const summary_map entry =
            summary_add_map(is_lead ? leads : electrodes, ecg_channel_name(plan, i));
        if (!is_lead)
            add_numbers(entry, "position_mm", plan->points[i - plan->lead_count].mm, 3);
        summary_text(entry, "column", ecg_channel_column(plan, i).text);
        summary_number(entry, "min_mV", self->least_mV[i]);
        summary_number(entry, "max_mV", self->greatest_mV[i]);
        summary_number(entry, "dominant_frequency_Hz", dominant_Hz(self, powers, i));
    }
}

myo_status ecg_summarise(const ecg *self, summary_map out, myo_error *error)
{
    if (!self || self->samples == 0)
        return MYO_OK;
    spectrum powers;
    const myo_status status = start_spectrum(self, &powers, error);
    if (status == MYO_OK) {
        const summary_map map = summary_add_map(out, "ecg");
        summary_number(map, "every_ms", every_ms(self));
        summary_number(map, "K_ms_per_mm2", self->plan.K_ms_per_mm2);
        summary_number(map, "spectrum_from_ms", recent_ms(self, powers.samples));
        summarise_channels(self, &powers, map);
        ecg_map_summarise(&self->map, map);
    }
    spectrum_free(&powers);
    return status;
}

typedef struct {
    char text[ECG_MAX_NAME_LENGTH + 48];
} channel_title;

static channel_title title_of(const ecg *self, const char *before, int channel, const char *after)
{
    channel_title title;
    portable_snprintf(title.text, sizeof title.text, "%s%s %s%s", before,
                      channel < self->plan.lead_count ? (*before ? "lead" : "Lead")
                                                      : (*before ? "electrode" : "Electrode"),
                      ecg_channel_name(&self->plan, channel), after);
    return title;
}

static void add_signal(report *page, const report_figure *figure, const report_series *series)
{
    report_add_plot(page, &(report_plot){*figure, {"Time", "ms"}, {"Potential", "mV"}, series, 1});
}

static void add_paper(const ecg *self, report *page)
{
    const int64_t count =
        lesser(kept_count(self), (int64_t)fmin(paper_ms / every_ms(self), 1e9) + 1);
    ecg_paper paper = {.figure = {"ecg", self->plan.standard_count == STANDARD_LEADS
                                             ? "The 12 standard leads"
                                             : "The limb leads"},
                       .strip_count = self->plan.standard_count,
                       .samples = count,
                       .first_ms = recent_ms(self, count),
                       .every_ms = every_ms(self)};
    for (int i = 0; i < paper.strip_count; i++)
        paper.strips[i] = (ecg_strip){self->plan.leads[i].name, ecg_recent(self, i, count)};
    report_add_ecg_paper(page, &paper);
}

/* The channels that the study names itself. Returns how many it leaves out. */
static int add_own_channels(const ecg *self, double *values_mV, report *page)
{
    const ecg_plan *plan = &self->plan;
    const int64_t count = kept_count(self);
    bool is_shown[ECG_ELECTRODE_ROOM] = {false};
    for (int i = 0; i < plan->standard_count; i++)
        is_shown[plan->leads[i].plus] = true;
    int wanted = 0;
    for (int i = plan->standard_count; i < ecg_channel_count(plan); i++) {
        if ((i >= plan->lead_count && is_shown[i - plan->lead_count]) || ++wanted > MOST_PLOTS)
            continue;
        for (int64_t k = 0; k < count; k++)
            values_mV[k] = ecg_recent(self, i, count)[k];
        char name[ECG_MAX_NAME_LENGTH + 8];
        portable_snprintf(name, sizeof name, "ecg-%s", ecg_channel_name(plan, i));
        const channel_title title = title_of(self, "", i, "");
        add_signal(page, &(report_figure){name, title.text, .width = REPORT_HALF},
                   &(report_series){.count = count,
                                    .x_first = recent_ms(self, count),
                                    .x_step = every_ms(self),
                                    .y = values_mV});
    }
    return (int)greater(wanted - MOST_PLOTS, 0);
}

static void add_spectrum(const ecg *self, spectrum *powers, report *page)
{
    const int channel = ecg_rhythm_channel(&self->plan);
    const double Hz = dominant_Hz(self, powers, channel);
    if (isnan(Hz))
        return;
    double greatest = 0;
    for (int64_t k = 0; k < powers->bins; k++)
        greatest = fmax(greatest, powers->power[k]);
    for (int64_t k = 0; k < powers->bins; k++)
        powers->power[k] /= greatest;
    char label[32], caption[200];
    portable_snprintf(label, sizeof label, "%.1f Hz", Hz);
    portable_snprintf(caption, sizeof caption,
                      "From %g to %g ms. The mark is the dominant frequency: the highest peak "
                      "from %.3g to %.3g Hz. With sharp beats it can be a multiple of their rate.",
                      recent_ms(self, powers->samples), recent_ms(self, 1), powers->band.low_Hz,
                      powers->band.high_Hz);
    const channel_title title = title_of(self, "Spectrum of ", channel, "");
    const report_series curve = {
        .count = powers->bins, .x_step = powers->bin_Hz, .y = powers->power};
    const report_mark peak = {label, Hz, powers->power[llround(Hz / powers->bin_Hz)]};
    report_add_plot(page,
                    &(report_plot){{"ecg-spectrum", title.text, caption, REPORT_HALF},
                                   {"Frequency", "Hz", 0, fmin(powers->band.high_Hz, 10 + 5 * Hz)},
                                   {"Relative power"},
                                   &curve,
                                   1,
                                   &peak,
                                   1});
}

static void add_section(const ecg *self, spectrum *powers, double *values_mV, report *page)
{
    const ecg_plan *plan = &self->plan;
    report_section(page, "ECG");
    report_paragraph(page, "The pseudo-ECG: the potential that the tissue would make in an "
                           "unbounded, uniform conductor. A front that approaches an electrode "
                           "deflects it upwards. Every sample is in ecg.csv.");
    if (plan->standard_count > 0)
        add_paper(self, page);
    const int left_out = add_own_channels(self, values_mV, page);
    if (plan->standard_count > 0 || kept_count(self) < self->samples) {
        const channel_title title = title_of(self, "", ecg_rhythm_channel(plan), ", the whole run");
        add_signal(page, &(report_figure){"ecg-rhythm", title.text, .width = REPORT_HALF},
                   &(report_series){.count = self->whole.count,
                                    .x = self->whole.t_ms,
                                    .y = trace_history_curve(&self->whole, 0)});
    }
    add_spectrum(self, powers, page);
    if (left_out > 0)
        report_paragraph(page, "Leads and electrodes that are only in ecg.csv: %d.", left_out);
}

myo_status ecg_report(const ecg *self, report *page, myo_error *error)
{
    if (!self || self->samples < 2)
        return MYO_OK;
    spectrum powers;
    myo_status status = start_spectrum(self, &powers, error);
    double *values_mV = malloc(sizeof *values_mV * (size_t)kept_count(self));
    if (status == MYO_OK && !values_mV)
        status = FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        add_section(self, &powers, values_mV, page);
    free(values_mV);
    spectrum_free(&powers);
    return status == MYO_OK ? ecg_map_report(&self->map, page, error) : status;
}
