/* What .mmt files mean. Where mathematics leaves a choice, the expected value is Myokit 1.41's. */
#include <iconv.h>

#include "model/readers.h"
#include "support/model_values.h"
#include "support/scratch.h"

static const char sample[] = "# A comment may come first\n"
                             "[[model]]\n"
                             "name: Caf\u00e9 cell  # not part of the name\n"
                             "desc: \"\"\"\n"
                             "    Text with # and ( and\n"
                             "[[script]]\n"
                             "    \"\"\"\n"
                             "group:key: it's (free\n"
                             "myoscale_dt: 5 us\n"
                             "twice(x) = 2 * x\n"
                             "mix(x, y) = twice(x) + y\n"
                             "cell.V = -80 [mV]\n"
                             "gate.m = gate.rest / 2\n"
                             "\n"
                             "[engine]\n"
                             "t = 7 in [ms] bind time : The time\n"
                             "pace = 0\n"
                             "    bind pace\n"
                             "[cell]\n"
                             "desc: a component\n"
                             "dot(V) = -(g * (V - E)  # a remark (\n"
                             "\n"
                             "     + stimulus)\n"
                             "    in [mV]\n"
                             "    label membrane_potential\n"
                             "    oxmeta: membrane_voltage\n"
                             "    g = m * \\\n"
                             "  peak\n"
                             "        peak = mix(1, 2) + E + 100\n"
                             "    E = -100\n"
                             "use gate.m, engine.pace as stimulus\n"
                             "current = 3 * dot(V)\n"
                             "[gate]\n"
                             "dot(m) = E - m\n"
                             "    E = 1\n"
                             "rest = 0.5\n"
                             "[[protocol]]\n"
                             "# level start duration period count\n"
                             "-1 10 2 0 0\n"
                             "2 next 3 100 4\n"
                             "[[script]]\n"
                             "\"\"\" ((( \x01 [[model]]";

static const model_variable *variable_of(const ode_model *model, const char *name)
{
    assert_true(model_find(model, name) >= 0);
    return &model->variables[model_find(model, name)];
}

static void check_sample(ode_model *model)
{
    assert_string_equal(model->title, "Caf\u00e9 cell");
    assert_near(model->dt_ms, 0.005, 0);
    assert_near(model_value_at_start(model, LEAF_VARIABLE, "gate.m"), 0.25, 0);
    assert_near(model_value_at_start(model, LEAF_VARIABLE, "cell.V.g.peak"), 4, 0);
    assert_near(model_value_at_start(model, LEAF_RATE, "cell.V"), -20, 0);
    assert_near(model_value_at_start(model, LEAF_RATE, "gate.m"), 0.75, 0);
    assert_near(model_value_at_start(model, LEAF_VARIABLE, "cell.current"), -60, 0);
    assert_int_equal(variable_of(model, "engine.t")->kind, VARIABLE_TIME);
    assert_int_equal(variable_of(model, "gate.rest")->place.line, 36);
    assert_int_equal(model_find_term(model, "pace"), model_find(model, "engine.pace"));
    assert_int_equal(model_find_term(model, "membrane_potential"), model_find(model, "cell.V"));
    assert_int_equal(model_find_term(model, "membrane_voltage"), model_find(model, "cell.V"));
    assert_int_equal(model->pulse_count, 2);
    const model_pulses rows[] = {{-1, 10, 2, 0, 0}, {2, 12, 3, 100, 4}};
    assert_memory_equal(model->pulses, rows, sizeof rows);
    model_free(model);
}

static void every_part_of_the_format_is_read(void **state)
{
    (void)state;
    ode_model model = {0};
    myo_error error;
    assert_ok(mmt_parse(sample, "sample.mmt", &model, &error));
    check_sample(&model);
}

static text replaced(const char *source, const char *from, const char *to)
{
    text result = {0};
    for (const char *at; (at = strstr(source, from)); source = at + strlen(from)) {
        text_add_bytes(&result, source, (size_t)(at - source));
        text_add(&result, to);
    }
    text_add(&result, source);
    return result;
}

