/* The gates of O'Hara, Virag, Varro and Rudy (2011), and what they give to the dyads. */
#ifndef DYAD_MEMBRANE_GATES_H
#define DYAD_MEMBRANE_GATES_H

#include "dyad/membrane_terms.h"

/* Each gate's steady state, and its rate 1 / tau per ms. */
typedef struct {
    vdouble steady[ION_NA], rate[ION_NA];
} kinetics;

LANE_INLINE void set(kinetics *k, membrane_variable gate, vdouble steady, vdouble rate)
{
    k->steady[gate] = steady;
    k->rate[gate] = rate;
}

/* The rate whose time constant is `floor` + 1 / `sum`. */
LANE_INLINE vdouble rate_above(double floor, vdouble sum)
{
    return sum / v_fma(sum, floor, 1.0);
}

static void sodium_kinetics(GPU_GLOBAL const dyad_parameters *p, vdouble V, kinetics *k)
{
    const vdouble m_rate = 6.765 * rise(V, 11.64, 34.77) + 8.552 * rise(V, 77.42, -5.955);
    const vdouble h_steady = sigmoid(V, 82.9 + p->h_shift, 6.086);
    const vdouble hs_rate = 0.009794 * rise(V, 17.95, -28.05) + 0.3343 * rise(V, 5.73, 56.66);
    const vdouble j_rate =
        rate_above(2.038, 0.02136 * rise(V, 100.6, -8.281) + 0.3052 * rise(V, 0.9941, 38.45));
    set(k, GATE_M, sigmoid(V, 39.57 + p->m_shift, -9.871), m_rate);
    set(k, GATE_HF, h_steady, 1.432e-5 * rise(V, 1.196, -6.285) + 6.149 * rise(V, 0.5096, 20.27));
    set(k, GATE_HS, h_steady, hs_rate);
    set(k, GATE_HSP, sigmoid(V, 89.1 + p->h_shift, 6.086), hs_rate * (1 / 3.0));
    set(k, GATE_J, h_steady, j_rate);
    set(k, GATE_JP, h_steady, j_rate * (1 / 1.46));
    set(k, GATE_ML, sigmoid(V, 42.85, -5.264), m_rate);
    set(k, GATE_HL, sigmoid(V, 87.61, 7.488), v_like(V, 1 / p->tau_hL));
    set(k, GATE_HLP, sigmoid(V, 93.81, 7.488), v_like(V, 1 / (3 * p->tau_hL)));
}

static void transient_outward_kinetics(vdouble V, kinetics *k)
{
    const vdouble a_rate =
        (sigmoid(V, -18.4099, -29.3814) * (1 / 1.2089) + 3.5 * sigmoid(V, 100, 29.3814)) *
        (1 / 1.0515);
    const vdouble i_steady = sigmoid(V, 43.94, 5.711);
    const vdouble fast =
        rate_above(4.562, 0.3933 * rise(V, 100, -100) + 0.08004 * rise(V, 50, 16.59));
    const vdouble slow =
        rate_above(23.62, 0.001416 * rise(V, 96.52, -59.05) + 1.78e-8 * rise(V, 114.1, 8.079));
    const vdouble development = 1.354 + 1e-4 / (rise(V, -167.4, 15.89) + rise(V, -12.23, -0.2154));
    const vdouble per_delta = 1.0 / (development * (1.0 - 0.5 * sigmoid(V, 70, 20)));
    set(k, GATE_A, sigmoid(V, -14.34, -14.82), a_rate);
    set(k, GATE_AP, sigmoid(V, -24.34, -14.82), a_rate);
    set(k, GATE_IF, i_steady, fast);
    set(k, GATE_IS, i_steady, slow);
    set(k, GATE_IFP, i_steady, fast * per_delta);
    set(k, GATE_ISP, i_steady, slow * per_delta);
}

