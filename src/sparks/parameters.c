#include "sparks/parameters.h"

#include <math.h>

#include "solver/solver.h"

#define AT(member) offsetof(spark_parameters, member)

static const key_spec set_table[] = {
    {"c0", KEY_NUMBER, AT(c0), "uM", "0.14 uM", KEY_POSITIVE,
     "Free calcium in the cytosol at rest."},
    {"s0", KEY_NUMBER, AT(s0), "uM", "1300 uM", KEY_POSITIVE, "And in the SR."},
    {"c_start", KEY_NUMBER, AT(c_start), "uM", NULL, KEY_NOT_NEGATIVE,
     "Free calcium in the cytosol at t = 0, with all else at rest. Left out, it is `c0`.",
     .optional = true},
    {"gamma", KEY_NUMBER, AT(gamma), NULL, "0.02", KEY_BETWEEN,
     "The network SR's share of the volume.", 1e-6, 1},
    {"a", KEY_NUMBER, AT(a), "nm", "30 nm", KEY_BETWEEN, "The pitch of the lattice of RyRs.", 1,
     1000},
    {"t", KEY_NUMBER, AT(t), "nm", "30 nm", KEY_BETWEEN,
     "The thickness of the junctional SR, and of the T-tubule.", 1, 1000},
    {"w", KEY_NUMBER, AT(w), "nm", "15 nm", KEY_BETWEEN, "The width of the cleft.", 1, 1000},
    {"spacing", KEY_NUMBER, AT(spacing), "nm", "1800 nm", KEY_POSITIVE,
     "Between Z-planes, where `size` leaves z out."},
    {"pad", KEY_INTEGER, AT(pad), NULL, "5", KEY_BETWEEN,
     "The junctional SR reaches so many sites beyond each RyR.", 0, 1000},
    {"sr_in_walls", KEY_BOOLEAN, AT(sr_in_walls), .fallback = "false",
     .help = "The SR has the share `gamma` in the junction, the cleft and the T-tubule too."},
    {"D_c", KEY_NUMBER, AT(D[SPECIES_C]), "nm^2/ms", "250 um^2/s", KEY_NOT_NEGATIVE,
     "Diffusion of free calcium in the cytosol,"},
    {"D_s", KEY_NUMBER, AT(D[SPECIES_S]), "nm^2/ms", "73 um^2/s", KEY_NOT_NEGATIVE, "in the SR,"},
    {"D_ATP", KEY_NUMBER, AT(D[SPECIES_ATP]), "nm^2/ms", "140 um^2/s", KEY_NOT_NEGATIVE, "of ATP,"},
    {"D_CMDN", KEY_NUMBER, AT(D[SPECIES_CMDN]), "nm^2/ms", "22 um^2/s", KEY_NOT_NEGATIVE,
     "of calmodulin,"},
    {"D_Fluo", KEY_NUMBER, AT(D[SPECIES_FLUO]), "nm^2/ms", "42 um^2/s", KEY_NOT_NEGATIVE,
     "and of the dye."},
    {"B_ATP", KEY_NUMBER, AT(buffers[BUFFER_ATP].total), "uM", "455 uM", KEY_NOT_NEGATIVE,
     "The total of ATP,"},
    {"kon_ATP", KEY_NUMBER, AT(buffers[BUFFER_ATP].on), "1/uM/ms", "0.225 1/uM/ms",
     KEY_NOT_NEGATIVE, "its rate of binding,"},
    {"koff_ATP", KEY_NUMBER, AT(buffers[BUFFER_ATP].off), "1/ms", "45 1/ms", KEY_POSITIVE,
     "and of unbinding."},
    {"B_CMDN", KEY_NUMBER, AT(buffers[BUFFER_CMDN].total), "uM", "24 uM", KEY_NOT_NEGATIVE,
     "The total of calmodulin,"},
    {"kon_CMDN", KEY_NUMBER, AT(buffers[BUFFER_CMDN].on), "1/uM/ms", "0.034 1/uM/ms",
     KEY_NOT_NEGATIVE, "its rate of binding,"},
    {"koff_CMDN", KEY_NUMBER, AT(buffers[BUFFER_CMDN].off), "1/ms", "0.238 1/ms", KEY_POSITIVE,
     "and of unbinding."},
    {"B_Fluo", KEY_NUMBER, AT(buffers[BUFFER_FLUO].total), "uM", "25 uM", KEY_NOT_NEGATIVE,
     "The total of Fluo-4,"},
    {"kon_Fluo", KEY_NUMBER, AT(buffers[BUFFER_FLUO].on), "1/uM/ms", "0.11 1/uM/ms",
     KEY_NOT_NEGATIVE, "its rate of binding,"},
    {"koff_Fluo", KEY_NUMBER, AT(buffers[BUFFER_FLUO].off), "1/ms", "0.11 1/ms", KEY_POSITIVE,
     "and of unbinding."},
    {"B_TRPN", KEY_NUMBER, AT(buffers[BUFFER_TRPN].total), "uM", "70 uM", KEY_NOT_NEGATIVE,
     "The total of troponin,"},
    {"kon_TRPN", KEY_NUMBER, AT(buffers[BUFFER_TRPN].on), "1/uM/ms", "0.0327 1/uM/ms",
     KEY_NOT_NEGATIVE, "its rate of binding,"},
    {"koff_TRPN", KEY_NUMBER, AT(buffers[BUFFER_TRPN].off), "1/ms", "0.0196 1/ms", KEY_POSITIVE,
     "and of unbinding."},
    {"B_CSQN", KEY_NUMBER, AT(buffers[BUFFER_CSQN].total), "uM", "30000 uM", KEY_NOT_NEGATIVE,
     "The total of calsequestrin,"},
    {"kon_CSQN", KEY_NUMBER, AT(buffers[BUFFER_CSQN].on), "1/uM/ms", "0.102 1/uM/ms",
     KEY_NOT_NEGATIVE, "its rate of binding,"},
    {"koff_CSQN", KEY_NUMBER, AT(buffers[BUFFER_CSQN].off), "1/ms", "65 1/ms", KEY_POSITIVE,
     "and of unbinding."},
    {"S", KEY_NUMBER, AT(S), NULL, "0.225", KEY_NOT_NEGATIVE,
     "SERCA's flux in µM/ms for a cycle a second. The leak follows, to keep the rest."},
    {"a1", KEY_NUMBER, AT(a1), NULL, "570.997802885875", KEY_NOT_NEGATIVE,
     "The cycle rate is (a1 c² − a2 s²) / (a3 c² + a4 s² + a5), with c and s in µM."},
    {"a2", KEY_NUMBER, AT(a2), NULL, "4.25239333622699e-8", KEY_NOT_NEGATIVE, "As above."},
    {"a3", KEY_NUMBER, AT(a3), NULL, "106.720651206402", KEY_NOT_NEGATIVE, "As above."},
    {"a4", KEY_NUMBER, AT(a4), NULL, "1.82498197548666e-4", KEY_NOT_NEGATIVE, "As above."},
    {"a5", KEY_NUMBER, AT(a5), NULL, "5.35062954944879", KEY_POSITIVE, "As above."},
    {"K_a", KEY_NUMBER, AT(K_a), "uM", "60 uM", KEY_POSITIVE,
     "A RyR activates at alpha_0 + (c / K_a)^n_a per ms, up to alpha_max."},
    {"n_a", KEY_NUMBER, AT(n_a), NULL, "4", KEY_POSITIVE, "As above."},
    {"alpha_0", KEY_NUMBER, AT(alpha_0), "1/ms", "2e-7 1/ms", KEY_NOT_NEGATIVE, "As above."},
    {"alpha_max", KEY_NUMBER, AT(alpha_max), "1/ms", "0.7 1/ms", KEY_NOT_NEGATIVE, "As above."},
    {"beta", KEY_NUMBER, AT(beta), "1/ms", "0.5 1/ms", KEY_NOT_NEGATIVE,
     "The rate at which it deactivates."},
    {"K_i", KEY_NUMBER, AT(K_i), "uM", "2000 uM", KEY_POSITIVE,
     "It inactivates at (c / K_i)^n_i per ms,"},
    {"n_i", KEY_NUMBER, AT(n_i), NULL, "1", KEY_POSITIVE, "as above,"},
    {"rho_r", KEY_NUMBER, AT(rho_r), "1/ms", "0.005 1/ms", KEY_NOT_NEGATIVE,
     "and recovers at this rate."},
    {"g", KEY_NUMBER, AT(g), "nm^3/ms", "1.2e6 nm^3/ms", KEY_NOT_NEGATIVE,
     "An open RyR carries g (s − c): 0.30 pA at 1300 µM."},
};

