/* With calcium held fixed, the RyR counts that the dyad kernel samples follow the exact
 * distribution of the same scheme. */
#include "markov/state.h"
#include "study/run.h"
#include "support/dyad_rig.h"

enum { CHANNELS = 10, DYADS = 64 * 16 * 16, STATES = 286 };

static const double c_ds_uM = 4, c_jsr_mM = 0.52, dt_ms = 0.05;

/* All rates are multiplied by `pace`, which is as if the step were. No flux moves any calcium. */
static rig sample(double pace, int steps)
{
    char cell[800];
    portable_snprintf(cell, sizeof cell,
                      "{dyads: [64, 16, 16], start: standard, set: {ryrs: %d, firing_threshold: "
                      "255, k_open: %g /ms,"
                      " k_close: %g /ms, k_inh: %g /ms, k_rec: %g /ms, c_i_0: %g uM, c_ss_0: %g "
                      "uM, c_ds_0: %g uM,"
                      " c_nsr_0: %g mM, c_jsr_0: %g mM},"
                      " scale: {Jrel: 0, Jup: 0, Jleak: 0, ICaL: 0, ICab: 0, IpCa: 0, INaCa: 0}}",
                      CHANNELS, 3 * pace, 0.5 * pace, pace, pace, c_ds_uM, c_ds_uM, c_ds_uM,
                      c_jsr_mM, c_jsr_mM);
    rig_options options = rig_defaults(VARIANT_TUNED);
    options.stimulus_step = -1;
    rig r = rig_open(cell, options);
    for (int i = 0; i < DYADS; i++) {
        dyad_state dyad = rig_get(&r, i);
        memcpy(dyad.ryr, (double[RYR_STATES]){[RYR_C1] = CHANNELS}, sizeof dyad.ryr);
        rig_put(&r, i, &dyad);
    }
    rig_advance_to(&r, steps);
    assert_near(rig_get(&r, 0).c_ds, c_ds_uM / 1000, 1e-7);
    assert_near(rig_get(&r, 0).c_jsr, c_jsr_mM, 1e-5);
    return r;
}

static myo_run *solve(double calcium_uM, double time_ms)
{
    const double opening = 3 / (1 + pow(5 / calcium_uM, 4)),
                 inhibition = 1 / (1 + pow(c_jsr_mM / 0.5, 8));
    char yaml[900];
    portable_snprintf(yaml, sizeof yaml,
                      "{kind: markov, times: %.9g ms, first_passage: [], chain: {family: "
                      "ryr-cluster, channels: %d,"
                      " scheme: {states: [C1, O1, C2, C3], open: [O1], moves: ["
                      "{from: C1, to: O1, rate: %.9g /ms}, {from: C2, to: C3, rate: %.9g /ms},"
                      "{from: O1, to: C1, rate: 0.5 /ms}, {from: C3, to: C2, rate: 0.5 /ms},"
                      "{from: C1, to: C2, rate: %.9g /ms}, {from: O1, to: C3, rate: %.9g /ms},"
                      "{from: C2, to: C1, rate: %.9g /ms}, {from: C3, to: O1, rate: %.9g /ms}]}}}",
                      time_ms, CHANNELS, opening, opening, inhibition, inhibition, 1 - inhibition,
                      1 - inhibition);
    myo_error error;
    myo_study *study;
    myo_run *run;
    assert_ok(myo_study_parse(yaml, "exact.yaml", &study, &error));
    assert_ok(myo_run_open_study(study, &run, &error));
    myo_study_close(study);
    assert_ok(myo_run_advance(run, INFINITY, &error));
    return run;
}

/* Pearson's chi-squared, in standard deviations above its mean. Rare states are pooled. */
static double misfit(const rig *sampled, double calcium_uM, double time_ms)
{
    int seen[CHANNELS + 1][CHANNELS + 1][CHANNELS + 1] = {0};
    for (int i = 0; i < DYADS; i++) {
        const dyad_state dyad = rig_get(sampled, i);
        seen[(int)dyad.ryr[RYR_C1]][(int)dyad.ryr[RYR_O1]][(int)dyad.ryr[RYR_C2]]++;
    }
    myo_run *run = solve(calcium_uM, time_ms);
    const markov_state *exact = (const markov_state *)run->solver;
    const chain_variable *counts = exact->plan.chain.variables + 1; /* after n_open */
    double sum = 0, rare_seen = DYADS, rare_expected = DYADS, freedom = 0;
    for (int i = 0; i < STATES; i++) {
        const double expected = DYADS * exact->vectors[VECTOR_OUTPUTS][i];
        const double found =
            seen[(int)counts[0].values[i]][(int)counts[1].values[i]][(int)counts[2].values[i]];
        if (expected < 10)
            continue;
        sum += pow(found - expected, 2) / expected;
        rare_seen -= found;
        rare_expected -= expected;
        freedom++;
    }
    myo_run_close(run);
    sum += pow(rare_seen - rare_expected, 2) / rare_expected;
    print_message("%g uM, %g ms: chi-squared is %.1f with %g degrees of freedom\n", calcium_uM,
                  time_ms, sum, freedom);
    return (sum - freedom) / sqrt(2 * freedom);
}

/* A step of any length has the same steady state. */
static void the_steady_state_is_exact_at_the_usual_step(void **state)
{
    (void)state;
    rig r = sample(1, 300);
    assert_near(misfit(&r, c_ds_uM, 300 * dt_ms), 0, 4);
    assert_true(misfit(&r, 1.03 * c_ds_uM, 300 * dt_ms) > 8);
    rig_close(&r);
}

/* On the way the kernel is of first order, so its error shows at the usual step and not at a tenth.
 */
static void the_transient_converges_as_the_step_shrinks(void **state)
{
    (void)state;
    rig usual = sample(1, 8), fine = sample(0.1, 80);
    assert_true(misfit(&usual, c_ds_uM, 0.4) > 4);
    assert_near(misfit(&fine, c_ds_uM, 0.4), 0, 4);
    rig_close(&usual);
    rig_close(&fine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_steady_state_is_exact_at_the_usual_step),
        cmocka_unit_test(the_transient_converges_as_the_step_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