static void ltype_kinetics(GPU_GLOBAL const dyad_parameters *p, vdouble V, kinetics *k)
{
    const vdouble f_steady = sigmoid(V, 19.58 + p->f_shift, 3.696);
    const vdouble ff_rate = rate_above(7, 0.0045 * (rise(V, 20, -10) + rise(V, 20, 10)));
    const vdouble fcaf_rate = rate_above(7, 0.04 * (rise(V, -4, -7) + rise(V, -4, 7)));
    set(k, GATE_D, sigmoid(V, 3.94 + p->d_shift, -4.23),
        rate_above(0.6, rise(V, 6, -20) + rise(V, 14, 1 / 0.09)));
    set(k, GATE_FF, f_steady, ff_rate);
    set(k, GATE_FFP, f_steady, ff_rate * (1 / 2.5));
    set(k, GATE_FS, f_steady, rate_above(1000, 3.5e-5 * (rise(V, 5, -4) + rise(V, 5, 6))));
    set(k, GATE_FCAF, f_steady, fcaf_rate);
    set(k, GATE_FCAFP, f_steady, fcaf_rate * (1 / 2.5));
    set(k, GATE_FCAS, f_steady, rate_above(100, 1.2e-4 * (rise(V, 0, -3) + rise(V, 0, 7))));
    set(k, GATE_JCA, f_steady, v_like(V, 1 / p->tau_jca));
}

static void rectifier_kinetics(GPU_GLOBAL const dyad_parameters *p, vdouble V, kinetics *k)
{
    const vdouble xr_steady = sigmoid(V, 8.337, -6.789), xs_steady = sigmoid(V, 11.6, -8.932);
    set(k, GATE_XRF, xr_steady,
        rate_above(12.98, 0.3652 * rise(V, -31.66, 3.869) + 4.123e-5 * rise(V, -47.78, -20.38)));
    set(k, GATE_XRS, xr_steady,
        rate_above(1.865, 0.06629 * rise(V, -34.7, 7.355) + 1.128e-5 * rise(V, -29.74, -25.94)));
    set(k, GATE_XS1, xs_steady,
        rate_above(817.3, 2.326e-4 * rise(V, 48.28, 17.8) + 0.001292 * rise(V, 210, -230)));
    set(k, GATE_XS2, xs_steady, 0.01 * rise(V, -50, 20) + 0.0193 * rise(V, 66.54, -31));
    set(k, GATE_XK1, sigmoid(V, 2.5538 * p->K_o + 144.59, -(1.5692 * p->K_o + 3.8115)),
        (rise(V, 127.2, -20.36) + rise(V, 236.8, 69.33)) * (1 / 122.2));
}

static void ltype_drive(GPU_GLOBAL const dyad_setup *setup, vdouble V, const vdouble *y,
                        vdouble *drive)
{
    GPU_GLOBAL const dyad_parameters *p = &setup->p;
    const vdouble fast = v_like(V, p->f_fast_share), fast_ca = 0.3 + 0.6 * sigmoid(V, -10, 10);
    drive[OPEN_V] = y[GATE_D] * blend(fast, y[GATE_FF], y[GATE_FS]);
    drive[OPEN_VP] = y[GATE_D] * blend(fast, y[GATE_FFP], y[GATE_FS]);
    drive[OPEN_C] = y[GATE_D] * y[GATE_JCA] * blend(fast_ca, y[GATE_FCAF], y[GATE_FCAS]);
    drive[OPEN_CP] = y[GATE_D] * y[GATE_JCA] * blend(fast_ca, y[GATE_FCAFP], y[GATE_FCAS]);
    drive[NCA_RATIO] = y[GATE_JCA] * (1 / p->k_nca);
    drive[NCA_RELAXATION] = -v_expm1_double(y[GATE_JCA] * -setup->dt);

    const constant_field field = constant_field_at(2, reduced_voltage(p, V));
    drive[FIELD_IN] = field.in;
    drive[FIELD_OUT] = field.out;
}

/* The exchanger's cycle. Only the rate r6 depends on calcium, and in proportion, so the state
 * occupancies z are each `rest` + c `slope`, and the turnover is a ratio of linear functions. */
