/* Dyads that differ within a cell, and cells that differ within a batch. */
#include "support/dyad_rig.h"

enum { CELLS = 11, NODES = 2 * CELLS };

/* A stand-in for tissue. Cell i is at node 2 i + 1, and {gradient: x, from: A, to: B} gives B to
 * the cells that `takes_to` marks, so that runs of like cells have several lengths. */
static const char takes_to[CELLS + 1] = "..x.xxx...x";

typedef struct {
    field_reader reader;
    cell_census census;
    cell_field fields[CELLS_MAX_FIELDS + 1];
    float values[CELLS_MAX_FIELDS + 1][NODES];
    int field_count;
    cells *batch;
    double V[CELLS];
} row;

static int64_t odd_node(const cell_census *self, int64_t cell)
{
    (void)self;
    return 2 * cell + 1;
}

static myo_status read_two_values(field_reader *self, doc_node *value, const key_spec *spec,
                                  const cell_field **out, myo_error *error)
{
    row *r = (row *)self;
    double from, to;
    TRY(key_read_value(doc_find(value, "from"), spec, &from, error));
    TRY(key_read_value(doc_find(value, "to"), spec, &to, error));
    float *values = r->values[r->field_count];
    for (int node = 0; node < NODES; node++)
        values[node] = node % 2 == 0 ? NAN : (float)(takes_to[node / 2] == 'x' ? to : from);
    r->fields[r->field_count] =
        (cell_field){values, fmin(from, to), fmax(from, to), (6 * from + 5 * to) / CELLS};
    *out = &r->fields[r->field_count++];
    return MYO_OK;
}

static myo_status row_start(row *r, const char *cell, kernel_variant variant, myo_error *error)
{
    *r = (row){{read_two_values}, {odd_node}};
    rig_options options = rig_defaults(variant);
    options.count = CELLS;
    options.fields = &r->reader;
    options.census = &r->census;
    TRY(rig_configure(cell, options, &r->batch, error));
    const myo_status status = dyad_model.start(r->batch, r->V, error);
    if (status != MYO_OK)
        dyad_model.close(r->batch);
    return status;
}

static void hashes_after_steps(const char *cell, kernel_variant variant, uint64_t *hashes)
{
    myo_error error;
    row r;
    assert_ok(row_start(&r, cell, variant, &error));
    for (int step = 0; step < 4; step++) {
        for (int i = 0; step == 1 && i < CELLS; i++)
            r.V[i] += 90;
        dyad_model.advance(r.batch, &(team_member){.size = 1}, step, 0, CELLS, r.V, NULL);
    }
    for (int i = 0; i < CELLS; i++)
        hashes[i] = hash_double(dyad_model.hash(r.batch, i), r.V[i]);
    dyad_model.close(r.batch);
}

/* Each cell of a field must have the bits that it has where all cells take its value. */
static void compare_field(const char *section, const key_spec *spec, double from, double to,
                          kernel_variant variant)
{
    char values[3][200];
    uint64_t hashes[3][CELLS];
    const char *unit = spec->unit ? spec->unit : "";
    portable_snprintf(values[0], sizeof values[0], "%s %s", number_exact((float)from).text, unit);
    portable_snprintf(values[1], sizeof values[1], "%s %s", number_exact((float)to).text, unit);
    portable_snprintf(values[2], sizeof values[2], "{gradient: x, from: %.80s, to: %.80s}",
                      values[0], values[1]);
    for (int i = 0; i < 3; i++) {
        char cell[512];
        portable_snprintf(cell, sizeof cell,
                          "{dyads: [3, 2, 2], start: standard, %s: {%s: %.200s}, "
                          "maps: [{dyads: {x: 0}, ltype: 4, ryrs: 60}]}",
                          section, spec->name, values[i]);
        hashes_after_steps(cell, variant, hashes[i]);
    }
    for (int i = 0; i < CELLS; i++)
        if (hashes[2][i] != hashes[takes_to[i] == 'x'][i])
            fail_msg("cell %d does not have its own %s", i, spec->name);
}

static void every_parameter_and_factor_may_be_a_field(void **state)
{
    (void)state;
    rig usual = rig_open("{dyads: [1, 1, 1]}", rig_defaults(VARIANT_TUNED));
    const char *defaults = (const char *)&usual.batch->design.typical.p;
    for (int i = 0; i < dyad_parameter_table.count; i++) {
        const key_spec *spec = &dyad_parameter_table.keys[i];
        if (spec->type == KEY_NUMBER) {
            const double value = *(const double *)(defaults + spec->offset);
            compare_field("set", spec, value, 0.75 * value, VARIANT_TUNED);
        } else if (spec->type == KEY_INTEGER) {
            const double value = (double)*(const int64_t *)(defaults + spec->offset);
            compare_field("set", spec, value, round(0.75 * value), VARIANT_TUNED);
            compare_field("set", spec, value, round(0.75 * value), VARIANT_PLAIN);
        }
    }
    for (int i = 0; i < dyad_scale_table.count; i++)
        compare_field("scale", &dyad_scale_table.keys[i], 1.5, 0.25, VARIANT_TUNED);
    rig_close(&usual);
}

