#include "wave.h"

#include "base/bounds.h"
#include "base/number.h"

/* Mixed precision is promised within 1 % of double. The plain version and the double run differ
 * only in rounding. */
static const double mixed_tolerance = 0.01, rounding_tolerance = 1e-6;

typedef struct {
    const grid *box;
    const double *times_ms;
    double until_ms;
} activation_times;

static activation_times times_of(const contestant *entry)
{
    const plain_tissue *plain = entry->plain;
    if (plain)
        return (activation_times){&plain->problem.grid, plain->activation_ms,
                                  (double)plain->step * plain->problem.dt_ms};
    const tissue_state *state = tissue_of(entry->run);
    return (activation_times){&state->plan.tissue.body.grid, state->map.activation_ms,
                              timeline_ms(&state->plan.time, state->head.step)};
}

myo_status wave_check_times(const char *what, const contestant *found, const contestant *expected,
                            double tolerance, myo_error *error)
{
    const activation_times a = times_of(found), b = times_of(expected);
    const double until_ms = fmin(a.until_ms, b.until_ms);
    grid common = *a.box;
    for (int axis = 0; axis < 3; axis++)
        common.size[axis] = lesser(a.box->size[axis], b.box->size[axis]);
    double latest_ms = 0;
    for (int64_t i = 0; i < grid_count(&common); i++) {
        /* fmin gives the end of the window for a node that still waits. */
        const grid_node node = grid_node_at(&common, i);
        const double found_ms = fmin(a.times_ms[grid_index(a.box, node)], until_ms);
        const double expected_ms = fmin(b.times_ms[grid_index(b.box, node)], until_ms);
        TRY(contest_check_near(what, found_ms, expected_ms, tolerance * expected_ms, error));
        if (found_ms < until_ms)
            latest_ms = fmax(latest_ms, found_ms);
    }
    /* Two runs with no wave would agree too. */
    return contest_check_near("the time of the last activation", latest_ms, until_ms,
                              0.1 * until_ms, error);
}

static myo_status judge(const contestant *entries, myo_error *error)
{
    const contestant *tuned = &entries[WAVE_TUNED], *in_double = &entries[WAVE_DOUBLE];
    TRY(wave_check_times("an activation time in double precision", in_double, &entries[WAVE_PLAIN],
                         rounding_tolerance, error));
    TRY(wave_check_times("an activation time", tuned, in_double, mixed_tolerance, error));
    TRY(wave_check_times("an activation time in the part", &entries[WAVE_PART], in_double,
                         mixed_tolerance, error));
    TRY(contest_check_same(&entries[WAVE_PART], &entries[WAVE_INTERPRETED], error));
    return contest_check_same(tuned, &entries[WAVE_OTHER_THREADS], error);
}

const contestant *wave_on_one_thread(const contestant *entries)
{
    return &entries[entries[WAVE_TUNED].machine.threads == 1 ? WAVE_TUNED : WAVE_OTHER_THREADS];
}

static void add_rows(const wave_benchmark *wave, bench_results *out)
{
    const contestant *entries = wave->entries, *part = &entries[WAVE_PART];
    const contestant *tuned = &entries[WAVE_TUNED], *one = wave_on_one_thread(entries);
    const contestant *many = one == tuned ? &entries[WAVE_OTHER_THREADS] : tuned;
    char scalar[120];
    portable_snprintf(scalar, sizeof scalar, "scalar double, one thread, on %s", wave->part);
    contest_add_row(wave->name, wave->whole, tuned, scalar, &entries[WAVE_PLAIN], out);
    contest_add_row(wave->name, wave->part, part, "double precision", &entries[WAVE_DOUBLE], out);
    contest_add_row(wave->name, wave->part, part, "the interpreter", &entries[WAVE_INTERPRETED],
                    out);
    contest_add_row(wave->name, wave->whole, many, "one thread", one, out);
}

static myo_status compare(const wave_benchmark *wave, const contest *all, bench_results *out,
                          myo_error *error)
{
    TRY(contest_hold(all, error));
    TRY(judge(wave->entries, error));
    add_rows(wave, out);
    return wave->conclude(wave->entries, out, error);
}

myo_status wave_measure(const wave_benchmark *wave, int threads, bench_results *out,
                        myo_error *error)
{
    const lane_isa isa = isa_best();
    const int first_threads = threads > 0 ? threads : 1,
              other_threads = contest_other_threads(threads);
    const int64_t *size = wave->plain.grid.size;
    char nodes[80];
    portable_snprintf(nodes, sizeof nodes, "[%d, %d, %d]", (int)size[0], (int)size[1],
                      (int)size[2]);
    const study_setting cut_out[] = {{"tissue.nodes", nodes}, {NULL}};
    const contestant part = {
        wave->study, {1, isa}, .settings = cut_out, .window_ms = wave->part_ms};
    plain_tissue plain;

    contestant *entries = wave->entries;
    entries[WAVE_TUNED] = (contestant){wave->study, {first_threads, isa}};
    entries[WAVE_OTHER_THREADS] =
        (contestant){other_threads != first_threads ? wave->study : NULL, {other_threads, isa}};
    entries[WAVE_PLAIN] = (contestant){.plain = &plain, .window_ms = wave->part_ms};
    entries[WAVE_PART] = entries[WAVE_DOUBLE] = entries[WAVE_INTERPRETED] = part;
    entries[WAVE_PART].whole_runs_per_round = 1;
    entries[WAVE_DOUBLE].precision = "double";
    entries[WAVE_INTERPRETED].machine.variant = VARIANT_PLAIN;

    const contest all = {entries, wave->count, WAVE_ROUNDS, wave->whole_ms};
    myo_status status = plain_tissue_open(&wave->plain, &plain, error);
    if (status == MYO_OK)
        status = compare(wave, &all, out, error);
    contest_close(&all);
    plain_tissue_close(&plain);
    return status;
}
