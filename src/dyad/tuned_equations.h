/* The equations of one vector of dyads, with constants folded and each ratio brought over one
 * denominator. plain.c states the same equations in their usual form. */
#ifndef DYAD_TUNED_EQUATIONS_H
#define DYAD_TUNED_EQUATIONS_H

#include <float.h>
#include <math.h>

#include "dyad/kernel.h"
#include "lane/real.h"

/* Two instantaneous buffers: their dissociation constants, and each total times its constant. */
typedef struct {
    vreal K[2], strength[2];
} buffer_pair;

/* The exchanger's share in one compartment is c^2 (A + B c) / ((c^2 + K^2) (1 + D c)). */
typedef struct {
    vreal A, B;
} exchanger_share;

/* Each constant fills a vector, so that it can be an operand straight from memory. A name that
 * ends in _dt includes the step. */
typedef struct {
    vreal CaMK_0, K_CaM, K_CaMK, alpha_dt, beta_dt, K_nca, phos_gain;
    vreal open_dt, K_open_4, close_dt, K_inh_8, inhibit_dt, recover_dt;
    vreal g_rel, kappa_ds, tau_ds, K_NaCa_2, K_pCa, K_up, K_up_phos, up_phos_gain;
    vreal up_dt, leak_dt, refill_nsr_dt, refill_jsr_dt, release_jsr_dt, K_csqn, csqn_strength;
    vreal ds_ss_dt, sm_ss_dt, NaCa_ss_dt, sm_i_dt, nsr_to_i, NaCa_i_dt, pCa_i_dt;
    buffer_pair myoplasm, submembrane;

    /* These change with each cell and step. */
    vreal open_v, open_c_less_v, open_vp, open_cp_less_vp, nca_ratio, nca_relaxation;
    vreal CaL_in, CaL_out, Cab_in_dt, Cab_out_dt, NaCa_D, dither;
    exchanger_share NaCa_i, NaCa_ss;
} constants;

static buffer_pair buffer_pair_of(double total_0, double K_0, double total_1, double K_1)
{
    return (buffer_pair){{v_real(K_0), v_real(K_1)},
                         {v_real(total_0 * K_0), v_real(total_1 * K_1)}};
}

static void set_fixed_constants(const dyad_setup *s, constants *k)
{
    const dyad_parameters *p = &s->p;
    const double dt = s->dt, kappa_i_dt = s->charge_to_calcium / s->v_i * dt;
    const double K_open_2 = p->K_open * p->K_open, K_inh_2 = p->K_inh * p->K_inh;
    const double K_inh_8 = K_inh_2 * K_inh_2 * K_inh_2 * K_inh_2;
    *k = (constants){
        .CaMK_0 = v_real(p->CaMK_0),
        .K_CaM = v_real(p->K_CaM),
        .K_CaMK = v_real(p->K_CaMK),
        .alpha_dt = v_real(p->alpha_CaMK * dt),
        .beta_dt = v_real(p->beta_CaMK * dt),
        .K_nca = v_real(p->K_nca),
        .phos_gain = v_real(p->ltype_phos_gain),
        .open_dt = v_real(p->k_open * dt),
        .K_open_4 = v_real(K_open_2 * K_open_2),
        .close_dt = v_real(p->k_close * dt),
        .K_inh_8 = v_real(K_inh_8),
        .inhibit_dt = v_real(p->k_inh * dt * K_inh_8),
        .recover_dt = v_real(p->k_rec * dt),
        .g_rel = v_real(p->g_rel),
        .kappa_ds = v_real(s->charge_to_calcium / p->v_ds),
        .tau_ds = v_real(p->tau_ds),
        .K_NaCa_2 = v_real(fmax(p->K_NaCa * p->K_NaCa, FLT_MIN)),
        .K_pCa = v_real(p->K_pCa),
        .K_up = v_real(p->s_up * p->K_up),
        .K_up_phos = v_real(p->s_up * p->K_up_phos),
        .up_phos_gain = v_real(p->up_phos_gain),
        .up_dt = v_real(p->V_up * dt),
        .leak_dt = v_real(p->g_leak * dt),
        .refill_nsr_dt = v_real(dt / p->tau_tr * s->v_jsr / s->v_nsr),
        .refill_jsr_dt = v_real(dt / p->tau_tr),
        .release_jsr_dt = v_real(dt * p->v_ds / s->v_jsr),
        .K_csqn = v_real(p->K_csqn),
        .csqn_strength = v_real(p->csqn * p->K_csqn),
        .ds_ss_dt = v_real(dt * p->v_ds / s->v_ss),
        .sm_ss_dt = v_real(dt / p->tau_sm),
        .NaCa_ss_dt = v_real(2 * s->charge_to_calcium / s->v_ss * dt),
        .sm_i_dt = v_real(dt / p->tau_sm * s->v_ss / s->v_i),
        .nsr_to_i = v_real(s->v_nsr / s->v_i),
        .NaCa_i_dt = v_real(2 * kappa_i_dt),
        .pCa_i_dt = v_real(p->g_pCa * kappa_i_dt),
        .myoplasm = buffer_pair_of(p->trpn, p->K_trpn, p->cmdn, p->K_cmdn),
        .submembrane = buffer_pair_of(p->bsr, p->K_bsr, p->bsl, p->K_bsl),
    };
}

