#include "tissue/schedule.h"

#include <stdlib.h>

#include "device/device_set.h"

/* Of one node, besides its cell and its coupling. */
static const double previous_voltage_bytes = sizeof(double);
static const double web_sweep_seconds = 1e-9;

static void deal_out(tissue_state *run, const cell_kind *kind, const machine *use)
{
    const division work = division_for(kind->cells, kind->roster.cell_count, use);
    run->dealt[run->dealt_count++] = (dealt_kind){kind, work, kind->roster.cell_count};
    run->head.threads = (int)greater(run->head.threads, work.threads);
}

/* The work that goes by the nodes: ordinary cells, and diffusion. */
static tiling_request swept_work(const tissue_plan *plan, const machine *use)
{
    const int64_t count = partition_own_count(&plan->tissue.part);
    double bytes = coupling_bytes(&plan->coupling);
    double seconds =
        plan->coupling.kernels ? web_sweep_seconds * (double)(count * plan->diffusion_substeps) : 0;
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++)
        if (!kind->model->is_resolved) {
            bytes += kind->cells->memory_bytes;
            seconds +=
                kind->cells->step_seconds * (double)(kind->roster.cell_count * kind->own_steps);
        }
    const cell_kind *first = plan->kinds;
    return (tiling_request){plan->tissue.part.own,
                            first->roster.origin,
                            plan_grain(plan),
                            plan->coupling.reach,
                            plan->diffusion_substeps,
                            bytes / (double)count + previous_voltage_bytes,
                            division_threads(seconds, use),
                            .has_border = {plan->tissue.part.own.begin > 0,
                                           plan->tissue.part.own.end < plan->tissue.part.count}};
}

static void choose_for_one_batch(tissue_state *run, const machine *use)
{
    const cell_kind *only = run->plan.kinds;
    tiling_request work = swept_work(&run->plan, use);
    deal_out(run, only, use);
    /* A cell with an interior is a tile by itself, and its probe looks inside it at every step. */
    if (only->cells->interior.field_count > 0 || only->node_count == 1 ||
        run->dealt[0].work.alone < only->roster.cell_count || use->sharing != SHARING_AUTOMATIC)
        return;
    work.threads = run->head.threads;
    run->tiling = tiling_for(&work, use);
    run->dealt_count = run->tiling.depth == 0;
}

/* With devices the processor takes each step over all its nodes, and without a share of the cells
 * it only diffuses between resolved ones. */
static void choose_for_crew(tissue_state *run, const machine *use)
{
    const tissue_plan *plan = &run->plan;
    run->head.threads = swept_work(plan, use).threads;
    for (int i = 0; i < plan->kind_count; i++)
        if (plan->kinds[i].model->is_resolved)
            deal_out(run, &plan->kinds[i], use);
    const double seconds =
        web_sweep_seconds * (double)(range_length(run_nodes(run)) * plan->diffusion_substeps);
    if (!device_set_has_cpu(use->devices))
        run->head.threads =
            run->dealt_count < plan->kind_count ? 1 : division_threads(seconds, use);
}

myo_status schedule_choose(tissue_state *run, const machine *use, myo_error *error)
{
    const tissue_plan *plan = &run->plan;
    run->dealt = calloc((size_t)plan->kind_count, sizeof *run->dealt);
    if (!run->dealt)
        return FAIL_NO_MEMORY(error);
    if (use->devices || run_has_one_batch(run)) {
        (use->devices ? choose_for_crew : choose_for_one_batch)(run, use);
        return MYO_OK;
    }
    const tiling_request work = swept_work(plan, use);
    run->head.threads = work.threads;
    for (int i = 0; i < plan->kind_count; i++)
        if (plan->kinds[i].model->is_resolved)
            deal_out(run, &plan->kinds[i], use);
    if (use->sharing == SHARING_AUTOMATIC && plan->tissue.body.count > 1)
        run->tiling = tiling_for(&work, use);
    return MYO_OK;
}

/* For a batch that has a cell at every node. */
static team_range tiles_within(const tissue_state *run, const division *work, team_range nodes)
{
    const int64_t origin = run_nodes(run).begin;
    team_range tiles = {0, work->tiles};
    while (tiles.begin < tiles.end && origin + division_tile(work, tiles.begin).begin < nodes.begin)
        tiles.begin++;
    while (tiles.begin < tiles.end && origin + division_tile(work, tiles.end - 1).end > nodes.end)
        tiles.end--;
    return tiles;
}

myo_status schedule_start(tissue_state *run, myo_error *error)
{
    TRY(borders_open(&run->borders, &run->plan.tissue.part, &run->plan.coupling, error));
    if (run_has_one_batch(run) && run->dealt_count > 0)
        run->dealt->inner_tiles = tiles_within(run, &run->dealt->work, run->borders.inner);
    for (dealt_kind *dealt = run->dealt; dealt < run->dealt + run->dealt_count; dealt++)
        if (kind_is_slow(dealt->kind)) {
            dealt->owed_mV = calloc((size_t)dealt->kind->roster.cell_count + 1, sizeof(double));
            if (!dealt->owed_mV)
                return FAIL_NO_MEMORY(error);
        }
    return MYO_OK;
}

void schedule_free(tissue_state *run)
{
    for (int i = 0; i < run->dealt_count; i++)
        free(run->dealt[i].owed_mV);
    free(run->dealt);
    borders_close(&run->borders);
}

const double *schedule_owed(const tissue_state *run, const cell_kind *kind)
{
    for (int i = 0; i < run->dealt_count; i++)
        if (run->dealt[i].kind == kind)
            return run->dealt[i].owed_mV;
    return NULL;
}
