#include "formats/keys.h"

#include "support/testing.h"

typedef struct {
    double spacing_mm, origin_mm[2];
    int64_t seed, nodes[3];
    bool iso;
    int walls;
    const char *label;
    doc_node *set, *stimuli;
} sample;

static const char *const wall_names[] = {"faces", "nodes", NULL};

static const key_spec sample_keys[] = {
    {"spacing", KEY_NUMBER, offsetof(sample, spacing_mm), "mm", NULL, KEY_POSITIVE, "|dx|"},
    {"origin", KEY_NUMBERS, offsetof(sample, origin_mm), "mm", .length = 2, .optional = true},
    {"seed", KEY_INTEGER, offsetof(sample, seed), NULL, "1", KEY_NOT_NEGATIVE},
    {"nodes", KEY_INTEGERS, offsetof(sample, nodes), NULL, "[1, 1, 1]", KEY_BETWEEN, "size", 1,
     1000, 3},
    {"iso", KEY_BOOLEAN, offsetof(sample, iso), NULL, "false"},
    {"walls", KEY_CHOICE, offsetof(sample, walls), NULL, "faces", .choices = wall_names},
    {"label", KEY_TEXT, offsetof(sample, label), .optional = true},
    {"set", KEY_MAP, offsetof(sample, set), .optional = true},
    {"stimuli", KEY_LIST, offsetof(sample, stimuli), .optional = true},
};
static const key_table sample_table = KEY_TABLE(sample_keys);

static myo_status read_sample(const char *yaml, document **doc, sample *out, myo_error *error)
{
    TRY(document_parse(yaml, "s.yaml", doc, error));
    return keys_read(document_root(*doc), sample_table, out, error);
}

static void every_type_reaches_its_field(void **state)
{
    (void)state;
    myo_error error;
    document *doc;
    sample found = {0};
    assert_ok(read_sample("spacing: 500 um\norigin: [1 cm, -2 mm]\nseed: 7\nnodes: [1e3, 2, 3]\n"
                          "iso: YES\nwalls: Nodes\nlabel: 007\nset:\nstimuli:\n",
                          &doc, &found, &error));
    assert_true(found.spacing_mm == 0.5 && found.origin_mm[0] == 10 && found.origin_mm[1] == -2);
    assert_true(found.seed == 7 && found.nodes[0] == 1000 && found.nodes[2] == 3);
    assert_true(found.iso && found.walls == 1);
    assert_string_equal(found.label, "007");
    assert_int_equal(doc_type_of(found.set), DOC_MAP);
    assert_int_equal(doc_type_of(found.stimuli), DOC_LIST);
    document_free(doc);
}

static void defaults_join_the_document_and_optional_keys_leave_their_fields(void **state)
{
    (void)state;
    myo_error error;
    document *doc;
    sample found = {.label = "untouched", .iso = true};
    assert_ok(read_sample("spacing: 1 mm", &doc, &found, &error));
    assert_true(found.seed == 1 && !found.iso);
    assert_string_equal(found.label, "untouched");
    text out = {0};
    assert_ok(document_write(doc, &out, &error));
    assert_string_equal(text_string(&out),
                        "spacing: 1 mm\nseed: 1\nnodes: [1, 1, 1]\niso: false\nwalls: faces\n");
    text_free(&out);
    document_free(doc);
}

static void a_refusal_says_where_what_and_what_would_work(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"seed: 1", "s.yaml:1: the study lacks the key spacing: a number with a unit like mm"},
        {"\nspacng: 1 mm", "s.yaml:2: spacng is an unknown key; did you mean spacing?"},
        {"colour: red", "colour is an unknown key; the keys here are spacing, origin, seed"},
        {"set.iso: true", "dots join keys only in --set"},
        {"{spacing: 0,5 mm}", "write decimals as 0.5"},
        {"{seed:1}", "a colon needs a space after it"},
        {"spacing: 0 mm", "s.yaml:1: spacing is 0 mm; it must be positive"},
        {"spacing: 1", "spacing is 1; it needs a unit, as in 1 mm"},
        {"spacing:", "spacing is empty; it must be a number with a unit like mm"},
        {"spacing: {a: 1}", "spacing is a map; it must be a number with a unit like mm"},
        {"spacing: 1 mm\nseed: -1", "s.yaml:2: seed is -1; it must be zero or more"},
        {"spacing: 1 mm\nnodes: [1, 2]", "is a list of 2; it must be a list of 3 whole numbers"},
        {"spacing: 1 mm\nnodes:\n- 1\n- 0\n- 1", "s.yaml:4: nodes.1 is 0; it must be from 1 to"},
        {"spacing: 1 mm\niso: maybe", "iso is maybe; it must be true or false"},
        {"spacing: 1 mm\nwalls: face", "it must be faces or nodes; did you mean faces?"},
        {"spacing: 1 mm\nset: [1]", "set is a list of 1; it must be a map"},
        {"spacing: 1 mm\nstimuli: {a: 1}", "stimuli is a map; it must be a list: begin each"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        myo_error error = {""};
        document *doc;
        sample found;
        assert_int_equal(read_sample(cases[i][0], &doc, &found, &error), MYO_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
        document_free(doc);
    }
}

static void the_manual_gives_each_keys_form_range_and_default(void **state)
{
    (void)state;
    text out = {0};
    keys_describe(sample_table, "tissue.", &out);
    assert_contains(
        text_string(&out),
        "| `tissue.spacing` | a number with a unit like mm, positive | required | \\|dx\\| |\n");
    assert_contains(text_string(&out), "| `tissue.nodes` | a list of 3 whole numbers, from 1 to "
                                       "1000 | `[1, 1, 1]` | size |\n");
    text_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reaches_its_field),
        cmocka_unit_test(defaults_join_the_document_and_optional_keys_leave_their_fields),
        cmocka_unit_test(a_refusal_says_where_what_and_what_would_work),
        cmocka_unit_test(the_manual_gives_each_keys_form_range_and_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