static void a_field_and_its_factor_multiply_and_counts_are_rounded(void **state)
{
    (void)state;
    uint64_t found[CELLS], expected[CELLS];
    hashes_after_steps("{dyads: [4, 1, 1], scale: {IKs: {gradient: x, from: 2, to: 3}}, set: {"
                       "g_Ks: {iso_on: {gradient: x, from: 0.25 mS/uF, to: 1 mS/uF}}, "
                       "ryrs: {gradient: x, from: 49.6, to: 70}}}",
                       VARIANT_TUNED, found);
    hashes_after_steps("{dyads: [4, 1, 1], set: {g_Ks: 0.5 mS/uF, ryrs: 50}}", VARIANT_TUNED,
                       expected);
    for (int i = 0; i < CELLS; i++)
        assert_int_equal(found[i] == expected[i], takes_to[i] != 'x');
}

static void limits_hold_for_each_cell_and_not_for_the_extremes_together(void **state)
{
    (void)state;
    static const char *const refused[][2] = {
        {"{scale: {Jrel: {gradient: x, from: 1, to: 4}}}",
         "rig.yaml:2: cell.scale.Jrel makes the dyadic space unstable"},
        {"{dyads: [2, 1, 1], scale: {Jrel: {gradient: x, from: 1, to: 2}}, "
         "set: {ryrs: {gradient: x, from: 100, to: 200}}}",
         "rig.yaml:2: cell.scale.Jrel at node 5 makes the dyadic space unstable"},
        {"{scale: {Jrel: 2}, maps: [{dyads: {x: 0}, ryrs: 200}]}", "g_rel ryrs is 1.12"},
        {"{set: {iso: {gradient: x, from: 0, to: 1}}}", "cell.set.iso is a switch"}};
    myo_error error;
    row r;
    for (int i = 0; i < COUNT_OF(refused); i++) {
        assert_int_equal(row_start(&r, refused[i][0], VARIANT_TUNED, &error), MYO_BAD_INPUT);
        assert_contains(error.message, refused[i][1]);
    }
    assert_ok(row_start(&r,
                        "{dyads: [2, 1, 1], scale: {Jrel: {gradient: x, from: 3.5, to: 1}}, "
                        "set: {ryrs: {gradient: x, from: 100, to: 250}}}",
                        VARIANT_TUNED, &error));
    dyad_model.close(r.batch);
}

static double ryrs_of(const dyad_state *d)
{
    return d->ryr[RYR_C1] + d->ryr[RYR_O1] + d->ryr[RYR_C2] + d->ryr[RYR_C3];
}

static void a_copied_cell_keeps_its_own_ryrs_and_samples_as_its_source(void **state)
{
    (void)state;
    rig source = rig_open("{dyads: [9, 1, 1]}", rig_defaults(VARIANT_TUNED));
    rig_advance_to(&source, 1080);
    myo_error error;
    row r;
    assert_ok(row_start(&r, "{dyads: [9, 1, 1], set: {ryrs: {gradient: x, from: 100, to: 37}}}",
                        VARIANT_TUNED, &error));
    const dyad_batch *batch = (const dyad_batch *)r.batch;
    for (int cell = 1; cell <= 2; cell++) {
        dyad_model.watch(r.batch, cell);
        dyad_model.copy_cell(r.batch, cell, &source.batch->head, 0, source.step, source.V);
        for (int index = 0; index < 9; index++) {
            dyad_state copy;
            batch->kernel->get(grid_of(batch), dyads_of(batch, cell), index, &copy);
            const dyad_state original = rig_get(&source, index);
            assert_near(ryrs_of(&copy), cell == 1 ? 100 : 37, 0);
            assert_near(copy.ryr[RYR_O1], original.ryr[RYR_O1] * ryrs_of(&copy) / 100, 1);
        }
    }
    double values[SAMPLE_COUNT];
    dyad_model.sample(r.batch, 1, 0, source.V, SAMPLE_COUNT, values);
    assert_true(values[SAMPLE_RYR_OPEN] > 0.1);
    for (int i = 0; i < SAMPLE_COUNT; i++)
        assert_near(values[i], rig_sample(&source, i), 1e-6 * fabs(values[i]));
    dyad_model.close(r.batch);
    rig_close(&source);
}

