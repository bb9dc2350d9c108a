/* The report of a run of fields. */
#include <stdlib.h>

#include "base/bounds.h"
#include "fdtd/state.h"

enum { MOST_PROBES_DRAWN = 4, MOST_ROWS = 12, SWEEP_POINTS = 200 };

typedef enum { OF_PRESENT_FIELD, OF_STEADY_FIELD, OF_SAR } slice_kind;

/* The colours of a map reach so many powers of ten below its greatest value. */
static const float decades_shown = 3;

static report_axis length_axis(const yee_box *box, int axis)
{
    return (report_axis){(const char *[]){"x", "y", "z"}[axis], "mm", 0,
                         1000 * (double)box->size[axis] * box->side_m[axis]};
}

/* Each rank leaves the present field of the others' planes at 0. */
static float value_at(const fdtd_state *run, slice_kind kind, const int64_t cell[3])
{
    const int64_t *size = run->plan.box.size,
                  index = cell[0] + size[0] * (cell[1] + size[1] * cell[2]);
    if (kind == OF_PRESENT_FIELD)
        return range_holds(run->fields.own, cell[2]) ? (float)fields_strength_at(&run->fields, cell)
                                                     : 0;
    return (kind == OF_SAR ? run->absorbed->W_per_kg : run->absorbed->V_per_m)[index];
}

static void take_logarithms(float *values, int64_t count)
{
    float greatest = 1e-30f;
    for (int64_t i = 0; i < count; i++)
        greatest = values[i] > greatest ? values[i] : greatest;
    for (int64_t i = 0; i < count; i++)
        values[i] =
            isnan(values[i]) ? NAN : fmaxf(log10f(values[i]), log10f(greatest) - decades_shown);
}

static myo_status add_slice(const fdtd_state *run, slice_kind kind, int normal,
                            const int64_t through[3], report *page, myo_error *error)
{
    static const report_axis colours[] = {[OF_PRESENT_FIELD] = {"|E|", "V/m"},
                                          [OF_STEADY_FIELD] = {"log₁₀ (|E| / (V/m))"},
                                          [OF_SAR] = {"log₁₀ (SAR / (W/kg))"}};
    const yee_box *box = &run->plan.box;
    const int across = normal == 0 ? 1 : 0, up = normal == 2 ? 1 : 2;
    const int64_t width = box->size[across], count = width * box->size[up];
    float *values = calloc((size_t)count + 1, sizeof *values + 1);
    if (!values)
        return FAIL_NO_MEMORY(error);
    uint8_t *zones = (uint8_t *)(values + count + 1);
    for (int64_t i = 0, cell[3] = {through[0], through[1], through[2]}; i < count; i++) {
        cell[across] = i % width;
        cell[up] = i / width;
        values[i] = value_at(run, kind, cell);
        zones[i] = objects_at(&run->plan.objects, cell);
    }
    const myo_status status =
        kind == OF_PRESENT_FIELD
            ? ranks_fill_in(run->fields.ranks, values, sizeof *values * (size_t)(count + 1), error)
            : MYO_OK;
    if (kind != OF_PRESENT_FIELD)
        take_logarithms(values, count);
    char name[32], title[80];
    portable_snprintf(name, sizeof name, "%s-%c", kind == OF_SAR ? "sar" : "field", "xyz"[normal]);
    portable_snprintf(title, sizeof title, "%s at %c = %g mm", kind == OF_SAR ? "SAR" : "Field",
                      "xyz"[normal],
                      1000 * ((double)through[normal] + 0.5) * box -> side_m[normal]);
    report_add_image(page,
                     &(report_image){{name, title, NULL, REPORT_HALF},
                                     length_axis(box, across),
                                     length_axis(box, up),
                                     colours[kind],
                                     values,
                                     {width, box->size[up]},
                                     {1, width},
                                     kind == OF_SAR ? REPORT_BLACK_TO_FIRE : REPORT_BLUE_TO_YELLOW,
                                     .to_scale = true,
                                     .missing = "no body",
                                     .ground = {NULL, zones, {width, box->size[up]}}});
    free(values);
    return status;
}

/* Through the middle of the last anatomy, or else through the greatest SAR, or else through the
 * box. */
