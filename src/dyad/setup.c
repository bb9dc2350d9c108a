#include "dyad/setup.h"

#include <math.h>

#include "base/number.h"
#include "dyad/limits.h"
#include "formats/keys.h"

/* At 0.25 ms the sodium current drives the voltage to 200 mV. */
#define LONGEST_DT_MS 0.2

typedef struct {
    const char *model;
    int64_t dyads[3];
    int start;
    doc_node *set, *scale, *maps;
} cell_keys;

static const char *const start_names[] = {
    [START_QUIET] = "quiet", [START_STANDARD] = "standard", NULL};

static const key_spec keys[] = {
    {"model", KEY_TEXT, offsetof(cell_keys, model), NULL, "dyad", KEY_UNBOUNDED, "this model"},
    {"dyads", KEY_INTEGERS, offsetof(cell_keys, dyads), NULL, "[100, 10, 10]", KEY_BETWEEN,
     "the simulated grid; a smaller one is a sample of the same cell", 1, DYAD_MAX_PER_CELL, 3},
    {"start", KEY_CHOICE, offsetof(cell_keys, start), NULL, "quiet", KEY_UNBOUNDED,
     "quiet holds the RyRs inhibited until 5 ms before the first stimulus; standard is the "
     "published, overloaded state, in which they may fire at once",
     .choices = start_names},
    {"set", KEY_MAP, offsetof(cell_keys, set), NULL, "{}", KEY_UNBOUNDED, "parameters, by name"},
    {"scale", KEY_MAP, offsetof(cell_keys, scale), NULL, "{}", KEY_UNBOUNDED,
     "factors on currents and fluxes, by name"},
    {"maps", KEY_LIST, offsetof(cell_keys, maps), NULL, NULL, KEY_UNBOUNDED,
     "dyads that have their own numbers of L-type channels or RyRs", .optional = true},
};

void dyad_setup_describe(text *out)
{
    text_add(out, "## Keys\n\n");
    keys_describe((key_table)KEY_TABLE(keys), "cell.", out);
    text_add(out, "\n");
    dyad_maps_describe(out);
    text_add(out, "\n");
    dyad_parameters_describe(out);
}

static myo_status make_grid(const doc_node *node, const int64_t size[3], dyad_grid *grid,
                            myo_error *error)
{
    const double count = (double)size[0] * (double)size[1] * (double)size[2];
    if (count > DYAD_MAX_PER_CELL)
        return DOC_FAIL(node, error, "gives a cell %.3g dyads; the limit is %s", count,
                        number_grouped(DYAD_MAX_PER_CELL).text);
    for (int axis = 0; axis < 3; axis++) {
        int place = 0;
        for (int other = 0; other < 3; other++)
            place += size[other] < size[axis] || (size[other] == size[axis] && other > axis);
        grid->order[place] = axis;
        grid->size[axis] = (int)size[axis];
    }
    grid->count = 1;
    for (int place = 0; place < 3; place++) {
        grid->reach = grid->stride[grid->order[place]] = grid->count;
        grid->count *= grid->size[grid->order[place]];
    }
    return MYO_OK;
}

static int32_t whole_steps(double time_ms, double dt_ms)
{
    return (int32_t)fmin(round(time_ms / dt_ms), DYAD_MAX_STEPS + 1);
}

static void count_channels(dyad_setup *s)
{
    const int usual[CHANNEL_KINDS] = {
        [CHANNEL_LTYPE] = (int)s->p.ltype_channels, [CHANNEL_RYR] = (int)s->p.ryrs};
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
        const channel_map *map = &s->maps[kind];
        s->most_channels[kind] =
            map->mapped == s->grid.count || map->most > usual[kind] ? map->most : usual[kind];
    }
    const channel_map *ryrs = &s->maps[CHANNEL_RYR];
    s->mean_ryrs =
        (double)(ryrs->total + s->p.ryrs * (s->grid.count - ryrs->mapped)) / s->grid.count;
}

