/* The dyads in scalar double precision, written as docs/dyad-cell.md states them. This is the
 * oracle of the tuned kernels and the baseline of the benchmarks. */
#include "dyad/buffers.h"
#include "dyad/kernel.h"

/* Where one dyad's draws come from. */
typedef struct {
    const dyad_job *job;
    uint32_t dyad;
    philox_words words; /* the plain variant's uniform numbers, made four at a time */
    uint32_t words_used, calls;
} sampler;

static double next_uniform(sampler *s)
{
    if (s->words_used % 4 == 0) {
        const random_stream stream = dyad_stream(s->job, 0);
        s->words = philox(random_counter(&stream, RANDOM_COARSE, s->calls++), stream.seed);
    }
    return (s->words.word[s->words_used++ % 4] + 0.5) * 0x1p-32;
}

static double whole_power(double base, int exponent)
{
    double power = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            power *= base;
        base *= base;
    }
    return power;
}

/* Inversion: the least k whose cumulative probability passes the uniform number. */
static int invert(int n, double p, double uniform)
{
    double mass = whole_power(1 - p, n);
    if (uniform < mass)
        return 0;
    const double odds = p / (1 - p);
    int k = 0;
    for (; k < n && !(uniform < mass); k++) {
        uniform -= mass;
        mass *= odds * (n - k) / (k + 1);
    }
    return k;
}

static inline double binomial(sampler *s, dyad_draw draw, double n, double p)
{
    if (n == 0 || p <= 0)
        return 0;
    if (s->job->variant == VARIANT_PLAIN)
        return invert((int)n, p, next_uniform(s));
    if (s->job->variant == VARIANT_PLAIN_EXPECTED)
        return n * p;
    const random_stream stream = dyad_stream(s->job, draw);
    return binomial_sample((int)n, p, &stream, s->dyad);
}

/* Shares n channels among two exits, of probabilities p and q, and staying. */
static inline void split(sampler *s, dyad_draw first, double n, double p, double q, double *moved)
{
    moved[first] = binomial(s, first, n, p);
    const double rest = n - moved[first];
    moved[first + 1] = rest > 0 && q > 0 ? binomial(s, first + 1, rest, q / (1 - p)) : 0;
}

static double squared(double x)
{
    return x * x;
}

/* Returns the active fraction. */
static double advance_camk(const dyad_setup *setup, dyad_state *d)
{
    const dyad_parameters *p = &setup->p;
    const double bound = p->CaMK_0 * (1 - d->trap) * d->c_ds / (d->c_ds + p->K_CaM);
    const double active = bound + d->trap;
    d->trap += setup->dt * (p->alpha_CaMK * bound * active - p->beta_CaMK * d->trap);
    return active;
}

/* Returns the open channels, the phosphorylated ones weighted by their gain. */
static double advance_ltype(const dyad_job *job, sampler *s, double phi, dyad_state *d)
{
    const dyad_parameters *p = &job->setup->p;
    const double *drive = job->drive;
    const double steady = 1 / (1 + drive[NCA_RATIO] * squared(squared(1 + p->K_nca / d->c_ds)));
    d->nca += (steady - d->nca) * drive[NCA_RELAXATION];

    const double q_u = (1 - phi) * ((1 - d->nca) * drive[OPEN_V] + d->nca * drive[OPEN_C]);
    const double q_p = phi * ((1 - d->nca) * drive[OPEN_VP] + d->nca * drive[OPEN_CP]);
    double open[DRAW_INITIAL_C2];
    split(s, DRAW_LTYPE, dyad_channels(job->setup, CHANNEL_LTYPE, (int)s->dyad), q_u, q_p, open);
    return open[DRAW_LTYPE] + p->ltype_phos_gain * open[DRAW_LTYPE_PHOSPHORYLATED];
}

