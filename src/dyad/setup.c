#include "dyad/setup.h"

#include <math.h>

#include "base/number.h"
#include "dyad/buffers.h"
#include "formats/keys.h"

/* At 0.25 ms the sodium current drives the voltage to 200 mV. */
#define LONGEST_DT_MS 0.2

typedef struct {
    const char *model;
    int64_t dyads[3];
    int start;
    doc_node *set, *scale;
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
};

void dyad_setup_describe(text *out)
{
    text_add(out, "## Keys\n\n");
    keys_describe((key_table)KEY_TABLE(keys), "cell.", out);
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

static void derive_constants(const cells_request *request, dyad_setup *s)
{
    const dyad_parameters *p = &s->p;
    s->dt = request->dt_ms;
    s->seed = request->seed;
    s->refractory_steps = whole_steps(p->t_ref, s->dt);
    const double recovery_ms = request->first_stimulus_step < 0
                                   ? 45
                                   : fmax(0, (double)request->first_stimulus_step * s->dt - 5);
    s->quiet_fired_step = whole_steps(recovery_ms, s->dt) - 1 - s->refractory_steps;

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

/* The first of the named parameters that the user set, or else the step: what to blame. */
static doc_node *culprit(doc_node *set, const char *const *names, const cells_request *request)
{
    for (; *names; names++)
        if (doc_is_given(doc_find(set, *names)))
            return doc_find(set, *names);
    return request->dt_key;
}

static myo_status check_ryr_step(const dyad_setup *s, doc_node *set, const cells_request *request,
                                 myo_error *error)
{
    static const char *const rates[] = {"k_open", "k_close", "k_inh", "k_rec", NULL};
    const double fastest = fmax(s->p.k_open, s->p.k_close) + fmax(s->p.k_inh, s->p.k_rec);
    doc_node *key = culprit(set, rates, request);
    if (fastest * s->dt > 1 + 1e-12)
        return DOC_FAIL(key, error,
                        "gives a RyR a chance of %.3g of changing state in a step of %g ms, and a "
                        "chance cannot pass 1; dt must be at most %.4g ms",
                        fastest * s->dt, s->dt, 1 / fastest);
    if (fastest * s->dt > 0.3)
        doc_warn(key,
                 "gives a RyR a chance of up to %.3g of changing state in one step, which is "
                 "not small; a shorter dt would change the result",
                 fastest * s->dt);
    return MYO_OK;
}

/* Forward Euler must not take more from a dyad than it holds, even with its buffers saturated. */
static myo_status check_diffusion_step(const dyad_setup *s, doc_node *set,
                                       const cells_request *request, myo_error *error)
{
    static const char *const names[] = {"D_Ca", "D_sr", "h", "z_factor", NULL};
    double cytosol = 0, sr = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double neighbours = fmin(s->grid.size[axis] - 1, 2);
        cytosol += neighbours * s->lambda_cytosol[axis];
        sr += neighbours * s->lambda_sr[axis];
    }
    if (fmax(cytosol, sr) > 1 + 1e-12)
        return DOC_FAIL(culprit(set, names, request), error,
                        "makes diffusion between dyads unstable at a step of %g ms; dt must be at "
                        "most %.4g ms",
                        s->dt, s->dt / fmax(cytosol, sr));
    return MYO_OK;
}

/* Forward Euler overshoots if the two spaces pass more than their difference back and forth. */
static myo_status check_submembrane_step(const dyad_setup *s, doc_node *set,
                                         const cells_request *request, myo_error *error)
{
    static const char *const names[] = {"tau_sm", "bsl",        "bsr", "K_bsl",
                                        "K_bsr",  "v_ss_share", NULL};
    const double rate = (1 / submembrane_buffering(&s->p, s->p.c_ss_0) +
                         s->v_ss / s->v_i / myoplasm_buffering(&s->p, s->p.c_i_0)) /
                        s->p.tau_sm;
    if (rate * s->dt > 1)
        return DOC_FAIL(
            culprit(set, names, request), error,
            "makes the submembrane space unstable at a step of %g ms; dt must be at most %.4g ms",
            s->dt, 1 / rate);
    return MYO_OK;
}

/* The dyadic space follows its own last value, with a gain that no step size changes. */
static myo_status check_release_gain(const dyad_setup *s, const cell_keys *cell,
                                     const cells_request *request, myo_error *error)
{
    static const char *const names[] = {"g_rel", "ryrs", "tau_ds", NULL};
    const double gain = s->p.tau_ds * s->p.g_rel * (double)s->p.ryrs;
    doc_node *key = culprit(cell->set, names, request);
    if (gain > 1)
        return DOC_FAIL(key == request->dt_key ? doc_find(cell->scale, "Jrel") : key, error,
                        "makes the dyadic space unstable: tau_ds g_rel ryrs is %.3g, and must be "
                        "at most 1",
                        gain);
    return MYO_OK;
}

myo_status dyad_setup_read(doc_node *cell, const cells_request *request, dyad_setup *out,
                           myo_error *error)
{
    cell_keys given;
    TRY(keys_read(cell, (key_table)KEY_TABLE(keys), &given, error));
    TRY(make_grid(doc_find(cell, "dyads"), given.dyads, &out->grid, error));
    TRY(dyad_parameters_read(given.set, given.scale, &out->p, error));
    out->start = (dyad_start)given.start;
    derive_constants(request, out);

    if (request->steps > DYAD_MAX_STEPS)
        return DOC_FAIL(request->dt_key, error, "makes the run %s steps; a dyad cell's limit is %s",
                        number_grouped(request->steps).text, number_grouped(DYAD_MAX_STEPS).text);
    if (out->dt > LONGEST_DT_MS)
        return DOC_FAIL(request->dt_key, error,
                        "is too long for the dyad cell, whose upstroke would be unstable; dt must "
                        "be at most %g ms",
                        LONGEST_DT_MS);
    TRY(check_submembrane_step(out, given.set, request, error));
    TRY(check_ryr_step(out, given.set, request, error));
    TRY(check_diffusion_step(out, given.set, request, error));
    TRY(check_release_gain(out, &given, request, error));
    if (fabs(out->dt - DYAD_REFERENCE_DT_MS) > 1e-12)
        doc_warn(request->dt_key,
                 "is not %g ms. The step is part of the dyad cell's model: halving "
                 "it raises the calcium peak by some 5 %%",
                 DYAD_REFERENCE_DT_MS);
    return MYO_OK;
}
