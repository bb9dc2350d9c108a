/* The compiler's schemes and repairs, against the exact solutions of small models. */
#include "compiler/regroup.h"
#include "ionic/trial.h"
#include "lane/maths.h"
#include "support/cell_rig.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a name that the loop declares */
#define FOR_BOTH_PRECISIONS(is_double) for (int is_double = 0; is_double < 2; is_double++)

/* The fit's tolerance, and rounding. */
static double tolerance_of(bool is_double)
{
    return is_double ? 1e-12 : 1e-3;
}

static void a_gate_is_exact_at_a_step_far_beyond_eulers_limit(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.m = 0.9", "0 * V",
                "dot(m) = exp(V / 20) * (1 - m) - 0.1 * exp(-V / 18) * m");
    assert_int_equal(rig_scheme(&model, "c.m"), SCHEME_GATE);
    FOR_BOTH_PRECISIONS (is_double) {
        rig_cells rig;
        rig_start(&rig, &model,
                  (population_request){.count = RIG_CELLS, 0.5, .is_double = is_double});
        for (int i = 0; i < RIG_CELLS; i++)
            rig.V_mV[i] = -100 + 0.47 * i;
        rig_step(&rig, 3, NULL);
        for (int i = 0; i < RIG_CELLS; i++) {
            const double opening = exp(rig.V_mV[i] / 20), closing = 0.1 * exp(-rig.V_mV[i] / 18);
            const double goal = opening / (opening + closing);
            assert_near(rig_state(&rig, i, "c.m"),
                        goal + (0.9 - goal) * exp(-1.5 * (opening + closing)),
                        tolerance_of(is_double) / 10);
        }
        population_close(rig.all);
    }
    rig_free(&model);
}

static void a_gate_of_calcium_never_overshoots(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.g = 1\nc.x = 2", "0 * V",
                "dot(x) = -1e-9 * x^2\ndot(g) = (0.2 - g) * x^8");
    assert_int_equal(rig_scheme(&model, "c.g"), SCHEME_GATE);
    for (int i = 0; i < 6; i++) {
        rig_cells rig;
        const double dt_ms = pow(10, i - 5), x = 256 * dt_ms;
        rig_start(&rig, &model, (population_request){.dt_ms = dt_ms, .is_double = true});
        rig_step(&rig, 1, NULL);
        const double left = (rig_state(&rig, 0, "c.g") - 0.2) / 0.8;
        assert_true(left > 0 && left < 1);
        /* The Padé form is of second order, and never more than 0.07 off. */
        assert_near(left, exp(-x), fmin(x * x * x / 6, 0.07));
        population_close(rig.all);
    }
    rig_free(&model);
}

static void zero_over_zero_has_its_limit_at_and_near_the_voltage(void **state)
{
    (void)state;
    static const struct {
        const char *term;
        double at_mV, limit;
    } cases[] = {
        {"0.32 * (V + 47.13) / (1 - exp(-0.1 * (V + 47.13)))", -47.13, 3.2},
        {"(exp(0.04 * (V + 77)) - 1) / ((V + 77) * exp(0.04 * (V + 35)))", -77, 0.21462224},
        {"V * (x * exp(V / 13) - 3) / (exp(V / 13) - 1)", 0, -13},
        {"(V - 10) / (exp(V / 20) - exp(1 - V / 20))", 10, 6.0653066},
        {"(V - half) / (2 * exp(V / 5) - 2 * exp(half / 5))", 15, 0.12446767},
        {"(V - 8 * x) / (1 - exp((8 * x - V) / 25))", 16, 25}};
    static const double offsets_mV[] = {0, 1e-12, -1e-9, 1e-6, -4e-6, 3e-5, -1e-3};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        rig_model model;
        char equations[200];
        portable_snprintf(equations, sizeof equations,
                          "half = 15\ndot(x) = -1e-30 * x^2\ndot(y) = %s", cases[k].term);
        rig_compile(&model, "c.x = 2\nc.y = 0", "0 * V", equations);
        assert_int_equal(compiled_repairs(model.compiled), 1);
        FOR_BOTH_PRECISIONS (is_double) {
            rig_cells rig;
            rig_start(
                &rig, &model,
                (population_request){.count = COUNT_OF(offsets_mV), 1, .is_double = is_double});
            for (int i = 0; i < rig.count; i++)
                rig.V_mV[i] = cases[k].at_mV + offsets_mV[i];
            rig_step(&rig, 1, NULL);
            /* The offsets themselves move a term by up to 3e-4. */
            for (int i = 0; i < rig.count; i++)
                assert_near(rig_state(&rig, i, "c.y") / cases[k].limit, 1, is_double ? 5e-4 : 2e-3);
            population_close(rig.all);
        }
        rig_free(&model);
    }
}