static void check_saved(const scratch *place, const char *source, const char *encoding)
{
    char bytes[4 * sizeof sample], *end = bytes, *next = (char *)source;
    size_t left = strlen(source), room = sizeof bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &next, &left, &end, &room), 0);
    assert_int_equal(iconv_close(converter), 0);
    const file_path path = scratch_path(place, "saved.mmt");
    ode_model model = {0};
    myo_error error;
    assert_ok(file_write(path.text, bytes, (size_t)(end - bytes), &error));
    assert_ok(mmt_read(path.text, &model, &error));
    check_sample(&model);
}

static void a_file_reads_the_same_however_an_editor_saved_it(void **state)
{
    static const char *const edits[][2] = {{"\n", "\r\n"},      {"\n", "\r"},
                                           {"\n", " \t\n"},     {"    ", "\t"},
                                           {"        ", "\t"},  {" = ", "\u00a0=\u00a0"},
                                           {"# A", "\ufeff# A"}};
    for (int i = 0; i < COUNT_OF(edits); i++) {
        text edited = replaced(sample, edits[i][0], edits[i][1]);
        check_saved(*state, text_string(&edited), "UTF-8");
        check_saved(*state, text_string(&edited), "UTF-16LE");
        check_saved(*state, text_string(&edited), "UTF-16BE");
        text_free(&edited);
    }
    check_saved(*state, sample, "ISO-8859-1");
}

static void a_script_may_hold_any_bytes(void **state)
{
    static const char bytes[] = "\xef\xbb\xbf[[model]]\n[c]\nx = 2\n[[script]]\n\x81\0\xff";
    const file_path path = scratch_path(*state, "binary.mmt");
    ode_model model = {0};
    myo_error error;
    assert_ok(file_write(path.text, bytes, sizeof bytes, &error));
    assert_ok(mmt_read(path.text, &model, &error));
    assert_near(model_value_at_start(&model, LEAF_VARIABLE, "c.x"), 2, 0);
    assert_string_equal(model.title, "binary.mmt");
    model_free(&model);
}

static ode_model parsed(const char *before, const char *middle, const char *after)
{
    text source = {0};
    text_printf(&source, "[[model]]\n%s%s%s", before, middle, after);
    ode_model model = {0};
    myo_error error;
    assert_ok(mmt_parse(text_string(&source), "test.mmt", &model, &error));
    text_free(&source);
    return model;
}

