#include "dyad/parameters.h"

#include "lane/binomial.h"

#define FIELD(name) offsetof(dyad_parameters, name)
#define NUMBER(name, unit, fallback, range, help)                                                  \
    {                                                                                              \
#name, KEY_NUMBER, FIELD(name), unit, fallback, range, help                                \
    }
#define ANY(name, unit, fallback, help) NUMBER(name, unit, fallback, KEY_UNBOUNDED, help)
#define POSITIVE(name, unit, fallback, help) NUMBER(name, unit, fallback, KEY_POSITIVE, help)
#define AMOUNT(name, unit, fallback, help) NUMBER(name, unit, fallback, KEY_NOT_NEGATIVE, help)
#define SHARE(name, fallback, help)                                                                \
    {                                                                                              \
#name, KEY_NUMBER, FIELD(name), NULL, fallback, KEY_BETWEEN, help, 0, 1                    \
    }
#define COUNT(name, fallback, low, high, help)                                                     \
    {                                                                                              \
#name, KEY_INTEGER, FIELD(name), NULL, fallback, KEY_BETWEEN, help, low, high              \
    }

/* A parameter that the adrenergic switch changes has a value for each of its positions. */
#define BY_ISO(off, on) "{iso_off: " off ", iso_on: " on "}"

static const key_spec parameter_keys[] = {
    {"iso", KEY_BOOLEAN, FIELD(iso), NULL, "true", KEY_UNBOUNDED, "beta-adrenergic stimulation"},
    AMOUNT(t_ref, "ms", "475 ms", "refractory time of a dyad's RyRs after it fires"),
    ANY(m_shift, "mV", "10 mV", "negative shift of sodium activation; 0 in O'Hara-Rudy"),

    AMOUNT(g_Na, "mS/uF", BY_ISO("75 mS/uF", "202.5 mS/uF"), "fast sodium conductance"),
    ANY(h_shift, "mV", BY_ISO("0 mV", "5 mV"), "negative shift of sodium inactivation"),
    AMOUNT(P_Ca, "cm/s", BY_ISO("1e-4 cm/s", "2.5e-4 cm/s"), "L-type permeability"),
    ANY(d_shift, "mV", BY_ISO("0 mV", "14 mV"), "negative shift of L-type activation"),
    ANY(f_shift, "mV", BY_ISO("0 mV", "8 mV"), "negative shift of L-type inactivation"),
    AMOUNT(g_Ks, "mS/uF", BY_ISO("0.0034 mS/uF", "0.01088 mS/uF"),
           "slow delayed rectifier conductance"),
    POSITIVE(s_NaK, NULL, BY_ISO("1", "0.7"), "factor on the pump's inner sodium constant"),
    POSITIVE(s_up, NULL, BY_ISO("1", "0.54"), "factor on SERCA's half-saturations"),
    POSITIVE(K_trpn, "mM", BY_ISO("0.5 uM", "0.8 uM"), "troponin dissociation constant"),

    POSITIVE(T, "K", "310 K", "temperature, in RT/F only"),
    POSITIVE(Na_o, "mM", "140 mM", "outer sodium"),
    POSITIVE(K_o, "mM", "5.4 mM", "outer potassium"),
    AMOUNT(Ca_o, "mM", "1.8 mM", "outer calcium"),

    POSITIVE(radius, "cm", "11 um", "of the cell"),
    POSITIVE(length, "cm", "100 um", "of the cell"),
    COUNT(N_cell, "10000", 1, 1e9, "dyads that a cell contains, however many are simulated"),
    POSITIVE(v_i_share, NULL, "0.68", "myoplasm's share of the cell's volume"),
    POSITIVE(v_ss_share, NULL, "0.01", "submembrane space's share"),
    POSITIVE(v_nsr_share, NULL, "0.0552", "network SR's share"),
    POSITIVE(v_jsr_share, NULL, "0.0048", "junctional SR's share"),
    POSITIVE(v_ds, "uL", "1e-13 uL", "volume of one dyadic space"),

    AMOUNT(g_NaL, "mS/uF", "0.0075 mS/uF", "late sodium conductance"),
    AMOUNT(P_Nab, "cm/s", "3.75e-10 cm/s", "background sodium permeability"),
    AMOUNT(g_to, "mS/uF", "0.02 mS/uF", "transient outward conductance"),
    AMOUNT(g_Kr, "mS/uF", "0.046 mS/uF", "rapid delayed rectifier conductance"),
    AMOUNT(g_K1, "mS/uF", "0.07632 mS/uF", "inward rectifier conductance"),
    AMOUNT(g_Kb, "mS/uF", "0.003 mS/uF", "background potassium conductance"),
    AMOUNT(Ks_calcium_factor, NULL, "1.3", "IKs's calcium factor, which is frozen"),
    AMOUNT(Ks_sodium_ratio, NULL, "0.01833", "IKs's permeability to sodium over potassium"),
    SHARE(h_fast_share, "0.99", "sodium channels that inactivate fast"),
    SHARE(f_fast_share, "0.6", "L-type channels that inactivate fast with voltage"),
    POSITIVE(tau_hL, "ms", "200 ms", "late sodium inactivation; thrice this if phosphorylated"),
    POSITIVE(tau_jca, "ms", "75 ms", "L-type recovery from inactivation by calcium"),

    AMOUNT(P_NaK, NULL, "30", "scale of the sodium-potassium pump"),
    POSITIVE(NaK_K_Nai, "mM", "9.073 mM", "pump: inner sodium constant at 0 mV"),
    POSITIVE(NaK_K_Nao, "mM", "27.78 mM", "pump: outer sodium constant at 0 mV"),
    POSITIVE(NaK_K_Ki, "mM", "0.5 mM", "pump: inner potassium constant"),
    POSITIVE(NaK_K_Ko, "mM", "0.3582 mM", "pump: outer potassium constant"),
    ANY(NaK_delta, NULL, "-0.155", "pump: inner share of the voltage dependence"),
    AMOUNT(NaK_k1p, "1/s", "949.5 /s", "pump: forward rate 1"),
    AMOUNT(NaK_k1m, "1/mM/s", "182.4 /mM/s", "pump: backward rate 1"),
    AMOUNT(NaK_k2p, "1/s", "687.2 /s", "pump: forward rate 2"),
    AMOUNT(NaK_k2m, "1/s", "39.4 /s", "pump: backward rate 2"),
    AMOUNT(NaK_k3p, "1/s", "1899 /s", "pump: forward rate 3"),
    AMOUNT(NaK_k3m, "1/mM^2/s", "79300 /mM^2/s", "pump: backward rate 3"),
    AMOUNT(NaK_k4p, "1/s", "639 /s", "pump: forward rate 4"),
    AMOUNT(NaK_k4m, "1/s", "40 /s", "pump: backward rate 4"),
    AMOUNT(MgATP, "mM", "9.8 mM", "pump: MgATP"),
    AMOUNT(MgADP, "mM", "0.05 mM", "pump: MgADP"),
    POSITIVE(K_MgATP, "mM", "1.698e-7 mM", "pump: MgATP dissociation constant"),
    AMOUNT(H, "mM", "1e-7 mM", "pump: protons, as O'Hara-Rudy has them"),
    AMOUNT(phosphate, "mM", "4.2 mM", "pump: total phosphate"),
    POSITIVE(K_HP, "mM", "1.698e-7 mM", "pump: phosphate's constant for protons"),
    POSITIVE(K_NaP, "mM", "224 mM", "pump: phosphate's constant for sodium"),
    POSITIVE(K_KP, "mM", "292 mM", "pump: phosphate's constant for potassium"),

    AMOUNT(g_NaCa, NULL, "0.0008", "scale of the sodium-calcium exchanger"),
    SHARE(NaCa_ss_share, "0.2", "exchangers that face the submembrane space"),
    POSITIVE(K_NaCa, "mM", "0.15 uM", "exchanger: half-activation by calcium"),
    POSITIVE(NaCa_K_Na1, "mM", "15 mM", "exchanger: first sodium site"),
    POSITIVE(NaCa_K_Na2, "mM", "5 mM", "exchanger: second sodium site"),
    POSITIVE(NaCa_K_Na3, "mM", "88.12 mM", "exchanger: third sodium site"),
    AMOUNT(NaCa_asymmetry, NULL, "12.5", "exchanger: asymmetry of the outer side"),
    AMOUNT(NaCa_w_Na, "1/s", "6e4 /s", "exchanger: sodium translocation"),
    AMOUNT(NaCa_w_Ca, "1/s", "6e4 /s", "exchanger: calcium translocation"),
    AMOUNT(NaCa_w_NaCa, "1/s", "5000 /s", "exchanger: translocation of both"),
    AMOUNT(NaCa_k_on, "1/mM/s", "1.5e6 /mM/s", "exchanger: calcium binding"),
    POSITIVE(NaCa_k_off, "1/s", "5000 /s", "exchanger: calcium unbinding"),
    ANY(NaCa_q_Na, NULL, "0.5224", "exchanger: charge that sodium binding moves"),
    ANY(NaCa_q_Ca, NULL, "0.167", "exchanger: charge that calcium translocation moves"),

    COUNT(ltype_channels, "15", 1, BINOMIAL_MAX_TRIALS,
          "L-type channels of a dyad, which share P_Ca"),
    AMOUNT(ltype_phos_gain, NULL, "1.1",
           "current of a phosphorylated L-type channel over a plain one"),
    AMOUNT(P_CaNa_ratio, NULL, "0.00125", "L-type permeability to sodium over calcium"),
    AMOUNT(P_CaK_ratio, NULL, "3.574e-4", "L-type permeability to potassium over calcium"),
    AMOUNT(gamma_Ca_ds, NULL, "0.01", "activity of dyadic calcium; 1 in O'Hara-Rudy"),
    AMOUNT(gamma_Ca_o, NULL, "0.341", "activity of outer calcium"),
    AMOUNT(gamma_Na_K, NULL, "0.75", "activity of sodium and potassium at L-type channels"),
    POSITIVE(K_nca, "mM", "2 uM", "calcium constant of L-type inactivation"),
    POSITIVE(k_nca, "1/ms", "1000 /ms", "rate of L-type inactivation by calcium"),
    AMOUNT(P_Cab, "cm/s", "2.5e-8 cm/s", "background calcium permeability"),
    AMOUNT(g_pCa, "A/F", "0.0005 A/F", "greatest current of the sarcolemmal calcium pump"),
    POSITIVE(K_pCa, "mM", "0.5 uM", "half-saturation of that pump"),

    SHARE(CaMK_0, "0.05", "CaMK that calmodulin can activate"),
    POSITIVE(K_CaM, "mM", "1.5 uM", "CaMK's half-activation by dyadic calcium"),
    POSITIVE(K_CaMK, NULL, "0.15", "active CaMK that phosphorylates half of its targets"),
    AMOUNT(alpha_CaMK, "1/ms", "0.05 /ms", "CaMK trapping"),
    AMOUNT(beta_CaMK, "1/ms", "0.00068 /ms", "CaMK release from the trap"),

    COUNT(ryrs, "100", 0, BINOMIAL_MAX_TRIALS, "RyRs of a dyad"),
    COUNT(firing_threshold, "20", 0, BINOMIAL_MAX_TRIALS,
          "a dyad fires while more RyRs than this are open"),
    AMOUNT(k_open, "1/ms", "3 /ms", "greatest RyR opening rate"),
    POSITIVE(K_open, "mM", "5 uM", "dyadic calcium for half that rate"),
    AMOUNT(k_close, "1/ms", "0.5 /ms", "RyR closing rate"),
    AMOUNT(k_inh, "1/ms", "1 /ms", "greatest rate of inhibition by calsequestrin"),
    AMOUNT(k_rec, "1/ms", "1 /ms", "greatest rate of recovery from it"),
    {"K_inh", KEY_NUMBER, FIELD(K_inh), "mM", "0.5 mM", KEY_BETWEEN,
     "junctional SR calcium for half of both rates", 0.001, 1000},
    AMOUNT(g_rel, "1/ms", "4 /ms", "release through one open RyR"),
    AMOUNT(tau_ds, "ms", "0.0007 ms", "efflux from the dyadic space"),

    AMOUNT(V_up, "mM/ms", "0.004375 mM/ms", "greatest SERCA flux"),
    POSITIVE(K_up, "mM", "0.92 uM", "SERCA's half-saturation"),
    POSITIVE(K_up_phos, "mM", "0.75 uM", "the same when phosphorylated"),
    AMOUNT(up_phos_gain, NULL, "2.75", "flux of phosphorylated SERCA over plain"),
    AMOUNT(g_leak, "1/ms", "0.0002625 /ms", "leak from the network SR"),
    POSITIVE(tau_tr, "ms", "100 ms", "refill of the junctional SR"),
    POSITIVE(tau_sm, "ms", "0.1 ms", "exchange between submembrane space and myoplasm"),

    AMOUNT(trpn, "mM", "0.07 mM", "troponin"),
    AMOUNT(cmdn, "mM", "0.05 mM", "calmodulin"),
    POSITIVE(K_cmdn, "mM", "2.38 uM", "its dissociation constant"),
    AMOUNT(bsr, "mM", "0.047 mM", "binding sites on the SR"),
    POSITIVE(K_bsr, "mM", "0.87 uM", "their dissociation constant"),
    AMOUNT(bsl, "mM", "1.124 mM", "binding sites on the sarcolemma"),
    POSITIVE(K_bsl, "mM", "8.7 uM", "their dissociation constant"),
    AMOUNT(csqn, "mM", "10 mM", "calsequestrin"),
    POSITIVE(K_csqn, "mM", "0.5 mM", "its dissociation constant"),

    AMOUNT(D_Ca, "um^2/ms", "0.02 um^2/ms",
           "diffusion between dyads in myoplasm and submembrane space"),
    AMOUNT(D_sr, "um^2/ms", "0.02 um^2/ms", "the same in the network SR"),
    POSITIVE(h, "um", "0.2 um", "nominal distance between dyads; only D / h^2 matters"),
    AMOUNT(z_factor, NULL, "2", "factor on D_Ca along z"),

    ANY(V_0, "mV", "-87.4166 mV", "initial voltage"),
    POSITIVE(Na_i_0, "mM", "5.88383 mM", "initial sodium"),
    POSITIVE(K_i_0, "mM", "141.712 mM", "initial potassium"),
    AMOUNT(c_i_0, "mM", "0.0935235 uM", "initial myoplasmic calcium"),
    AMOUNT(c_ss_0, "mM", "0.0942268 uM", "initial submembrane calcium"),
    AMOUNT(c_ds_0, "mM", "0.0942268 uM", "initial dyadic calcium"),
    AMOUNT(c_nsr_0, "mM", "4.27252 mM", "initial network SR calcium"),
    AMOUNT(c_jsr_0, "mM", "3.81969 mM", "initial junctional SR calcium"),
    SHARE(trap_0, "0.1", "initial trapped CaMK"),
};

