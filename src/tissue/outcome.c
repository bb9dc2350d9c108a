#include "tissue/outcome.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "measure/tips_file.h"
#include "measure/velocity.h"
#include "tissue/state.h"
#include "tissue/tissue_results.h"

/* A front moves at about sqrt(D / tau), and no membrane answers faster than this. */
static const double shortest_tau_ms = 0.01;
static const double cm_per_s_in_mm_per_ms = 100;

void outcome_sections(const solver *self, solver_sections *out)
{
    static const char *const names[PHASE_COUNT] = {"cells", "diffusion", "measurement"};
    const tissue_state *run = (const tissue_state *)self;
    const cells *batch = run->plan.cells;
    double sampled_seconds = 0, shares[CELLS_MAX_SECTIONS] = {0};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        sampled_seconds += run->phase_seconds[phase];
    const double scale = sampled_seconds > 0 ? run->sweep_seconds / sampled_seconds : 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        solver_add_section(out, names[phase], NULL, scale * run->phase_seconds[phase]);
    if (self->step > 0 && batch->section_count > 0)
        batch->model->section_shares(batch, shares);
    for (int i = 0; i < batch->section_count; i++)
        solver_add_section(out, batch->sections[i], names[PHASE_CELLS],
                           shares[i] * scale * run->phase_seconds[PHASE_CELLS]);
}

static bool was_stimulated(const void *context, grid_node node, double t_ms)
{
    const tissue_plan *plan = context;
    for (int i = 0; i < plan->stimuli.count; i++) {
        const stimulus *train = &plan->stimuli.list[i];
        if (stimulus_start_ms(train, &plan->time) <= t_ms &&
            stimulus_excites(train, &plan->tissue, body_find(&plan->tissue.body, node)))
            return true;
    }
    return false;
}

static myo_status measure_tissue(const tissue_state *run, tissue_results *out, myo_error *error)
{
    const geometry *tissue = &run->plan.tissue;
    const diffusion_tensor tensor = geometry_tensor_at(tissue, 0);
    const double *D = tensor.diagonal, *cross = tensor.cross;
    const wave_record wave = {
        tissue->body.grid,
        run->map.activation_ms,
        sqrt(fmax(D[0], fmax(D[1], D[2])) / shortest_tau_ms),
        was_stimulated,
        &run->plan,
        {{D[0], cross[0], cross[1]}, {cross[0], D[1], cross[2]}, {cross[1], cross[2], D[2]}}};
    wave_speeds mm_per_ms;
    TRY(conduction_velocity(&wave, &mm_per_ms, error));
    out->conduction_velocity_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.overall;
    out->along_fibres_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.along_fibres;
    out->across_fibres_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.across_fibres;
    out->movie = run->sights.movie.count > 1 ? &run->sights.movie : NULL;
    out->tips = run->sights.tips.looks > 0 ? &run->sights.tips : NULL;
    if (out->dyads_per_cell > 0)
        out->myocytes_per_node =
            pow(tissue->body.grid.spacing_mm, 3) / run->plan.cells->cell_volume_mm3;
    return MYO_OK;
}

/* All but the probes and the maps. */
static myo_status gather(const tissue_state *run, tissue_results *out, myo_error *error)
{
    *out = (tissue_results){.single_cell = run->plan.single_cell,
                            .grid = run->plan.tissue.body.grid,
                            .dt_ms = run->plan.time.dt_ms,
                            .time_ms = timeline_ms(&run->plan.time, run->head.step),
                            .cells = run->plan.cells,
                            .probe_count = run->plan.record.probe_count,
                            .nodes_activated = activation_map_activated(&run->map),
                            .conduction_velocity_cm_per_s = NAN,
                            .along_fibres_cm_per_s = NAN,
                            .across_fibres_cm_per_s = NAN,
                            .dyads_per_cell = plan_dyads_per_cell(&run->plan),
                            .myocytes_per_node = 1};
    return out->single_cell ? MYO_OK : measure_tissue(run, out, error);
}

