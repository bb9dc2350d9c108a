/* The dyad cell's parameters, under the names and in the units of docs/dyad-parameters.md:
 * ms, mV, mM, cm, uL, A/F. */
#ifndef DYAD_PARAMETERS_H
#define DYAD_PARAMETERS_H

#include <stdbool.h>
#include <stdint.h>

#ifndef LANE_GPU
#include "formats/keys.h"
#endif

#define FARADAY 96485.0     /* C/mol */
#define GAS_CONSTANT 8314.0 /* mJ/(mol K) */

typedef struct {
    bool iso;
    double t_ref, m_shift;
    double g_Na, h_shift, P_Ca, d_shift, f_shift, g_Ks, s_NaK, s_up, K_trpn; /* follow `iso` */

    double T, Na_o, K_o, Ca_o;
    double radius, length, v_i_share, v_ss_share, v_nsr_share, v_jsr_share, v_ds;
    int64_t N_cell;

    double g_NaL, P_Nab, g_to, g_Kr, g_K1, g_Kb, Ks_calcium_factor, Ks_sodium_ratio;
    double h_fast_share, f_fast_share, tau_hL, tau_jca;

    double P_NaK, NaK_K_Nai, NaK_K_Nao, NaK_K_Ki, NaK_K_Ko, NaK_delta;
    double NaK_k1p, NaK_k1m, NaK_k2p, NaK_k2m, NaK_k3p, NaK_k3m, NaK_k4p, NaK_k4m;
    double MgATP, MgADP, K_MgATP, H, phosphate, K_HP, K_NaP, K_KP;

    double g_NaCa, NaCa_ss_share, K_NaCa, NaCa_K_Na1, NaCa_K_Na2, NaCa_K_Na3, NaCa_asymmetry;
    double NaCa_w_Na, NaCa_w_Ca, NaCa_w_NaCa, NaCa_k_on, NaCa_k_off, NaCa_q_Na, NaCa_q_Ca;

    int64_t ltype_channels;
    double ltype_phos_gain, P_CaNa_ratio, P_CaK_ratio, gamma_Ca_ds, gamma_Ca_o, gamma_Na_K;
    double K_nca, k_nca;
    double P_Cab, g_pCa, K_pCa;

    double CaMK_0, K_CaM, K_CaMK, alpha_CaMK, beta_CaMK;

    int64_t ryrs, firing_threshold;
    double k_open, K_open, k_close, k_inh, k_rec, K_inh, g_rel, tau_ds;

    double V_up, K_up, K_up_phos, up_phos_gain, g_leak, tau_tr, tau_sm;
    double trpn, cmdn, K_cmdn, bsr, K_bsr, bsl, K_bsl, csqn, K_csqn;
    double D_Ca, D_sr, h, z_factor;

    double V_0, Na_i_0, K_i_0, c_i_0, c_ss_0, c_ds_0, c_nsr_0, c_jsr_0, trap_0;
} dyad_parameters;

#ifndef LANE_GPU
/* The keys of `set` and of `scale`. A factor has the offset of the parameter that it multiplies. */
extern const key_table dyad_parameter_table, dyad_scale_table;

/* Writes the tables of both maps as Markdown. */
void dyad_parameters_describe(text *out);
#endif

#endif
