/* What a study of a cell or of tissue may say, and what it is told when it says something else. */
#include "support/toy_cell.h"

#include "study/reference.h"

#define CELL "kind: cell\nduration: 10 ms\n"
#define TISSUE "kind: tissue\nduration: 10 ms\n"
#define SHEET TISSUE "tissue: {nodes: [8, 4]}\n"

static const char *const refusals[][2] = {
    {"duration: 1 ms\n", "lacks the key kind, which must be cell, tissue, sparks, markov or fdtd"},
    {"duration: 1 ms\nkinds: cell\n", ":2: kinds is an unknown key; did you mean kind?"},
    {"kind: organ\n", ":1: kind is organ, which this version does not have"},
    {"kind: cell\nduration: 0.01 ms\n", ":2: duration is 0.01 ms, shorter than a step"},
    {"kind: cell\nduration: 1e300 ms\n", "the limit is 1e+12 steps"},
    {CELL "checkpoint: {every: 0 ms}\n", ":3: checkpoint.every is 0 ms"},
    {CELL "checkpoint: 5 ms\n", ":3: checkpoint must be true, false or a map"},
    {CELL "cell: {model: tyo}\n", "the nearest is toy"},
    {CELL "cell: {model: a.cellml}\n", "names the file a.cellml, which cannot be read"},
    {CELL "tissue: {nodes: 3}\n", ":3: tissue has no meaning for kind: cell"},
    {CELL "probes: {}\n", ":3: probes has no meaning for kind: cell"},
    {CELL "stimuli: [{nodes: {}}]\n", "stimuli.0.nodes has no meaning for kind: cell"},
    {CELL "record: {fields_every: 1 ms}\n", "record.fields_every has no meaning"},
    {CELL "record: {dyads_every: 1 ms}\n", "needs a cell model that has dyads"},
    {CELL "stimuli: [{duration: 0.04 ms}]\n", "duration is 0.04 ms, shorter than a step"},
    {CELL "stimuli: [{count: 2}]\n", "needs a period"},
    {CELL "stimuli: [{period: 0.4 ms}]\n", "shorter than the pulse's duration"},
    {CELL "stimuli: [{start: 1e30 ms}]\n", "the limit is 1e+12 steps"},
    {CELL "stimuli: [7]\n", "stimuli.0 is 7; it must be a map"},
    {TISSUE, "lacks the key tissue"},
    {TISSUE "tissue: {nodes: []}\n", "must be a list of 1 to 3"},
    {TISSUE "tissue: {nodes: [1, 2, 3, 4]}\n", "must be a list of 1 to 3"},
    {TISSUE "tissue: {nodes: [4, 0]}\n", "tissue.nodes.1 is 0"},
    {TISSUE "tissue: {nodes: [1000000000, 1000000000, 1000000000]}\n", "the limit is 1e+12 nodes"},
    {TISSUE "tissue: {nodes: 4, fibres: [1, 0, 0]}\n", "tissue.fibres would have no effect"},
    {TISSUE "tissue: {nodes: 4, fibres: [0, 0, 0], diffusion: {along: 0 m^2/s, across: 0 m^2/s}}\n",
     "tissue.fibres has no direction"},
    {SHEET "dt: 0.32 ms\n", ":4: dt is 0.32 ms, beyond the stability limit"},
    {SHEET "dt: 0.32 ms\n", "at most 0.312 ms"},
    {TISSUE "tissue: {nodes: 4, spacing: 0.1 mm}\n", "by default, beyond the stability limit"},
    {SHEET "dt: 1 ms\n", "diffusion_substeps: 4,"},
    {SHEET "dt: 1 ms\ndiffusion_substeps: 3\n", "at most 0.937 ms, diffusion_substeps: 4,"},
    {SHEET "diffusion_substeps: 0\n", ":4: diffusion_substeps is 0"},
    {CELL "diffusion_substeps: 2\n", "has no meaning for kind: cell"},
    {CELL "adaptive: true\n", ":3: adaptive cannot be used with the model toy"},
    {CELL "adaptive: 0.01 ms\n", "must be true, false or a map"},
    {CELL "stimuli: [{start: 1 ms, trigger: {}}]\n", "start cannot stand beside trigger"},
    {CELL "stimuli: [{trigger: {probe: cell}}]\n", "needs exactly one of"},
    {CELL "stimuli: [{trigger: {probe: cell, rises_above: 0 V, falls_below: 0 V}}]\n",
     "exactly one"},
    {SHEET "stimuli: [{trigger: {probe: center, rises_above: 0 mV}}]\n", "did you mean centre"},
    {SHEET "probes: {}\nstimuli: [{trigger: {probe: a, rises_above: 0 mV}}]\n", "does not have"},
    {CELL "stimuli: [{voltage: 0 mV, strength: 1 A/F}]\n", "cannot stand beside voltage"},
    {CELL "stimuli: [{voltage: 0 mV, duration: 1 ms}]\n", "not held"},
    {CELL "record: {movie_every: 1 ms}\n", "has no meaning for kind: cell"},
    {SHEET "record: {tips_every: on}\n", "must be a time, such as 2 ms, or off"},
    {TISSUE "tissue: {nodes: 9}\nrecord: {tips_every: 1 ms}\n", "needs a sheet or a slab"},
    {SHEET "stimuli: [{nodes: {y: [0, 4]}}]\n", ":4: stimuli.0.nodes.y has y = 4, outside"},
    {SHEET "stimuli: [{nodes: {z: -1}}]\n", "z = -1, outside"},
    {SHEET "stimuli: [{nodes: {x: [2, 1]}}]\n", "covers no node"},
    {SHEET "stimuli: [{box: {x: [0 mm, 0.2 mm]}}]\n", "covers no node"},
    {SHEET "stimuli: [{box: {x: [0 mm, 4.1 mm]}}]\n", "runs from 0 to 4 mm"},
    {SHEET "stimuli: [{sphere: {centre: [1 mm, 1 mm], radius: 0.3 mm}}]\n", "covers no node"},
    {SHEET "stimuli: [{sphere: {centre: [1 mm, 3 mm], radius: 9 mm}}]\n", "y = 3 mm, outside"},
    {SHEET "stimuli: [{nodes: {}, box: {}}]\n", "more than one place"},
    {SHEET "probes: {a: {node: [8, 0]}}\n", ":4: probes.a.node has x = 8, outside"},
    {SHEET "probes: {a: {node: [3]}}\n", "must be a list of 2 or 3"},
    {SHEET "probes: {a/b: {node: [0, 0]}}\n", "cannot name a file"},
    {SHEET "probes: {far: {node: [0, 0]}, Far: {node: [1, 0]}}\n", "only in case"},
    {SHEET "record: {dyads_every: 1 ms}\n", "write probes.NAME.dyads_every"},
    {"kind: tissue\nduration: 100 s\ntissue: {nodes: 2}\nrecord: {fields_every: 0.1 ms}\n",
     "makes 1,000,001 frames"},
};

