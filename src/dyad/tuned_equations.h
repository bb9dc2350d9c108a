/* The equations of one vector of dyads, with constants folded and each ratio brought over one
 * denominator. The processor and devices both compile them. plain.c states the same equations in
 * their usual form. */
#ifndef DYAD_TUNED_EQUATIONS_H
#define DYAD_TUNED_EQUATIONS_H

#include "dyad/draws.h"
#include "dyad/tuned_constants.h"

LANE_INLINE vreal fourth_power(vreal x)
{
    const vreal square = x * x;
    return square * square;
}

/* Returns the active fraction. */
LANE_INLINE vreal advance_camk(GPU_LOCAL const constants *k, vreal c_ds, vreal *trap)
{
    const vreal bound = v_fnma(*trap, k->CaMK_0, k->CaMK_0) * (c_ds / (c_ds + k->K_CaM));
    const vreal active = bound + *trap;
    *trap = v_add_slowly(*trap, v_fnma(*trap, k->beta_dt, bound * k->alpha_dt * active), k->dither);
    return active;
}

LANE_INLINE vreal phosphorylated_share(GPU_LOCAL const constants *k, vreal active_camk)
{
    return active_camk / (active_camk + k->K_CaMK);
}

LANE_INLINE vreal advance_nca(GPU_LOCAL const constants *k, vreal c_ds, vreal nca)
{
    const vreal c4 = fourth_power(c_ds),
                steady = c4 / v_fma(k->nca_ratio, fourth_power(c_ds + k->K_nca), c4);
    return v_fma(k->nca_relaxation, steady - nca, nca);
}

LANE_INLINE vreal ltype_opening(GPU_LOCAL const constants *k, vreal phi, vreal nca)
{
    const vreal available = v_fma(nca, k->open_c_less_v, k->open_v);
    return v_fnma(phi, available, available);
}

LANE_INLINE vreal ltype_phosphorylated_opening(GPU_LOCAL const constants *k, vreal phi, vreal nca)
{
    return phi * v_fma(nca, k->open_cp_less_vp, k->open_vp);
}

LANE_INLINE vreal ryr_opening(GPU_LOCAL const constants *k, vreal c_ds)
{
    const vreal c4 = fourth_power(c_ds);
    return c4 * k->open_dt / (c4 + k->K_open_4);
}

/* The chance of inhibition, or else of recovery, for a RyR that did not take its first exit. */
LANE_INLINE vreal ryr_second_exit(GPU_LOCAL const constants *k, bool inhibition, vreal c_jsr,
                                  vreal first_exit)
{
    const vreal c8 = fourth_power(c_jsr * c_jsr), whole = c8 + k->K_inh_8;
    return (inhibition ? k->inhibit_dt : c8 * k->recover_dt) / v_fnma(first_exit, whole, whole);
}

/* What the probabilities depend on; phi and nca have had their step. */
typedef struct {
    vreal phi, nca, c_ds, c_jsr, steps_since_recovery;
} gating;

LANE_INLINE vreal exit_probability(GPU_LOCAL const constants *k, exit_kind exit, const gating *now)
{
    if (exit == EXIT_LTYPE)
        return ltype_opening(k, now->phi, now->nca);
    if (exit == EXIT_LTYPE_PHOSPHORYLATED)
        return ltype_phosphorylated_opening(k, now->phi, now->nca) /
               (1 - ltype_opening(k, now->phi, now->nca));
    const vreal opening = ryr_opening(k, now->c_ds);
    if (exit == EXIT_OPENING || exit == EXIT_CLOSING)
        return exit == EXIT_OPENING ? opening : k->close_dt;
    if (exit == EXIT_INHIBITION_UNLESS_OPENED || exit == EXIT_INHIBITION_UNLESS_CLOSED)
        return ryr_second_exit(k, true, now->c_jsr,
                               exit == EXIT_INHIBITION_UNLESS_OPENED ? opening : k->close_dt);
    const vreal recovery = ryr_second_exit(
        k, false, now->c_jsr, exit == EXIT_RECOVERY_UNLESS_OPENED ? opening : k->close_dt);
    return v_select(v_ge(now->steps_since_recovery, 0), recovery, 0);
}

/* Open L-type channels, the phosphorylated ones weighted by their gain. */
LANE_INLINE vreal ltype_weighted(GPU_LOCAL const constants *k, vreal plain, vreal phosphorylated)
{
    return v_fma(k->phos_gain, phosphorylated, plain);
}

/* The share B of added calcium that stays free. */
LANE_INLINE vreal free_share(GPU_LOCAL const buffer_pair *buffers, vreal c)
{
    const vreal sum_0 = c + buffers->K[0], sum_1 = c + buffers->K[1];
    const vreal square_0 = sum_0 * sum_0, square_1 = sum_1 * sum_1, both = square_0 * square_1;
    return both /
           v_fma(square_0, buffers->strength[1], v_fma(square_1, buffers->strength[0], both));
}

LANE_INLINE vreal exchanger_current(GPU_LOCAL const constants *k,
                                    GPU_LOCAL const exchanger_share *share, vreal c)
{
    const vreal c2 = c * c;
    return c2 * v_fma(c, share->B, share->A) / ((c2 + k->K_NaCa_2) * v_fma(c, k->NaCa_D, 1));
}

/* SERCA's flux as a fraction of its unphosphorylated maximum. */
LANE_INLINE vreal uptake(GPU_LOCAL const constants *k, vreal phi, vreal c_i)
{
    const vreal plain = c_i + k->K_up, phosphorylated = c_i + k->K_up_phos;
    const vreal gain = v_fma(plain, k->up_phos_gain, -phosphorylated);
    return c_i * v_fma(phi, gain, phosphorylated) / (plain * phosphorylated);
}

typedef struct {
    vreal c_i, c_ss, c_ds, c_jsr, c_nsr;
} calcium;

/* The dyadic and submembrane spaces and the junctional SR. Gives two currents in A/F. */
LANE_INLINE void advance_junction(GPU_LOCAL const constants *k, const calcium *now, vreal ryr_open,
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
LANE_INLINE void advance_bulk(GPU_LOCAL const constants *k, const calcium *now, vreal phi,
                              calcium *next, vreal *i_NaCa, vreal *pump)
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

/* A value for each of a dyad's neighbours, with the axes in storage order. */
typedef struct {
    vreal below[3], above[3];
} neighbours;

/* The weights are D dt / h^2. Differences first, so that a uniform field stays exactly as it is. */
LANE_INLINE vreal outflow(const neighbours *weights, vreal own, const neighbours *around)
{
    vreal below = (own - around->below[0]) * weights->below[0],
          above = (own - around->above[0]) * weights->above[0];
    below = v_fma(own - around->below[1], weights->below[1], below);
    above = v_fma(own - around->above[1], weights->above[1], above);
    below = v_fma(own - around->below[2], weights->below[2], below);
    above = v_fma(own - around->above[2], weights->above[2], above);
    return below + above;
}

LANE_INLINE vreal after_buffered_outflow(GPU_LOCAL const buffer_pair *buffers, vreal c,
                                         vreal outflow_mM)
{
    return v_fnma(outflow_mM, free_share(buffers, c), c);
}

#endif
