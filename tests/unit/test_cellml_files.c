/* Imports, encodings, limits and damage. */
#include <unistd.h>

#include "support/cellml_rig.h"

#define IMPORT(href, body) "<import xlink:href='" href "'>" body "</import>"
#define TAKE(name, original) "<component name='" name "' component_ref='" original "'/>"
#define NEST(parent, child)                                                                        \
    "<component_ref component='" parent "'><component_ref component='" child "'/></component_ref>"
#define GROUP(kind, body) "<group><relationship_ref relationship='" kind "'/>" body "</group>"

/* clang-format off */
/* A channel whose gate doubles its input, beside a component that would drive it. */
#define PARTS(connect) MV \
    COMPONENT("channel", VARIABLE("V", "mV")) \
    COMPONENT("gate", VARIABLE("V", "mV") PLAIN("y") \
        EQUATION(CI("y"), APPLY("times", CN("2") CI("V")))) \
    COMPONENT("driver", VALUED("V", "mV", "50")) \
    connect("channel", "gate", MAP("V", "V")) \
    connect("driver", "channel", MAP("V", "V"))

static const char library_1[] = MODEL_1(PARTS(CONNECT_1)
    GROUP("encapsulation", NEST("channel", "gate"))
    GROUP("containment", NEST("channel", "driver")));

static const char library_2[] = MODEL_2(PARTS(CONNECT_2)
    "<encapsulation>" NEST("channel", "gate") "</encapsulation>");

static const char two_channels[] = MODEL_1(
    IMPORT("parts.cellml",
        TAKE("a", "channel") TAKE("b", "channel") "<units name='u' units_ref='mV'/>")
    COMPONENT("c", VALUED("p", "u", "3") VALUED("q", "volt", "4") PLAIN("t")
        EQUATION(DIFF("p", "t"), "<cn type='e-notation'>1<sep/>2</cn>"))
    CONNECT_1("c", "a", MAP("p", "V"))
    CONNECT_1("c", "b", MAP("q", "V")));
/* clang-format on */

static void each_import_is_an_instance_with_its_children(void **state)
{
    const char *const libraries[] = {library_1, library_2};
    for (int i = 0; i < COUNT_OF(libraries); i++) {
        put_file(*state, "parts.cellml", libraries[i]);
        ode_model model = model_of(*state, two_channels);
        assert_close(value_of(&model, "a.gate.y"), 6);
        assert_close(value_of(&model, "b.gate.y"), 8000);
        assert_int_equal(model.variable_count, 5);
        assert_contains(variable_of(&model, "a.gate.y")->place.file, "parts.cellml");
        model_free(&model);
    }
}

static void siblings_of_one_import_stay_connected_only_in_cellml_1(void **state)
{
#define SIBLINGS IMPORT("parts.cellml", TAKE("a", "channel") TAKE("d", "driver"))
    put_file(*state, "parts.cellml", library_1);
    ode_model model = model_of(*state, MODEL_1(SIBLINGS));
    assert_close(value_of(&model, "a.gate.y"), 100);
    model_free(&model);
    put_file(*state, "parts.cellml", library_2);
    assert_refused_at(*state, MODEL_2(SIBLINGS), "parts.cellml:2:", "which has no value");
}

static void an_import_is_relative_to_the_file_that_names_it(void **state)
{
    myo_error error;
    assert_ok(file_make_folder(scratch_path(*state, "my parts").text, &error));
    put_file(*state, "my parts/middle.cellml", MODEL_1(IMPORT("end.cellml", TAKE("b", "driver"))));
    put_file(*state, "my parts/end.cellml", library_1);
    ode_model model = model_of(*state, MODEL_1(IMPORT("my%20parts/middle.cellml", TAKE("a", "b"))));
    assert_close(value_of(&model, "a.V"), 50);
    model_free(&model);
}

static void bad_imports_are_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        {MODEL_1(IMPORT("absent.cellml", "")), "cannot import 'absent.cellml'"},
        {MODEL_1(IMPORT(".", "")), "it is not a file"},
        {MODEL_1(IMPORT("./main.cellml", "")), "cycle"},
        {MODEL_1(IMPORT("https://models.invalid/a.cellml", "")), "only local files"},
        {MODEL_1("<import/>"), "needs the attribute href"},
        {MODEL_1(IMPORT("parts.cellml", TAKE("a", "pump"))), "no component pump"},
        {MODEL_1(IMPORT("parts.cellml", "<units name='u' units_ref='kV'/>")
                     COMPONENT("c", VARIABLE("x", "u"))),
         "units kV are not defined"},
    };
    put_file(*state, "parts.cellml", library_1);
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i][0], cases[i][1]);
    put_file(*state, "back.cellml", MODEL_1(IMPORT("main.cellml", "")));
    assert_refused_at(*state, MODEL_1(IMPORT("back.cellml", "")), "back.cellml:2:", "cycle");
}

