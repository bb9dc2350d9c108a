#include "tissue/wishes.h"

#include <math.h>

#include "base/number.h"
#include "formats/archive_records.h"
#include "tissue/levels.h"
#include "tissue/tuning.h"

static myo_status find_commonest_kind(const tissue_plan *plan, int region_index,
                                      const cell_kind **out, myo_error *error)
{
    const geometry *tissue = &plan->tissue;
    int64_t counts[UINT8_MAX + 1] = {0};
    for (int64_t node = tissue->part.own.begin;
         region_index >= 0 && tissue->cell_of && node < tissue->part.own.end; node++)
        counts[tissue->cell_of[node]] +=
            geometry_is_muscle(tissue, node) && geometry_region_holds(tissue, region_index, node);
    TRY(ranks_combine_integers(tissue->part.ranks, RANKS_SUM, counts, COUNT_OF(counts), error));
    for (int i = 0; region_index < 0 && i < plan->kind_count; i++)
        counts[1 + plan->kinds[i].region] = plan->kinds[i].node_count;
    const cell_kind *commonest = plan->kinds;
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++)
        if (counts[1 + kind->region] > counts[1 + commonest->region])
            commonest = kind;
    *out = commonest;
    return MYO_OK;
}

myo_status wishes_grant(tissue_plan *plan, cells_request common, myo_error *error)
{
    geometry *tissue = &plan->tissue;
    for (const velocity_wish *wish = tissue->wishes; wish < tissue->wishes + tissue->wish_count;
         wish++) {
        const cell_kind *kind;
        TRY(find_commonest_kind(plan, wish->region_index, &kind, error));
        const cells_request own = kind_request(kind, common, tissue);
        const tuning_request request = {wish->key,
                                        wish->cm_per_s,
                                        tissue->body.grid.spacing_mm,
                                        kind->key,
                                        &own,
                                        &kind->prepace,
                                        plan->time.dt_ms,
                                        plan->diffusion_substeps,
                                        levels_in_study(kind->model, wish->key)};
        TRY(tuning_find(&request, wish->D_mm2_per_ms, error));
    }
    return MYO_OK;
}

myo_status wishes_archive(geometry *tissue, archive *file, myo_error *error)
{
    for (int i = 0; i < tissue->wish_count; i++) {
        const velocity_wish *wish = &tissue->wishes[i];
        char owner[32] = "tissue", name[64];
        if (wish->region_index >= 0)
            portable_snprintf(owner, sizeof owner, "region_%d", wish->region_index);
        portable_snprintf(name, sizeof name, "%s_%s_mm2_per_ms", owner, doc_key(wish->key));
        archive_enter(file, "tuned");
        ARCHIVE_VALUE(file, name, *wish->D_mm2_per_ms);
        archive_require(file, *wish->D_mm2_per_ms > 0 && isfinite(*wish->D_mm2_per_ms), name);
        archive_leave(file);
    }
    return archive_status(file, error);
}
