/* Parameters of ordinary models that differ from cell to cell. */
#include "base/number.h"
#include "support/batch_rig.h"
#include "support/cell_rig.h"
#include "support/scratch.h"

enum { GRADIENT_CELLS = 17 };

typedef struct {
    const char *cell; /* with %s for the value */
    const char *unit;
    double from, to; /* the values between are exact in single precision */
} gradient_case;

static void open_with(batch_rig *rig, const char *cell, const char *value, cells_request request)
{
    myo_error error;
    const char *hole = strstr(cell, "%s");
    char study[1400];
    portable_snprintf(study, sizeof study, "cell: %.*s%s%s", (int)(hole - cell), cell, value,
                      hole + 2);
    assert_ok(batch_open(rig, study, request, &error));
}

/* Compares all that can be recorded, each against its size at the two ends of the gradient. */
static void check_gradient(gradient_case each, cells_request request, double ms, double tolerance)
{
    static batch_rig all, one;
    char value[128];
    portable_snprintf(value, sizeof value, "{gradient: x, from: %g %s, to: %g %s}", each.from,
                      each.unit, each.to, each.unit);
    request.count = GRADIENT_CELLS;
    open_with(&all, each.cell, value, request);
    batch_beat(&all, ms);
    const double effect_mV = fabs(all.V_mV[0] - all.V_mV[GRADIENT_CELLS - 1]);
    assert_true(effect_mV > 20 * 100 * tolerance);

    request.count = 1;
    for (int cell = 3; cell < GRADIENT_CELLS; cell += 13) {
        portable_snprintf(value, sizeof value, "%.10g %s",
                          each.from + (each.to - each.from) * cell / (GRADIENT_CELLS - 1),
                          each.unit);
        open_with(&one, each.cell, value, request);
        batch_beat(&one, ms);
        assert_near(all.V_mV[cell], one.V_mV[0], 100 * tolerance);
        double found[CELLS_MAX_VARIABLES], expected[CELLS_MAX_VARIABLES];
        const int count = one.batch->variable_count;
        all.batch->model->sample(all.batch, cell, all.step, all.V_mV[cell], count, found);
        one.batch->model->sample(one.batch, 0, one.step, one.V_mV[0], count, expected);
        for (int i = 0; i < count; i++)
            assert_near(found[i], expected[i], tolerance * (100 * fabs(expected[i]) + 1));
        batch_close(&one);
    }
    batch_close(&all);
}