static void a_stiff_markov_chain_stays_positive_and_keeps_its_total(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.C = 1\nc.O = 0\nc.I = 0", "0 * V",
                "a = 3000 * exp((V + 80) / 30)\nb = 1000\n"
                "dot(C) = b * O - a * C\ndot(O) = a * C + 0.01 * I - (b + 0.02) * O\n"
                "dot(I) = 0.02 * O - 0.01 * I");
    assert_int_equal(rig_scheme(&model, "c.O"), SCHEME_CHAIN);
    FOR_BOTH_PRECISIONS (is_double) {
        rig_cells rig;
        rig_start(&rig, &model, (population_request){.dt_ms = 0.1, .is_double = is_double});
        for (int i = 0; i < 20; i++) {
            rig_step(&rig, 1, NULL);
            assert_true(rig_state(&rig, 0, "c.C") > 0 && rig_state(&rig, 0, "c.I") > 0);
        }
        rig_step(&rig, 100000, NULL);
        const double C = rig_state(&rig, 0, "c.C"), O = rig_state(&rig, 0, "c.O"),
                     I = rig_state(&rig, 0, "c.I");
        /* Detailed balance gives 1 : 3 : 6. */
        assert_near(O, 0.3, tolerance_of(is_double));
        assert_near(I, 0.6, tolerance_of(is_double));
        assert_near(C + O + I, 1, is_double ? 1e-13 : 1e-4);
        population_close(rig.all);
    }
    rig_free(&model);
}

static void a_chain_that_leaks_only_at_times_is_not_held_closed(void **state)
{
    (void)state;
    rig_model model;
    rig_cells rig;
    rig_compile(&model, "c.a = 0.5\nc.b = 0.5", "0 * V",
                "dot(a) = b - a - if(V > 37 and V < 38, a, 0)\ndot(b) = a - b");
    assert_int_equal(rig_scheme(&model, "c.a"), SCHEME_CHAIN);
    rig_start(&rig, &model, (population_request){.dt_ms = 0.1});
    rig.V_mV[0] = 37.5;
    rig_step(&rig, 1000, NULL);
    assert_near(rig_state(&rig, 0, "c.a") + rig_state(&rig, 0, "c.b"), 0, 1e-12);
    population_close(rig.all);
    rig_free(&model);
}

static void a_stiff_state_may_start_where_its_slope_has_no_value(void **state)
{
    (void)state;
    rig_model model;
    rig_cells rig;
    rig_compile(&model, "c.a = 0\nc.flag = 1", "0 * V",
                "dot(a) = 1 - 100 / (1 + (0.5 / a)^2)\ndot(flag) = 0");
    assert_int_equal(rig_scheme(&model, "c.a"), SCHEME_STIFF);
    rig_start(&rig, &model, (population_request){.dt_ms = 0.1});
    rig_step(&rig, 100, NULL);
    assert_near(rig_state(&rig, 0, "c.a"), 0.5 / sqrt(99), 1e-7);
    assert_true(rig_state(&rig, 0, "c.flag") == 1);
    population_close(rig.all);
    rig_free(&model);
}

