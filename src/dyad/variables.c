#include "dyad/variables.h"

#include "base/number.h"

#define CURRENT(name, label)                                                                       \
    {                                                                                              \
        name, name "_A_per_F", "A/F", label                                                        \
    }

static const cell_variable variables[SAMPLE_COUNT] = {
    [I_NA] = CURRENT("INa", "fast sodium current"),
    [I_CAL] = CURRENT("ICaL", "L-type calcium current"),
    [I_KR] = CURRENT("IKr", "rapid delayed rectifier current"),
    [I_KS] = CURRENT("IKs", "slow delayed rectifier current"),
    [I_NACA] = CURRENT("INaCa", "sodium-calcium exchange current"),
    [I_NAL] = CURRENT("INaL", "late sodium current"),
    [I_TO] = CURRENT("Ito", "transient outward current"),
    [I_K1] = CURRENT("IK1", "inward rectifier current"),
    [I_NAK] = CURRENT("INaK", "sodium-potassium pump current"),
    [I_NAB] = CURRENT("INab", "background sodium current"),
    [I_KB] = CURRENT("IKb", "background potassium current"),
    [I_CANA] = CURRENT("ICaNa", "sodium current through L-type channels"),
    [I_CAK] = CURRENT("ICaK", "potassium current through L-type channels"),
    [I_CAB] = CURRENT("ICab", "background calcium current"),
    [I_PCA] = CURRENT("IpCa", "sarcolemmal calcium pump current"),
    [SAMPLE_C_I] = {"Cai", "Cai_uM", "µM", "myoplasmic calcium"},
    [SAMPLE_C_DS] = {"Ca_ds", "Ca_ds_uM", "µM", "dyadic calcium"},
    [SAMPLE_C_SS] = {"Ca_ss", "Ca_ss_uM", "µM", "submembrane calcium"},
    [SAMPLE_C_JSR] = {"Ca_jsr", "Ca_jsr_mM", "mM", "junctional SR calcium"},
    [SAMPLE_C_NSR] = {"Ca_nsr", "Ca_nsr_mM", "mM", "network SR calcium"},
    [SAMPLE_RYR_OPEN] = {"ryr_open", "ryr_open", "", "fraction of RyRs open"},
    [SAMPLE_TRAP] = {"CaMK_trap", "CaMK_trap", "", "fraction of CaMK trapped"},
    [SAMPLE_NA_I] = {"Nai", "Nai_mM", "mM", "sodium"},
    [SAMPLE_K_I] = {"Ki", "Ki_mM", "mM", "potassium"},
};

static const beat_measure measures[] = {
    {"Cai_dia_uM", SAMPLE_C_I, BEAT_AT_START},
    {"Cai_peak_uM", SAMPLE_C_I, BEAT_MAXIMUM},
    {"t_Cai_peak_ms", SAMPLE_C_I, BEAT_TIME_OF_MAXIMUM},
    {"Ca_ds_peak_uM", SAMPLE_C_DS, BEAT_MAXIMUM},
    {"Ca_ss_peak_uM", SAMPLE_C_SS, BEAT_MAXIMUM},
    {"Ca_jsr_min_mM", SAMPLE_C_JSR, BEAT_MINIMUM},
    {"Ca_nsr_end_mM", SAMPLE_C_NSR, BEAT_AT_END},
    {"INa_peak_A_per_F", I_NA, BEAT_MINIMUM},
    {"ICaL_peak_A_per_F", I_CAL, BEAT_MINIMUM},
    {"Q_CaL_mC_per_F", I_CAL, BEAT_INTEGRAL},
    {"IKr_peak_A_per_F", I_KR, BEAT_MAXIMUM},
    {"IKs_peak_A_per_F", I_KS, BEAT_MAXIMUM},
    {"INaCa_min_A_per_F", I_NACA, BEAT_MINIMUM},
    {"ryr_open_peak", SAMPLE_RYR_OPEN, BEAT_MAXIMUM},
    {"Nai_end_mM", SAMPLE_NA_I, BEAT_AT_END},
    {"CaMK_trap_end", SAMPLE_TRAP, BEAT_AT_END},
};

static const char *const sections[PART_COUNT] = {
    [PART_MEMBRANE] = "membrane",
    [PART_PROBABILITIES] = "probabilities",
    [PART_RANDOM] = "random_numbers",
    [PART_SAMPLING] = "sampling",
    [PART_CONCENTRATIONS] = "concentrations",
    [PART_DIFFUSION] = "dyad_diffusion",
};