/* Where `chai` differs. Its activation has no limit. */
static const char *const chai_values[][2] = {{"sr_in_walls", "true"},
                                             {"kon_ATP", "0.255 1/uM/ms"},
                                             {"S", "1e-4"},
                                             {"a5", "5.35062954944879e-6"},
                                             {"K_a", "0.9 uM"},
                                             {"alpha_0", "0 1/ms"},
                                             {"alpha_max", "1e30 1/ms"},
                                             {"beta", "1.5 1/ms"},
                                             {"K_i", "20 uM"},
                                             {"n_i", "2"},
                                             {"rho_r", "0.002 1/ms"},
                                             {"g", "2.025e6 nm^3/ms"}};

myo_status spark_parameters_read(doc_node *set, spark_preset preset, spark_parameters *out,
                                 myo_error *error)
{
    for (int i = 0; preset == PRESET_CHAI && i < COUNT_OF(chai_values); i++)
        TRY(doc_default(set, chai_values[i][0], chai_values[i][1], error));
    *out = (spark_parameters){.c_start = NAN};
    TRY(keys_read(set, (key_table)KEY_TABLE(set_table), out, error));
    out->c_start = isnan(out->c_start) ? out->c0 : out->c_start;
    const doc_node *load = doc_find(set, doc_is_given(doc_find(set, "s0")) ? "s0" : "c0");
    if (!(out->s0 > out->c0))
        return DOC_FAIL(load, error, "is %s, but the SR must hold more calcium than the cytosol",
                        doc_text(load));
    const double c2 = out->c0 * out->c0, s2 = out->s0 * out->s0;
    out->leak = out->S * (out->a1 * c2 - out->a2 * s2) / (out->a3 * c2 + out->a4 * s2 + out->a5) /
                (out->s0 - out->c0);
    if (out->leak >= 0)
        return MYO_OK;
    return DOC_FAIL(load, error,
                    "is %s, at which SERCA runs backwards, and only a negative leak could keep the "
                    "rest; s0 may be up to %.6g times c0, or %.6g uM",
                    doc_text(load), sqrt(out->a1 / out->a2), sqrt(out->a1 / out->a2) * out->c0);
}

void spark_parameters_describe(text *out)
{
    solver_describe_keys("set", (key_table)KEY_TABLE(set_table), out);
    text_add(out, "\nThe preset `chai` has these in their place:\n\n");
    for (int i = 0; i < COUNT_OF(chai_values); i++)
        text_printf(out, "- `%s: %s`\n", chai_values[i][0], chai_values[i][1]);
}
