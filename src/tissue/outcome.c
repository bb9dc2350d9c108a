#include "tissue/outcome.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "measure/tips_file.h"
#include "measure/velocity.h"
#include "tissue/makeup.h"
#include "tissue/state.h"
#include "tissue/tissue_maps.h"
#include "tissue/tissue_results.h"

static const double cm_per_s_in_mm_per_ms = 100;

void outcome_sections(const solver *self, solver_sections *out)
{
    static const char *const names[PHASE_COUNT] = {"cells", "diffusion", "measurement", "exchange"};
    const tissue_state *run = (const tissue_state *)self;
    const cells *batch = run->plan.kinds[0].cells;
    double sampled_seconds = 0, shares[CELLS_MAX_SECTIONS] = {0};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        sampled_seconds += run->phase_seconds[phase];
    const double scale = sampled_seconds > 0 ? run->sweep_seconds / sampled_seconds : 0;
    for (int phase = 0; phase < (run_ranks(run) ? PHASE_COUNT : PHASE_EXCHANGE); phase++)
        solver_add_section(out, names[phase], NULL, scale * run->phase_seconds[phase]);
    if (run->plan.kind_count > 1)
        return;
    if (self->step > 0 && batch->section_count > 0)
        batch->model->section_shares(batch, shares);
    for (int i = 0; i < batch->section_count; i++)
        solver_add_section(out, batch->sections[i], names[PHASE_CELLS],
                           shares[i] * scale * run->phase_seconds[PHASE_CELLS]);
}

static bool was_stimulated(const void *context, int64_t node, double t_ms)
{
    const tissue_plan *plan = context;
    for (int i = 0; i < plan->stimuli.count; i++) {
        const stimulus *train = &plan->stimuli.list[i];
        if (stimulus_start_ms(train, &plan->time) <= t_ms &&
            stimulus_excites(train, &plan->tissue, node))
            return true;
    }
    return false;
}

static diffusion_tensor tensor_at(const void *context, int64_t node)
{
    return geometry_tensor_at(&((const tissue_plan *)context)->tissue, node);
}

static myo_status measure_tissue(const tissue_state *run, tissue_results *out, myo_error *error)
{
    const wave_record wave = {&run->plan.tissue.body, run->map.activation_ms, was_stimulated,
                              tensor_at, &run->plan};
    wave_speeds mm_per_ms;
    TRY(conduction_velocity(&wave, &mm_per_ms, error));
    out->conduction_velocity_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.overall;
    out->along_fibres_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.along_fibres;
    out->across_fibres_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.across_fibres;
    out->movie = run->sights.movie.count > 1 ? &run->sights.movie : NULL;
    out->tips = run->sights.tips.looks > 0 ? &run->sights.tips : NULL;
    out->ground = slice_ground(&run->sights.slice);
    for (int64_t i = 0; i < run->map.count; i++)
        if (run->map.activation_ms[i] > out->last_activation_ms || isnan(out->last_activation_ms))
            out->last_activation_ms = run->map.activation_ms[i];
    out->filmed = &run->sights.filmed;
    if (run->sights.frequency.Hz || run->sights.frequency.is_undersampled)
        out->frequency = run->sights.frequency;
    return MYO_OK;
}

/* All but the probes and the maps. `regions` has room for the study's. */
static myo_status gather(const tissue_state *run, region_results *regions, tissue_results *out,
                         myo_error *error)
{
    const tissue_plan *plan = &run->plan;
    *out = (tissue_results){.single_cell = plan->single_cell,
                            .grid = plan->tissue.body.grid,
                            .tissue = &plan->tissue,
                            .dt_ms = plan->time.dt_ms,
                            .time_ms = timeline_ms(&plan->time, run->head.step),
                            .kinds = plan->kinds,
                            .kind_count = plan->kind_count,
                            .regions = regions,
                            .region_count = plan->tissue.region_count,
                            .probe_count = plan->record.probe_count,
                            .nodes_activated = activation_map_activated(&run->map),
                            .last_activation_ms = NAN,
                            .frequency.median_Hz = NAN,
                            .conduction_velocity_cm_per_s = NAN,
                            .along_fibres_cm_per_s = NAN,
                            .across_fibres_cm_per_s = NAN,
                            .myocytes_per_node = 1};
    for (int i = 0; i < plan->kind_count; i++) {
        const cells *batch = plan->kinds[i].cells;
        out->muscle_nodes += plan->kinds[i].node_count;
        if (out->dyads_per_cell > 0 || cells_dyads(batch) == 0)
            continue;
        out->dyads_per_cell = cells_dyads(batch);
        if (!plan->single_cell)
            out->myocytes_per_node = makeup_myocytes_per_node(&out->grid, batch);
    }
    makeup_measure_regions(plan, &run->map, regions);
    return out->single_cell ? MYO_OK : measure_tissue(run, out, error);
}

