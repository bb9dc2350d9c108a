#include "tissue/shares.h"

#include <math.h>
#include <stdlib.h>

/* Costs are whole numbers of the unit, so that their sums depend on no order. */
static const double unit_seconds = 1e-10, sweep_seconds = 1e-9;

typedef struct {
    const geometry *tissue;
    int64_t of_inert, of_kind[REGIONS_MAX + 1]; /* by 1 + its region */
} price_list;

static int64_t cost_at(const void *context, int64_t node)
{
    const price_list *prices = context;
    return geometry_is_muscle(prices->tissue, node)
               ? prices->of_kind[1 + geometry_cell_region(prices->tissue, node)]
               : prices->of_inert;
}

myo_status shares_find_borders(const tissue_plan *plan, int parts, int64_t **borders,
                               myo_error *error)
{
    const partition *part = &plan->tissue.part;
    if (!(*borders = malloc(sizeof **borders * ((size_t)parts + 1))))
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i <= parts; i++)
        (*borders)[i] = partition_even_share(part->count, parts, i).begin;
    if (shares_are_even(plan))
        return MYO_OK;
    price_list prices = {&plan->tissue,
                         llround(sweep_seconds / unit_seconds) * plan->diffusion_substeps};
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        const double seconds =
            kind->cells->step_seconds * (double)kind->own_steps / (double)kind->tissue_steps;
        prices.of_kind[1 + kind->region] = prices.of_inert + llround(seconds / unit_seconds);
    }
    const myo_status status =
        partition_find_borders(part, (node_costs){cost_at, &prices}, parts, *borders, error);
    if (status != MYO_OK) {
        free(*borders);
        *borders = NULL;
    }
    return status;
}
