/* A whole beat of one full cell. */
#include <jansson.h>
#include <math.h>

#include "contest.h"

static const char beat[] = "{kind: cell, duration: 500 ms, stimuli: [{start: 50 ms}]}";

enum { TUNED, PLAIN, DOUBLE, AVX2, EAGER, OTHER_THREADS, ENTRIES };

static double number_in(const json_t *map, const char *key)
{
    const json_t *value = json_object_get(map, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The figures and their tolerances are those of docs/validation.md. */
static myo_status check_beat(const contestant *entry, myo_error *error)
{
    char *json;
    TRY(myo_run_summary(entry->run, &json, error));
    json_t *summary = json_loads(json, 0, NULL);
    myo_free(json);
    const json_t *probe = json_object_get(json_object_get(summary, "probes"), "cell");
    const json_t *first = json_array_get(json_object_get(probe, "beats"), 0);
    const double APD90_ms = number_in(first, "t_up_ms") + number_in(first, "APD90_ms");
    const double peak_uM = number_in(first, "Cai_peak_uM");
    json_decref(summary);
    TRY(contest_check_near("APD90", APD90_ms, 291.443, 0.87, error));
    return contest_check_near("the calcium peak", peak_uM, 0.989741, 0.003, error);
}

static myo_status judge(const contestant *entries, myo_error *error)
{
    for (int i = 0; i < ENTRIES; i++) {
        if (entries[i].study)
            TRY(check_beat(&entries[i], error));
        if (i >= AVX2)
            TRY(contest_check_same(&entries[TUNED], &entries[i], error));
    }
    return MYO_OK;
}

static void add_rows(const contestant *entries, bench_results *out)
{
    const char *name = bench_dyad.name, *whole = "a beat of a full cell",
               *scalar = "scalar double, one thread";
    const bool alone = entries[TUNED].machine.threads == 1;
    const contestant *one = &entries[alone ? TUNED : OTHER_THREADS],
                     *many = &entries[alone ? OTHER_THREADS : TUNED];
    contest_add_row(name, whole, &entries[TUNED], scalar, &entries[PLAIN], out);
    contest_add_row(name, whole, &entries[AVX2], scalar, &entries[PLAIN], out);
    contest_add_row(name, whole, &entries[DOUBLE], scalar, &entries[PLAIN], out);
    contest_add_row(name, "vectors alone: all ten draws made for every dyad", &entries[EAGER],
                    scalar, &entries[PLAIN], out);
    contest_add_row(name, "lazy random numbers and early exits", one, "vectors alone",
                    &entries[EAGER], out);
    contest_add_row(name, "threads over one cell's dyads", many, "one thread", one, out);
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const lane_isa isa = isa_best();
    const int first_threads = threads > 0 ? threads : 1;
    const int other_threads = threads > 1    ? 1
                              : threads == 0 ? myo_default_threads()
                                             : first_threads;
    contestant entries[ENTRIES] = {
        [TUNED] = {beat, {first_threads, isa}, .whole_runs_per_round = 1},
        [PLAIN] = {beat, {1, isa, VARIANT_PLAIN}},
        [DOUBLE] = {beat, {1, isa}, "double"},
        [AVX2] = {isa == ISA_AVX512 ? beat : NULL, {1, ISA_AVX2}, .whole_runs_per_round = 1},
        [EAGER] = {beat, {1, isa, VARIANT_EAGER}},
        [OTHER_THREADS] = {other_threads != first_threads ? beat : NULL,
                           {other_threads, isa},
                           .whole_runs_per_round = 1},
    };
    /* Without vectors, one beat of each is all that fits in a minute. */
    const contest all = {entries, ENTRIES, .rounds = isa == ISA_GENERIC ? 1 : 8, .window_ms = 500};
    myo_status status = contest_hold(&all, error);
    if (status == MYO_OK)
        status = judge(entries, error);
    if (status == MYO_OK)
        add_rows(entries, out);
    contest_close(&all);
    return status;
}

const benchmark bench_dyad = {"dyad", measure};
