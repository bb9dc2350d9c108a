#include "tissue/overview.h"

#include <string.h>

#include "base/number.h"

memory_need overview_memory(const tissue_plan *plan)
{
    const coupling *links = &plan->coupling;
    memory_need need = {body_bytes(&plan->tissue.body) + sights_memory_bytes(plan) +
                            ecg_memory_bytes(plan->ecg),
                        geometry_node_bytes(&plan->tissue) + coupling_field_node_bytes(links),
                        coupling_web_node_bytes(links) + sizeof(double) /* the stimulus */ +
                            activation_map_bytes(1) + sights_node_bytes(plan) +
                            ecg_node_bytes(plan->ecg) + ecg_map_node_bytes(plan->ecg)};
    for (int i = 0; i < plan->record.probe_count; i++)
        need.fixed_bytes += probe_memory_bytes(plan, &plan->record.probes[i]);
    return need;
}

static void estimate_sizes(tissue_state *run)
{
    const tissue_plan *plan = &run->plan;
    const partition *part = &plan->tissue.part;
    solver *head = &run->head;
    head->memory_bytes = memory_for(overview_memory(plan), part->own, part->held);
    head->output_bytes = sights_output_bytes(plan) + ecg_output_bytes(plan->ecg);
    for (int i = 0; i < plan->kind_count; i++)
        head->memory_bytes += kind_bytes(&plan->kinds[i]);
    for (int i = 0; i < plan->record.probe_count; i++)
        head->output_bytes += probe_output_bytes(plan, &plan->record.probes[i]);
}

static void describe_shape(const tissue_plan *plan, text *out)
{
    const grid *box = &plan->tissue.body.grid;
    const int64_t pieces = plan->tissue.anatomy.pieces;
    if (pieces > 0)
        text_printf(out, "%.4g x %.4g x %.4g mm in %s piece%s: %s nodes", grid_length_mm(box, 0),
                    grid_length_mm(box, 1), grid_length_mm(box, 2), number_grouped(pieces).text,
                    pieces > 1 ? "s" : "", number_grouped(plan->tissue.body.count).text);
    else if (plan->single_cell)
        text_add(out, "one cell");
    else
        text_printf(out, "%lld x %lld x %lld cells", (long long)box->size[0],
                    (long long)box->size[1], (long long)box->size[2]);
}

static void describe_cells(const tissue_plan *plan, text *out)
{
    const cells *batch = plan->kinds[0].cells;
    const int64_t dyads = cells_dyads(batch);
    int64_t resolved = 0;
    for (int i = 0; i < plan->kind_count; i++)
        resolved += plan->kinds[i].model->is_resolved ? plan->kinds[i].node_count : 0;
    if (plan->kind_count > 1 && resolved > 0)
        text_printf(out, " (%d kinds; %s with dyads)", plan->kind_count,
                    number_grouped(resolved).text);
    else if (plan->kind_count > 1)
        text_printf(out, " (%d kinds)", plan->kind_count);
    else if (dyads > 0)
        text_printf(out, " of %s dyad%s", number_grouped(dyads).text, dyads > 1 ? "s" : "");
    else
        text_printf(out, " (%.79s)", batch->model->name);
}

static myo_status describe_size(tissue_state *run, myo_error *error)
{
    const timeline *time = &run->plan.time;
    text words = {0};
    describe_shape(&run->plan, &words);
    describe_cells(&run->plan, &words);
    portable_snprintf(run->head.description, sizeof run->head.description,
                      "%s, for %s ms in %s step%s", text_string(&words),
                      number_exact(timeline_ms(time, time->steps)).text,
                      number_grouped(time->steps).text, time->steps > 1 ? "s" : "");
    const myo_status status = text_status(&words, error);
    text_free(&words);
    return status;
}

/* What regions have in common with a kind before them is said once. */
static void list_findings(const tissue_plan *plan, text *out)
{
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        const char *found = kind->cells->found;
        for (const cell_kind *earlier = plan->kinds; earlier < kind && found; earlier++)
            if (earlier->cells->found && strcmp(earlier->cells->found, found) == 0)
                found = NULL;
        if (found && kind->region >= 0)
            text_printf(out, "%sregions.%d:\n", *text_string(out) ? "\n" : "", kind->region);
        if (found)
            text_add(out, found);
    }
}

myo_status overview_write(tissue_state *run, myo_error *error)
{
    estimate_sizes(run);
    list_findings(&run->plan, &run->found);
    run->head.found = *text_string(&run->found) ? text_string(&run->found) : NULL;
    TRY(text_status(&run->found, error));
    return describe_size(run, error);
}
