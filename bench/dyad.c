/* A whole beat of one full cell. */
#include "contest.h"

static const char study[] = "{kind: cell, duration: 500 ms, stimuli: [{start: 50 ms}]}";

enum { TUNED, PLAIN, DOUBLE, AVX2, EAGER, OTHER_THREADS, ENTRIES };

/* The figures and tolerances are the independent program's, for a full cell from a quiet start:
 * `full_quiet_iso_on` in ../shared/reference/dyad-cell/biomarkers.json. It counts APD90 from the
 * stimulus. */
static myo_status check_beat(const contestant *entry, myo_error *error)
{
    double t_up_ms, APD90_ms, peak_uM;
    TRY(contestant_figure(entry, "probes.cell.beats.0.t_up_ms", &t_up_ms, error));
    TRY(contestant_figure(entry, "probes.cell.beats.0.APD90_ms", &APD90_ms, error));
    TRY(contestant_figure(entry, "probes.cell.beats.0.Cai_peak_uM", &peak_uM, error));
    TRY(contest_check_near("APD90", t_up_ms + APD90_ms, 291.443, 0.87, error));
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
    const int other_threads = contest_other_threads(threads);
    contestant entries[ENTRIES] = {
        [TUNED] = {study, {first_threads, isa}, .whole_runs_per_round = 1},
        [PLAIN] = {study, {1, isa, VARIANT_PLAIN}},
        [DOUBLE] = {study, {1, isa}, "double"},
        [AVX2] = {isa == ISA_AVX512 ? study : NULL, {1, ISA_AVX2}, .whole_runs_per_round = 1},
        [EAGER] = {study, {1, isa, VARIANT_EAGER}},
        [OTHER_THREADS] = {other_threads != first_threads ? study : NULL,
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
