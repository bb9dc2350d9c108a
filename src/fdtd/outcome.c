/* The summary of a run. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "fdtd/state.h"

const char *const fdtd_component_columns[YEE_COMPONENTS + 1] = {
    "Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m", "Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"};

myo_status fdtd_find_absorption(fdtd_state *run, myo_error *error)
{
    if (run->absorbed_step == run->head.step)
        return MYO_OK;
    const sample_record record = fdtd_samples(run);

    /* After a device has failed, what was last fetched stands. */
    (void)yee_mirror_fetch(run->mirror, true, NULL);
    for (int i = 0; i < run->plan.frequency_count; i++)
        TRY(ranks_agree(
            run->fields.ranks,
            absorption_find(&run->fields, &record, i, run->head.threads, &run->absorbed[i], error),
            error));
    run->absorbed_step = run->head.step;
    return MYO_OK;
}

myo_status fdtd_read_probe(const solver *self, const char *name, const char *column, double *value,
                           myo_error *error)
{
    const fdtd_state *run = (const fdtd_state *)self;
    const fdtd_plan *plan = &run->plan;
    int index = 0, component = 0;
    while (index < plan->probe_count && strcmp(name, plan->probes[index].name) != 0)
        index++;
    while (component < YEE_COMPONENTS && strcmp(column, fdtd_component_columns[component]) != 0)
        component++;
    if (index == plan->probe_count)
        return FAIL(error, MYO_BAD_INPUT, "the study has no probe %.80s", name);
    if (component == YEE_COMPONENTS)
        return FAIL(error, MYO_BAD_INPUT, "the traces have no column %.80s; the nearest is %s",
                    column, nearest_among(column, fdtd_component_columns).name);
    const int64_t *node = plan->probes[index].node;
    if (self->step > 0)
        *value = run->samples[(self->step - 1) * plan->slot_count +
                              (index * YEE_COMPONENTS + component)];
    else
        *value = range_holds(run->fields.own, node[2])
                     ? real_at(&run->fields, run->fields.values,
                               fields_place(&run->fields, node, component))
                     : 0;
    return self->step > 0 ? MYO_OK : ranks_fill_in(run->fields.ranks, value, sizeof *value, error);
}

static void add_complex(summary_map out, const char *key, double complex value)
{
    const summary_map parts = summary_add_list(out, key);
    summary_number(parts, NULL, creal(value));
    summary_number(parts, NULL, cimag(value));
}

static void add_peak(const fdtd_plan *plan, const char *key, const sar_peak *peak, summary_map out)
{
    const summary_map entry = summary_add_map(out, key), at = summary_add_list(entry, "at_mm");
    summary_number(entry, "W_per_kg", peak->W_per_kg);
    for (int axis = 0; !isnan(peak->W_per_kg) && axis < 3; axis++)
        summary_number(at, NULL, 1000 * ((double)peak->cell[axis] + 0.5) * plan->box.side_m[axis]);
}

static void summarise_body(const fdtd_plan *plan, const absorption *found, summary_map out)
{
    const summary_map list = summary_add_map(out, "materials");
    double kg = 0, watts = 0;
    for (int i = MEDIUM_METAL + 1; i < plan->media.count; i++) {
        const medium_uptake *uptake = &found->by_medium[i];
        if (uptake->cell_count == 0)
            continue;
        const summary_map entry = summary_add_map(list, plan->media.list[i].name);
        summary_integer(entry, "cells", uptake->cell_count);
        summary_number(entry, "mass_kg", uptake->kg > 0 ? uptake->kg : NAN);
        summary_number(entry, "absorbed_W", uptake->watts);
        summary_number(entry, "mean_SAR_W_per_kg", uptake->watts / uptake->kg);
        summary_number(entry, "peak_SAR_W_per_kg", uptake->kg > 0 ? uptake->peak_W_per_kg : NAN);
        kg += uptake->kg;
        watts += uptake->kg > 0 ? uptake->watts : 0;
    }
    summary_number(out, "mean_SAR_W_per_kg", watts / kg);
    add_peak(plan, "peak_SAR", &found->peak, out);
    add_peak(plan, "peak_SAR_1g", &found->averaged[0], out);
    add_peak(plan, "peak_SAR_10g", &found->averaged[1], out);
}