static myo_status gather_probe(const tissue_state *run, int index, probe_results *out,
                               myo_error *error)
{
    const probe *from = &run->probes[index];
    *out = (probe_results){.name = from->plan->name,
                           .node = from->plan->node,
                           .activation_ms = run->map.activation_ms[from->plan->index],
                           .traces = &from->traces,
                           .scan = from->scan.values ? &from->scan : NULL,
                           .cells = from->kind->cells,
                           .colour =
                               run->plan.record.probe_count <= REPORT_MAX_SERIES ? index + 1 : 0};
    return beats_list(&from->beats, &out->beats, &out->beat_count, error);
}

static void summarise_beat(const beat *one, const cells *batch, summary_map out)
{
    summary_number(out, "start_ms", one->start_ms);
    summary_boolean(out, "stimulated", one->stimulated);
    summary_boolean(out, "fired", one->fired);
    summary_number(out, "V_rest_mV", one->V_rest_mV);
    summary_number(out, "V_peak_mV", one->V_peak_mV);
    summary_number(out, "t_up_ms", one->t_up_ms);
    summary_number(out, "APD50_ms", one->APD50_ms);
    summary_number(out, "APD90_ms", one->APD90_ms);
    summary_number(out, "dVdt_max_V_per_s", one->dVdt_max_V_per_s);
    summary_number(out, "cycle_length_ms", one->cycle_length_ms);
    for (int i = 0; i < batch->measure_count; i++)
        summary_number(out, batch->measures[i].key, one->measures[i]);
}

static myo_status summarise_probe(const tissue_state *run, int index, summary_map probes,
                                  myo_error *error)
{
    probe_results found;
    TRY(gather_probe(run, index, &found, error));
    const summary_map out = summary_add_map(probes, found.name);
    const summary_map node = summary_add_list(out, "node");
    for (int axis = 0; axis < 3; axis++)
        summary_integer(node, NULL, found.node.at[axis]);
    if (run->plan.kind_count > 1)
        summary_text(out, "model", found.cells->model->name);
    summary_number(out, "activation_ms", found.activation_ms);
    const summary_map beats = summary_add_list(out, "beats");
    for (int64_t i = 0; i < found.beat_count; i++)
        summarise_beat(&found.beats[i], found.cells, summary_add_map(beats, NULL));
    return MYO_OK;
}

static void summarise_tips(const tip_tracker *tracker, summary_map out)
{
    const tip_totals totals = tips_totals(tracker);
    summary_integer(out, "at_end", totals.at_end);
    summary_integer(out, "greatest", totals.greatest);
    summary_number(out, "mean", totals.mean);
    summary_integer(out, "paths", totals.paths);
    summary_number(out, "longest_life_ms", totals.longest_life_ms);
}

static void summarise_triggers(const tissue_plan *plan, summary_map out)
{
    bool has_list = false;
    for (int i = 0; i < plan->stimuli.count; i++) {
        const stimulus *train = &plan->stimuli.list[i];
        if (!train->trigger.key)
            continue;
        if (!has_list)
            out = summary_add_list(out, "triggered_ms");
        has_list = true;
        summary_number(out, NULL, stimulus_start_ms(train, &plan->time));
    }
}

