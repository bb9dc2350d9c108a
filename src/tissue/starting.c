#include "tissue/starting.h"

#include <stdlib.h>

static myo_status start_batch(const cell_kind *kind, bool may_prepace, double *V_mV,
                              myo_error *error)
{
    TRY(kind->cells->model->start(kind->cells, V_mV, error));
    if (!may_prepace)
        return MYO_OK;
    return prepace_cells(&kind->prepace, kind->key, &kind->request, kind->cells, V_mV, error);
}

static myo_status start_kind(const cell_kind *kind, team_range own, bool may_prepace, double *V_mV,
                             myo_error *error)
{
    const roster *list = &kind->roster;
    if (!list->spans)
        return start_batch(kind, may_prepace, V_mV + own.begin, error);
    double *own_mV = malloc(sizeof *own_mV * (size_t)(list->cell_count + 1));
    const myo_status status =
        own_mV ? start_batch(kind, may_prepace, own_mV, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK && list->cell_count > 0)
        roster_scatter(list->spans, (team_range){0, list->cell_count}, own_mV, V_mV);
    free(own_mV);
    return status;
}

myo_status starting_cells(const tissue_plan *plan, bool may_prepace, double *V_mV, myo_error *error)
{
    const partition *part = &plan->tissue.part;
    for (int i = 0; i < plan->kind_count; i++)
        TRY(start_kind(&plan->kinds[i], part->own, may_prepace, V_mV, error));
    /* Scar keeps for ever the voltage at which the muscle starts. */
    double first_mV;
    TRY(partition_look_up(part, V_mV, sizeof *V_mV, plan->kinds[0].first_node, &first_mV, error));
    for (int64_t node = part->own.begin; plan->tissue.matter && node < part->own.end; node++)
        if (!geometry_is_muscle(&plan->tissue, node))
            V_mV[node] = first_mV;
    return MYO_OK;
}
