/* In any box, sparks keep their calcium, and do not depend on how the steps are cut and shared. */
#include "support/toy_cell.h"

#include "sparks/state.h"
#include "study/run.h"

enum { STEPS = 75 }; /* at 10 nm, the slow reactions act once in 64 */

static int pick(uint64_t *seed, int low, int high)
{
    return low + (int)(test_bits(seed) % (uint64_t)(high - low + 1));
}

/* Planes as close to the ends and to each other as they may be, or a little further. Returns the
 * number of layers that they need. */
static int write_planes(uint64_t *seed, const int size[2], int site, text *yaml)
{
    const int count = size[0] < site || size[1] < site ? 0 : pick(seed, 0, 2);
    int layers = 0;
    text_add(yaml, "planes: [");
    for (int plane = 0; plane < count; plane++) {
        layers += (plane > 0 ? 2 : 0) + pick(seed, 0, 1) + site + (site + 1) / 2;
        text_printf(yaml, "{layer: %d, ryrs: [", layers);
        for (int ryr = pick(seed, 1, 9); ryr > 0; ryr--) {
            text_printf(yaml, "[%d, ", pick(seed, 0, size[0] / site - 1));
            text_printf(yaml, "%d], ", pick(seed, 0, size[1] / site - 1));
        }
        text_add(yaml, "]}, ");
        layers += site;
    }
    text_add(yaml, count > 0 ? "]\ntrigger: {ryrs: all}\n" : "]\n");
    return layers;
}

/* Its RyRs switch every twenty steps or so. */
static void write_study(uint64_t *seed, text *yaml)
{
    static const int columns[][2] = {{1, 3}, {4, 30}, {4, 30}, {257, 530}};
    static const char *const schemes[] = {"uniform", "uniform", "fast", "fast\ngrowth: 1",
                                          "fast\ngrowth: 2"};
    const int site = pick(seed, 1, 3), *range = columns[pick(seed, 0, COUNT_OF(columns) - 1)];
    const double dt_ms = site == 1 ? 4e-4 : site == 2 ? 1e-4 : 5e-5;
    int size[2] = {pick(seed, range[0], range[1])};
    size[1] = pick(seed, 0, 5) == 0 ? 1 : pick(seed, 2, size[0] > 256 ? 9 : 70);
    text_printf(yaml, "kind: sparks\nvoxel: %d nm\ndt: %g ms\nduration: %g ms\n", 30 / site, dt_ms,
                STEPS * dt_ms);
    text_printf(yaml, "scheme: %s\n", schemes[pick(seed, 0, COUNT_OF(schemes) - 1)]);
    text_printf(yaml, "preset: %s\n", pick(seed, 0, 1) ? "spark" : "chai");
    text_printf(yaml, "gating_every: %g ms\nrecord: {every: %g ms}\n", pick(seed, 1, 19) * dt_ms,
                STEPS * dt_ms);
    text_printf(yaml, "set: {pad: %d, alpha_0: %g 1/ms, alpha_max: 1e6 1/ms, beta: %g 1/ms}\n",
                pick(seed, 0, 3), 0.05 / dt_ms, 0.05 / dt_ms);
    const int planed = write_planes(seed, size, site, yaml),
              layers = planed + pick(seed, planed == 0, 3);
    text_printf(yaml, "voxels: [%d, %d, %d]\n", size[0], size[1], layers);
    if (layers > planed) {
        text_printf(yaml, "source: {current: 0.01 pA, voxel: [%d, ", pick(seed, 0, size[0] - 1));
        text_printf(yaml, "%d, %d]}\n", pick(seed, 0, size[1] - 1), layers - 1);
    }
}

/* It calls the solver itself, as the run loop would cut the time by the clock. */
static myo_run *run_on(const char *yaml, machine use, int64_t burst)
{
    myo_error error;
    myo_study *study = toy_study(yaml);
    *study_machine(study) = use;
    myo_run *run = toy_open_study(study);
    assert_ok(myo_run_start(run, NULL, &error));
    for (solver *at = run->solver; at->step < at->time.steps;) {
        const int64_t left = at->time.steps - at->step;
        assert_ok(run->kind->advance(at, left < burst ? left : burst, &error));
    }
    return run;
}

static void assert_same_results(const myo_run *found, const myo_run *expected, const char *yaml)
{
    static const char *const keys[] = {"state_hash", "charge_fC", "peak_current_pA",
                                       "openings",   "sparks",    "calcium_drift"};
    json_t *a = toy_summary(found), *b = toy_summary(expected);
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            fail_msg("%s differs for\n%s", keys[i], yaml);
    json_decref(a);
    json_decref(b);
}

