#include "fdtd/spectra.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "measure/spectrum.h"

enum { PADDING = 4, LEAST_CELLS_PER_WAVE = 4 };

static const double faintest_dB = -50;

/* Of `volt_amperes`. In a box without loss, rounding leaves up to a tenth of this. */
static const double least_real_share = 2e-6;

double complex spectra_of_waveform(const fdtd_plan *plan, double Hz, int64_t steps)
{
    double complex sum = 0;
    for (int64_t step = 0;
         step < steps && (double)step * plan->dt_s < 2 * waveform_end_s(&plan->wave); step++) {
        const double seconds = ((double)step + 0.5) * plan->dt_s;
        sum += waveform_at(&plan->wave, seconds) * turn_at(Hz, seconds);
    }
    return sum;
}

double complex spectra_phasor(const sample_record *record, int slot, double Hz,
                              double complex waveform_sum)
{
    const fdtd_plan *plan = record->plan;
    const bool is_magnetic =
        slot < YEE_COMPONENTS * plan->probe_count && slot % YEE_COMPONENTS >= YEE_H;
    const double complex turn = turn_at(Hz, plan->dt_s);
    double complex sum = 0;
    for (int64_t step = record->steps - 1; step >= 0; step--)
        sum = sum * turn + record->values[step * plan->slot_count + slot];
    return sum * turn_at(Hz, (is_magnetic ? 0.5 : 1) * plan->dt_s) / waveform_sum;
}

/* The field that a current meets is the mean of those half a step before and after it. */
source_load spectra_load(const sample_record *record, const edge_source *source, double Hz,
                         double complex waveform_sum)
{
    const fdtd_plan *plan = record->plan;
    const double complex driven = source->amplitude * turn_at(Hz, source->delay_s);
    double complex volts = 0;
    for (int edge = 0; edge < source->edges; edge++)
        volts -= spectra_phasor(record, source->first_slot + edge, Hz, waveform_sum) *
                 plan->box.side_m[source->axis] * cos(TWO_PI * Hz * plan->dt_s / 2);
    return (source_load){volts, source->ohms > 0 ? (driven - volts) / source->ohms : driven};
}

/* The sums over all sources but the loads. The second is with the current of a short circuit. */
typedef struct {
    double watts, volt_amperes;
} delivery;

static delivery delivered(const sample_record *record, double Hz, double complex waveform_sum)
{
    const fdtd_plan *plan = record->plan;
    delivery sum = {0};
    for (const edge_source *each = plan->sources; each < plan->sources + plan->source_count;
         each++) {
        if (each->amplitude == 0)
            continue;
        const source_load load = spectra_load(record, each, Hz, waveform_sum);
        sum.watts += load_watts(load);
        sum.volt_amperes +=
            cabs(load.volts) * fabs(each->amplitude) / (each->ohms > 0 ? each->ohms : 1) / 2;
    }
    return sum;
}

double spectra_source_watts(const sample_record *record, double Hz, double complex waveform_sum)
{
    return delivered(record, Hz, waveform_sum).watts;
}

double spectra_scale(const sample_record *record, double Hz)
{
    const fdtd_plan *plan = record->plan;
    if (plan->watts == 0)
        return 1;
    const delivery sum = delivered(record, Hz, spectra_of_waveform(plan, Hz, record->steps));
    return sum.watts > least_real_share * sum.volt_amperes ? sqrt(plan->watts / sum.watts) : NAN;
}

double ringing_bytes(const fdtd_plan *plan)
{
    return plan->probe_count > 0 ? 1.25 * spectrum_bytes(plan->steps, PADDING) : 0;
}

/* A side lobe always has a higher neighbour within the width of the window's main one. */
static void list_peaks(ringing *self, int64_t reach)
{
    const double *dB = self->dB;
    for (int64_t k = reach; k + 1 < self->bins && self->count < MOST_RESONANCES; k++) {
        bool is_peak = dB[k] > faintest_dB;
        for (int64_t i = k - reach; is_peak && i < lesser(k + reach, self->bins); i++)
            is_peak = i < k ? dB[i] < dB[k] : dB[i] <= dB[k];
        if (!is_peak)
            continue;
        const double before = dB[k - 1] - dB[k], after = dB[k + 1] - dB[k];
        self->Hz[self->count] =
            ((double)k + (before - after) / (2 * (before + after))) * self->bin_Hz;
        self->peak_dB[self->count++] = dB[k];
    }
}

static void add_powers(const sample_record *record, spectrum *each, float *signal, ringing *out)
{
    const fdtd_plan *plan = record->plan;
    const double *values = record->values + (record->steps - each->samples) * plan->slot_count;
    double greatest = 0;
    for (int i = 0; i < 3 * plan->probe_count; i++) {
        for (int64_t step = 0; step < each->samples; step++)
            signal[step] =
                (float)values[step * plan->slot_count + (i / 3 * YEE_COMPONENTS + i % 3)];
        (void)spectrum_dominant_Hz(each, signal, 1, 0);
        for (int64_t k = 0; k < out->bins; k++)
            greatest = fmax(greatest, out->dB[k] += each->power[k]);
    }
    for (int64_t k = 0; k < out->bins; k++)
        out->dB[k] = greatest > 0 ? 10 * log10(fmax(out->dB[k] / greatest, 1e-30)) : -300;
}

myo_status ringing_find(const sample_record *record, ringing *out, myo_error *error)
{
    const fdtd_plan *plan = record->plan;
    const int64_t count = greater(
        1, record->steps - (int64_t)fmin(fdtd_quiet_s(plan) / plan->dt_s, (double)record->steps));
    const double *side_m = plan->box.side_m,
                 resolved_Hz = LIGHT_M_PER_S /
                               (LEAST_CELLS_PER_WAVE * fmax(side_m[0], fmax(side_m[1], side_m[2])));
    const double top_Hz =
        fdtd_is_driven(plan) ? fmin(resolved_Hz, waveform_top_Hz(&plan->wave)) : resolved_Hz;
    spectrum each = {0};
    float *signal = calloc((size_t)count, sizeof *signal);
    myo_status status =
        spectrum_start(&each, count, 1000 * plan->dt_s, (spectrum_band){0, top_Hz}, PADDING, error);
    *out = (ringing){calloc((size_t)each.bins + 1, sizeof(double)),
                     lesser(each.bins, (int64_t)(top_Hz / each.bin_Hz) + 1), each.bin_Hz};
    if (status == MYO_OK && (!signal || !out->dB))
        status = FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        add_powers(record, &each, signal, out);
        list_peaks(out, groups_of(4 * (each.bins - 1), count));
    }
    spectrum_free(&each);
    free(signal);
    return status;
}