static myo_status gather_probe(const tissue_state *run, int index, probe_results *out,
                               myo_error *error)
{
    const probe *from = &run->probes[index];
    *out = (probe_results){.name = from->plan->name,
                           .node = from->plan->node,
                           .activation_ms = run->map.activation_ms[from->cell],
                           .traces = &from->traces,
                           .scan = from->scan.values ? &from->scan : NULL};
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
    summary_number(out, "activation_ms", found.activation_ms);
    const summary_map beats = summary_add_list(out, "beats");
    for (int64_t i = 0; i < found.beat_count; i++)
        summarise_beat(&found.beats[i], run->plan.cells, summary_add_map(beats, NULL));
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

myo_status outcome_summarise(const solver *self, double stepping_seconds, summary_map out,
                             myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    tissue_results results;
    TRY(gather(run, &results, error));
    const int64_t dyads = results.dyads_per_cell;
    const double node_rate = (double)run->map.count * (double)self->step / stepping_seconds;
    summary_text(out, "model", results.cells->model->name);
    if (results.cells->found)
        summary_text(out, "found", results.cells->found);
    summary_integer(out, "nodes", run->map.count);
    summary_integer(out, "nodes_activated", results.nodes_activated);
    if (dyads > 0)
        summary_number(out, "myocytes_per_node", results.myocytes_per_node);
    summary_number(out, "conduction_velocity_cm_per_s", results.conduction_velocity_cm_per_s);
    if (!results.single_cell) {
        summary_number(out, "velocity_along_fibres_cm_per_s", results.along_fibres_cm_per_s);
        summary_number(out, "velocity_across_fibres_cm_per_s", results.across_fibres_cm_per_s);
    }
    summarise_triggers(&run->plan, out);
    if (results.tips)
        summarise_tips(results.tips, summary_add_map(out, "tips"));
    summary_number(out, "node_steps_per_second", node_rate);
    if (dyads > 0) {
        summary_integer(out, "dyads_per_cell", dyads);
        summary_number(out, "dyad_steps_per_second", node_rate * (double)dyads);
    }
    const summary_map probes = summary_add_map(out, "probes");
    for (int i = 0; i < results.probe_count; i++)
        TRY(summarise_probe(run, i, probes, error));
    return MYO_OK;
}

/* NULL if there is no memory. The caller frees it. */
static float *repolarisation_map(const activation_map *map)
{
    float *times_ms = malloc(sizeof *times_ms * (size_t)map->count);
    for (int64_t i = 0; times_ms && i < map->count; i++)
        times_ms[i] = (float)activation_map_repolarisation_ms(map, i);
    return times_ms;
}

static myo_status write_maps(const tissue_state *run, const char *path, myo_error *error)
{
    float *repolarisation_ms = repolarisation_map(&run->map);
    if (!repolarisation_ms)
        return FAIL_NO_MEMORY(error);
    const frame_grid points = sights_frame_grid(&run->plan.tissue.body.grid);
    const frame_array maps[] = {{"activation_ms", .doubles = run->map.activation_ms},
                                {"APD_ms", .floats = run->map.APD_ms},
                                {"repolarisation_ms", .floats = repolarisation_ms},
                                {"latest_activation_ms", .doubles = run->map.latest_ms},
                                {"activations", .floats = run->map.activations}};
    const myo_status status = frame_write(path, &points, maps, COUNT_OF(maps), error);
    free(repolarisation_ms);
    return status;
}

myo_status outcome_write_maps(solver *self, const char *folder, myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    if (run->plan.single_cell)
        return MYO_OK;
    file_path path;
    TRY(file_path_printf(&path, error, "%s/fields", folder));
    TRY(file_make_folder(path.text, error));
    TRY(file_path_printf(&path, error, "%s/fields/activation.vti", folder));
    TRY(write_maps(run, path.text, error));
    if (run->sights.tips.looks == 0)
        return MYO_OK;
    TRY(file_path_printf(&path, error, "%s/tips.csv", folder));
    return tips_write(&run->sights.tips, path.text, error);
}

static myo_status fill_report(const tissue_state *run, probe_results *probes, float *activation_ms,
                              const float *repolarisation_ms, report *page, myo_error *error)
{
    tissue_results results;
    TRY(gather(run, &results, error));
    for (int i = 0; i < results.probe_count; i++)
        TRY(gather_probe(run, i, &probes[i], error));
    for (int64_t i = 0; i < run->map.count; i++)
        activation_ms[i] = (float)run->map.activation_ms[i];
    results.probes = probes;
    results.activation_ms = activation_ms;
    results.repolarisation_ms = repolarisation_ms;
    results.levels = run->map.levels;
    results.APD_ms = run->map.APD_ms;
    return tissue_report(&results, page, error);
}

myo_status outcome_report(const solver *self, report *page, myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    probe_results *probes = calloc((size_t)run->plan.record.probe_count + 1, sizeof *probes);
    float *activation_ms = malloc(sizeof(float) * (size_t)run->map.count);
    float *repolarisation_ms = repolarisation_map(&run->map);
    const myo_status status =
        probes && activation_ms && repolarisation_ms
            ? fill_report(run, probes, activation_ms, repolarisation_ms, page, error)
            : FAIL_NO_MEMORY(error);
    free(probes);
    free(activation_ms);
    free(repolarisation_ms);
    return status;
}
