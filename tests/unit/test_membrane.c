#include "model/membrane.h"

#include <stdlib.h>

#include "base/text.h"
#include "model/readers.h"
#include "model/walk.h"
#include "support/testing.h"

#define HEAD(states) "[[model]]\n" states "\n[c]\n"
#define IN_MS "t = 0 in [ms] bind time\n"
#define CELL HEAD("c.V = -80") IN_MS

typedef struct {
    ode_model model;
    membrane found;
    myo_error error;
} fixture;

static int open_fixture(void **state)
{
    *state = calloc(1, sizeof(fixture));
    return *state == NULL;
}

static void clear(fixture *rig)
{
    membrane_free(&rig->found);
    model_free(&rig->model);
    rig->model = (ode_model){0};
}

static int close_fixture(void **state)
{
    clear(*state);
    free(*state);
    return 0;
}

static myo_status try_build(fixture *rig, const char *source, const membrane_overrides *overrides)
{
    myo_error error;
    clear(rig);
    assert_ok(mmt_parse(source, "m.mmt", &rig->model, &error));
    return membrane_build(&rig->model, overrides, &rig->found, &rig->error);
}

static const ode_system *build(fixture *rig, const char *source)
{
    if (try_build(rig, source, NULL) != MYO_OK)
        fail_msg("%s\n%s", rig->error.message, source);
    return &rig->found.system;
}

static const char *role_name(const fixture *rig, role_kind role)
{
    const int variable = rig->found.roles[role].variable;
    return variable < 0 ? "none" : rig->model.variables[variable].name;
}

static double at_start(const fixture *rig, expr root)
{
    return membrane_at_start(&rig->found, rig->found.system.defaults, root);
}

static double by_stimulus(fixture *rig, expr root)
{
    expr_graph *graph = &rig->model.graph;
    expr_differentiate(graph, &root, 1, expr_leaf(graph, LEAF_STIMULUS, 0));
    return at_start(rig, root);
}

static void a_model_in_seconds_and_volts_becomes_one_in_ms_and_mV(void **state)
{
    fixture *rig = *state;
    static const char *const sources[] = {
        HEAD("c.E = -0.08\nc.x = 0") "t = 0 in [s] bind time\n"
                                     "dot(E) = -100 * (E + 0.07) in [V]\ndot(x) = 50 * (1 - x)\n",
        HEAD("c.V = -0.08\nc.x = 0") "t = 0 bind time\n"
                                     "dot(V) = -100 * (V + 0.07)\ndot(x) = 50 * (1 - x)\n"};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const ode_system *system = build(rig, sources[i]);
        assert_near(at_start(rig, system->initial_voltage), -80, 1e-12);
        assert_near(at_start(rig, system->voltage_rate), 1, 1e-12);
        assert_near(at_start(rig, system->rates[0]), 0.05, 1e-15);
        assert_int_equal(rig->found.time_is_assumed, i);
        assert_int_equal(rig->found.voltage_is_assumed, i);
    }
}

static void fast_states_alone_do_not_make_time_seconds(void **state)
{
    fixture *rig = *state;
    build(rig,
          HEAD("c.V = -80\nc.x = 0") "t = 0 bind time\ndot(V) = -0.1 * V\ndot(x) = -900 * x\n");
    assert_near(rig->found.ms_per_time, 1, 0);
}

static void a_scaled_state_gives_way_to_its_voltage_in_mV(void **state)
{
    fixture *rig = *state;
    const ode_system *system = build(rig, HEAD("c.v = 1\nc.u = 0.5") IN_MS
                                     "dot(v) = u\ndot(u) = -u\nVm = 100 * u - 85 in [mV]\n");
    assert_string_equal(role_name(rig, ROLE_VOLTAGE), "c.Vm");
    assert_near(at_start(rig, system->initial_voltage), -35, 1e-12);
    assert_near(at_start(rig, system->voltage_rate), -50, 1e-12);
    assert_near(at_start(rig, system->rates[0]), 0.5, 1e-15);
}