static void exchanger_drive(GPU_GLOBAL const dyad_parameters *p, vdouble V, vdouble Na_i,
                            vdouble *drive)
{
    const vdouble u = reduced_voltage(p, V);
    const vdouble e_n = v_exp_double(p->NaCa_q_Na * u), e_c = v_exp_double(p->NaCa_q_Ca * u);
    const double per_K1 = 1 / p->NaCa_K_Na1, per_K2 = 1 / p->NaCa_K_Na2, Na_o = p->Na_o;
    const vdouble bound_i = Na_i * (1 / p->NaCa_K_Na3), per_e_n = 1.0 / e_n;
    const double bound_o = Na_o / p->NaCa_K_Na3;
    const vdouble per_H_a = 1.0 / (1.0 + bound_i * (1.0 + e_n));
    const vdouble per_H_b = 1.0 / (1.0 + Na_i * per_K1 * (1.0 + Na_i * per_K2));
    const vdouble per_H_c = 1.0 / (1.0 + bound_o * (1.0 + per_e_n));
    const double per_H_d = 1 / (p->NaCa_asymmetry + 1 + Na_o * per_K1 * (1 + Na_o * per_K2));
    const vdouble s_i = bound_i * e_n * per_H_a, s_o = bound_o * per_e_n * per_H_c;

    const double r1 = p->NaCa_k_on * p->Ca_o * per_H_d, r2 = p->NaCa_k_off, r5 = r2;
    const vdouble r3 = p->NaCa_w_Ca * per_H_c + p->NaCa_w_NaCa * s_o;
    const vdouble r4 = p->NaCa_w_Ca * per_H_a / e_c + p->NaCa_w_NaCa * s_i;
    const vdouble r6_per_c = p->NaCa_k_on * per_H_b;
    const vdouble r7 = p->NaCa_w_Na * per_K1 * per_K2 * s_i * Na_i * Na_i * per_H_b;
    const vdouble r8 = p->NaCa_w_Na * per_K1 * per_K2 * Na_o * Na_o * per_H_d * s_o;

    const vdouble z_rest[4] = {r2 * r4 * r7 + r5 * r7 * (r2 + r3), r1 * r7 * (r4 + r5),
                               r1 * r3 * r7, r2 * r8 * (r4 + r5) + r3 * r5 * (r1 + r8)};
    const vdouble z_slope[4] = {r2 * r4, r4 * (r1 + r8), r1 * r3 + r8 * (r2 + r3), v_like(V, 0.0)};
    const vdouble charge[4] = {-3.0 * r8 - 2 * r1, 2 * r2 - p->NaCa_w_NaCa * s_o,
                               p->NaCa_w_NaCa * s_i, 3.0 * r7};
    vdouble A = v_like(V, 0.0), B = A, C = A, D = A;
    for (int state = 0; state < 4; state++) {
        A = v_fma(charge[state], z_rest[state], A);
        B = v_fma(charge[state], z_slope[state], B);
        C += z_rest[state];
        D += z_slope[state];
    }
    const vdouble per_C = 1.0 / C;
    drive[NACA_A] = p->g_NaCa * A * per_C;
    drive[NACA_B] = p->g_NaCa * B * r6_per_c * per_C;
    drive[NACA_D] = D * r6_per_c * per_C;
}

/* Advances the gates among the membrane's states `y`, and fills `drive`. */
LANE_INLINE void advance_gates(GPU_GLOBAL const dyad_setup *setup, vdouble V, vdouble *y,
                               vdouble *drive)
{
    kinetics k;
    sodium_kinetics(&setup->p, V, &k);
    transient_outward_kinetics(V, &k);
    ltype_kinetics(&setup->p, V, &k);
    rectifier_kinetics(&setup->p, V, &k);

    /* Rush and Larsen (1978): exact for a constant voltage, so a gate stays within 0 and 1. */
    for (int gate = 0; gate < ION_NA; gate++)
        y[gate] = v_fma(y[gate] - k.steady[gate], v_exp_double(k.rate[gate] * -setup->dt),
                        k.steady[gate]);
    ltype_drive(setup, V, y, drive);
    exchanger_drive(&setup->p, V, y[ION_NA], drive);
}

#endif