/* The offset is that of the parameter which the factor multiplies. */
#define SCALE(name, parameter, help)                                                               \
    {                                                                                              \
        name, KEY_NUMBER, FIELD(parameter), NULL, "1", KEY_NOT_NEGATIVE, help                      \
    }

static const key_spec scale_keys[] = {
    SCALE("INa", g_Na, "fast sodium current"),
    SCALE("INaL", g_NaL, "late sodium current"),
    SCALE("INab", P_Nab, "background sodium current"),
    SCALE("Ito", g_to, "transient outward current"),
    SCALE("IKr", g_Kr, "rapid delayed rectifier"),
    SCALE("IKs", g_Ks, "slow delayed rectifier"),
    SCALE("IK1", g_K1, "inward rectifier"),
    SCALE("IKb", g_Kb, "background potassium current"),
    SCALE("INaK", P_NaK, "sodium-potassium pump"),
    SCALE("INaCa", g_NaCa, "sodium-calcium exchanger"),
    SCALE("ICaL", P_Ca, "L-type channel, for all three of its ions"),
    SCALE("ICaNa", P_CaNa_ratio, "sodium through the L-type channel"),
    SCALE("ICaK", P_CaK_ratio, "potassium through the L-type channel"),
    SCALE("ICab", P_Cab, "background calcium current"),
    SCALE("IpCa", g_pCa, "sarcolemmal calcium pump"),
    SCALE("Jrel", g_rel, "release through RyRs"),
    SCALE("Jup", V_up, "uptake by SERCA"),
    SCALE("Jleak", g_leak, "leak from the network SR"),
};

const key_table dyad_parameter_table = KEY_TABLE(parameter_keys);
const key_table dyad_scale_table = KEY_TABLE(scale_keys);

void dyad_parameters_describe(text *out)
{
    text_add(out, "## Parameters\n\nThese go under `cell.set`. Nine of them follow `iso` and have "
                  "a default for each of its\n"
                  "positions; give such a one either a single value, which holds for both, or the "
                  "same kind of map.\n"
                  "In tissue, any parameter but `iso`, and any factor, may be a field.\n\n");
    keys_describe(dyad_parameter_table, "", out);
    text_add(out, "\n## Currents and fluxes\n\nEach can be given a factor under `cell.scale`.\n\n");
    keys_describe(dyad_scale_table, "", out);
}