static void random_numbers_follow_the_node(void **state)
{
    (void)state;
    const char *cell = "{dyads: [9, 1, 1], start: standard, set: {V_0: 0 mV}}";
    rig_options options = rig_defaults(VARIANT_TUNED);
    options.count = 2;
    myo_error error;
    cells *by_index;
    double V[2];
    row r;
    assert_ok(row_start(&r, cell, VARIANT_TUNED, &error));
    assert_ok(rig_configure(cell, options, &by_index, &error));
    assert_ok(dyad_model.start(by_index, V, &error));
    for (int step = 0; step < 40; step++) {
        dyad_model.advance(by_index, &(team_member){.size = 1}, step, 0, 2, V, NULL);
        dyad_model.advance(r.batch, &(team_member){.size = 1}, step, 0, 1, r.V, NULL);
    }
    assert_true(r.V[0] == V[1] && r.V[0] != V[0]);
    dyad_model.close(by_index);
    dyad_model.close(r.batch);
}

static uint64_t hash_in_the_upstroke(const char *cell)
{
    rig_options options = rig_defaults(VARIANT_TUNED);
    options.stimulus_step = 0;
    rig r = rig_open(cell, options);
    rig_advance_to(&r, 100);
    const uint64_t hash = hash_double(rig_hash(&r), rig_sample(&r, SAMPLE_RYR_OPEN));
    rig_close(&r);
    return hash;
}

/* P_Ca is shared by `ltype_channels`, and a map leaves each channel its share. */
static void a_uniform_map_is_the_parameter(void **state)
{
    (void)state;
    assert_int_equal(
        hash_in_the_upstroke("{dyads: [7, 3, 1], start: standard, maps: [{ryrs: 40, ltype: 30}]}"),
        hash_in_the_upstroke("{dyads: [7, 3, 1], start: standard, scale: {ICaL: 2}, "
                             "set: {ryrs: 40, ltype_channels: 30}}"));
}

/* Without draws, and before the voltage or calcium can answer, the proportion is exact. */
static void ltype_currents_fall_with_the_share_of_orphaned_dyads(void **state)
{
    (void)state;
    static const int currents[] = {I_CAL, I_CANA, I_CAK};
    rig r[2];
    for (int i = 0; i < 2; i++) {
        r[i] =
            rig_open(i ? "{dyads: [10, 5, 2], set: {V_0: 0 mV}, maps: [{fraction: 30 %, ltype: 0}]}"
                       : "{dyads: [10, 5, 2], set: {V_0: 0 mV}}",
                     rig_defaults(VARIANT_PLAIN_EXPECTED));
        rig_advance_to(&r[i], 1);
    }
    for (int i = 0; i < COUNT_OF(currents); i++)
        assert_near(rig_sample(&r[1], currents[i]) / rig_sample(&r[0], currents[i]), 0.7, 1e-12);
    rig_close(&r[0]);
    rig_close(&r[1]);
}

/* Orphaned RyRs wait for calcium from their neighbours (Song et al. 2006). */
static void orphaned_dyads_fire_late_and_all_keep_their_ryrs(void **state)
{
    (void)state;
    enum { DYADS = 40, COUPLED = 30 };
    rig r = rig_open("{dyads: [40, 1, 1], maps: [{dyads: {x: [30, 39]}, ltype: 0}, "
                     "{ryrs: {mean: 120, sd: 15}}]}",
                     rig_defaults(VARIANT_TUNED));
    int64_t fired[DYADS] = {0};
    for (int64_t step = 1000; step < 4000; step += 10) {
        rig_advance_to(&r, step);
        for (int x = 0; x < DYADS; x++) {
            const dyad_state d = rig_get(&r, x);
            assert_near(ryrs_of(&d), dyad_channels(&r.batch->design.typical, CHANNEL_RYR, x), 0);
            if (!fired[x] && d.fired_step > 0)
                fired[x] = step;
        }
    }
    for (int x = 0; x < COUPLED; x++)
        assert_in_range(fired[x], 1000, 1200);
    for (int x = COUPLED; x < DYADS; x++)
        assert_true(fired[x] > fired[x - 1]);
    assert_true(fired[DYADS - 1] > 1400);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_and_factor_may_be_a_field),
        cmocka_unit_test(a_field_and_its_factor_multiply_and_counts_are_rounded),
        cmocka_unit_test(limits_hold_for_each_cell_and_not_for_the_extremes_together),
        cmocka_unit_test(a_copied_cell_keeps_its_own_ryrs_and_samples_as_its_source),
        cmocka_unit_test(random_numbers_follow_the_node),
        cmocka_unit_test(a_uniform_map_is_the_parameter),
        cmocka_unit_test(ltype_currents_fall_with_the_share_of_orphaned_dyads),
        cmocka_unit_test(orphaned_dyads_fire_late_and_all_keep_their_ryrs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