static void each_cell_of_a_gradient_is_the_single_cell_with_its_value(void **state)
{
    (void)state;
    static const gradient_case cases[] = {
        {"{model: luo-rudy-1991, set: {G_si: %s}}", "mS/cm^2", 0.03125, 0.09375},
        {"{model: luo-rudy-1991, scale: {IK: %s, Isi: 0.5}}", "", 0, 4},
        {"{model: luo-rudy-1991, set: {ions: {Ko: %s}}}", "mM", 3, 8},
        {"{model: luo-rudy-1991, set: {f: %s}}", "", 0.25, 1},
        {"{model: bueno-orovio-2008, set: {tau_w_plus: %s}}", "ms", 50, 300}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_gradient(cases[i], (cells_request){.dt_ms = 0.02}, 60, 1e-4);
    check_gradient(cases[2], (cells_request){.dt_ms = 0.02, .precision = PRECISION_DOUBLE}, 60,
                   1e-11);
}

/* The Nernst potential of sodium is held, and the upstroke goes through the queues. */
static void held_terms_and_adaptive_steps_see_the_cells_own_value(void **state)
{
    (void)state;
    check_gradient((gradient_case){"{model: ten-tusscher-2006, set: {Nao: %s}}", "mM", 80, 160},
                   (cells_request){.dt_ms = 0.1, .most_substeps = 10}, 3, 1e-4);
    check_gradient((gradient_case){"{model: ten-tusscher-2006, set: {T: %s}}", "K", 250, 330},
                   (cells_request){.dt_ms = 0.01}, 3, 1e-4);
}

static void a_constant_field_is_the_plain_parameter(void **state)
{
    (void)state;
    static batch_rig field, plain;
    const char *cell = "{model: luo-rudy-1991, scale: {IK: %s}}";
    const cells_request request = {.count = 2, .dt_ms = 0.02};
    open_with(&field, cell, "{gradient: x, from: 1.5, to: 1.5}", request);
    open_with(&plain, cell, "1.5", request);
    batch_beat(&field, 10);
    batch_beat(&plain, 10);
    assert_true(field.V_mV[1] == plain.V_mV[1]);
    batch_close(&field);
    batch_close(&plain);
}

/* dV/dt = (V - a) / (1 - exp(-(V - a) / 10)) is 10 at V = a, where each cell starts. */
static void a_zero_over_zero_that_moves_with_a_field_is_repaired(void **state)
{
    myo_error error;
    const file_path path = scratch_path(*state, "odd.mmt");
    FILE *file = fopen(path.text, "w");
    assert_true(fputs("[[model]]\nmyoscale_dt: 0.01 ms\nc.V = -80\n[c]\nt = 0 in [ms] bind time\n"
                      "a = -50\ndot(V) = (V - a) / (1 - exp(-(V - a) / 10)) * (1 - t / 1e9) - "
                      "(V - a)\n    in [mV]\n    label membrane_potential\n",
                      file) >= 0);
    assert_int_equal(fclose(file), 0);
    char study[sizeof path + 200];
    portable_snprintf(
        study, sizeof study,
        "cell: {model: '%s', stimulus: none, set: {a: {gradient: x, from: -70, to: -38}, "
        "V: {gradient: x, from: -70 mV, to: -38 mV}}}",
        path.text);
    for (cells_precision precision = 0; precision <= PRECISION_DOUBLE; precision++) {
        static batch_rig rig;
        const cells_request request = {
            .count = GRADIENT_CELLS, .dt_ms = 0.01, .precision = precision};
        assert_ok(batch_open(&rig, study, request, &error));
        batch_advance(&rig, 0.01, 0);
        /* In single precision, 0.002 mV from the zero, the difference keeps two digits. */
        for (int cell = 0; cell < GRADIENT_CELLS; cell++)
            assert_near(rig.V_mV[cell], -70 + 2 * cell + 0.1, 0.003);
        batch_close(&rig);
    }
}

static void a_conductance_that_is_a_field_stays_out_of_the_fit(void **state)
{
    (void)state;
    myo_error error;
    rig_model model;
    rig_compile(&model, "", "-g * (V + 80) / (1 + exp(V / 10))", "g = 0.1");
    const ode_system *system = &model.membrane.system;
    bool is_own[16] = {0};
    assert_true(system->parameter_count <= COUNT_OF(is_own));
    is_own[model.membrane.variables[model_find(&model.model, "c.g")].parameter] = true;
    compiled_model *varied;
    assert_ok(compile_varied_model(system, system->defaults, is_own, isa_best(), &varied, &error));
    const program *plain = compiled_step(model.compiled, false),
                  *code = compiled_step(varied, false);
    assert_int_equal(code->fitted_count, plain->fitted_count);
    assert_int_equal(code->slots[ARRAY_STATES], plain->slots[ARRAY_STATES] + 1);
    for (int i = 0; i < code->count; i++)
        assert_true(code->instructions[i].op != OP_ROUGH_EXP2);
    compiled_free(varied);
    rig_free(&model);
}

static void unusable_fields_are_refused(void **state)
{
    (void)state;
    static batch_rig rig;
    myo_error error;
    const char *study =
        "cell: {model: luo-rudy-1991, set: {Ko: {gradient: x, from: -1 mM, to: 9 mM}}}";
    assert_int_equal(batch_open(&rig, study, (cells_request){.count = 1, .dt_ms = 0.02}, &error),
                     MYO_BAD_INPUT);
    assert_contains(error.message, "rig.yaml:1: cell.set.Ko is a field, which needs tissue");
    batch_close(&rig);
    assert_int_equal(batch_open(&rig, study, (cells_request){.count = 9, .dt_ms = 0.02}, &error),
                     MYO_BAD_INPUT);
    assert_contains(error.message, "is not a finite number");
    batch_close(&rig);
}

enum { PART_BEGIN = 5 };

static int64_t index_in_part(const cell_census *self, int64_t cell)
{
    (void)self;
    return PART_BEGIN + cell;
}

static int64_t node_in_part(const cell_census *self, int64_t cell)
{
    return GRADIENT_CELLS - 1 - index_in_part(self, cell);
}

static void a_part_of_a_batch_has_the_cells_of_the_whole(void **state)
{
    (void)state;
    static batch_rig whole;
    myo_error error;
    open_with(&whole, "{model: luo-rudy-1991, scale: {IK: %s}}", "{gradient: x, from: 1, to: 3}",
              (cells_request){.count = GRADIENT_CELLS, .dt_ms = 0.02, .most_substeps = 4});
    const cell_model *model = whole.request.model;
    for (int count = 0; count <= 3; count += 3) {
        cells_request request = whole.request;
        request.count = count;
        request.census = &(cell_census){node_in_part, index_in_part};
        cells *part;
        double V_mV[3];
        assert_ok(model->configure(whole.cell, &request, &part, &error));
        assert_ok(model->start(part, V_mV, &error));
        assert_string_equal(part->found, whole.batch->found);
        for (int i = 0; i < count; i++)
            assert_true(model->hash(part, i) == model->hash(whole.batch, PART_BEGIN + i));
        model->close(part);
    }
    batch_close(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_of_a_gradient_is_the_single_cell_with_its_value),
        cmocka_unit_test(held_terms_and_adaptive_steps_see_the_cells_own_value),
        cmocka_unit_test(a_constant_field_is_the_plain_parameter),
        scratch_test(a_zero_over_zero_that_moves_with_a_field_is_repaired),
        cmocka_unit_test(a_conductance_that_is_a_field_stays_out_of_the_fit),
        cmocka_unit_test(a_part_of_a_batch_has_the_cells_of_the_whole),
        cmocka_unit_test(unusable_fields_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
