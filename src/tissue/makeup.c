#include "tissue/makeup.h"

#include <math.h>

#include "base/exact_sum.h"

static myo_status measure_region(const geometry *tissue, int index, const activation_map *map,
                                 region_results *out, myo_error *error)
{
    enum { ACTIVATION, APD, SUMS };
    exact_sum sums[SUMS] = {0};
    double first_ms = INFINITY;
    int64_t inert = 0;
    for (place_walk walk = {&tissue->regions[index].where, tissue}; place_next(&walk);) {
        const int64_t node = walk.node;
        const double t_ms = map->activation_ms[node];
        inert += !geometry_is_muscle(tissue, node);
        if (!geometry_is_muscle(tissue, node) || isnan(t_ms))
            continue;
        first_ms = t_ms < first_ms ? t_ms : first_ms;
        exact_sum_add(&sums[ACTIVATION], t_ms);
        if (!isnan(map->APD_ms[node]))
            exact_sum_add(&sums[APD], map->APD_ms[node]);
    }
    TRY(ranks_add_up(map->ranks, &inert, error));
    TRY(ranks_combine_reals(map->ranks, RANKS_LEAST, &first_ms, 1, error));
    TRY(exact_sums_combine(map->ranks, sums, SUMS, error));
    *out = (region_results){.nodes = tissue->regions[index].node_count - inert,
                            .nodes_inert = inert,
                            .nodes_activated = sums[ACTIVATION].terms,
                            .first_activation_ms = isinf(first_ms) ? NAN : first_ms,
                            .mean_activation_ms = exact_sum_mean(&sums[ACTIVATION]),
                            .mean_APD_ms = exact_sum_mean(&sums[APD])};
    return MYO_OK;
}

myo_status makeup_measure_regions(const tissue_plan *plan, const activation_map *map,
                                  region_results *out, myo_error *error)
{
    for (int i = 0; i < plan->tissue.region_count; i++)
        TRY(measure_region(&plan->tissue, i, map, &out[i], error));
    for (int i = 0; i < plan->kind_count; i++) {
        const cell_kind *kind = &plan->kinds[i];
        if (kind->region >= 0) {
            out[kind->region].cells = kind->cells;
            out[kind->region].dt_ms = kind->dt_ms;
        }
    }
    for (int i = 0; i < plan->tissue.region_count; i++) {
        const char *name = plan->tissue.regions[i].name;
        if (name)
            portable_snprintf(out[i].name, sizeof out[i].name, "%s", name);
        else
            portable_snprintf(out[i].name, sizeof out[i].name, "regions[%d]", i);
    }
    return MYO_OK;
}

void makeup_summarise_model(const tissue_results *results, summary_map out)
{
    const cell_kind *first = &results->kinds[0];
    if (first->region < 0) {
        summary_text(out, "model", first->cells->model->name);
        if (first->cells->found)
            summary_text(out, "found", first->cells->found);
        return;
    }
    const doc_node *root = doc_parent(doc_parent(results->tissue->regions[0].key));
    const doc_node *own = doc_find(root, "cell"), *name = own ? doc_find(own, "model") : NULL;
    summary_text(out, "model", name ? doc_text(name) : first->cells->model->name);
}

static void summarise_region(const tissue_results *results, int index, summary_map out)
{
    const region_results *part = &results->regions[index];
    summary_text(out, "name", part->name);
    summary_integer(out, "nodes", part->nodes);
    summary_integer(out, "nodes_inert", part->nodes_inert);
    summary_text(out, "model", part->cells ? part->cells->model->name : NULL);
    summary_number(out, "dt_ms", part->cells ? part->dt_ms : NAN);
    if (part->cells && cells_dyads(part->cells) > 0) {
        summary_integer(out, "dyads_per_cell", cells_dyads(part->cells));
        summary_number(out, "myocytes_per_node",
                       makeup_myocytes_per_node(&results->grid, part->cells));
    }
    summary_integer(out, "nodes_activated", part->nodes_activated);
    summary_number(out, "first_activation_ms", part->first_activation_ms);
    summary_number(out, "mean_activation_ms", part->mean_activation_ms);
    summary_number(out, "mean_APD_ms", part->mean_APD_ms);
}

static void summarise_wishes(const tissue_results *results, summary_map list)
{
    for (int i = 0; i < results->tissue->wish_count; i++) {
        const velocity_wish *wish = &results->tissue->wishes[i];
        const summary_map out = summary_add_map(list, NULL);
        summary_text(out, "region",
                     wish->region_index < 0 ? NULL : results->regions[wish->region_index].name);
        summary_text(out, "key", doc_key(wish->key));
        summary_number(out, "velocity_cm_per_s", wish->cm_per_s);
        summary_number(out, "D_mm2_per_ms", *wish->D_mm2_per_ms);
    }
}

static void summarise_vector(summary_map parent, const char *key, const double vector[3])
{
    const summary_map list = summary_add_list(parent, key);
    for (int axis = 0; axis < 3; axis++)
        summary_number(list, NULL, vector[axis]);
}

void makeup_summarise(const tissue_results *results, summary_map out)
{
    const geometry *tissue = results->tissue;
    const grid *box = &results->grid;

    summary_integer(out, "nodes_scar", tissue->scar_count);
    summary_integer(out, "nodes_fibrotic", tissue->fibrosis_count);
    summarise_vector(
        out, "size_mm",
        (double[]){grid_length_mm(box, 0), grid_length_mm(box, 1), grid_length_mm(box, 2)});
    summary_number(out, "muscle_volume_mm3",
                   (double)results->muscle_nodes * pow(box->spacing_mm, 3));
    summary_integer(out, "muscle_pieces", tissue->muscle_pieces);
    if (tissue->has_anatomy) {
        summary_integer(out, "pieces", tissue->anatomy.pieces);
        summarise_vector(out, "corner_mm", tissue->anatomy.corner_mm);
    }
    if (tissue->wish_count > 0)
        summarise_wishes(results, summary_add_list(out, "tuned_diffusion"));
    if (results->region_count == 0)
        return;
    const summary_map list = summary_add_list(out, "regions");
    for (int i = 0; i < results->region_count; i++)
        summarise_region(results, i, summary_add_map(list, NULL));
}
