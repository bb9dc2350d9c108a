/* A run that is saved and resumed is the unbroken run. */
#include <dirent.h>
#include <jansson.h>

#include "base/number.h"
#include "support/scratch.h"

static int pick(uint64_t *seed, int low, int high)
{
    return low + (int)(test_bits(seed) % (uint64_t)(high - low + 1));
}

#define ONE_OF(seed, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[pick(seed, 0, COUNT_OF(((const char *[]){__VA_ARGS__})) - 1)]

typedef enum { FORM_CABLE, FORM_SHEET, FORM_SLAB, FORM_ANATOMY, FORM_CELL } study_form;

static void write_stimuli(uint64_t *seed, const char *place, const char *probe, text *out)
{
    text_printf(out, "stimuli:\n- {%sstart: 0.%d ms, duration: 1.5 ms, period: 5 ms}\n", place,
                pick(seed, 0, 9));
    text_printf(out, "- {%svoltage: -20 mV, start: 2 ms, period: 0.%d ms, count: 9}\n", place,
                pick(seed, 1, 9));
    if (pick(seed, 0, 1))
        text_printf(out, "- {%sstrength: 9 A/F, trigger: {probe: %s, %s, delay: 0.%d ms}}\n", place,
                    probe, ONE_OF(seed, "rises_above: -30 mV", "falls_below: -10 mV"),
                    pick(seed, 0, 9));
}

static void write_tissue(uint64_t *seed, study_form form, bool has_dyads, text *out)
{
    const int length = pick(seed, 9, 19);
    if (form == FORM_ANATOMY)
        text_add(out, "tissue: {anatomy: {ventricles: rabbit}, spacing: 1.5 mm}\n"
                      "probes: {a: {at: apex}, b: {at: base}}\n");
    else
        text_printf(out,
                    "tissue: {nodes: [%d, %d, %d], spacing: 0.5 mm}\n"
                    "probes: {a: {node: [0, 0, 0]%s}, b: {node: [4, 0, 0]}}\n",
                    length,
                    form == FORM_CABLE ? 1
                    : has_dyads        ? 2
                                       : 17,
                    form == FORM_SLAB ? 2 : 1, has_dyads ? ", dyads_every: 1.3 ms" : "");
    text_printf(out, "record: {every: 0.%d ms, fields_every: 1.7 ms, movie_every: 0.3 ms%s}\n",
                pick(seed, 1, 4),
                form == FORM_SHEET || form == FORM_SLAB ? ", tips_every: 0.4 ms" : "");
    text_printf(out, "diffusion_substeps: %d\n", pick(seed, 1, 3));
    if (pick(seed, 0, 1))
        text_add(out, "ecg: {every: 0.2 ms, electrodes: {far: [60 mm, 0 mm, 0 mm]}}\n");
    write_stimuli(seed,
                  form == FORM_ANATOMY ? "sphere: {centre: apex, radius: 5 mm}, "
                                       : "nodes: {x: [0, 3]}, ",
                  "a", out);
    if (pick(seed, 0, 2) == 0)
        return;
    text_add(out, "regions:\n- {nodes: {x: [1, 2]}, cell: {scale: {INa: 0.9}}}\n");
    if (form != FORM_ANATOMY)
        text_printf(
            out, "- {nodes: {x: [4, 5], y: 0}, cell: {model: dyad, dyads: [3, 1, 2]}, dt: %s ms}\n",
            ONE_OF(seed, "0.05", "0.125", "0.2", "0.02"));
    if (form != FORM_CABLE && pick(seed, 0, 1))
        text_add(out, "- {nodes: {x: [6, 8]}, fibrosis: {fraction: 0.3}}\n");
}

static void write_study(uint64_t *seed, study_form form, text *out)
{
    const bool is_cell = form == FORM_CELL,
               has_dyads = form != FORM_ANATOMY && pick(seed, 0, 2) == 0;
    text_printf(out, "kind: %s\nduration: 8 ms\nseed: %d\nprecision: %s\n",
                is_cell ? "cell" : "tissue", pick(seed, 0, 99), ONE_OF(seed, "mixed", "double"));
    if (has_dyads)
        text_printf(out, "cell: {model: dyad, start: standard, dyads: [%d, %d, 2]%s}\n",
                    pick(seed, 1, 5), pick(seed, 1, 3),
                    ONE_OF(seed, "", ", maps: [{fraction: 0.4, ryrs: 30}]"));
    else
        text_printf(
            out, "cell: {model: %s%s}\n%s\n", ONE_OF(seed, "luo-rudy-1991", "ten-tusscher-2006"),
            is_cell || pick(seed, 0, 2) ? "" : ", scale: {IK1: {gradient: x, from: 1, to: 2}}",
            ONE_OF(seed, "adaptive: true", "dt: 0.05 ms"));
    if (pick(seed, 0, 4) == 0)
        text_add(out, "prepace: {period: 3 ms, beats: 1}\n");
    if (!is_cell) {
        write_tissue(seed, form, has_dyads, out);
        return;
    }
    text_printf(out, "record: {every: 0.3 ms%s}\n", has_dyads ? ", dyads_every: 1.1 ms" : "");
    write_stimuli(seed, "", "cell", out);
}

static myo_run *open_on(myo_study *study, int threads, const char *duration)
{
    myo_error error;
    myo_run *run;
    assert_ok(myo_study_use_threads(study, threads, &error));
    assert_ok(myo_study_set(study, "duration", duration, &error));
    assert_ok(myo_run_open_study(study, &run, &error));
    myo_study_close(study);
    return run;
}

