/* Many cells of a built-in model: what may not change a result, and the adaptive step. */
#include "model/embedded.h"
#include "support/cell_rig.h"

static rig_model model;
static double stimulus_A_per_F[RIG_CELLS];

static int compile_ten_tusscher(void **state)
{
    (void)state;
    for (int i = 0; i < embedded_model_count; i++)
        if (strcmp(embedded_models[i].name, "ten-tusscher-2006") == 0)
            rig_compile_text(&model, embedded_models[i].source);
    /* Some cells rest, some fire, and a few are driven beyond the fit. */
    uint64_t seed = 6;
    for (int i = 0; i < RIG_CELLS; i++)
        stimulus_A_per_F[i] = i % 50 == 7 ? 900 : i % 3 ? test_uniform(&seed, 0, 80) : 0;
    return model.compiled == NULL;
}

static int free_model(void **state)
{
    (void)state;
    rig_free(&model);
    return 0;
}

/* Steps in ranges of `range` cells, the last range first. */
static uint64_t hash_after_upstroke(population_request request, int range)
{
    rig_cells rig;
    request.count = RIG_CELLS;
    rig_start(&rig, &model, request);
    const float_mode callers = float_mode_enter();
    for (int64_t step = 0; step < 40; step++)
        for (int first = (RIG_CELLS - 1) / range * range; first >= 0; first -= range)
            population_advance(rig.all, first / range % request.machine.threads, step, first,
                               first + range < RIG_CELLS ? range : RIG_CELLS - first,
                               rig.V_mV + first, step < 10 ? stimulus_A_per_F + first : NULL);
    float_mode_leave(callers);
    uint64_t hash = 0;
    for (int i = 0; i < RIG_CELLS; i++) {
        assert_true(isfinite(rig.V_mV[i]));
        hash += hash_double(population_hash(rig.all, i, i), rig.V_mV[i]);
    }
    population_close(rig.all);
    return hash;
}

static void no_range_instruction_set_or_engine_changes_a_bit(void **state)
{
    (void)state;
    for (int kind = 0; kind < 4; kind++) {
        population_request request = {
            .dt_ms = kind % 2 ? 0.05 : 0.02, kind % 2 ? 5 : 1, kind / 2, .machine = rig_machine()};
        const uint64_t expected = hash_after_upstroke(request, 512);
        for (lane_isa isa = 0; isa < ISA_COUNT; isa++) {
            request.machine = (machine){2, isa, VARIANT_TUNED};
            if (isa_is_available(isa))
                assert_true(hash_after_upstroke(request, 16 + 32 * (int)isa) == expected);
        }
    }
}

static double peak_mV(population_request request, int cell)
{
    rig_cells rig;
    request.count = RIG_CELLS;
    rig_start(&rig, &model, request);
    const int64_t steps_per_sample = llround(0.1 / request.dt_ms);
    double peak = -INFINITY;
    for (int sample = 0; sample < 50; sample++) {
        rig_step(&rig, steps_per_sample, sample < 10 ? stimulus_A_per_F : NULL);
        peak = fmax(peak, rig.V_mV[cell]);
    }
    population_close(rig.all);
    return peak;
}

static void an_adaptive_upstroke_is_that_of_the_shortest_step(void **state)
{
    (void)state;
    int cell = 1;
    while (stimulus_A_per_F[cell] < 45 || stimulus_A_per_F[cell] > 55)
        cell++;
    const double fine_mV = peak_mV((population_request){.dt_ms = 0.01}, cell);
    assert_near(peak_mV((population_request){.dt_ms = 0.1, 10}, cell), fine_mV, 0.01);
    assert_true(fabs(peak_mV((population_request){.dt_ms = 0.1}, cell) - fine_mV) > 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_range_instruction_set_or_engine_changes_a_bit),
        cmocka_unit_test(an_adaptive_upstroke_is_that_of_the_shortest_step)};
    return cmocka_run_group_tests(tests, compile_ten_tusscher, free_model);
}
