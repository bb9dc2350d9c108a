#include "tissue/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "measure/tips_file.h"
#include "measure/velocity.h"
#include "tissue/crew.h"
#include "tissue/makeup.h"
#include "tissue/state.h"
#include "tissue/tissue_maps.h"
#include "tissue/tissue_results.h"

static const double cm_per_s_in_mm_per_ms = 100;

/* The time of the steps, divided as in a sample of them. */
static void find_phase_seconds(const tissue_state *run, double seconds[PHASE_COUNT])
{
    double sampled_seconds = 0;
    memcpy(seconds, run->phase_seconds, sizeof run->phase_seconds);
    crew_phase_seconds(run->crew, seconds);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        sampled_seconds += seconds[phase];
    for (int phase = 0; sampled_seconds > 0 && phase < PHASE_COUNT; phase++)
        seconds[phase] *= run->sweep_seconds / sampled_seconds;
}

void outcome_sections(const solver *self, solver_sections *out)
{
    static const char *const names[PHASE_COUNT] = {"cells", "diffusion", "measurement", "exchange"};
    const tissue_state *run = (const tissue_state *)self;
    const cells *batch = run->plan.kinds[0].cells;
    double seconds[PHASE_COUNT], shares[CELLS_MAX_SECTIONS] = {0};
    find_phase_seconds(run, seconds);
    const bool has_exchanged = run_ranks(run) || seconds[PHASE_EXCHANGE] > 0;
    for (int phase = 0; phase < (has_exchanged ? PHASE_COUNT : PHASE_EXCHANGE); phase++)
        solver_add_section(out, names[phase], NULL, seconds[phase]);
    if (run->plan.kind_count > 1 || run->crew)
        return;
    if (self->step > 0 && batch->section_count > 0)
        batch->model->section_shares(batch, shares);
    for (int i = 0; i < batch->section_count; i++)
        solver_add_section(out, batch->sections[i], names[PHASE_CELLS],
                           shares[i] * seconds[PHASE_CELLS]);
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
    const partition *part = &run->plan.tissue.part;
    const activation_map *map = &run->map;
    TRY(halo_fetch(part, part->held, map->activation_ms, sizeof *map->activation_ms, error));
    const wave_record wave = {
        &run->plan.tissue.body, map->activation_ms, was_stimulated, tensor_at, &run->plan, part};
    wave_speeds mm_per_ms;
    TRY(conduction_velocity(&wave, &mm_per_ms, error));
    out->conduction_velocity_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.overall;
    out->along_fibres_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.along_fibres;
    out->across_fibres_cm_per_s = cm_per_s_in_mm_per_ms * mm_per_ms.across_fibres;
    out->movie = run->sights.movie.count > 1 ? &run->sights.movie : NULL;
    out->tips = run->sights.tips.looks > 0 ? &run->sights.tips : NULL;
    out->ground = slice_ground(&run->sights.slice);
    double last_ms = -INFINITY;
    for (int64_t i = part->own.begin; i < part->own.end; i++) {
        last_ms = map->activation_ms[i] > last_ms ? map->activation_ms[i] : last_ms;
        out->has_APD |= !isnan(map->APD_ms[i]);
    }
    TRY(ranks_combine_reals(part->ranks, RANKS_GREATEST, &last_ms, 1, error));
    TRY(ranks_any(part->ranks, &out->has_APD, error));
    out->last_activation_ms = isinf(last_ms) ? NAN : last_ms;
    out->filmed = &run->sights.filmed;
    if (run->sights.frequency.Hz || run->sights.frequency.is_undersampled)
        out->frequency = run->sights.frequency;
    return MYO_OK;
}

/* Only the first rank gets the beats and the histories of all. */
static myo_status gather_probes(const tissue_state *run, probe_results *out, myo_error *error)
{
    const int count = run->plan.record.probe_count;
    TRY(probes_gather(run->probes, count, error));
    for (int i = 0; i < count; i++) {
        const probe *from = &run->probes[i];
        out[i] = (probe_results){.name = from->plan->name,
                                 .node = from->plan->node,
                                 .traces = &from->traces,
                                 .scan = from->scan.values ? &from->scan : NULL,
                                 .cells = from->kind->cells,
                                 .colour = count <= REPORT_MAX_SERIES ? i + 1 : 0};
        TRY(partition_look_up(&run->plan.tissue.part, run->map.activation_ms, sizeof(double),
                              from->plan->index, &out[i].activation_ms, error));
        if (ranks_is_first(run_ranks(run)))
            TRY(beats_list(&from->beats, &out[i].beats, &out[i].beat_count, error));
    }
    return MYO_OK;
}

/* With room for their lists. */
typedef struct {
    tissue_results results;
    region_results regions[REGIONS_MAX];
    probe_results probes[];
} findings;