static void the_stimulus_is_found_in_any_sign_unit_and_depth(void **state)
{
    fixture *rig = *state;
    static const struct {
        const char *equations;
        double strength_A_per_F, potassium_slope;
    } cases[] = {
        {"s = if(t < 2, -2000, 0)\ndot(V) = -(s + V) / 100\n", 20, -100},
        {"s = if(t < 2, 0.5, 0)\ndot(V) = (s - V) / 0.01\n", 50, 0.01},
        {"p = 0 bind pace\ns = -8 * p\ndot(V) = -s\n[[protocol]]\n2 0 2 0 0\n", 16, -1},
        {"s = i_app\ni_app = if(t < 2, -3, 0)\nall = 2 * V + i_app\ndot(V) = -all\n", 3, -1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char source[400];
        portable_snprintf(source, sizeof source, HEAD("c.V = -80\nc.K = 1") IN_MS "dot(K) = s\n%s",
                          cases[i].equations);
        const ode_system *system = build(rig, source);
        assert_near(by_stimulus(rig, system->voltage_rate), 1, 0);
        assert_near(by_stimulus(rig, system->rates[0]), cases[i].potassium_slope, 1e-12);
        assert_false(rig->found.uses_time);
        assert_int_equal(system->pulse_count, 1);
        assert_near(system->pulses[0].strength_A_per_F, cases[i].strength_A_per_F, 0);
        assert_near(system->pulses[0].duration_ms, 2, 0);
    }
}

static void any_train_of_pulses_is_recovered_exactly(void **state)
{
    fixture *rig = *state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 12; trial++) {
        const double start = round(test_uniform(&seed, 0, 1e6)) / 10;
        const double duration = round(test_uniform(&seed, 1, 500)) / 100;
        const double period = round(test_uniform(&seed, 100, 30000)) / 10;
        const int64_t counts[] = {0, 7, 12345}, count = counts[trial % 3];
        const double ms = trial % 2 ? 1e-3 : 1;
        const double end = count ? start + ((double)count - 0.25) * period : 1e17;
        char source[600];
        portable_snprintf(source, sizeof source,
                          HEAD("c.V = -80") "t = 0 in [%s] bind time\nstart = %.17g\nT = %.17g\n"
                                            "s = if(t >= start and t <= %.17g and t - start - "
                                            "floor((t - start) / T) * T <= %.17g, %g, 0)\n"
                                            "dot(V) = s\n",
                          trial % 2 ? "s" : "ms", start * ms, period * ms, end * ms, duration * ms,
                          40 / ms);
        const ode_system *system = build(rig, source);
        assert_int_equal(system->pulse_count, 1);
        assert_near(system->pulses[0].start_ms, start, 0);
        assert_near(system->pulses[0].duration_ms, duration, 0);
        assert_near(system->pulses[0].period_ms, period, 0);
        assert_near(system->pulses[0].strength_A_per_F, 40, 0);
        assert_int_equal(system->pulses[0].count, count);
    }
}

static void a_premature_pulse_is_a_train_of_its_own(void **state)
{
    const ode_system *system =
        build(*state, CELL "s = piecewise(t < 4000 and t % 500 < 1, 30, t > 3800 and t < 3801, 30, "
                           "0)\ndot(V) = s\n");
    assert_int_equal(system->pulse_count, 2);
    assert_int_equal(system->pulses[0].count, 8);
    assert_near(system->pulses[1].start_ms, 3800, 0);
}

static void pulses_of_several_kinds_in_each_period_are_a_train_each(void **state)
{
    const ode_system *system =
        build(*state, CELL "s = piecewise(t % 500 < 1, 40, t % 500 < 3, -5, -0.06)\ndot(V) = s\n");
    static const system_pulses expected[] = {
        {0, 1, 500, 0, 40}, {1, 2, 500, 0, -5}, {3, 497, 500, 0, -0.06}};
    assert_int_equal(system->pulse_count, COUNT_OF(expected));
    assert_memory_equal(system->pulses, expected, sizeof expected);
}

