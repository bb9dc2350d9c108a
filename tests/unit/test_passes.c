/* Several steps in one pass over the nodes give what one step at a time gives. */
#include "support/toy_cell.h"

#include "base/number.h"
#include "study/run.h"
#include "tissue/state.h"

static const machine step_by_step = {1, ISA_GENERIC, .sharing = SHARING_OVER_CELLS};

static int pick(uint64_t *seed, int low, int high)
{
    return low + (int)(test_bits(seed) % (uint64_t)(high - low + 1));
}

/* Other cells at other steps, and tissue that does not conduct. The probes keep their muscle. */
static void write_regions(uint64_t *seed, const int size[3], int breaks_at, char *yaml, size_t room)
{
    static const char *const heavy_steps[] = {"0.025", "0.04", "0.1", "0.25", "0.3"};
    const int axis = size[2] > 1 ? 2 : size[1] > 1, length = size[axis],
              first = pick(seed, 1, length / 3);
    const char name = "xyz"[axis];
    portable_snprintf(
        yaml, room,
        "regions:\n"
        "- {nodes: {x: [0, %d]}, cell: {leak: 1.2}, dt: %s ms}\n"
        "- {nodes: {%c: [%d, %d]}, dt: %s ms,\n"
        "   cell: {model: heavy, rate: 1, leak: 1, cost_us: 50, breaks_at_step: %d}}\n"
        "- {nodes: {%c: [%d, %d]}, %s}\n",
        pick(seed, 0, size[0] - 1), pick(seed, 0, 1) ? "0.1" : "0.05", name, first,
        pick(seed, first, length * 2 / 3), heavy_steps[pick(seed, 0, COUNT_OF(heavy_steps) - 1)],
        breaks_at, name, length / 2 + 1, length - 2,
        pick(seed, 0, 1) ? "fibrosis: {fraction: 0.3}" : "name: plain");
}

/* A cable, a sheet or a slab in which waves rise and fall, long enough for several tiles. */
static void write_study(uint64_t *seed, bool breaks, char *yaml, size_t room)
{
    int size[3] = {1, 1, 1};
    const int axes = pick(seed, 1, 3);
    for (int axis = 0, rest = pick(seed, 2500, 7000); axis < axes; axis++) {
        size[axis] = axis == axes - 1 ? rest : pick(seed, 1, axes == 2 ? 45 : 9);
        rest /= size[axis];
    }
    char regions[512] = "";
    if (pick(seed, 0, 1))
        write_regions(seed, size, breaks ? pick(seed, 0, 30) : -1, regions, sizeof regions);
    const int grain = *regions ? 16 : pick(seed, 1, 19), substeps = pick(seed, 1, 3),
              oblique = pick(seed, 0, 1);
    const int breaks_at = breaks ? pick(seed, 0, 38) : -1;
    const int breaks_from = pick(seed, 0, *regions ? 40 : size[0] * size[1] * size[2] - 1);
    portable_snprintf(
        yaml, room,
        "kind: tissue\nduration: 4 ms\ndt: 0.1 ms\ndiffusion_substeps: %d\n"
        "cell: {rate: 1, leak: 1.5, cost_us: 1, grain: %d, needs_grain: true,\n"
        "       breaks_at_step: %d, breaks_from_cell: %d}\n"
        "tissue: {nodes: [%d, %d, %d], fibres: [%d, 1, %d], walls: %s,\n"
        "         diffusion: {along: 0.4 mm^2/ms, across: 0.1 mm^2/ms}}\n"
        "stimuli:\n"
        "- {nodes: {x: [0, %d], y: [0, %d], z: [0, %d]}, strength: 300 A/F, period: 2.7 ms}\n"
        "- {nodes: {x: %d}, voltage: 20 mV, trigger: {probe: a, falls_below: -30 mV}}\n"
        "probes: {b: {node: [%d, %d, %d]}, a: {node: [0, 0, 0]}, c: {node: [%d, %d, %d]}}\n%s",
        substeps, grain, breaks_at, breaks_from, size[0], size[1], size[2], oblique, oblique,
        pick(seed, 0, 1) ? "faces" : "nodes", size[0] / 2, size[1] / 2, size[2] / 2, size[0] - 1,
        size[0] - 1, size[1] - 1, size[2] - 1, size[0] / 2, size[1] / 2, size[2] / 2, regions);
}