static myo_status gather(const tissue_state *run, findings *all, myo_error *error)
{
    tissue_results *out = &all->results;
    const tissue_plan *plan = &run->plan;
    *out = (tissue_results){.single_cell = plan->single_cell,
                            .grid = plan->tissue.body.grid,
                            .tissue = &plan->tissue,
                            .dt_ms = plan->time.dt_ms,
                            .time_ms = timeline_ms(&plan->time, run->head.step),
                            .kinds = plan->kinds,
                            .kind_count = plan->kind_count,
                            .regions = all->regions,
                            .region_count = plan->tissue.region_count,
                            .probes = all->probes,
                            .probe_count = plan->record.probe_count,
                            .facts = {&plan->tissue, run->map.activation_ms, run->map.APD_ms},
                            .levels = run->map.levels,
                            .ecg = plan->ecg,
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
    TRY(ranks_add_up(run_ranks(run), &out->nodes_activated, error));
    TRY(gather_probes(run, all->probes, error));
    TRY(makeup_measure_regions(plan, &run->map, all->regions, error));
    return out->single_cell ? MYO_OK : measure_tissue(run, out, error);
}

/* Collective. The caller frees `*out`, also after a failure. */
static myo_status find_results(const tissue_state *run, findings **out, myo_error *error)
{
    *out = calloc(1, sizeof **out + sizeof(probe_results) * (size_t)run->plan.record.probe_count);
    return *out ? gather(run, *out, error) : FAIL_NO_MEMORY(error);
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

static void summarise_probe(const probe_results *found, bool names_model, summary_map out)
{
    const summary_map node = summary_add_list(out, "node");
    for (int axis = 0; axis < 3; axis++)
        summary_integer(node, NULL, found->node.at[axis]);
    if (names_model)
        summary_text(out, "model", found->cells->model->name);
    summary_number(out, "activation_ms", found->activation_ms);
    const summary_map beats = summary_add_list(out, "beats");
    for (int64_t i = 0; i < found->beat_count; i++)
        summarise_beat(&found->beats[i], found->cells, summary_add_map(beats, NULL));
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

static myo_status summarise(const tissue_state *run, const tissue_results *results,
                            double stepping_seconds, summary_map out, myo_error *error)
{
    const int64_t dyads = results->dyads_per_cell;
    const double node_rate =
        (double)results->muscle_nodes * (double)run->head.step / stepping_seconds;
    makeup_summarise_model(results, out);
    summary_integer(out, "nodes", results->muscle_nodes);
    summary_integer(out, "nodes_activated", results->nodes_activated);
    if (dyads > 0)
        summary_number(out, "myocytes_per_node", results->myocytes_per_node);
    summary_number(out, "conduction_velocity_cm_per_s", results->conduction_velocity_cm_per_s);
    if (!results->single_cell) {
        summary_number(out, "velocity_along_fibres_cm_per_s", results->along_fibres_cm_per_s);
        summary_number(out, "velocity_across_fibres_cm_per_s", results->across_fibres_cm_per_s);
        summary_number(out, "last_activation_ms", results->last_activation_ms);
        summary_number(out, "dominant_frequency_Hz", results->frequency.median_Hz);
        makeup_summarise(results, out);
    }
    summarise_triggers(&run->plan, out);
    TRY(ecg_summarise(run->plan.ecg, out, error));
    if (results->tips)
        summarise_tips(results->tips, summary_add_map(out, "tips"));
    summary_number(out, "node_steps_per_second", node_rate);
    if (dyads > 0) {
        summary_integer(out, "dyads_per_cell", dyads);
        summary_number(out, "dyad_steps_per_second", dyad_steps(results) / stepping_seconds);
    }
    double phase_seconds[PHASE_COUNT];
    find_phase_seconds(run, phase_seconds);
    crew_summarise(run->crew, phase_seconds[PHASE_DIFFUSION], out);
    const summary_map probes = summary_add_map(out, "probes");
    for (int i = 0; i < results->probe_count; i++)
        summarise_probe(&results->probes[i], results->kind_count > 1,
                        summary_add_map(probes, results->probes[i].name));
    return MYO_OK;
}

myo_status outcome_summarise(const solver *self, double stepping_seconds, summary_map out,
                             myo_error *error)
{
    const tissue_state *run = (const tissue_state *)self;
    (void)crew_fetch(run->crew, NULL);
    if (!run->has_diverged)
        TRY(crew_status(run->crew, error));
    findings *all;
    myo_status status = find_results(run, &all, error);
    if (status == MYO_OK && ranks_is_first(run_ranks(run)))
        status = summarise(run, &all->results, stepping_seconds, out, error);
    free(all);
    return status;
}

myo_status outcome_write_maps(solver *self, const char *folder, myo_error *error)
{
    tissue_state *run = (tissue_state *)self;
    if (run->plan.single_cell)
        return MYO_OK;
    TRY(sights_analyse(&run->sights, &run->map, error));
    TRY(tissue_maps_write_activation(&run->plan.tissue, &run->map, folder, error));
    if (run->sights.tips.looks == 0 || !ranks_is_first(run_ranks(run)))
        return MYO_OK;
    file_path path;
    TRY(file_path_printf(&path, error, "%s/tips.csv", folder));
    return tips_write(&run->sights.tips, path.text, error);
}

typedef struct {
    const tissue_results *results;
    report *page;
} drawing;

static myo_status draw(void *context, myo_error *error)
{
    const drawing *job = context;
    return tissue_report(job->results, job->page, error);
}

myo_status outcome_report(const solver *self, report *page, myo_error *error)
{
    findings *all;
    myo_status status = find_results((const tissue_state *)self, &all, error);
    if (status == MYO_OK)
        status = facts_enquire(&all->results.facts, draw, &(drawing){&all->results, page}, error);
    free(all);
    return status;
}