static const membrane_overrides paced = {.has_stimuli = true};

static void a_stimulus_of_any_shape_stays_unless_the_study_has_its_own(void **state)
{
    fixture *rig = *state;
    static const char *const sources[] = {CELL "s = 2 * cos(t)\ndot(V) = s\n",
                                          CELL "s = if(t < 5, 2 + t, 0)\ndot(V) = s\n"};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const ode_system *system = build(rig, sources[i]);
        assert_int_equal(rig->found.roles[ROLE_STIMULUS].source, FOUND_TOO_ODD);
        assert_near(at_start(rig, system->voltage_rate), 2, 1e-12);
        assert_int_equal(try_build(rig, sources[i], &paced), MYO_OK);
        assert_near(at_start(rig, rig->found.system.voltage_rate), 0, 0);
    }
}

static void a_voltage_that_is_counted_downwards_is_turned(void **state)
{
    fixture *rig = *state;
    const char *source = HEAD("c.V = 1") IN_MS "E_Na = -115\ns = if(t < 1, -20, 0)\n"
                                               "dot(V) = s - (V - E_Na) in [mV]\n";
    const ode_system *system = build(rig, source);
    assert_near(at_start(rig, system->initial_voltage), -1, 0);
    assert_near(at_start(rig, system->voltage_rate), 116, 1e-12);
    assert_near(system->pulses[0].strength_A_per_F, 20, 0);
    assert_int_equal(try_build(rig, source, &(membrane_overrides){.mV_per_voltage = 1}), MYO_OK);
    assert_near(at_start(rig, rig->found.system.voltage_rate), -116, 1e-12);
}

