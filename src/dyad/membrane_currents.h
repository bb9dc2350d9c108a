/* The whole-cell currents of O'Hara, Virag, Varro and Rudy (2011), in A/F, and what they move. */
#ifndef DYAD_MEMBRANE_CURRENTS_H
#define DYAD_MEMBRANE_CURRENTS_H

#include "dyad/membrane_terms.h"

typedef struct {
    vdouble V, u;
    vdouble phosphorylated; /* the fraction of channels */
    vdouble y[MEMBRANE_STATES];
} cell_lanes;

LANE_INLINE vdouble reversal_mV(GPU_GLOBAL const dyad_parameters *p, double outside, vdouble inside)
{
    return GAS_CONSTANT * p->T / FARADAY * v_log_double(outside / inside);
}

static void sodium_currents(GPU_GLOBAL const dyad_parameters *p, const cell_lanes *c,
                            vdouble *current)
{
    const vdouble *y = c->y, force = c->V - reversal_mV(p, p->Na_o, y[ION_NA]);
    const vdouble fast = v_like(force, p->h_fast_share);
    const vdouble available =
        blend(c->phosphorylated, blend(fast, y[GATE_HF], y[GATE_HSP]) * y[GATE_JP],
              blend(fast, y[GATE_HF], y[GATE_HS]) * y[GATE_J]);
    current[I_NA] = p->g_Na * force * y[GATE_M] * y[GATE_M] * y[GATE_M] * available;
    current[I_NAL] =
        p->g_NaL * force * y[GATE_ML] * blend(c->phosphorylated, y[GATE_HLP], y[GATE_HL]);
}

static void potassium_currents(GPU_GLOBAL const dyad_parameters *p, const cell_lanes *c,
                               vdouble *current)
{
    const vdouble *y = c->y, V = c->V, force = V - reversal_mV(p, p->K_o, y[ION_K]);
    const vdouble E_Ks = reversal_mV(p, p->K_o + p->Ks_sodium_ratio * p->Na_o,
                                     y[ION_K] + p->Ks_sodium_ratio * y[ION_NA]);
    const vdouble fast_to = sigmoid(V, -213.6, 151.2), fast_Kr = sigmoid(V, 54.81, 38.21);
    current[I_TO] = p->g_to * force *
                    blend(c->phosphorylated, y[GATE_AP] * blend(fast_to, y[GATE_IFP], y[GATE_ISP]),
                          y[GATE_A] * blend(fast_to, y[GATE_IF], y[GATE_IS]));
    current[I_KR] = p->g_Kr * sqrt(p->K_o / 5.4) * blend(fast_Kr, y[GATE_XRF], y[GATE_XRS]) *
                    sigmoid(V, 55, 75) * sigmoid(V, -10, 30) * force;
    current[I_KS] = p->g_Ks * p->Ks_calcium_factor * y[GATE_XS1] * y[GATE_XS2] * (V - E_Ks);
    current[I_K1] =
        p->g_K1 * sqrt(p->K_o) * sigmoid(V, 105.8 - 2.6 * p->K_o, 9.493) * y[GATE_XK1] * force;
    current[I_KB] = p->g_Kb * sigmoid(V, -14.48, -18.34) * force;
}

/* Sodium and potassium through the background and L-type channels. */
static void constant_field_currents(GPU_GLOBAL const dyad_parameters *p, const cell_lanes *c,
                                    vdouble ltype_open, vdouble *current)
{
    const constant_field field = constant_field_at(1, c->u);
    const vdouble sodium = c->y[ION_NA] * field.in - p->Na_o * field.out;
    const vdouble potassium = c->y[ION_K] * field.in - p->K_o * field.out;
    const vdouble permeability = ltype_open * (p->P_Ca * p->gamma_Na_K / (double)p->ltype_channels);
    current[I_NAB] = p->P_Nab * sodium;
    current[I_CANA] = p->P_CaNa_ratio * permeability * sodium;
    current[I_CAK] = p->P_CaK_ratio * permeability * potassium;
}

/* The sum over the states in which the pump has bound up to three sodium or two potassium ions. */
LANE_INLINE vdouble binding_sum(vdouble sodium, vdouble potassium)
{
    const vdouble n = 1.0 + sodium, k = 1.0 + potassium;
    return n * n * n + k * k - 1.0;
}