static myo_status add_slices(const fdtd_state *run, report *page, myo_error *error)
{
    const fdtd_plan *plan = &run->plan;
    const bool is_steady = plan->frequency_count > 0,
               has_body = is_steady && !isnan(run->absorbed->peak.W_per_kg);
    int64_t through[3];
    for (int axis = 0; axis < 3; axis++) {
        through[axis] = has_body ? run->absorbed->peak.cell[axis] : plan->box.size[axis] / 2;
        for (const field_object *each = plan->objects.list;
             each < plan->objects.list + plan->objects.count; each++)
            through[axis] = each->node_media
                                ? (each->bounds[axis].begin + each->bounds[axis].end) / 2
                                : through[axis];
    }
    if (is_steady)
        report_section(page, "The steady field at %g MHz", plan->Hz[0] / 1e6);
    else
        report_section(page, "The field at %.4g ns", 1e9 * plan->dt_s * (double)run->head.step);
    if (plan->walls[0] == WALL_ABSORBING || plan->walls[1] == WALL_ABSORBING ||
        plan->walls[2] == WALL_ABSORBING)
        report_paragraph(
            page,
            "The outermost %lld cells absorb. Their field is not physical, and counts in no "
            "result.%s",
            (long long)plan->layer_cells,
            plan->incident.V_per_m != 0 ? " The next two hold only the scattered field." : "");
    for (int normal = 2; normal >= 0; normal--) {
        TRY(add_slice(run, is_steady ? OF_STEADY_FIELD : OF_PRESENT_FIELD, normal, through, page,
                      error));
        if (has_body)
            TRY(add_slice(run, OF_SAR, normal, through, page, error));
    }
    return MYO_OK;
}

static void add_uptake(const fdtd_state *run, report *page)
{
    static const report_column columns[] = {{"Material", .is_text = true},
                                            {"Permittivity"},
                                            {"Conductivity", "S/m"},
                                            {"Mass", "kg"},
                                            {"Absorbed", "W"},
                                            {"Mean SAR", "W/kg"},
                                            {"Peak SAR", "W/kg"}};
    const fdtd_plan *plan = &run->plan;
    const absorption *found = run->absorbed;
    if (plan->source_count > 0 && isfinite(found->source_watts))
        report_fact(page, "From the sources", "W", "%.3g", found->source_watts);
    if (!(found->absorbed_watts > 0))
        return;
    report_fact(page, "Absorbed", "W", "%.3g", found->absorbed_watts);
    for (int i = 0; i < SAR_MASSES; i++)
        if (!isnan(found->averaged[i].W_per_kg))
            report_fact(page, i == 0 ? "Peak SAR over 1 g" : "Over 10 g", "W/kg", "%.3g",
                        found->averaged[i].W_per_kg);
    report_section(page, "Absorption at %g MHz", plan->Hz[0] / 1e6);
    report_table(page, columns, COUNT_OF(columns));
    for (int i = MEDIUM_METAL + 1; i < plan->media.count; i++) {
        const medium *own = &plan->media.list[i];
        const medium_uptake *uptake = &found->by_medium[i];
        const double values[] = {own->permittivity,
                                 own->S_per_m,
                                 uptake->kg > 0 ? uptake->kg : NAN,
                                 uptake->watts,
                                 uptake->watts / uptake->kg,
                                 uptake->kg > 0 ? uptake->peak_W_per_kg : NAN};
        if (uptake->cell_count > 0)
            report_cell(page, "%s", own->name);
        for (int k = 0; uptake->cell_count > 0 && k < COUNT_OF(values); k++)
            report_cell(page, isfinite(values[k]) ? "%.4g" : "–", values[k]);
    }
    report_paragraph(page,
                     "These are for steady sines %s. They are for research, and are no test of "
                     "compliance with any standard.",
                     plan->watts > 0 ? "of the study's power" : "of the sources' amplitudes");
}

static myo_status add_resonances(const fdtd_state *run, report *page, myo_error *error)
{
    const sample_record record = fdtd_samples(run);
    ringing found = {0};
    const myo_status status = ringing_find(&record, &found, error);
    if (status == MYO_OK && found.count > 0) {
        const int rows = (int)lesser(found.count, MOST_ROWS);
        const int64_t bins = lesser(found.bins, (int64_t)(1.2 * found.Hz[rows - 1] / found.bin_Hz));
        report_mark marks[MOST_ROWS];
        for (int i = 0; i < rows; i++)
            marks[i] = (report_mark){NULL, found.Hz[i] / 1e6, found.peak_dB[i]};
        for (int64_t i = 0; i < bins; i++)
            found.dB[i] = fmax(found.dB[i], -100);
        report_fact(page, "Lowest resonance", "MHz", "%.6g", found.Hz[0] / 1e6);
        report_section(page, "Resonances");
        report_add_plot(
            page, &(report_plot){
                      {"spectrum", "The spectrum of E at the probes", NULL, REPORT_FULL},
                      {"Frequency", "MHz"},
                      {"Power", "dB"},
                      &(report_series){NULL, bins, .x_step = found.bin_Hz / 1e6, .y = found.dB},
                      1,
                      marks,
                      rows});
        report_table(
            page, (const report_column[]){{"Resonance"}, {"Frequency", "MHz"}, {"Power", "dB"}}, 3);
        for (int i = 0; i < rows; i++) {
            report_cell(page, "%d", i + 1);
            report_number_cell(page, found.Hz[i] / 1e6, report_decimals(found.Hz[0] / 1e6, 6));
            report_number_cell(page, found.peak_dB[i], 1);
        }
    }
    free(found.dB);
    return status;
}