static void a_bad_study_is_refused_with_its_place_and_the_cause(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        myo_study *study = toy_study(refusals[i][0]);
        myo_run *run;
        myo_error error = {"accepted"};
        const myo_status status = myo_run_open_study(study, &run, &error);
        assert_contains(error.message, refusals[i][1]);
        assert_contains(error.message, "toy.yaml:");
        assert_int_equal(status, MYO_BAD_INPUT);
        assert_null(run);
        myo_study_close(study);
    }
}

/* Asserts that it is the only warning, or that there is none if `part` is NULL. */
static void assert_warning(const char *yaml, const char *part)
{
    myo_run *run = toy_open(yaml);
    if (part)
        assert_contains(myo_run_warning(run, 0), part);
    assert_null(myo_run_warning(run, part != NULL));
    myo_run_close(run);
}

static void a_valid_study_that_may_surprise_gets_a_warning(void **state)
{
    (void)state;
    assert_warning(CELL, "nothing is stimulated");
    assert_warning(CELL "stimuli: [{start: 1.03 ms}]\n", "it becomes 1.05 ms");
    assert_warning(CELL "stimuli: [{start: 10 ms}]\n", "the run ends before");
    assert_warning(CELL "stimuli: [{strength: -80 A/F}]\n", "hyperpolarises");
    assert_warning(CELL "stimuli: []\nrecord: {every: 1 us}\n", "it becomes 0.05 ms");
}

static void a_default_or_a_converted_unit_gets_no_warning(void **state)
{
    (void)state;
    assert_warning("kind: cell\nduration: 0.003 s\ndt: 30 us\nstimuli: []\n", NULL);
    assert_warning(SHEET "dt: 0.3125 ms\nstimuli: []\ncheckpoint: false\n", NULL);
}

static void the_resolved_study_has_the_defaults_and_resolves_to_itself(void **state)
{
    (void)state;
    myo_run *first =
        toy_open(SHEET "stimuli: [{start: 1 ms, period: 3 ms},\n"
                       "  {voltage: 0 mV, trigger: {probe: centre, rises_above: 0 mV}}]\n");
    const char *resolved = myo_run_resolved_study(first);
    const char *const parts[] = {"dt: 0.05 ms", "checkpoint: true", "every: 1 ms",
                                 "[4, 2, 0]",   "walls: faces",     "tips_every: 2 ms"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        assert_contains(resolved, parts[i]);
    myo_run *second = toy_open(resolved);
    assert_string_equal(myo_run_resolved_study(second), resolved);
    myo_run_close(first);
    myo_run_close(second);
}

static void the_reference_has_the_keys_of_every_level(void **state)
{
    (void)state;
    text manual = {0};
    study_describe_keys("tissue", &manual);
    const char *const keys[] = {"`kind`", "`tissue.diffusion.along`", "`stimuli.N.sphere.radius`",
                                "`probes.NAME.node`", "`record.fields_every`"};
    for (int i = 0; i < COUNT_OF(keys); i++)
        assert_contains(text_string(&manual), keys[i]);
    text_free(&manual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_study_is_refused_with_its_place_and_the_cause),
        cmocka_unit_test(a_valid_study_that_may_surprise_gets_a_warning),
        cmocka_unit_test(a_default_or_a_converted_unit_gets_no_warning),
        cmocka_unit_test(the_resolved_study_has_the_defaults_and_resolves_to_itself),
        cmocka_unit_test(the_reference_has_the_keys_of_every_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
