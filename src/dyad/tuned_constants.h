/* Between the membrane and the dyads of the tuned kernels: the constants that a cell's dyads share
 * in a step, and the means that they give back. */
#ifndef DYAD_TUNED_CONSTANTS_H
#define DYAD_TUNED_CONSTANTS_H

#include <float.h>
#include <math.h>

#include "dyad/membrane.h"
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

static void set_fixed_constants(GPU_GLOBAL const dyad_setup *s, constants *k)
{
    GPU_GLOBAL const dyad_parameters *p = &s->p;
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
        .K_NaCa_2 = v_real(fmax(p->K_NaCa * p->K_NaCa, (double)FLT_MIN)),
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
static double outer_calcium_term(GPU_GLOBAL const dyad_parameters *p, const double *drive)
{
    return drive[FIELD_OUT] * p->gamma_Ca_o * p->Ca_o;
}

static void set_step_constants(GPU_GLOBAL const dyad_setup *s, const double *drive, int32_t step,
                               constants *k)
{
    GPU_GLOBAL const dyad_parameters *p = &s->p;
    const double P_channel = p->P_Ca / (double)p->ltype_channels;
    const double Cab_dt = p->P_Cab * s->charge_to_calcium / s->v_i * s->dt;
    const double ss = p->NaCa_ss_share;
    k->open_v = v_real(drive[OPEN_V]);
    k->open_c_less_v = v_real(drive[OPEN_C] - drive[OPEN_V]);
    k->open_vp = v_real(drive[OPEN_VP]);
    k->open_cp_less_vp = v_real(drive[OPEN_CP] - drive[OPEN_VP]);
    k->nca_ratio = v_real(drive[NCA_RATIO]);
    k->nca_relaxation = v_real(drive[NCA_RELAXATION]);
    k->CaL_in = v_real(P_channel * p->gamma_Ca_ds * drive[FIELD_IN]);
    k->CaL_out = v_real(P_channel * outer_calcium_term(p, drive));
    k->Cab_in_dt = v_real(Cab_dt * drive[FIELD_IN]);
    k->Cab_out_dt = v_real(Cab_dt * outer_calcium_term(p, drive));
    k->dither = v_real(dither_of_step((uint32_t)step));
    k->NaCa_D = v_real(drive[NACA_D]);
    k->NaCa_i =
        (exchanger_share){v_real((1 - ss) * drive[NACA_A]), v_real((1 - ss) * drive[NACA_B])};
    k->NaCa_ss = (exchanger_share){v_real(ss * drive[NACA_A]), v_real(ss * drive[NACA_B])};
}

/* The first `count` means. The total for MEAN_ICAB is that of c_i, and for MEAN_IPCA that of the
 * pump's saturation: both currents are linear in them. */
static void take_means(GPU_GLOBAL const dyad_setup *s, const double *drive, const double *totals,
                       int count, double *means)
{
    GPU_GLOBAL const dyad_parameters *p = &s->p;
    for (int i = 0; i < count; i++)
        means[i] = totals[i] / s->grid.count;
    means[MEAN_ICAB] =
        p->P_Cab * (means[MEAN_ICAB] * drive[FIELD_IN] - outer_calcium_term(p, drive));
    means[MEAN_IPCA] *= p->g_pCa;
}

#endif