/* Over the band in which the waveform has a twentieth of its strength. */
static void add_reflections(const fdtd_state *run, report *page)
{
    const fdtd_plan *plan = &run->plan;
    const sample_record record = fdtd_samples(run);
    const double step_Hz = waveform_top_Hz(&plan->wave) / SWEEP_POINTS;
    double dB[REPORT_MAX_SERIES][SWEEP_POINTS];
    char names[REPORT_MAX_SERIES][24];
    report_series lines[REPORT_MAX_SERIES];
    int count = 0;
    for (const edge_source *each = plan->sources;
         each < plan->sources + plan->source_count && count < REPORT_MAX_SERIES; each++) {
        if (each->ohms == 0 || each->amplitude == 0 || plan->wave.shape == WAVE_SINE)
            continue;
        for (int i = 0; i < SWEEP_POINTS; i++) {
            const double Hz = (i + 1) * step_Hz;
            dB[count][i] =
                waveform_strength(&plan->wave, Hz) < 0.05
                    ? NAN
                    : load_reflection_dB(spectra_load(&record, each, Hz,
                                                      spectra_of_waveform(plan, Hz, record.steps)),
                                         each->ohms);
        }
        portable_snprintf(names[count], sizeof names[count], "Source %d",
                          (int)(each - plan->sources));
        lines[count] = (report_series){names[count], SWEEP_POINTS, .x_first = step_Hz / 1e6,
                                       step_Hz / 1e6, dB[count]};
        count++;
    }
    if (count == 0)
        return;
    report_section(page, "Ports");
    report_add_plot(
        page, &(report_plot){{"reflection", "Reflection",
                              "Tissues keep the constants of one frequency over the whole band.",
                              REPORT_FULL},
                             {"Frequency", "MHz"},
                             {"Reflection", "dB"},
                             lines,
                             count});
}

static void add_traces(const fdtd_state *run, report *page)
{
    const fdtd_plan *plan = &run->plan;
    const double ns = 1e9 * plan->dt_s;
    report_section(page, "Over time");
    for (int i = 0; i < lesser(plan->probe_count, MOST_PROBES_DRAWN); i++) {
        report_series lines[3];
        for (int axis = 0; axis < 3; axis++)
            lines[axis] = (report_series){
                (const char *[]){"x", "y", "z"}[axis],      run->head.step,  .x_first = ns, ns,
                run->samples + (i * YEE_COMPONENTS + axis), plan->slot_count};
        char name[16 + SOLVER_MAX_NAME_LENGTH];
        portable_snprintf(name, sizeof name, "E at %s", plan->probes[i].name);
        report_add_plot(
            page, &(report_plot){
                      {name, name, NULL, REPORT_FULL}, {"Time", "ns"}, {"E", "V/m"}, lines, 3});
    }
    double greatest = 0;
    for (int64_t i = 0; i < fdtd_energy_count(run); i++)
        greatest = fmax(greatest, run->energies[i]);
    if (fdtd_energy_count(run) > 2)
        report_add_plot(page,
                        &(report_plot){{"energy", "The energy in the box", NULL, REPORT_FULL},
                                       {"Time", "ns"},
                                       {"Energy", "J", 0, 1.05 * greatest},
                                       &(report_series){NULL, fdtd_energy_count(run),
                                                        .x_step = ns * (double)plan->energy_every,
                                                        .y = run->energies},
                                       1});
}

myo_status fdtd_report(const solver *self, report *page, myo_error *error)
{
    fdtd_state *run = (fdtd_state *)self;
    TRY(fdtd_find_absorption(run, error));
    report_fact(page, "Cells", NULL, "%s",
                number_grouped((int64_t)box_cell_count(&run->plan.box)).text);
    if (run->plan.frequency_count > 0)
        add_uptake(run, page);
    if (fdtd_rings(run))
        TRY(add_resonances(run, page, error));
    TRY(add_slices(run, page, error));
    add_reflections(run, page);
    add_traces(run, page);
    return MYO_OK;
}
