#include "tissue/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "tissue/costs.h"
#include "tissue/overview.h"
#include "tissue/shares.h"

/* Adds what the cells of some nodes take. */
static void add_cells(const tissue_plan *plan, const step_costs *costs, team_range own,
                      solver_load *load)
{
    int64_t counts[REGIONS_MAX + 1] = {0}; /* by 1 + the region */
    if (shares_are_even(plan))
        counts[1 + plan->kinds[0].region] = range_length(own);
    for (int64_t node = own.begin; !shares_are_even(plan) && node < own.end; node++)
        counts[1 + geometry_cell_region(&plan->tissue, node)] +=
            geometry_is_muscle(&plan->tissue, node);
    for (int i = 0; i < plan->kind_count; i++) {
        const cell_kind *kind = &plan->kinds[i];
        const double count = (double)counts[1 + kind->region];
        load->memory_bytes += count / (double)kind->node_count * kind_bytes(kind);
        load->step_seconds += count * costs->cell_seconds[i];
    }
}

/* To the ranks that read its nodes, in one sweep. */
static void add_messages(const tissue_plan *plan, const int64_t *firsts, int ranks, int rank,
                         solver_load *load)
{
    const coupling *links = &plan->coupling;
    const double value_bytes =
        (double)(links->kernels ? web_real_bytes(&links->web) : sizeof(double));
    const team_range own = {firsts[rank], firsts[rank + 1]};
    for (int way = -1; way <= 1; way += 2)
        for (int other = rank + way; other >= 0 && other < ranks; other += way) {
            const team_range read = {firsts[other] - links->reach,
                                     firsts[other + 1] + links->reach};
            const int64_t sent = range_length(range_overlap(own, read));
            if (sent == 0)
                break;
            load->messages += (double)plan->diffusion_substeps;
            load->sent_bytes += (double)(plan->diffusion_substeps * sent) * value_bytes;
        }
}

myo_status estimate_load(const solver *self, int ranks, solver_load *out, myo_error *error)
{
    const tissue_plan *plan = &((const tissue_state *)self)->plan;
    const body *nodes = &plan->tissue.body;
    TRY(anatomy_check_ranks(plan->size_key, nodes, ranks, error));
    step_costs costs;
    TRY(costs_measure(plan, &costs, error));
    int64_t *firsts;
    TRY(shares_find_borders(plan, ranks, &firsts, error));
    const memory_need need = overview_memory(plan);
    *out = (solver_load){0};
    for (int rank = 0; rank < ranks; rank++) {
        const team_range own = {firsts[rank], firsts[rank + 1]};
        solver_load load = {
            memory_for(need, own, partition_around(nodes, own, PARTITION_HELD_LAYERS)),
            (double)range_length(own) * costs.node_seconds};
        add_cells(plan, &costs, own, &load);
        add_messages(plan, firsts, ranks, rank, &load);
        *out = (solver_load){
            fmax(out->memory_bytes, load.memory_bytes), fmax(out->step_seconds, load.step_seconds),
            fmax(out->sent_bytes, load.sent_bytes), fmax(out->messages, load.messages)};
    }
    free(firsts);
    return MYO_OK;
}