static void calcium_is_kept_and_no_result_depends_on_the_schedule(void **state)
{
    (void)state;
    uint64_t seed = 1;
    int with_wedges = 0, with_pieces = 0, with_switches = 0;
    for (int trial = 0; trial < 40; trial++) {
        text study = {0};
        write_study(&seed, &study);
        const char *yaml = text_string(&study);
        myo_run *expected = run_on(yaml, (machine){1, isa_best()}, 1);
        const spark_state *plain = (const spark_state *)expected->solver;
        /* Rounding leaves under 1e-14, and a single face that leaks over 1e-9. */
        if (!(plain->tally.greatest_drift < 1e-12))
            fail_msg("calcium drifts by %g for\n%s", plain->tally.greatest_drift, yaml);
        with_switches += plain->tally.openings > plain->plan.box.ryr_count;
        for (int threads = 1; threads <= 3; threads += 1 + trial % 2) {
            const lane_isa isa = (lane_isa)pick(&seed, 0, ISA_COUNT - 1);
            const machine use = {threads, isa_is_available(isa) ? isa : isa_best(),
                                 .sharing = SHARING_WITHIN_CELLS,
                                 .steps_per_pass = pick(&seed, 0, PASS_MOST_STEPS)};
            myo_run *found = run_on(yaml, use, pick(&seed, 2, STEPS));
            const spark_tiles *cut = &((const spark_state *)found->solver)->tiles;
            with_wedges += cut->depth > 1 && cut->row_tiles > 1;
            with_pieces += cut->depth > 1 && cut->piece_columns < plain->fields.shape.columns;
            assert_same_results(found, expected, yaml);
            myo_run_close(found);
        }
        myo_run_close(expected);
        text_free(&study);
    }
    assert_true(with_wedges >= 10 && with_pieces >= 5 && with_switches >= 10);
}

static void coarse_cells_between_close_planes_keep_the_walls_of_both(void **state)
{
    (void)state;
    myo_run *run =
        toy_run("kind: sparks\nvoxel: 10 nm\ngrowth: 2\nvoxels: [12, 12, 20]\nset: {pad: 0}\n"
                "dt: 0.05 us\nduration: 10 us\nrecord: {every: 10 us}\nforce_open: {ryrs: all}\n"
                "planes: [{layer: 5, ryrs: [[1, 1]]}, {layer: 15, ryrs: [[3, 2]]}]\n");
    assert_near(toy_summary_number(run, "calcium_drift"), 0, 1e-12);
    myo_run_close(run);
}

static void a_probe_reads_the_present_state_and_leaves_it_alone(void **state)
{
    (void)state;
    static const char yaml[] =
        "kind: sparks\nvoxels: [9, 8, 7]\nduration: 0.02 ms\nforce_open: {ryrs: all}\n"
        "planes: [{layer: 3, ryrs: [[4, 4]]}]\nprobes: {cleft: {voxel: [4, 4, 2]}}\n";
    myo_run *run = toy_open(yaml), *unread = toy_run(yaml);
    myo_error error;
    double value;
    assert_ok(myo_run_advance(run, 0, &error));
    assert_near(toy_value(run, "cleft", "c_uM"), 0.14, 0);
    const double total = toy_value(run, "release", "total_uM_nm3");
    assert_ok(myo_run_advance(run, 0.0035, &error));
    assert_near(toy_value(run, "cleft", "t_ms"), 0.0035, 1e-15);
    assert_near(toy_value(run, "release", "open_ryrs"), 1, 0);
    assert_near(toy_value(run, "release", "total_uM_nm3"), total, 1e-12 * total);
    assert_true(toy_value(run, "cleft", "c_uM") > 1 && toy_value(run, "cleft", "dff0") > 0);
    assert_int_equal(myo_run_probe(run, "clef", "c_uM", &value, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "no probe clef");
    assert_int_equal(myo_run_probe(run, "cleft", "c_u", &value, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "the nearest is c_uM");
    assert_ok(myo_run_advance(run, INFINITY, &error));
    assert_same_results(run, unread, yaml);
    myo_run_close(run);
    myo_run_close(unread);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calcium_is_kept_and_no_result_depends_on_the_schedule),
        cmocka_unit_test(coarse_cells_between_close_planes_keep_the_walls_of_both),
        cmocka_unit_test(a_probe_reads_the_present_state_and_leaves_it_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