static void summarise_frequency(const fdtd_state *run, int index, summary_map out)
{
    const fdtd_plan *plan = &run->plan;
    const absorption *found = &run->absorbed[index];
    const sample_record record = fdtd_samples(run);
    const double Hz = plan->Hz[index];
    summary_number(out, "frequency_MHz", Hz / 1e6);
    summary_number(out, "scale", found->scale);
    summary_number(out, "source_power_W", found->source_watts);
    summary_number(out, "absorbed_W", found->absorbed_watts);
    summarise_body(plan, found, out);
    const summary_map sources = summary_add_list(out, "sources"),
                      probes = summary_add_map(out, "probes");
    for (const edge_source *each = plan->sources; each < plan->sources + plan->source_count;
         each++) {
        const source_load load = spectra_load(&record, each, Hz, found->waveform_sum);
        const summary_map entry = summary_add_map(sources, NULL);
        add_complex(entry, "voltage_V", found->scale * load.volts);
        add_complex(entry, "current_A", found->scale * load.amperes);
        add_complex(entry, "impedance_ohm", load.volts / load.amperes);
        summary_number(entry, "power_W", found->scale * found->scale * load_watts(load));
        summary_number(entry, "reflection_dB",
                       each->ohms > 0 && each->amplitude != 0 ? load_reflection_dB(load, each->ohms)
                                                              : NAN);
    }
    for (int i = 0; i < plan->probe_count; i++) {
        const summary_map entry = summary_add_map(probes, plan->probes[i].name);
        for (int k = 0; k < YEE_COMPONENTS; k++)
            add_complex(entry, fdtd_component_columns[k],
                        found->scale * spectra_phasor(&record, i * YEE_COMPONENTS + k, Hz,
                                                      found->waveform_sum));
    }
}

static void summarise_box(const fdtd_plan *plan, summary_map out)
{
    const summary_map size = summary_add_list(out, "cells"),
                      used = summary_add_map(out, "materials");
    for (int axis = 0; axis < 3; axis++)
        summary_integer(size, NULL, plan->box.size[axis]);
    for (const medium *each = plan->media.list + MEDIUM_METAL + 1;
         each < plan->media.list + plan->media.count; each++) {
        if (!each->is_used)
            continue;
        const summary_map entry = summary_add_map(used, each->name);
        summary_number(entry, "permittivity", each->permittivity);
        summary_number(entry, "conductivity_S_per_m", each->S_per_m);
        summary_number(entry, "density_kg_per_m3", each->kg_per_m3 > 0 ? each->kg_per_m3 : NAN);
    }
}

myo_status fdtd_summarise(const solver *self, double stepping_seconds, summary_map out,
                          myo_error *error)
{
    fdtd_state *run = (fdtd_state *)self;
    const fdtd_plan *plan = &run->plan;
    const sample_record record = fdtd_samples(run);
    TRY(fdtd_find_absorption(run, error));
    summarise_box(plan, out);
    summary_number(out, "dt_ps", 1e12 * plan->dt_s);
    summary_number(out, "time_ns", 1e9 * plan->dt_s * (double)self->step);
    summary_number(out, "cell_steps_per_second",
                   box_cell_count(&plan->box) * (double)self->step / stepping_seconds);
    summary_number(out, "energy_left", fdtd_energy_left(run));
    const summary_map frequencies = summary_add_list(out, "frequencies"),
                      resonances = summary_add_list(out, "resonances_MHz");
    for (int i = 0; i < plan->frequency_count; i++)
        summarise_frequency(run, i, summary_add_map(frequencies, NULL));
    ringing found = {0};
    const myo_status status = fdtd_rings(run) ? ringing_find(&record, &found, error) : MYO_OK;
    for (int i = 0; i < found.count; i++)
        summary_number(resonances, NULL, found.Hz[i] / 1e6);
    free(found.dB);
    return status;
}
