#include "formats/document.h"

#include "support/testing.h"

static document *parsed(const char *yaml)
{
    myo_error error;
    document *doc;
    assert_ok(document_parse(yaml, "s.yaml", &doc, &error));
    return doc;
}

static void assert_writes(const document *doc, const char *expected)
{
    myo_error error;
    text out = {0};
    assert_ok(document_write(doc, &out, &error));
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

static void assert_reads_as(const char *yaml, const char *expected)
{
    document *doc = parsed(yaml);
    assert_writes(doc, expected);
    document_free(doc);
}

static void assert_refused(const char *yaml, const char *message)
{
    myo_error error = {""};
    document *doc;
    assert_int_equal(document_parse(yaml, "s.yaml", &doc, &error), MYO_BAD_INPUT);
    assert_null(doc);
    assert_contains(error.message, message);
}

static const char tidy[] = "cell:\n"
                           "  dyads: [100, 10, 10]\n"
                           "  set: {}\n"
                           "stimuli:\n"
                           "- nodes: {x: [0, 0]}\n"
                           "  start: 50 µs\n";

static void every_way_of_typing_a_study_is_written_the_same_tidy_way(void **state)
{
    (void)state;
    assert_reads_as(tidy, tidy);
    assert_reads_as("{\"cell\": {\"dyads\": [100, 10, 10], \"set\": {}},\n"
                    " \"stimuli\": [{\"nodes\": {\"x\": [0, 0]}, \"start\": \"50 \\u00b5s\"}]}",
                    tidy);
    assert_reads_as("\ufeff---\r\ncell:\r\n\tdyads:\t[100,10,10]\r\n\t\r\n\t# note\r\n\tset: {}\r\n"
                    "stimuli:\r\n\t- nodes: {x: [0, 0]}\r\n\t\tstart: 50 µs\r\n---\r\n",
                    tidy);
    assert_reads_as("cell:\n\u00a0\u00a0dyads:\u00a0[100, 10, 10]\n  set: !!map {}\n"
                    "stimuli: [{nodes: {x: [0, 0]}, start: 50\u202fµs}]",
                    tidy);
}

static void aliases_are_copies_and_a_maps_own_keys_beat_merged_ones(void **state)
{
    (void)state;
    myo_error error;
    document *doc = parsed("a: &one {p: 1, q: 2}\nb: *one\nc: {<<: [*one, {p: 7, r: 3}], q: 5}\n");
    assert_ok(document_set(doc, "b.p", "9", &error));
    assert_writes(doc, "a:\n  p: 1\n  q: 2\nb:\n  p: 9\n  q: 2\nc:\n  q: 5\n  p: 1\n  r: 3\n");
    document_free(doc);
}

static void faults_of_syntax_name_their_line_and_cause(void **state)
{
    (void)state;
    assert_refused("a: 1\nb: 2\na: 3\n", "s.yaml:3: a is given twice; the first is on line 1");
    assert_refused("a: 1\n---\nb: 2\n", "s.yaml:2: a second YAML document");
    assert_refused("a:\n  b: 1\n\tc: 2\n", "s.yaml:3: this is not valid YAML: this line is "
                                           "indented with a tab");
    assert_refused("a: 1\nb:2\nc: 3\n", "s.yaml:2: this is not valid YAML: a colon needs a space");
    assert_refused("a: 1\nb = 2\n", "s.yaml:2: this is not valid YAML: write `key: value`");
    assert_refused("a: 1\nb: [1, 2\nc: 3\nd: 4\n", "s.yaml:2: this is not valid YAML");
    assert_refused("a: 1\nb: 'open\nc: 3\nd: 4\n", "s.yaml:2: this is not valid YAML");
    assert_refused("a:\n    b: 1\n  c: 2\n", "s.yaml:3: this is not valid YAML");
    assert_refused("a: 1\nb: \x01\n", "s.yaml:2: this is not YAML text");
    assert_refused("a: \"x\\0y\"\n", "s.yaml:1: text may not hold a zero byte");
    assert_refused("a: 1\nb: !include other.yaml\n", "s.yaml:2: the tag !include");
    assert_refused("a: &self [*self]\n", "s.yaml:1: the alias *self");
    assert_refused("[1]: 2\n", "s.yaml:1: a key must be a name");
    assert_refused("<<: 2\n", "s.yaml:1: << merges a map");
    assert_refused("- a\n", "s.yaml:1: the study must be lines of `key: value`");
    assert_refused("# only a comment\n", "s.yaml: is empty");
    assert_refused("", "s.yaml: is empty");
}

/* `piece` is repeated, with its number in place of any #. */
static void assert_repetition_refused(const char *head, const char *piece, int times,
                                      const char *message)
{
    text yaml = {0};
    text_add(&yaml, head);
    for (int i = 0; i < times; i++)
        for (const char *at = piece; *at; at++)
            *at == '#' ? text_printf(&yaml, "%d", i) : text_add_bytes(&yaml, at, 1);
    assert_refused(text_string(&yaml), message);
    text_free(&yaml);
}

static void input_past_a_limit_is_refused(void **state)
{
    (void)state;
    assert_repetition_refused("a: ", "[", 100000, "limit of 32 levels");
    assert_repetition_refused("a: [", "1,", 201000, "limit of 200,000 values");
    assert_repetition_refused("a: ", "0123456789", 400001, "larger than 4 MB");
    assert_repetition_refused("", "#: 1\n", 2001, "limit of 2,000 keys");
    assert_repetition_refused("", "k#: &a# 1\n", 1001, "limit of 1,000 anchors");
    assert_repetition_refused("k: &a [1]\n", "k#: &a [*a, *a, *a, *a]\n", 30, "aliases in full");
    assert_repetition_refused("k: &a [1]\n", "k#: &a [*a]\n", 40, "limit of 32 levels");
}

static void settings_reach_into_lists_and_make_what_is_missing(void **state)
{
    (void)state;
    static const char *const settings[][2] = {
        {"cell.dyads.0", "7"},     {"cell.scale.IKr", "0.5"}, {"stimuli.0.start", "1 ms"},
        {"stimuli.1", "{a: [1]}"}, {"diffusion.along", "2"},  {"old", "null"},
        {"fresh.0.a", "'null'"}};
    myo_error error;
    document *doc = parsed("old: 1\ncell: {dyads: [1, 2]}\ndiffusion: 3\nstimuli:\n");
    for (int i = 0; i < COUNT_OF(settings); i++)
        assert_ok(document_set(doc, settings[i][0], settings[i][1], &error));
    assert_writes(doc, "cell:\n  dyads: [7, 2]\n  scale:\n    IKr: 0.5\ndiffusion:\n  along: 2\n"
                       "stimuli:\n- start: 1 ms\n- {a: [1]}\nfresh:\n- a: \"null\"\n");
    document_free(doc);
}

static void a_refused_setting_changes_nothing(void **state)
{
    (void)state;
    static const char *const settings[][3] = {
        {"stimuli.2.start", "1", "s.yaml: --set stimuli.2.start=1: stimuli is a list with 1"},
        {"stimuli.start", "1", "index is from 0 to 1"},
        {"stimuli.-1", "1", "index is from 0 to 1"},
        {"new.map.5", "1", "index is from 0 to 0"},
        {"stimuli[0].start", "1", "such as stimuli.0.start"},
        {"cell..dyads", "1", "names joined by dots"},
        {"", "1", "names joined by dots"},
        {"cell.dyads", "[1, 2", "not valid YAML"},
        {"cell.dyads", "", "the value is missing"},
        {"cell.dyad", "null", "does not have this one"},
    };
    document *doc = parsed(tidy);
    for (int i = 0; i < COUNT_OF(settings); i++) {
        myo_error error = {""};
        assert_int_equal(document_set(doc, settings[i][0], settings[i][1], &error), MYO_BAD_INPUT);
        assert_contains(error.message, settings[i][2]);
    }
    assert_writes(doc, tidy);
    document_free(doc);
}

static void messages_name_where_a_value_came_from_also_in_a_copy(void **state)
{
    (void)state;
    myo_error error;
    document *original = parsed(tidy), *doc;
    assert_ok(document_set(original, "cell.dyads", "[4, 5]", &error));
    assert_ok(document_copy(original, &doc, &error));
    document_free(original);
    doc_node *cell = doc_find(document_root(doc), "cell");
    doc_node *stimulus = doc_at(doc_find(document_root(doc), "stimuli"), 0);
    assert_ok(doc_default(stimulus, "count", "1", &error));
    assert_false(doc_is_given(doc_find(stimulus, "count")));

    doc_warn(doc_find(stimulus, "start"), "is %s", "late");
    doc_warn(doc_at(doc_find(cell, "dyads"), 1), "is odd");
    doc_warn(doc_find(stimulus, "count"), "is few");
    assert_string_equal(document_warning(doc, 0), "s.yaml:6: stimuli.0.start is late");
    assert_string_equal(document_warning(doc, 1),
                        "s.yaml: --set cell.dyads=[4, 5]: cell.dyads.1 is odd");
    assert_string_equal(document_warning(doc, 2), "s.yaml:5: stimuli.0.count is few");
    assert_null(document_warning(doc, 3));
    document_free(doc);
}

static void any_text_survives_writing_and_reading(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a", " ",  ":", "#",    "-", "\n", "\t", "\r", "'", "\"",
                                         "~", "\\", "[", "null", "*", "&",  "µ",  ",",  "!", "%"};
    uint64_t seed = 3;
    for (int trial = 0; trial < 2000; trial++) {
        text word = {0}, quoted = {0}, yaml = {0}, written = {0};
        for (uint64_t count = test_bits(&seed) % 5; count > 0; count--) {
            const char *piece = pieces[test_bits(&seed) % 20];
            text_add(&word, piece);
            piece[1] ? text_add(&quoted, piece) : text_printf(&quoted, "\\x%02x", *piece);
        }
        const char *escaped = text_string(&quoted);
        text_printf(&yaml, "\"%s\": [\"%s\"]\nz: \"%s\"", escaped, escaped, escaped);
        myo_error error;
        document *first = parsed(text_string(&yaml));
        assert_ok(document_write(first, &written, &error));
        document *second = parsed(text_string(&written));
        const doc_node *list = doc_find(document_root(second), text_string(&word));
        assert_non_null(list);
        assert_string_equal(doc_text(doc_at(list, 0)), text_string(&word));
        assert_string_equal(doc_text(doc_find(document_root(second), "z")), text_string(&word));
        document_free(first);
        document_free(second);
        text_free(&word);
        text_free(&quoted);
        text_free(&yaml);
        text_free(&written);
    }
}