static void what_cannot_be_switched_off_is_refused_with_the_key_that_settles_it(void **state)
{
    fixture *rig = *state;
    static const struct {
        const char *source, *words;
        myo_status unpaced;
    } cases[] = {
        {CELL "a = if(t < 1, 1, 0)\nb = if(t > 9, 1, 0)\ndot(V) = a + b\n", "both c.a and c.b"},
        {CELL "dot(V) = if(t < 1, 1, 0) - V\n", "depends on time alone"},
        {CELL "i_stim = if(t < 1, V, 0)\ndot(V) = i_stim\n", "not a function of time alone"},
        {CELL "s = if(t < 1, 1, 0) label stimulus_current\ndot(V) = s^2\n", "not in proportion"},
        {CELL "p = 0 bind pace\ndot(V) = p * V\n[[protocol]]\n1 0 1 0 0\n", "acts through c.p",
         MYO_BAD_INPUT},
        {CELL "p = 0 bind pace\ns = p + sin(t)\ndot(V) = s * V\n[[protocol]]\n1 0 1 0 0\n",
         "acts through c.p", MYO_BAD_INPUT},
    };
    const membrane_overrides kept = {.roles[ROLE_STIMULUS] = {FOUND_BY_STUDY, -1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(try_build(rig, cases[i].source, NULL), cases[i].unpaced);
        assert_int_equal(try_build(rig, cases[i].source, &paced), MYO_BAD_INPUT);
        assert_contains(rig->error.message, cases[i].words);
        assert_contains(rig->error.message, "cell.stimulus: none");
        assert_int_equal(try_build(rig, cases[i].source, &kept), MYO_OK);
        assert_near(by_stimulus(rig, rig->found.system.voltage_rate), 1, 0);
    }
    assert_int_equal(try_build(rig, HEAD("c.x = 1") IN_MS "dot(x) = -x\n", NULL), MYO_BAD_INPUT);
    assert_contains(rig->error.message, "cell.voltage");
}

/* The names are those of Matsuoka et al. (2003). */
static void a_background_current_is_not_taken_for_the_l_type_one(void **state)
{
    fixture *rig = *state;
    build(rig, CELL "dot(V) = -(i_Ca_L + i_lCa)\ni_Ca_L = V^2\ni_lCa = V^3\n");
    assert_string_equal(rig->found.variables[model_find(&rig->model, "c.i_Ca_L")].current, "ICaL");
    assert_string_equal(rig->found.variables[model_find(&rig->model, "c.i_lCa")].current, "i_lCa");
}

static void currents_are_gathered_from_totals_and_parts(void **state)
{
    fixture *rig = *state;
    const ode_system *system =
        build(rig, CELL "Cm = 10\ndot(V) = -(Na_sum + K_sum) / Cm\n"
                        "Na_sum = I_Na_junc + I_Na_sl + 3 * I_nak\nK_sum = odd - 2 * I_nak\n"
                        "I_Na_junc = 0.25 * V\nI_Na_sl = 0.5 * V\nI_nak = -V / 8\nodd = V + 100\n");
    static const struct {
        const char *column;
        double A_per_F;
    } expected[] = {{"INa_A_per_F", -6}, {"INaK_A_per_F", 1}, {"odd_A_per_F", 2}};
    assert_int_equal(system->observed_count, COUNT_OF(expected));
    for (int i = 0; i < COUNT_OF(expected); i++) {
        int at = 0;
        while (at < system->observed_count &&
               strcmp(rig->found.outputs[at].column, expected[i].column) != 0)
            at++;
        assert_in_range(at, 0, system->observed_count - 1);
        assert_near(at_start(rig, system->observed[at]), expected[i].A_per_F, 1e-14);
    }
}

static void columns_are_unique_and_stop_at_the_limit(void **state)
{
    fixture *rig = *state;
    enum { STATES = 200 };
    text source = {0};
    text_add(&source, "[[model]]\nc.V = -80\nc.Cai = 1e-7\nc.t_ms = 0\n");
    for (int i = 0; i < STATES; i++)
        text_printf(&source, "g%d.m = 0\n", i);
    text_add(&source, "[c]\n" IN_MS "dot(V) = 0\ndot(Cai) = 0\ndot(t_ms) = 1\n");
    for (int i = 0; i < STATES; i++)
        text_printf(&source, "[g%d]\ndot(m) = 1\n", i);
    const ode_system *system = build(rig, text_string(&source));
    text_free(&source);
    assert_int_equal(system->observed_count, MEMBRANE_MAX_OBSERVED);
    assert_int_equal(rig->found.unobserved_count, STATES + 2 - MEMBRANE_MAX_OBSERVED);
    assert_near(at_start(rig, system->observed[0]), 0.1, 1e-15);
    for (int i = 0; i < system->observed_count; i++) {
        assert_string_not_equal(rig->found.outputs[i].column, "t_ms");
        for (int k = 0; k < i; k++)
            assert_string_not_equal(rig->found.outputs[i].column, rig->found.outputs[k].column);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_fixture, close_fixture)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_model_in_seconds_and_volts_becomes_one_in_ms_and_mV),
        TEST(fast_states_alone_do_not_make_time_seconds),
        TEST(a_scaled_state_gives_way_to_its_voltage_in_mV),
        TEST(the_stimulus_is_found_in_any_sign_unit_and_depth),
        TEST(any_train_of_pulses_is_recovered_exactly),
        TEST(a_premature_pulse_is_a_train_of_its_own),
        TEST(pulses_of_several_kinds_in_each_period_are_a_train_each),
        TEST(a_stimulus_of_any_shape_stays_unless_the_study_has_its_own),
        TEST(a_voltage_that_is_counted_downwards_is_turned),
        TEST(a_background_current_is_not_taken_for_the_l_type_one),
        TEST(what_cannot_be_switched_off_is_refused_with_the_key_that_settles_it),
        TEST(currents_are_gathered_from_totals_and_parts),
        TEST(columns_are_unique_and_stop_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