static void derive_constants(dyad_setup *s)
{
    const dyad_parameters *p = &s->p;
    s->refractory_steps = whole_steps(p->t_ref, s->dt);
    s->quiet_fired_step = whole_steps(s->recovery_ms, s->dt) - 1 - s->refractory_steps;
    count_channels(s);

    /* The membrane is folded, which doubles its area; it has 1 uF/cm^2. */
    const double area_cm2 =
        2 * (2 * M_PI * p->radius * p->radius + 2 * M_PI * p->radius * p->length);
    const double N_cell = (double)p->N_cell;
    s->v_cell = 1000 * M_PI * p->radius * p->radius * p->length;
    s->v_i = p->v_i_share * s->v_cell / N_cell;
    s->v_ss = p->v_ss_share * s->v_cell / N_cell;
    s->v_nsr = p->v_nsr_share * s->v_cell / N_cell;
    s->v_jsr = p->v_jsr_share * s->v_cell / N_cell;
    s->charge_to_calcium = area_cm2 / (2 * FARADAY * N_cell);
    s->charge_to_monovalent = area_cm2 / (FARADAY * p->v_i_share * s->v_cell);
    for (int axis = 0; axis < 3; axis++) {
        s->lambda_cytosol[axis] = p->D_Ca * s->dt / (p->h * p->h) * (axis == 2 ? p->z_factor : 1);
        s->lambda_sr[axis] = p->D_sr * s->dt / (p->h * p->h);
    }
    s->closing = binomial_table_of(p->k_close * s->dt);
}

void dyad_setup_for(const dyad_design *design, const double *values, dyad_setup *out)
{
    *out = design->typical;
    dyad_recipe_apply(&design->recipe, values, &out->p);
    derive_constants(out);
}

void dyad_design_free(dyad_design *design)
{
    dyad_maps_free(design->typical.maps);
}

myo_status dyad_design_read(doc_node *cell, const cells_request *request, dyad_design *design,
                            myo_error *error)
{
    cell_keys given = {0};
    dyad_setup *out = &design->typical;
    TRY(keys_read(cell, (key_table)KEY_TABLE(keys), &given, error));
    TRY(make_grid(doc_find(cell, "dyads"), given.dyads, &out->grid, error));
    TRY(dyad_recipe_read(given.set, given.scale, request->fields, &design->recipe, error));
    if (given.maps)
        TRY(dyad_maps_read(given.maps, &out->grid, request->seed, out->maps, error));
    out->start = (dyad_start)given.start;
    out->dt = request->dt_ms;
    out->seed = request->seed ^ request->stream;
    out->recovery_ms = request->first_stimulus_step < 0
                           ? 45
                           : fmax(0, (double)request->first_stimulus_step * out->dt - 5);
    double means[CELLS_MAX_FIELDS];
    dyad_recipe_means(&design->recipe, means);
    dyad_recipe_apply(&design->recipe, means, &out->p);
    derive_constants(out);

    if (request->steps > DYAD_MAX_STEPS)
        return DOC_FAIL(request->dt_key, error, "makes the run %s steps; a dyad cell's limit is %s",
                        number_grouped(request->steps).text, number_grouped(DYAD_MAX_STEPS).text);
    if (out->dt > LONGEST_DT_MS)
        return DOC_FAIL(request->dt_key, error,
                        "is too long for the dyad cell, whose upstroke would be unstable; dt must "
                        "be at most %g ms",
                        LONGEST_DT_MS);
    TRY(dyad_limits_check_study(design, cell, request->dt_key, error));
    if (fabs(out->dt - DYAD_REFERENCE_DT_MS) > 1e-12)
        doc_warn(request->dt_key,
                 "is not %g ms. The step is part of the dyad cell's model: halving "
                 "it raises the calcium peak by some 5 %%",
                 DYAD_REFERENCE_DT_MS);
    return MYO_OK;
}
