#include "dyad/limits.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "dyad/buffers.h"

static double ryr_chance(const dyad_setup *s)
{
    return (fmax(s->p.k_open, s->p.k_close) + fmax(s->p.k_inh, s->p.k_rec)) * s->dt;
}

/* Forward Euler must not take more from a dyad than it holds, even with its buffers saturated. */
static double diffusion_weight(const dyad_setup *s)
{
    double cytosol = 0, sr = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double neighbours = fmin(s->grid.size[axis] - 1, 2);
        cytosol += neighbours * s->lambda_cytosol[axis];
        sr += neighbours * s->lambda_sr[axis];
    }
    return fmax(cytosol, sr);
}

/* Forward Euler overshoots if the two spaces pass more than their difference back and forth. */
static double submembrane_exchange(const dyad_setup *s)
{
    return (1 / submembrane_buffering(&s->p, s->p.c_ss_0) +
            s->v_ss / s->v_i / myoplasm_buffering(&s->p, s->p.c_i_0)) /
           s->p.tau_sm * s->dt;
}

/* The dyadic space follows its own last value, with a gain that no step size changes. */
static double release_gain(const dyad_setup *s)
{
    return s->p.tau_ds * s->p.g_rel * s->most_channels[CHANNEL_RYR];
}

typedef enum { LIMIT_SUBMEMBRANE, LIMIT_RYR, LIMIT_DIFFUSION, LIMIT_RELEASE, LIMITS } limit_kind;

/* No load may pass 1. Each lists all the parameters that it depends on, the likeliest first. */
static const struct {
    double (*load)(const dyad_setup *);
    const char *inputs[14];
} limits[LIMITS] = {
    [LIMIT_SUBMEMBRANE] = {submembrane_exchange,
                           {"tau_sm", "bsl", "bsr", "K_bsl", "K_bsr", "v_ss_share", "v_i_share",
                            "trpn", "cmdn", "K_trpn", "K_cmdn", "c_ss_0", "c_i_0"}},
    [LIMIT_RYR] = {ryr_chance, {"k_open", "k_close", "k_inh", "k_rec"}},
    [LIMIT_DIFFUSION] = {diffusion_weight, {"D_Ca", "D_sr", "h", "z_factor"}},
    [LIMIT_RELEASE] = {release_gain, {"g_rel", "ryrs", "tau_ds"}},
};

static bool is_too_much(double load)
{
    return load > 1 + 1e-12;
}

/* Words that follow a key. */
typedef struct {
    char text[200];
} complaint;

static complaint complaint_of(limit_kind limit, double load, double dt)
{
    complaint out;
    if (limit == LIMIT_RELEASE)
        portable_snprintf(out.text, sizeof out.text,
                          "makes the dyadic space unstable: tau_ds g_rel ryrs is %.3g, and must be "
                          "at most 1",
                          load);
    else if (limit == LIMIT_RYR)
        portable_snprintf(out.text, sizeof out.text,
                          "gives a RyR a chance of %.3g of changing state in a step of %g ms, and "
                          "a chance cannot pass 1; dt must be at most %.4g ms",
                          load, dt, dt / load);
    else
        portable_snprintf(out.text, sizeof out.text,
                          "makes %s unstable at a step of %g ms; dt must be at most %.4g ms",
                          limit == LIMIT_DIFFUSION ? "diffusion between dyads"
                                                   : "the submembrane space",
                          dt, dt / load);
    return out;
}

/* Returns how many fields a limit depends on, and gives the last of them. */
static int fields_of(const dyad_recipe *recipe, limit_kind limit, int *last)
{
    int count = 0;
    for (int f = 0; f < recipe->field_count; f++)
        for (const char *const *name = limits[limit].inputs; *name; name++)
            if (strcmp(*name, recipe->fields[f].parameter) == 0) {
                *last = f;
                count++;
            }
    return count;
}

/* The first of its parameters that the user set, or else what is left to blame. */
static doc_node *culprit(limit_kind limit, doc_node *cell, doc_node *dt_key)
{
    for (const char *const *name = limits[limit].inputs; *name; name++)
        if (doc_is_given(doc_find(doc_find(cell, "set"), *name)))
            return doc_find(doc_find(cell, "set"), *name);
    return limit == LIMIT_RELEASE ? doc_find(doc_find(cell, "scale"), "Jrel") : dt_key;
}

/* Over the two ends of one field, both of which some cell has. */
static double greatest_load(const dyad_design *design, limit_kind limit, int field)
{
    const dyad_recipe *recipe = &design->recipe;
    double values[CELLS_MAX_FIELDS], load = 0;
    dyad_recipe_means(recipe, values);
    for (int end = 0; end < 2; end++) {
        const cell_field *range = recipe->fields[field].by_node;
        values[field] = end ? range->greatest : range->least;
        dyad_setup setup;
        dyad_setup_for(design, values, &setup);
        load = fmax(load, limits[limit].load(&setup));
    }
    return load;
}

myo_status dyad_limits_check_study(dyad_design *design, doc_node *cell, doc_node *dt_key,
                                   myo_error *error)
{
    const dyad_recipe *recipe = &design->recipe;
    for (limit_kind limit = 0; limit < LIMITS; limit++) {
        int field = 0;
        const int fields = fields_of(recipe, limit, &field);
        doc_node *key = fields ? recipe->fields[field].key : culprit(limit, cell, dt_key);
        const double load =
            fields ? greatest_load(design, limit, field) : limits[limit].load(&design->typical);
        if (is_too_much(load) && fields <= 1)
            return DOC_FAIL(key, error, "%s", complaint_of(limit, load, design->typical.dt).text);
        if (limit == LIMIT_RYR && load > 0.3)
            doc_warn(key,
                     "gives a RyR a chance of up to %.3g of changing state in one step, which is "
                     "not small; a shorter dt would change the result",
                     load);
        if (fields)
            doc_write_error(key, &design->field_keys[limit], "%s", "");
    }
    return MYO_OK;
}

myo_status dyad_limits_check_cell(const dyad_design *design, const dyad_setup *setup, int64_t node,
                                  myo_error *error)
{
    _Static_assert(LIMITS == (int)DYAD_LIMITS, "the design has a key for each");
    for (limit_kind limit = 0; limit < LIMITS; limit++) {
        const double load = limits[limit].load(setup);
        if (is_too_much(load))
            return FAIL(error, MYO_BAD_INPUT, "%.400sat node %lld %s",
                        design->field_keys[limit].message, (long long)node,
                        complaint_of(limit, load, setup->dt).text);
    }
    return MYO_OK;
}