static void a_stiff_state_that_feeds_itself_moves_the_right_way(void **state)
{
    (void)state;
    rig_model model;
    rig_cells rig;
    rig_compile(&model, "c.a = 0.01", "0 * V", "dot(a) = 12 * a * (1 - a)");
    assert_int_equal(rig_scheme(&model, "c.a"), SCHEME_STIFF);
    rig_start(&rig, &model, (population_request){.dt_ms = 0.1});
    rig_step(&rig, 100, NULL);
    assert_near(rig_state(&rig, 0, "c.a"), 1, 1e-6);
    population_close(rig.all);
    rig_free(&model);
}

static void a_fast_buffer_is_stable_and_loses_no_calcium(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.Ca = 1\nc.B = 0", "0 * V",
                "J = 100 * Ca * (5 - B) - 50 * B\ndot(Ca) = -J\ndot(B) = J");
    assert_int_equal(rig_scheme(&model, "c.Ca"), SCHEME_STIFF);
    FOR_BOTH_PRECISIONS (is_double) {
        rig_cells rig;
        rig_start(&rig, &model, (population_request){.dt_ms = 0.1, .is_double = is_double});
        rig_step(&rig, 50, NULL);
        /* Ca (5 - B) = B / 2 with B = 1 - Ca. */
        assert_near(rig_state(&rig, 0, "c.Ca"), (sqrt(4.5 * 4.5 + 2) - 4.5) / 2,
                    is_double ? 1e-12 : 1e-5);
        assert_near(rig_state(&rig, 0, "c.Ca") + rig_state(&rig, 0, "c.B"), 1,
                    is_double ? 1e-12 : 1e-5);
        population_close(rig.all);
    }
    rig_free(&model);
}

static void fitted_functions_hold_at_jumps_at_sharp_turns_and_beyond_their_range(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.y = 0", "-0.1 * (V + 80)",
                "dot(y) = if(V < -58.31, 1, 3) * exp(V / 90) + 1 / (1 + exp((V + 40.1) / 0.05))");
    uint64_t seed = 4;
    for (int round = 0; round < 30; round++) {
        static const double centres_mV[] = {-58.31, -40.1, 0}, reaches_mV[] = {0.5, 1, 900};
        rig_cells rig;
        double before_mV[RIG_CELLS];
        rig_start(&rig, &model, (population_request){.count = RIG_CELLS, 1});
        for (int i = 0; i < RIG_CELLS; i++)
            rig.V_mV[i] = before_mV[i] =
                centres_mV[i % 3] + reaches_mV[i % 3] * test_uniform(&seed, -1, 1);
        rig_step(&rig, 1, NULL);
        for (int i = 0; i < RIG_CELLS; i++) {
            const double V = before_mV[i];
            const double exact =
                (V < -58.31 ? 1 : 3) * exp(V / 90) + 1 / (1 + exp((V + 40.1) / 0.05));
            assert_near(rig_state(&rig, i, "c.y") / exact, 1, 2 * tolerance_of(false));
        }
        population_close(rig.all);
    }
    rig_free(&model);
}

static void a_change_far_below_a_floats_last_place_still_adds_up(void **state)
{
    (void)state;
    rig_model model;
    rig_cells rig;
    rig_compile(&model, "c.K = 140\nc.E = 0\nc.g = 0.999", "0 * V",
                "dot(K) = 1e-5\ndot(E) = log(K / 140)\ndot(g) = (1 - g) / 2000");
    rig_start(&rig, &model, (population_request){.dt_ms = 0.01});
    rig_step(&rig, 200000, NULL);
    /* Each change is 1/150 of the last place, which is 1.5e-5. */
    assert_near(rig_state(&rig, 0, "c.K"), 140.02, 1e-4);
    assert_near(rig_state(&rig, 0, "c.g"), 1 - 0.001 / M_E, 2e-6);
    /* The logarithm is held, and follows. */
    assert_int_equal(model.compiled->renewal.code.store_count, 1);
    assert_near(rig_state(&rig, 0, "c.E"), 2000 * 0.01 / 140, 1e-3);
    population_close(rig.all);
    rig_free(&model);
}

