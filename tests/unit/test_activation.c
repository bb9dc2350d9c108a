#include "support/each_isa.h"

#include "measure/activation.h"

enum { NODES = 203 };

static void a_map_has_the_crossings_of_its_own_levels(void **state)
{
    (void)state;
    /* The dip to -30 mV is no repolarisation, so the rise after it is no activation. */
    const double course_mV[] = {-60, -30, 10, -30, 10, -50, -40, -20, -60, -10};
    double V_mV[NODES];
    for (int i = 0; i < NODES; i++)
        V_mV[i] = course_mV[0];
    activation_map map;
    myo_error error;
    const partition whole = partition_whole(NODES);
    assert_ok(activation_map_start(&map, &whole, V_mV, 1, &error));
    activation_map_use(&map, (activation_levels){-20, -50}, tested_isa);
    for (int step = 1; step < COUNT_OF(course_mV); step++) {
        V_mV[40] = course_mV[step];
        activation_map_update(&map, V_mV, 0, NODES, step - 1, step);
    }
    assert_near(map.activation_ms[40], 1.25, 0);
    assert_near(activation_map_repolarisation_ms(&map, 40), 5, 0);
    assert_near(map.latest_ms[40], 8.8, 1e-15);
    assert_near(map.activations[40], 3, 0);
    assert_int_equal(activation_map_activated(&map), 1);
    activation_map_free(&map);
}

static void the_kernel_misses_no_crossing_that_the_plain_loop_finds(void **state)
{
    (void)state;
    const double voltages_mV[] = {-80, -70, -69, -1e-9, -0.0, 0.0, 20};
    uint64_t seed = 1;
    double V_mV[NODES] = {0};
    activation_map fast, plain;
    myo_error error;
    const partition whole = partition_whole(NODES);
    assert_ok(activation_map_start(&fast, &whole, V_mV, 1, &error));
    assert_ok(activation_map_start(&plain, &whole, V_mV, 1, &error));
    activation_map_use(&fast, plain.levels, tested_isa);
    for (int step = 0; step < 20000; step++) {
        const uint64_t node = test_bits(&seed) % NODES;
        V_mV[node] = voltages_mV[test_bits(&seed) % COUNT_OF(voltages_mV)];
        const int64_t cut = (int64_t)(test_bits(&seed) % NODES);
        activation_map_update(&fast, V_mV, 0, cut, step, step + 1);
        activation_map_update(&fast, V_mV, cut, NODES, step, step + 1);
        activation_map_update_each(&plain, V_mV, 0, NODES, step, step + 1);
    }
    assert_int_equal(activation_map_activated(&plain), NODES);
    assert_memory_equal(fast.activation_ms, plain.activation_ms, sizeof(double) * NODES);
    assert_memory_equal(fast.latest_ms, plain.latest_ms, sizeof(double) * NODES);
    assert_memory_equal(fast.APD_ms, plain.APD_ms, sizeof(float) * NODES);
    assert_memory_equal(fast.activations, plain.activations, sizeof(float) * NODES);
    activation_map_free(&fast);
    activation_map_free(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_has_the_crossings_of_its_own_levels),
        cmocka_unit_test(the_kernel_misses_no_crossing_that_the_plain_loop_finds),
    };
    return run_for_each_isa(tests);
}