/* Near the paced state at a cycle length of 500 ms, with iso on. */
const membrane_state_info dyad_membrane_states[MEMBRANE_STATES] = {
    [GATE_M] = {"m", 0.0211631},
    [GATE_HF] = {"hf", 0.480144},
    [GATE_HS] = {"hs", 0.479739},
    [GATE_HSP] = {"hsp", 0.249023},
    [GATE_J] = {"j", 0.473817},
    [GATE_JP] = {"jp", 0.460561},
    [GATE_ML] = {"mL", 0.000210404},
    [GATE_HL] = {"hL", 0.296362},
    [GATE_HLP] = {"hLp", 0.134898},
    [GATE_A] = {"a", 0.00104148},
    [GATE_AP] = {"ap", 0.000530675},
    [GATE_IF] = {"iF", 0.999505},
    [GATE_IS] = {"iS", 0.20048},
    [GATE_IFP] = {"iFp", 0.999505},
    [GATE_ISP] = {"iSp", 0.221394},
    [GATE_D] = {"d", 7.36138e-8},
    [GATE_FF] = {"ff", 1},
    [GATE_FFP] = {"ffp", 0.999976},
    [GATE_FS] = {"fs", 0.692324},
    [GATE_FCAF] = {"fcaf", 1},
    [GATE_FCAFP] = {"fcafp", 0.999998},
    [GATE_FCAS] = {"fcas", 0.933007},
    [GATE_JCA] = {"jca", 0.955313},
    [GATE_XRF] = {"xrf", 0.0202163},
    [GATE_XRS] = {"xrs", 0.821959},
    [GATE_XS1] = {"xs1", 0.524584},
    [GATE_XS2] = {"xs2", 0.000847115},
    [GATE_XK1] = {"xk1", 0.996917},
    [ION_NA] = {"Na_i"},
    [ION_K] = {"K_i"},
};

void dyad_variables_announce(cells *batch, bool has_maps, cell_variable fields[INTERIOR_COUNT])
{
    static const cell_variable channels[CHANNEL_KINDS] = {
        [CHANNEL_LTYPE] = {"ltype", "ltype", "", "L-type channels"},
        [CHANNEL_RYR] = {"ryrs", "ryrs", "", "RyRs"}};
    for (int i = 0; i < INTERIOR_COUNT; i++)
        fields[i] =
            i < INTERIOR_CHANNELS ? variables[SAMPLE_C_I + i] : channels[i - INTERIOR_CHANNELS];
    batch->variables = variables;
    batch->variable_count = batch->quick_variable_count = SAMPLE_COUNT;
    batch->measures = measures;
    batch->measure_count = COUNT_OF(measures);
    batch->interior.fields = fields;
    batch->interior.field_count = has_maps ? INTERIOR_COUNT : INTERIOR_CHANNELS;
    batch->sections = sections;
    batch->section_count = PART_COUNT;
}

void dyad_sample_means(double ryrs, const double *means, double *sample)
{
    sample[SAMPLE_C_I] = 1000 * means[MEAN_C_I];
    sample[SAMPLE_C_DS] = 1000 * means[MEAN_C_DS];
    sample[SAMPLE_C_SS] = 1000 * means[MEAN_C_SS];
    sample[SAMPLE_C_JSR] = means[MEAN_C_JSR];
    sample[SAMPLE_C_NSR] = means[MEAN_C_NSR];
    sample[SAMPLE_RYR_OPEN] = ryrs > 0 ? means[MEAN_O1] / ryrs : 0;
    sample[SAMPLE_TRAP] = means[MEAN_TRAP];
}

void dyad_variables_describe(text *out)
{
    text_add(
        out,
        "## States\n\n"
        "Each dyad has `c_i`, `c_ss`, `c_ds`, `c_jsr`, `c_nsr`, `trap`, `nca`, the RyR counts "
        "`C1`, `O1`, `C2`\n"
        "and `C3`, and a refractory clock. The cell has `V`, `Na_i`, `K_i` and these gates.\n\n"
        "| Gate | Initial value |\n|---|---|\n");
    for (int gate = 0; gate < ION_NA; gate++)
        text_printf(out, "| `%s` | %s |\n", dyad_membrane_states[gate].name,
                    number_exact(dyad_membrane_states[gate].initial).text);
    text_add(out, "\n## Trace columns\n\nThese follow `t_ms` and `V_mV`. What the dyads hold is a "
                  "mean over them.\n\n"
                  "| Column | Meaning |\n|---|---|\n");
    for (int i = 0; i < SAMPLE_COUNT; i++)
        text_printf(out, "| `%s` | %s |\n", variables[i].column, variables[i].label);
}