/* A four-state cycle with forward rates a and backward rates b, per second. */
static vdouble pump_current(GPU_GLOBAL const dyad_parameters *p, const cell_lanes *c)
{
    const vdouble Na_i = c->y[ION_NA], K_i = c->y[ION_K];
    const vdouble n_i =
        Na_i * v_exp_double(c->u * (-p->NaK_delta / 3)) * (1 / (p->s_NaK * p->NaK_K_Nai));
    const vdouble n_o = v_exp_double(c->u * ((p->NaK_delta - 1) / 3)) * (p->Na_o / p->NaK_K_Nao);
    const vdouble k_i = K_i * (1 / p->NaK_K_Ki), k_o = v_like(K_i, p->K_o / p->NaK_K_Ko);
    const vdouble per_Z_i = 1.0 / binding_sum(n_i, k_i), per_Z_o = 1.0 / binding_sum(n_o, k_o);
    const double M = p->MgATP / p->K_MgATP;
    const vdouble P =
        p->phosphate / (1 + p->H / p->K_HP + Na_i * (1 / p->K_NaP) + K_i * (1 / p->K_KP));

    const vdouble a1 = p->NaK_k1p * n_i * n_i * n_i * per_Z_i,
                  a3 = p->NaK_k3p * k_o * k_o * per_Z_o;
    const vdouble b2 = p->NaK_k2m * n_o * n_o * n_o * per_Z_o,
                  b4 = p->NaK_k4m * k_i * k_i * per_Z_i;
    const vdouble b3 = P * (p->NaK_k3m * p->H / (1 + M));
    const double a2 = p->NaK_k2p, a4 = p->NaK_k4p * M / (1 + M), b1 = p->NaK_k1m * p->MgADP;

    const vdouble y1 = a1 * a2 * (a4 + b3) + b3 * b4 * (a2 + b2);
    const vdouble y2 = a2 * a3 * (a1 + b4) + b1 * b4 * (a3 + b2);
    const vdouble y3 = a3 * a4 * (a2 + b1) + b1 * b2 * (a4 + b3);
    const vdouble y4 = a1 * a4 * (a3 + b2) + b2 * b3 * (a1 + b4);
    return p->P_NaK * (3.0 * (y1 * a3 - y2 * b3) + 2.0 * (y4 * b1 - y3 * a1)) / (y1 + y2 + y3 + y4);
}

/* Fills the currents `I` from the dyads' means, and advances c->V and the two ions in c->y. */
LANE_INLINE void advance_ions(GPU_GLOBAL const dyad_setup *setup, const vdouble *mean,
                              vdouble stimulus, cell_lanes *c, vdouble *I)
{
    GPU_GLOBAL const dyad_parameters *p = &setup->p;
    c->u = reduced_voltage(p, c->V);
    c->phosphorylated = mean[MEAN_CAMK] / (mean[MEAN_CAMK] + p->K_CaMK);
    sodium_currents(p, c, I);
    potassium_currents(p, c, I);
    constant_field_currents(p, c, mean[MEAN_L_OPEN], I);
    I[I_NAK] = pump_current(p, c);
    I[I_CAL] = mean[MEAN_ICAL];
    I[I_NACA] = mean[MEAN_INACA];
    I[I_CAB] = mean[MEAN_ICAB];
    I[I_PCA] = mean[MEAN_IPCA];

    /* Potassium carries the stimulus. */
    const vdouble sodium = I[I_NA] + I[I_NAL] + I[I_NAB] + I[I_CANA] + 3.0 * (I[I_NAK] + I[I_NACA]);
    const vdouble potassium =
        I[I_TO] + I[I_KR] + I[I_KS] + I[I_K1] + I[I_KB] + I[I_CAK] - 2.0 * I[I_NAK] - stimulus;
    const vdouble calcium = I[I_CAL] + I[I_CAB] + I[I_PCA] - 2.0 * I[I_NACA];
    const double to_mM = setup->dt * setup->charge_to_monovalent;
    c->V -= setup->dt * (sodium + potassium + calcium);
    c->y[ION_NA] -= to_mM * sodium;
    c->y[ION_K] -= to_mM * potassium;
}

#endif