/* Files 0 to `last`; each but the last imports the next one's component twice. */
static void put_chain(const scratch *place, int last, const char *after_import)
{
    for (int i = 0; i <= last; i++) {
        char name[20], content[1000];
        portable_snprintf(name, sizeof name, "%d", i);
        portable_snprintf(content, sizeof content,
                          MODEL_1(IMPORT("%d", TAKE("a", "c") TAKE("b", "c")) "%s"), i + 1,
                          after_import);
        put_file(place, name, i < last ? content : MODEL_1(COMPONENT("c", "")));
    }
}

static void imports_past_the_limits_are_refused(void **state)
{
    const char *top = MODEL_1(IMPORT("0", TAKE("c", "c")));
    put_chain(*state, 40, COMPONENT("c", "") GROUP("encapsulation", NEST("c", "a") NEST("c", "b")));
    assert_refused_at(*state, top, ":2:", "at most 20,000 components");
    put_chain(*state, MODEL_MAX_DEPTH, COMPONENT("c", ""));
    assert_refused_at(*state, top, ":2:", "imported 200 deep");

    text large = {0}, many = {0};
    text_printf(&large, MODEL_2(COMPONENT("c", "") "%*s"), 1 << 20, "");
    put_file(*state, "large", text_string(&large));
    text_add(&many, OPEN_MODEL("2.0"));
    for (int i = 0; i < 300; i++)
        text_printf(&many, IMPORT("large", TAKE("c%d", "c")), i);
    text_add(&many, "</model>");
    assert_refused(*state, text_string(&many), "multiply to more than 256 MiB");
    text_free(&large);
    text_free(&many);
}

static void files_past_the_limits_are_refused(void **state)
{
    text nested = {0}, chain = {0};
    text_add(&nested, OPEN_MODEL("1.0"));
    text_add(&chain, OPEN_MODEL("1.0") COMPONENT("c", VARIABLE("x", "u0")));
    for (int i = 0; i <= MODEL_MAX_DEPTH; i++) {
        text_add(&nested, "<a>");
        text_printf(&chain, UNITS("u%d", "units='u%d'"), i, i + 1);
    }
    text_add(&chain, "</model>");
    assert_refused(*state, text_string(&nested), "elements may nest at most 200 deep");
    assert_refused(*state, text_string(&chain), "definitions may nest at most 200 deep");
    text_free(&nested);
    text_free(&chain);

    put_file(*state, "huge", "");
    assert_int_equal(truncate(scratch_path(*state, "huge").text, MODEL_MAX_FILE_BYTES + 1), 0);
    assert_refused(*state, MODEL_1(IMPORT("huge", "")), "32 MiB");
}

static void too_many_of_anything_is_refused(void **state)
{
    static const struct {
        const char *before, *after, *cause;
        int count;
    } cases[] = {{"<a", "/>", "at most 1,000,000 elements", 1000000},
                 {"<variable units='volt' name='v", "'/>", "may have 20,000", 20001},
                 {"<variable units='volt' name='v", "'/>", "at most 200,000 variables", 200001}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        text content = {0};
        text_add(&content, OPEN_MODEL("2.0") "<component name='c'>");
        for (int k = 0; k < cases[i].count; k++)
            text_printf(&content, "%s%d%s", cases[i].before, k, cases[i].after);
        text_add(&content, "</component></model>");
        assert_refused(*state, text_string(&content), cases[i].cause);
        text_free(&content);
    }
    char wide[2000];
    portable_snprintf(wide, sizeof wide, MODEL_2("<a xmlns='%01001d'/>"), 0);
    assert_refused(*state, wide, "a namespace may have at most 1000 bytes");
}

static void broken_xml_and_entities_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"\n", "broken XML"},
        {OPEN_MODEL("1.0"), "in the <model> of line 1"},
        {MODEL_1("<component name='c'>"), "mismatched tag"},
        {MODEL_1("&nbsp;"), "undefined entity"},
        {"\n<!DOCTYPE model [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]>" MODEL_1("&b;"), "DOCTYPE"},
        {"\n<!DOCTYPE model [<!ENTITY a SYSTEM 'parts.cellml'>]>" MODEL_1("&a;"), "DOCTYPE"},
        {"<!DOCTYPE model SYSTEM 'absent.dtd'>" MODEL_1("&a;"), "&a; is not defined"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i][0], cases[i][1]);
}