static void operators_bind_as_in_myokit(void **state)
{
    (void)state;
    static const struct {
        const char *source;
        double value;
    } cases[] = {{"2^3^2", 64},
                 {"-2^2", -4},
                 {"2^-2^2", 0.0625},
                 {"2^-1*3", 1.5},
                 {"8 - 2 - 1 + 8 / 2 / 2 * 3", 11},
                 {"-7 // 2", -4},
                 {"-7 % 3", 2},
                 {"2 * 7 % 4", 2},
                 {"+-+2", -2},
                 {"1.e3 + .5 + 25E-2", 1000.75},
                 {"2 [mV]^2 + 1 [V]", 5},
                 {"10^-3", 0.001},
                 {"if(1 > 0 or 1 > 0 and 1 > 2, 5, 6)", 6},
                 {"if(not (1 > 2) and 2 != 2, 5, 6)", 6},
                 {"if(1 + 1 == 2 and 2 <= 2 and 2 >= 2, 5, 6)", 5},
                 {"piecewise(2 < 1, 4, 1 < 2, 5, 0 < 2, 6, 7)", 5},
                 {"opiecewise(2, 10, 1, 20, 2, 30, 3, 40)", 30},
                 {"polynomial(2, 1, 2, 3)", 17},
                 {"log(8, 2) + log10(1000) + log(1) + exp(0)", 7},
                 {"floor(-1.5) + ceil(1.5) * abs(-3) + sqrt(16)", 8},
                 {"sin(0) + 2 * cos(0) + tan(0) + asin(0) + acos(1) + atan(0)", 2},
                 {"1 / infinity", 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ode_model model = parsed("[c]\nx = ", cases[i].source, "");
        assert_near(model_value_at_start(&model, LEAF_VARIABLE, "c.x"), cases[i].value, 0);
        model_free(&model);
    }
}

static void units_have_their_si_meaning(void **state)
{
    (void)state;
    static const char *const same[][2] = {{"M", "mol/L"},
                                          {"1/ms", "kHz"},
                                          {"mS/uF", "1/ms"},
                                          {"J/mol/K", "J/(mol*K)"},
                                          {"m (1e-3)", "mm"},
                                          {"1 (2 * 50)", "m/cm"},
                                          {"cm^-2*uA", "uA/cm^2"},
                                          {"m^0.5*m^1.5", "m^2"},
                                          {"MOhm", "1/uS"},
                                          {"Pa", "J/m^3"},
                                          {"kg*m/s^2", "J/m"},
                                          {"Volt/hour", "V/h"},
                                          {"day (0.25)", "h*min/s*cm/dm"},
                                          {"1", ""}};
    for (int i = 0; i < COUNT_OF(same); i++) {
        ode_model model = parsed("[c]\nx = 1 in [", same[i][0], "]");
        assert_near(model_unit_factor(model.variables[0].unit, model_unit_named(same[i][1])), 1, 0);
        model_free(&model);
    }
}

static void a_file_that_binds_no_time_still_has_one(void **state)
{
    (void)state;
    ode_model model = parsed("", "[engine]\ntime = 3\n", "");
    assert_int_equal(model.variable_count, 2);
    assert_int_equal(model.variables[0].kind, VARIABLE_DEFINED);
    assert_int_equal(model.variables[1].kind, VARIABLE_TIME);
    model_free(&model);
}

static void a_single_pulse_ends_where_the_next_begins(void **state)
{
    (void)state;
    ode_model model = parsed("[[protocol]]\n", "1 10 5 0 0\n3 12 1 10 0\n4 13 9 10 0\n", "");
    assert_near(model.pulses[0].duration, 2, 0);
    assert_int_equal(model.pulse_count, 3);
    model_free(&model);
}

static void a_damaged_file_gives_a_model_or_a_located_error(void **state)
{
    (void)state;
    static const char alphabet[] = "()[]\"#:=\\\n\r\t ,.^-*/%<!0159eVmx_\x80\xc3\xff";
    uint64_t seed = 1;
    int refused = 0;
    enum { ROUNDS = 3000 };
    for (int round = 0; round < ROUNDS; round++) {
        char source[sizeof sample];
        memcpy(source, sample, sizeof sample);
        for (int edits = 1 + round % 3; edits > 0; edits--) {
            const size_t at = test_bits(&seed) % (sizeof sample - 1);
            const size_t from = test_bits(&seed) % (sizeof sample - 1);
            const size_t tail = sizeof sample - 1 - (at > from ? at : from);
            if (round % 4 == 0)
                memmove(source + at, source + from, 1 + test_bits(&seed) % tail);
            else
                source[at] = alphabet[test_bits(&seed) % sizeof alphabet];
        }
        ode_model model = {0};
        myo_error error;
        const myo_status status = mmt_parse(source, "damaged.mmt", &model, &error);
        if (status != MYO_OK) {
            assert_int_equal(status, MYO_BAD_INPUT);
            assert_memory_equal(error.message, "damaged.mmt:", 12);
            assert_in_range(error.message[12], '1', '9');
            refused++;
        }
        model_free(&model);
    }
    assert_in_range(refused, ROUNDS / 2, ROUNDS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_the_format_is_read),
        scratch_test(a_file_reads_the_same_however_an_editor_saved_it),
        scratch_test(a_script_may_hold_any_bytes),
        cmocka_unit_test(operators_bind_as_in_myokit),
        cmocka_unit_test(units_have_their_si_meaning),
        cmocka_unit_test(a_file_that_binds_no_time_still_has_one),
        cmocka_unit_test(a_single_pulse_ends_where_the_next_begins),
        cmocka_unit_test(a_damaged_file_gives_a_model_or_a_located_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