/* What flows in from outside, per unit of permeability. */
static double outer_calcium_term(const dyad_job *job)
{
    return job->drive[FIELD_OUT] * job->setup->p.gamma_Ca_o * job->setup->p.Ca_o;
}

static void set_step_constants(const dyad_job *job, constants *k)
{
    const dyad_setup *s = job->setup;
    const dyad_parameters *p = &s->p;
    const double *drive = job->drive, P_channel = p->P_Ca / (double)p->ltype_channels;
    const double Cab_dt = p->P_Cab * s->charge_to_calcium / s->v_i * s->dt;
    const double ss = p->NaCa_ss_share;
    k->open_v = v_real(drive[OPEN_V]);
    k->open_c_less_v = v_real(drive[OPEN_C] - drive[OPEN_V]);
    k->open_vp = v_real(drive[OPEN_VP]);
    k->open_cp_less_vp = v_real(drive[OPEN_CP] - drive[OPEN_VP]);
    k->nca_ratio = v_real(drive[NCA_RATIO]);
    k->nca_relaxation = v_real(drive[NCA_RELAXATION]);
    k->CaL_in = v_real(P_channel * p->gamma_Ca_ds * drive[FIELD_IN]);
    k->CaL_out = v_real(P_channel * outer_calcium_term(job));
    k->Cab_in_dt = v_real(Cab_dt * drive[FIELD_IN]);
    k->Cab_out_dt = v_real(Cab_dt * outer_calcium_term(job));
    k->dither = v_real(dither_of_step((uint32_t)job->step));
    k->NaCa_D = v_real(drive[NACA_D]);
    k->NaCa_i =
        (exchanger_share){v_real((1 - ss) * drive[NACA_A]), v_real((1 - ss) * drive[NACA_B])};
    k->NaCa_ss = (exchanger_share){v_real(ss * drive[NACA_A]), v_real(ss * drive[NACA_B])};
}

LANE_INLINE vreal fourth_power(vreal x)
{
    const vreal square = x * x;
    return square * square;
}

/* Returns the active fraction. */
LANE_INLINE vreal advance_camk(const constants *k, vreal c_ds, vreal *trap)
{
    const vreal bound = v_fnma(*trap, k->CaMK_0, k->CaMK_0) * (c_ds / (c_ds + k->K_CaM));
    const vreal active = bound + *trap;
    *trap = v_add_slowly(*trap, v_fnma(*trap, k->beta_dt, bound * k->alpha_dt * active), k->dither);
    return active;
}

LANE_INLINE vreal advance_nca(const constants *k, vreal c_ds, vreal nca)
{
    const vreal c4 = fourth_power(c_ds),
                steady = c4 / v_fma(k->nca_ratio, fourth_power(c_ds + k->K_nca), c4);
    return v_fma(k->nca_relaxation, steady - nca, nca);
}

LANE_INLINE vreal ltype_opening(const constants *k, vreal phi, vreal nca)
{
    const vreal available = v_fma(nca, k->open_c_less_v, k->open_v);
    return v_fnma(phi, available, available);
}

LANE_INLINE vreal ltype_phosphorylated_opening(const constants *k, vreal phi, vreal nca)
{
    return phi * v_fma(nca, k->open_cp_less_vp, k->open_vp);
}

LANE_INLINE vreal ryr_opening(const constants *k, vreal c_ds)
{
    const vreal c4 = fourth_power(c_ds);
    return c4 * k->open_dt / (c4 + k->K_open_4);
}