static double dyad_steps(const tissue_results *results)
{
    double steps = 0;
    for (int i = 0; i < results->kind_count; i++) {
        const cell_kind *kind = &results->kinds[i];
        steps += (double)kind->node_count * (double)cells_dyads(kind->cells) *
                 round(results->time_ms / kind->dt_ms);
    }
    return steps;
}

myo_status outcome_summarise(const solver *self, double stepping_seconds, summary_map out,
                             myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    region_results regions[REGIONS_MAX];
    tissue_results results;
    TRY(gather(run, regions, &results, error));
    const int64_t dyads = results.dyads_per_cell;
    const double node_rate = (double)results.muscle_nodes * (double)self->step / stepping_seconds;
    makeup_summarise_model(&results, out);
    summary_integer(out, "nodes", results.muscle_nodes);
    summary_integer(out, "nodes_activated", results.nodes_activated);
    if (dyads > 0)
        summary_number(out, "myocytes_per_node", results.myocytes_per_node);
    summary_number(out, "conduction_velocity_cm_per_s", results.conduction_velocity_cm_per_s);
    if (!results.single_cell) {
        summary_number(out, "velocity_along_fibres_cm_per_s", results.along_fibres_cm_per_s);
        summary_number(out, "velocity_across_fibres_cm_per_s", results.across_fibres_cm_per_s);
        summary_number(out, "last_activation_ms", results.last_activation_ms);
        summary_number(out, "dominant_frequency_Hz", results.frequency.median_Hz);
        makeup_summarise(&results, out);
    }
    summarise_triggers(&run->plan, out);
    TRY(ecg_summarise(run->plan.ecg, out, error));
    if (results.tips)
        summarise_tips(results.tips, summary_add_map(out, "tips"));
    summary_number(out, "node_steps_per_second", node_rate);
    if (dyads > 0) {
        summary_integer(out, "dyads_per_cell", dyads);
        summary_number(out, "dyad_steps_per_second", dyad_steps(&results) / stepping_seconds);
    }
    const summary_map probes = summary_add_map(out, "probes");
    for (int i = 0; i < results.probe_count; i++)
        TRY(summarise_probe(run, i, probes, error));
    return MYO_OK;
}

myo_status outcome_write_maps(solver *self, const char *folder, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    if (run->plan.single_cell)
        return MYO_OK;
    TRY(sights_analyse(&run->sights, &run->map, error));
    TRY(tissue_maps_write_activation(&run->plan.tissue, &run->map, folder, error));
    if (run->sights.tips.looks == 0)
        return MYO_OK;
    file_path path;
    TRY(file_path_printf(&path, error, "%s/tips.csv", folder));
    return tips_write(&run->sights.tips, path.text, error);
}

static myo_status fill_report(const tissue_state *run, probe_results *probes, float *times_ms,
                              report *page, myo_error *error)
{
    region_results regions[REGIONS_MAX];
    tissue_results results;
    TRY(gather(run, regions, &results, error));
    float *activation_ms = times_ms, *repolarisation_ms = times_ms + run->map.count;
    for (int i = 0; i < results.probe_count; i++)
        TRY(gather_probe(run, i, &probes[i], error));
    for (int64_t i = 0; i < run->map.count; i++) {
        activation_ms[i] = (float)run->map.activation_ms[i];
        repolarisation_ms[i] = (float)activation_map_repolarisation_ms(&run->map, i);
    }
    results.probes = probes;
    results.activation_ms = activation_ms;
    results.repolarisation_ms = repolarisation_ms;
    results.levels = run->map.levels;
    results.ecg = run->plan.ecg;
    results.APD_ms = run->map.APD_ms;
    return tissue_report(&results, page, error);
}

myo_status outcome_report(const solver *self, report *page, myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    probe_results *probes = calloc((size_t)run->plan.record.probe_count + 1, sizeof *probes);
    float *times_ms = malloc(2 * sizeof(float) * (size_t)run->map.count);
    const myo_status status = probes && times_ms ? fill_report(run, probes, times_ms, page, error)
                                                 : FAIL_NO_MEMORY(error);
    free(probes);
    free(times_ms);
    return status;
}