static void the_pilot_finds_the_period_of_van_der_pols_stiff_oscillator(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.w = 0", "40 * w", "x = V / 40\ndot(w) = 100 * (1 - x^2) * w - x");
    const beat_outline *beat = &model.compiled->beat.outline;
    assert_int_equal(beat->crossing_count, 3);
    /* For mu = 100 (Urabe 1963). */
    assert_near(beat->crossings_ms[2] - beat->crossings_ms[0], 162.837, 0.1);
    rig_free(&model);
}

static void the_pilot_sees_a_fast_rhythm_and_a_short_pulse(void **state)
{
    (void)state;
    rig_model model;
    rig_compile(&model, "c.w = 0", "20 * w", "dot(w) = -V");
    const beat_outline *beat = &model.compiled->beat.outline;
    assert_true(model.compiled->beat.is_complete);
    assert_near(beat->crossings_ms[2] - beat->crossings_ms[0], 2 * M_PI / sqrt(20), 0.002);
    rig_free(&model);

    rig_compile(&model, "c.w = 0", "w - (V + 80) / 10",
                "dot(w) = if(t > 101.3 and t < 101.8, 300, 0) - w");
    assert_near(model.compiled->beat.outline.crossings_ms[0], 102, 0.5);
    rig_free(&model);
}

static void a_parameter_changes_the_program_only_if_it_changes_a_states_needs(void **state)
{
    (void)state;
    myo_error error;
    rig_model model;
    rig_compile(&model, "c.s = 1", "-(V + 80)", "tau = 5\ndot(s) = (0.9 - s) / tau");
    const ode_system *system = &model.membrane.system;
    const int tau = model.membrane.variables[model_find(&model.model, "c.tau")].parameter;
    double parameters[32];
    assert_true(system->parameter_count <= COUNT_OF(parameters));
    memcpy(parameters, system->defaults, sizeof(double) * (size_t)system->parameter_count);
    for (int is_drastic = 0; is_drastic < 2; is_drastic++) {
        compiled_model *changed;
        parameters[tau] = is_drastic ? 50000 : 30;
        assert_ok(compile_model(system, parameters, isa_best(), &changed, &error));
        assert_int_equal(changed->classes[0].is_slow, is_drastic);
        compiled_free(changed);
    }
    rig_free(&model);
}

static trial_verdict verdict_on(const char *opening)
{
    myo_error error;
    rig_model model;
    char equations[200];
    trial_verdict verdict;
    portable_snprintf(equations, sizeof equations,
                      "u = (V + 80) / 100\ndot(h) = if(u < 0.13, (1 - h) / 12, -h / 5)\ng = %s",
                      opening);
    rig_compile(&model, "c.h = 1", "100 * (g * u^2 * (1 - u) - u / 2)", equations);
    const machine use = rig_machine();
    assert_ok(trial_run(model.compiled, &use, &verdict, &error));
    assert_true(verdict.passed);
    rig_free(&model);
    return verdict;
}

static void the_trial_shortens_the_step_or_raises_the_precision_only_at_need(void **state)
{
    (void)state;
    const trial_verdict plain = verdict_on("10 * h"), fast = verdict_on("500 * h");
    const trial_verdict overflowing = verdict_on("10 * sqrt((1e30 * h)^2 + 1) / 1e30");
    assert_true(plain.dt_ms == 0.01 && !plain.needs_double);
    /* Near the peak the voltage relaxes at 500 per ms, so Euler is unstable beyond 0.004 ms. */
    assert_true(fast.dt_ms < 0.004 && !fast.needs_double);
    assert_true(overflowing.dt_ms == 0.01 && overflowing.needs_double);
}