/* The chance of inhibition, or else of recovery, for a RyR that did not take its first exit. */
LANE_INLINE vreal ryr_second_exit(const constants *k, bool inhibition, vreal c_jsr,
                                  vreal first_exit)
{
    const vreal c8 = fourth_power(c_jsr * c_jsr), whole = c8 + k->K_inh_8;
    return (inhibition ? k->inhibit_dt : c8 * k->recover_dt) / v_fnma(first_exit, whole, whole);
}

/* The share B of added calcium that stays free. */
LANE_INLINE vreal free_share(const buffer_pair *buffers, vreal c)
{
    const vreal sum_0 = c + buffers->K[0], sum_1 = c + buffers->K[1];
    const vreal square_0 = sum_0 * sum_0, square_1 = sum_1 * sum_1, both = square_0 * square_1;
    return both /
           v_fma(square_0, buffers->strength[1], v_fma(square_1, buffers->strength[0], both));
}

LANE_INLINE vreal exchanger_current(const constants *k, const exchanger_share *share, vreal c)
{
    const vreal c2 = c * c;
    return c2 * v_fma(c, share->B, share->A) / ((c2 + k->K_NaCa_2) * v_fma(c, k->NaCa_D, 1));
}

/* SERCA's flux as a fraction of its unphosphorylated maximum. */
LANE_INLINE vreal uptake(const constants *k, vreal phi, vreal c_i)
{
    const vreal plain = c_i + k->K_up, phosphorylated = c_i + k->K_up_phos;
    const vreal gain = v_fma(plain, k->up_phos_gain, -phosphorylated);
    return c_i * v_fma(phi, gain, phosphorylated) / (plain * phosphorylated);
}

typedef struct {
    vreal c_i, c_ss, c_ds, c_jsr, c_nsr;
} calcium;

/* The dyadic and submembrane spaces and the junctional SR. Gives two currents in A/F. */
LANE_INLINE void advance_junction(const constants *k, const calcium *now, vreal ryr_open,
                                  vreal ltype_open, calcium *next, vreal *i_CaL, vreal *i_NaCa)
{
    *i_CaL = ltype_open * v_fma(now->c_ds, k->CaL_in, -k->CaL_out);
    *i_NaCa = exchanger_current(k, &k->NaCa_ss, now->c_ss);
    const vreal J_rel = ryr_open * k->g_rel * (now->c_jsr - now->c_ds);
    const vreal J_ds = v_fnma(*i_CaL, k->kappa_ds, J_rel);
    next->c_ds = v_fma(J_ds, k->tau_ds, now->c_ss);

    const vreal from_ds = v_fma(J_ds, k->ds_ss_dt, (now->c_i - now->c_ss) * k->sm_ss_dt);
    const vreal into_ss = v_fma(*i_NaCa, k->NaCa_ss_dt, from_ds);
    next->c_ss = v_fma(into_ss, free_share(&k->submembrane, now->c_ss), now->c_ss);

    const vreal sum = now->c_jsr + k->K_csqn, square = sum * sum;
    const vreal into_jsr =
        v_fnma(J_rel, k->release_jsr_dt, (now->c_nsr - now->c_jsr) * k->refill_jsr_dt);
    next->c_jsr =
        v_add_slowly(now->c_jsr, into_jsr * square / (square + k->csqn_strength), k->dither);
}

/* The myoplasm and the network SR. Gives a current in A/F, and the pump's saturation. */
LANE_INLINE void advance_bulk(const constants *k, const calcium *now, vreal phi, calcium *next,
                              vreal *i_NaCa, vreal *pump)
{
    *i_NaCa = exchanger_current(k, &k->NaCa_i, now->c_i);
    *pump = now->c_i / (now->c_i + k->K_pCa);
    const vreal net_uptake = v_fma(k->up_dt, uptake(k, phi, now->c_i), -(now->c_nsr * k->leak_dt));
    next->c_nsr = v_add_slowly(
        now->c_nsr, v_fnma(now->c_nsr - now->c_jsr, k->refill_nsr_dt, net_uptake), k->dither);

    vreal into_i = v_fnma(now->c_i, k->Cab_in_dt, k->Cab_out_dt);
    into_i = v_fma(now->c_ss - now->c_i, k->sm_i_dt, into_i);
    into_i = v_fnma(*pump, k->pCa_i_dt, into_i);
    into_i = v_fma(*i_NaCa, k->NaCa_i_dt, into_i);
    into_i = v_fnma(net_uptake, k->nsr_to_i, into_i);
    next->c_i = v_fma(into_i, free_share(&k->myoplasm, now->c_i), now->c_i);
}

#endif