/* It calls the solver itself, as the run loop would cut the time by the clock. */
static myo_run *run_on(const char *yaml, machine use, myo_error *error)
{
    static cell_model heavy;
    static const cell_model *const models[] = {&toy_model, &heavy, NULL};
    heavy = toy_model;
    heavy.name = "heavy";
    heavy.is_resolved = true;
    myo_study *study = toy_study(yaml);
    study_use_models(study, models);
    *study_machine(study) = use;
    myo_run *run = toy_open_study(study);
    assert_int_equal(myo_run_start(run, NULL, error), MYO_OK);
    *error = (myo_error){""};
    for (solver *at = run->solver; at->step < at->time.steps;)
        if (run->kind->advance(at, at->time.steps - at->step, error) != MYO_OK)
            break;
    return run;
}

static void assert_same_values(const double *found, const double *expected, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!isnan(found[i]) || !isnan(expected[i]))
            assert_near(found[i], expected[i], 0);
}

static void assert_same_results(const myo_run *found, const myo_run *expected)
{
    static const char *const keys[] = {"state_hash", "steps", "probes"};
    json_t *a = toy_summary(found), *b = toy_summary(expected);
    for (int i = 0; i < COUNT_OF(keys); i++)
        assert_true(json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])));
    json_decref(a);
    json_decref(b);
    const activation_map *map = &((const tissue_state *)found->solver)->map;
    const activation_map *plain = &((const tissue_state *)expected->solver)->map;
    assert_same_values(map->activation_ms, plain->activation_ms, map->count);
    assert_same_values(map->latest_ms, plain->latest_ms, map->count);
    for (int64_t i = 0; i < map->count; i++)
        assert_same_values(&(double){map->APD_ms[i]}, &(double){plain->APD_ms[i]}, 1);
}

static void compare_schedules(uint64_t seed, bool breaks)
{
    int with_wedges = 0;
    for (int trial = 0; trial < 40; trial++) {
        char yaml[2048];
        write_study(&seed, breaks, yaml, sizeof yaml);
        myo_error cause, expected_cause;
        myo_run *expected = run_on(yaml, step_by_step, &expected_cause);
        assert_int_equal(expected_cause.message[0] != 0, breaks);
        for (int threads = 1; threads <= 3; threads++) {
            const lane_isa isa = (lane_isa)pick(&seed, 0, ISA_COUNT - 1);
            const machine use = {threads, isa_is_available(isa) ? isa : isa_best(),
                                 .steps_per_pass = pick(&seed, 0, TILING_MAX_DEPTH)};
            myo_run *found = run_on(yaml, use, &cause);
            const tiling *cut = &((const tissue_state *)found->solver)->tiling;
            with_wedges += cut->depth > 1 && cut->tiles > 1;
            assert_string_equal(cause.message, expected_cause.message);
            assert_same_results(found, expected);
            myo_run_close(found);
        }
        myo_run_close(expected);
    }
    assert_true(with_wedges >= 10);
}

static void no_result_depends_on_threads_depth_or_instruction_set(void **state)
{
    (void)state;
    compare_schedules(1, false);
}

static void nor_does_the_report_of_a_fault_or_what_was_measured_before_it(void **state)
{
    (void)state;
    compare_schedules(2, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_result_depends_on_threads_depth_or_instruction_set),
        cmocka_unit_test(nor_does_the_report_of_a_fault_or_what_was_measured_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