static myo_run *begin(const char *yaml, const char *duration, const char *folder)
{
    myo_error error;
    myo_study *study;
    assert_ok(myo_study_parse(yaml, "study.yaml", &study, &error));
    myo_run *run = open_on(study, 1, duration);
    assert_ok(myo_run_start(run, folder, &error));
    return run;
}

static myo_run *resume(const char *folder, int threads)
{
    myo_error error;
    myo_study *study;
    assert_ok(myo_study_load_checkpoint(folder, &study, &error));
    myo_run *run = open_on(study, threads, "8 ms");
    assert_ok(myo_run_resume(run, &error));
    return run;
}

static void complete(myo_run *run)
{
    myo_error error;
    assert_ok(myo_run_advance(run, INFINITY, &error));
    assert_ok(myo_run_finish(run, &error));
    myo_run_close(run);
}

static char *timeless_summary(const char *path)
{
    json_t *summary = json_load_file(path, 0, NULL), *value;
    const char *key;
    void *next;
    assert_non_null(json_object_get(summary, "state_hash"));
    json_object_foreach_safe(summary, next, key, value)
    {
        if (strstr(key, "second") || strstr(key, "threads") || strstr(key, "memory") ||
            strcmp(key, "warnings") == 0)
            json_object_del(summary, key);
    }
    char *written = json_dumps(summary, JSON_INDENT(1));
    json_decref(summary);
    return written;
}

static void assert_same_file(scratch *place, const char *expected, const char *found)
{
    assert_non_null(scratch_read(place, expected));
    text first = place->content;
    place->content = (text){0};
    if (!scratch_read(place, found) || first.length != place->content.length ||
        memcmp(first.bytes, place->content.bytes, first.length) != 0)
        fail_msg("%s differs from %s", found, expected);
    text_free(&first);
}

/* Returns how many files it compared. The report, and one of its figures, have wall times. */
static int assert_same_results(scratch *place, const char *expected, const char *found)
{
    struct dirent **entries;
    const int count = scandir(scratch_path(place, expected).text, &entries, NULL, alphasort);
    int compared = 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        file_path one, other;
        assert_int_equal(file_path_printf(&one, NULL, "%s/%s", expected, name), MYO_OK);
        assert_int_equal(file_path_printf(&other, NULL, "%s/%s", found, name), MYO_OK);
        if (strcmp(name, "summary.json") == 0) {
            char *wanted = timeless_summary(scratch_path(place, one.text).text),
                 *got = timeless_summary(scratch_path(place, other.text).text);
            assert_string_equal(got, wanted);
            free(wanted);
            free(got);
        } else if (!strchr(name, '.')) {
            compared += assert_same_results(place, one.text, other.text);
        } else if (*name != '.' && !strstr("report.html time.svg checkpoint.h5", name)) {
            assert_same_file(place, one.text, other.text);
            compared++;
        }
        free(entries[i]);
    }
    free(count >= 0 ? entries : NULL);
    return compared;
}

/* It goes on beyond its checkpoint and is dropped, or else it ends there and is made longer. */
static void break_off(uint64_t *seed, const char *yaml, const char *folder)
{
    myo_error error;
    char duration[16];
    portable_snprintf(duration, sizeof duration, "%d.%d ms", pick(seed, 1, 7), pick(seed, 0, 9));
    if (pick(seed, 0, 3) == 0) {
        complete(begin(yaml, duration, folder));
        return;
    }
    myo_run *run = begin(yaml, "8 ms", folder);
    assert_ok(myo_run_advance(run, fmax(test_uniform(seed, -0.3, 5), 0), &error));
    assert_ok(myo_run_checkpoint(run, &error));
    assert_ok(myo_run_advance(run, test_uniform(seed, 0, 3), &error));
    myo_run_close(run);
}

static void a_resumed_run_is_the_unbroken_one(void **state)
{
    scratch *place = *state;
    /* The pictures of an anatomy take longer than all the rest. */
    static const study_form forms[] = {FORM_CELL,  FORM_CABLE, FORM_SHEET, FORM_SLAB,
                                       FORM_CELL,  FORM_CABLE, FORM_SHEET, FORM_CELL,
                                       FORM_CABLE, FORM_SLAB,  FORM_SHEET, FORM_ANATOMY};
    const char *asked = getenv("MYOSCALE_TEST_TRIALS");
    const long trials = asked ? strtol(asked, NULL, 10) : COUNT_OF(forms);
    for (int trial = 0; trial < trials; trial++) {
        uint64_t seed = hash_mix((uint64_t)trial + 1);
        text yaml = {0};
        write_study(&seed, forms[trial % COUNT_OF(forms)], &yaml);
        char whole[32], broken[32], moved[32];
        portable_snprintf(whole, sizeof whole, "whole-%d", trial);
        portable_snprintf(broken, sizeof broken, "broken-%d", trial);
        portable_snprintf(moved, sizeof moved, "moved-%d", trial);
        complete(begin(yaml.bytes, "8 ms", scratch_path(place, whole).text));
        break_off(&seed, yaml.bytes, scratch_path(place, broken).text);
        assert_int_equal(rename(scratch_path(place, broken).text, scratch_path(place, moved).text),
                         0);

        myo_error error;
        myo_run *run = resume(scratch_path(place, moved).text, pick(&seed, 1, 3));
        assert_ok(myo_run_advance(run, test_uniform(&seed, 0, 0.5), &error));
        assert_ok(myo_run_checkpoint(run, &error));
        myo_run_close(run);
        complete(resume(scratch_path(place, moved).text, 2));
        assert_true(assert_same_results(place, whole, moved) >= 3);
        assert_int_equal(assert_same_results(place, moved, whole),
                         assert_same_results(place, whole, moved));
        text_free(&yaml);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_resumed_run_is_the_unbroken_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