static void assert_reads_as_seven(const scratch *place, const char *bytes, size_t length)
{
    ode_model model;
    myo_error error;
    put_bytes(place, "main.cellml", bytes, length);
    assert_ok(read_main(place, &model, &error));
    assert_close(value_of(&model, "c.x"), 7);
    model_free(&model);
}

static void a_file_reads_however_it_was_saved(void **state)
{
#define SEVEN(encoding, comment)                                                                   \
    "<?xml version='1.0' encoding='" encoding "'?>\r\n<!-- " comment " -->" OPEN_MODEL("1.0")      \
        COMPONENT("c", CONSTANT("x", "7")) "</model>"
    static const char *const files[] = {
        SEVEN("UTF-8", "\xb5M"),          SEVEN("ISO-8859-1", "\xb5M"),
        SEVEN("windows-1252", "\x93"),    SEVEN("UTF-16", "\xc2\xb5M"),
        "\xef\xbb\xbf" SEVEN("utf8", ""), "\r\n\t" SEVEN("UTF-8", "") " \r\n"};
    for (int i = 0; i < COUNT_OF(files); i++)
        assert_reads_as_seven(*state, files[i], strlen(files[i]));
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        char wide[1000] = {0};
        wide[big_endian] = '\xff';
        wide[1 - big_endian] = '\xfe';
        const size_t length = strlen(files[0]);
        for (size_t i = 0; i < length; i++)
            wide[2 + 2 * i + big_endian] = files[0][i];
        assert_reads_as_seven(*state, wide, 2 + 2 * length);
        assert_reads_as_seven(*state, wide + 2, 2 * length);
    }
    const char *typed =
        "<!DOCTYPE model SYSTEM 'absent.dtd'>" MODEL_1(COMPONENT("c", CONSTANT("x", "7")));
    assert_reads_as_seven(*state, typed, strlen(typed));
}

/* From one `mark` to a later one, or to the end. */
static const char *random_span(const char *source, char mark, uint64_t *seed, size_t *length)
{
    const char *start = strchrnul(source + test_bits(seed) % strlen(source), mark), *end = start;
    for (uint64_t steps = 1 + test_bits(seed) % 3; steps > 0 && *end; steps--)
        end = strchrnul(end + 1, mark);
    *length = (size_t)(end - start);
    return start;
}

/* Whole tags and values are moved, so that much of the damage gets past the XML parser. */
static void put_damaged(const scratch *place, const char *name, const char *source, uint64_t *seed)
{
    const char mark = "<<''e"[test_bits(seed) % 5];
    size_t cut_length, copy_length;
    const char *cut = random_span(source, mark, seed, &cut_length);
    const char *copy = random_span(source, mark, seed, &copy_length);
    const uint64_t how = test_bits(seed) % 3;
    text damaged = {0};
    text_add_bytes(&damaged, source, (size_t)(cut - source));
    text_add_bytes(&damaged, copy, how == 0 ? 0 : copy_length);
    text_add(&damaged, cut + (how == 1 ? 0 : cut_length));
    put_file(place, name, text_string(&damaged));
    text_free(&damaged);
}

static void a_damaged_file_gives_a_model_or_an_error_with_its_place(void **state)
{
    enum { TRIALS = 1500 };
    uint64_t seed = 1;
    int accepted = 0, refused_as_models = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const char *library = trial & 2 ? library_1 : library_2;
        put_file(*state, trial & 1 ? "main.cellml" : "parts.cellml",
                 trial & 1 ? two_channels : library);
        put_damaged(*state, trial & 1 ? "parts.cellml" : "main.cellml",
                    trial & 1 ? library : two_channels, &seed);
        ode_model model;
        myo_error error;
        const myo_status status = read_main(*state, &model, &error);
        model_free(&model);
        accepted += status == MYO_OK;
        if (status == MYO_OK)
            continue;
        assert_int_equal(status, MYO_BAD_INPUT);
        assert_contains(error.message, ".cellml:");
        refused_as_models += !strstr(error.message, "broken XML");
    }
    assert_true(accepted > TRIALS / 50 && refused_as_models > TRIALS / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_import_is_an_instance_with_its_children),
        scratch_test(siblings_of_one_import_stay_connected_only_in_cellml_1),
        scratch_test(an_import_is_relative_to_the_file_that_names_it),
        scratch_test(bad_imports_are_refused_by_name),
        scratch_test(imports_past_the_limits_are_refused),
        scratch_test(files_past_the_limits_are_refused),
        scratch_test(too_many_of_anything_is_refused),
        scratch_test(broken_xml_and_entities_are_refused),
        scratch_test(a_file_reads_however_it_was_saved),
        scratch_test(a_damaged_file_gives_a_model_or_an_error_with_its_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