static void advance_ryrs(const dyad_job *job, sampler *s, dyad_state *d)
{
    const dyad_parameters *p = &job->setup->p;
    double *n = d->ryr;
    if (n[RYR_O1] > (double)p->firing_threshold)
        d->fired_step = job->step;
    const bool recovered = d->fired_step <= job->step - job->setup->refractory_steps;

    const double dt = job->setup->dt, c4 = squared(squared(d->c_ds));
    const double K8 = squared(squared(squared(p->K_inh)));
    const double inhibition = K8 / (squared(squared(squared(d->c_jsr))) + K8);
    const double open = dt * p->k_open * c4 / (c4 + squared(squared(p->K_open)));
    const double close = dt * p->k_close, inhibit = dt * p->k_inh * inhibition;
    const double recover = recovered ? dt * p->k_rec * (1 - inhibition) : 0;

    double k[DRAW_LTYPE];
    split(s, DRAW_C1_O1, n[RYR_C1], open, inhibit, k);
    split(s, DRAW_O1_C1, n[RYR_O1], close, inhibit, k);
    split(s, DRAW_C2_C3, n[RYR_C2], open, recover, k);
    split(s, DRAW_C3_C2, n[RYR_C3], close, recover, k);
    n[RYR_C1] += k[DRAW_O1_C1] + k[DRAW_C2_C1] - k[DRAW_C1_O1] - k[DRAW_C1_C2];
    n[RYR_O1] += k[DRAW_C1_O1] + k[DRAW_C3_O1] - k[DRAW_O1_C1] - k[DRAW_O1_C3];
    n[RYR_C2] += k[DRAW_C1_C2] + k[DRAW_C3_C2] - k[DRAW_C2_C3] - k[DRAW_C2_C1];
    n[RYR_C3] += k[DRAW_O1_C3] + k[DRAW_C2_C3] - k[DRAW_C3_C2] - k[DRAW_C3_O1];
}

static double exchanger(const dyad_job *job, double c)
{
    const double *drive = job->drive;
    return c * c * (drive[NACA_A] + drive[NACA_B] * c) /
           ((c * c + squared(job->setup->p.K_NaCa)) * (1 + drive[NACA_D] * c));
}

/* Quotients of constants, made once for all the dyads of a step. */
typedef struct {
    double P_channel, per_tau_tr, per_tau_sm;
    double kappa_ds, kappa_ss, kappa_i;
    double ds_to_ss, ds_to_jsr, jsr_to_nsr, ss_to_i, nsr_to_i;
} quotients;

static quotients quotients_of(const dyad_setup *s)
{
    const double v_ds = s->p.v_ds, kappa = s->charge_to_calcium;
    return (quotients){s->p.P_Ca / (double)s->p.ltype_channels,
                       1 / s->p.tau_tr,
                       1 / s->p.tau_sm,
                       kappa / v_ds,
                       kappa / s->v_ss,
                       kappa / s->v_i,
                       v_ds / s->v_ss,
                       v_ds / s->v_jsr,
                       s->v_jsr / s->v_nsr,
                       s->v_ss / s->v_i,
                       s->v_nsr / s->v_i};
}

static void advance_calcium(const dyad_job *job, const quotients *q, double phi, double ltype_open,
                            dyad_state *d, double *sums)
{
    const dyad_parameters *p = &job->setup->p;
    const double dt = job->setup->dt, in = job->drive[FIELD_IN];
    const double out = job->drive[FIELD_OUT] * p->gamma_Ca_o * p->Ca_o;
    const double c_i = d->c_i, c_ss = d->c_ss, c_ds = d->c_ds, c_jsr = d->c_jsr, c_nsr = d->c_nsr;

    const double i_CaL = q->P_channel * ltype_open * (p->gamma_Ca_ds * c_ds * in - out);
    const double i_NaCa_i = (1 - p->NaCa_ss_share) * exchanger(job, c_i);
    const double i_NaCa_ss = p->NaCa_ss_share * exchanger(job, c_ss);
    const double i_Cab = p->P_Cab * (c_i * in - out), i_pCa = p->g_pCa * c_i / (c_i + p->K_pCa);

    const double J_rel = p->g_rel * d->ryr[RYR_O1] * (c_jsr - c_ds), J_lca = -q->kappa_ds * i_CaL;
    const double J_up = p->V_up * c_i *
                        ((1 - phi) / (c_i + p->s_up * p->K_up) +
                         p->up_phos_gain * phi / (c_i + p->s_up * p->K_up_phos));
    const double J_leak = p->g_leak * c_nsr;
    const double J_tr = (c_nsr - c_jsr) * q->per_tau_tr, J_sm = (c_ss - c_i) * q->per_tau_sm;

    d->c_ds = c_ss + p->tau_ds * (J_rel + J_lca);
    d->c_ss += dt * ((J_rel + J_lca) * q->ds_to_ss - J_sm + 2 * q->kappa_ss * i_NaCa_ss) /
               submembrane_buffering(p, c_ss);
    d->c_jsr +=
        dt * (J_tr - J_rel * q->ds_to_jsr) / (1 + buffer_capacity(p->csqn, p->K_csqn, c_jsr));
    d->c_nsr += dt * (J_up - J_leak - J_tr * q->jsr_to_nsr);
    d->c_i += dt *
              (J_sm * q->ss_to_i - (J_up - J_leak) * q->nsr_to_i -
               q->kappa_i * (i_Cab + i_pCa - 2 * i_NaCa_i)) /
              myoplasm_buffering(p, c_i);

    sums[MEAN_ICAL] += i_CaL;
    sums[MEAN_INACA] += i_NaCa_i + i_NaCa_ss;
    sums[MEAN_ICAB] += i_Cab;
    sums[MEAN_IPCA] += i_pCa;
}