static void regrouping_changes_no_value(void **state)
{
    (void)state;
    enum { LEAVES = 6, NODES = 40, ROOTS = 5 };
    static const expr_op ops[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_NEGATE, OP_ABS};
    uint64_t seed = 11;
    int compared = 0;
    for (int round = 0; round < 300; round++) {
        expr_graph graph = {0};
        const double parameters[] = {1.7, -0.6}, states[] = {0.37, 2.9};
        const leaf_values at = {parameters, states, -1.3, 0.8};
        expr nodes[NODES] = {
            expr_leaf(&graph, LEAF_PARAMETER, 0), expr_leaf(&graph, LEAF_PARAMETER, 1),
            expr_leaf(&graph, LEAF_STATE, 0),     expr_leaf(&graph, LEAF_STATE, 1),
            expr_leaf(&graph, LEAF_VOLTAGE, 0),   expr_leaf(&graph, LEAF_TIME, 0)};
        for (int i = LEAVES; i < NODES;) {
            expr operands[EXPR_MAX_OPERANDS] = {nodes[i - 1 - test_bits(&seed) % 2]};
            operands[1] = nodes[test_bits(&seed) % (round % 2 ? LEAVES : (uint64_t)i)];
            nodes[i] = expr_make(&graph, ops[test_bits(&seed) % COUNT_OF(ops)], operands);
            /* Modest values keep rounding out of it. */
            const double size = fabs(expr_evaluate(&graph, nodes[i], leaf_lookup, &at));
            i += size > 0.05 && size < 20;
        }
        expr roots[ROOTS];
        regroup(&graph, memcpy(roots, nodes + NODES - ROOTS, sizeof roots), ROOTS);
        for (int i = 0; i < ROOTS; i++) {
            const expr original = nodes[NODES - ROOTS + i];
            compared += roots[i] != original;
            assert_near(expr_evaluate(&graph, roots[i], leaf_lookup, &at),
                        expr_evaluate(&graph, original, leaf_lookup, &at), 1e-7);
        }
        expr_graph_free(&graph);
    }
    assert_true(compared > 1000);
}

static void the_rough_power_and_logarithm_keep_their_bounds(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        const float x = (float)test_uniform(&seed, -120, 120), y = (float)exp2(x / 40.0);
        assert_near(v_rough_exp2(x) / exp2((double)x), 1, 3.1e-6);
        assert_near(v_rough_log2(y), log2((double)y), 3e-6);
    }
    assert_true(isnan(v_rough_log2(-1.0f)) && isnan(v_rough_log2(NAN)) && isnan(v_rough_exp2(NAN)));
    assert_true(v_rough_exp2(-1e9f) < 1e-37f && v_rough_exp2(1e9f) > 1e38f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gate_is_exact_at_a_step_far_beyond_eulers_limit),
        cmocka_unit_test(a_gate_of_calcium_never_overshoots),
        cmocka_unit_test(zero_over_zero_has_its_limit_at_and_near_the_voltage),
        cmocka_unit_test(a_stiff_markov_chain_stays_positive_and_keeps_its_total),
        cmocka_unit_test(a_chain_that_leaks_only_at_times_is_not_held_closed),
        cmocka_unit_test(a_stiff_state_may_start_where_its_slope_has_no_value),
        cmocka_unit_test(a_stiff_state_that_feeds_itself_moves_the_right_way),
        cmocka_unit_test(a_fast_buffer_is_stable_and_loses_no_calcium),
        cmocka_unit_test(fitted_functions_hold_at_jumps_at_sharp_turns_and_beyond_their_range),
        cmocka_unit_test(a_change_far_below_a_floats_last_place_still_adds_up),
        cmocka_unit_test(the_pilot_finds_the_period_of_van_der_pols_stiff_oscillator),
        cmocka_unit_test(the_pilot_sees_a_fast_rhythm_and_a_short_pulse),
        cmocka_unit_test(a_parameter_changes_the_program_only_if_it_changes_a_states_needs),
        cmocka_unit_test(the_trial_shortens_the_step_or_raises_the_precision_only_at_need),
        cmocka_unit_test(regrouping_changes_no_value),
        cmocka_unit_test(the_rough_power_and_logarithm_keep_their_bounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