static void a_damaged_study_is_read_or_refused_with_its_name(void **state)
{
    (void)state;
    static const char damage[] = " \t\n:-[]{}&*!|>'\"#,?<\xff";
    uint64_t seed = 4;
    for (int trial = 0; trial < 5000; trial++) {
        char yaml[sizeof tidy];
        memcpy(yaml, tidy, sizeof tidy);
        for (int i = 0; i < 3; i++) {
            const size_t at = test_bits(&seed) % (sizeof yaml - 1);
            yaml[at] = damage[test_bits(&seed) % sizeof damage];
        }
        myo_error error;
        document *doc;
        if (document_parse(yaml, "s.yaml", &doc, &error) == MYO_OK)
            assert_int_equal(doc_type_of(document_root(doc)), DOC_MAP);
        else
            assert_contains(error.message, "s.yaml:");
        document_free(doc);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_typing_a_study_is_written_the_same_tidy_way),
        cmocka_unit_test(aliases_are_copies_and_a_maps_own_keys_beat_merged_ones),
        cmocka_unit_test(faults_of_syntax_name_their_line_and_cause),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(settings_reach_into_lists_and_make_what_is_missing),
        cmocka_unit_test(a_refused_setting_changes_nothing),
        cmocka_unit_test(messages_name_where_a_value_came_from_also_in_a_copy),
        cmocka_unit_test(any_text_survives_writing_and_reading),
        cmocka_unit_test(a_damaged_study_is_read_or_refused_with_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