/* The three fields that diffuse, as they stand before diffusion. */
typedef struct {
    double c_i, c_ss, c_nsr;
} diffusing;

static void add_flux(const dyad_setup *setup, int axis, const diffusing *from, const diffusing *to,
                     diffusing *flux)
{
    flux->c_i += setup->lambda_cytosol[axis] * (from->c_i - to->c_i);
    flux->c_ss += setup->lambda_cytosol[axis] * (from->c_ss - to->c_ss);
    flux->c_nsr += setup->lambda_sr[axis] * (from->c_nsr - to->c_nsr);
}

static void diffuse_dyad(const dyad_setup *setup, const int64_t at[3], const diffusing *before,
                         dyad_state *dyads)
{
    const dyad_grid *grid = &setup->grid;
    const int index = dyad_index(grid, at);
    const diffusing *own = before + index;
    diffusing flux = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] > 0)
            add_flux(setup, axis, own - grid->stride[axis], own, &flux);
        if (at[axis] < grid->size[axis] - 1)
            add_flux(setup, axis, own + grid->stride[axis], own, &flux);
    }
    dyads[index].c_i += flux.c_i / myoplasm_buffering(&setup->p, own->c_i);
    dyads[index].c_ss += flux.c_ss / submembrane_buffering(&setup->p, own->c_ss);
    dyads[index].c_nsr += flux.c_nsr;
}

static void advance(const dyad_job *job, void *workspace, double *means)
{
    const dyad_setup *setup = job->setup;
    const dyad_grid *grid = &setup->grid;
    const quotients q = quotients_of(setup);
    dyad_state *dyads = job->dyads;
    diffusing *before = workspace;
    double sums[MEAN_COUNT] = {0};
    sampler s = {.job = job};

    for (int index = 0; index < grid->count; index++) {
        dyad_state d = dyads[index];
        s.dyad = (uint32_t)index;
        const double active = advance_camk(setup, &d), phi = active / (active + setup->p.K_CaMK);
        const double ltype_open = advance_ltype(job, &s, phi, &d);
        advance_ryrs(job, &s, &d);
        advance_calcium(job, &q, phi, ltype_open, &d, sums);
        sums[MEAN_CAMK] += active;
        sums[MEAN_L_OPEN] += ltype_open;
        dyads[index] = d;
        before[index] = (diffusing){d.c_i, d.c_ss, d.c_nsr};
    }
    profile_lap(job->profile, PART_CONCENTRATIONS);

    int64_t at[3];
    for (at[0] = 0; at[0] < grid->size[0]; at[0]++)
        for (at[1] = 0; at[1] < grid->size[1]; at[1]++)
            for (at[2] = 0; at[2] < grid->size[2]; at[2]++)
                diffuse_dyad(setup, at, before, dyads);
    for (int index = 0; job->watched && index < grid->count; index++)
        dyad_state_add(&dyads[index], sums);
    for (int i = 0; i < (job->watched ? MEAN_COUNT : FEEDBACK_COUNT); i++)
        means[i] = sums[i] / grid->count;
    profile_lap(job->profile, PART_DIFFUSION);
}

static size_t whole_lines(size_t bytes)
{
    return (bytes + 63) / 64 * 64;
}

static size_t cell_bytes(const dyad_grid *grid)
{
    return whole_lines((size_t)grid->count * sizeof(dyad_state));
}

static size_t workspace_bytes(const dyad_grid *grid)
{
    return whole_lines((size_t)grid->count * sizeof(diffusing));
}

static void put(const dyad_grid *grid, void *dyads, int index, const dyad_state *state)
{
    (void)grid;
    ((dyad_state *)dyads)[index] = *state;
}

static void get(const dyad_grid *grid, const void *dyads, int index, dyad_state *state)
{
    (void)grid;
    *state = ((const dyad_state *)dyads)[index];
}

const dyad_kernel dyad_kernel_plain = {.cell_bytes = cell_bytes,
                                       .workspace_bytes = workspace_bytes,
                                       .put = put,
                                       .get = get,
                                       .advance = advance};
