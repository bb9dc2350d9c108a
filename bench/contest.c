#include "contest.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/number.h"
#include "dyad/dyad.h"
#include "study/study.h"
#include "tissue/crew.h"

static bool takes_part(const contestant *entry)
{
    return entry->study || entry->plain;
}

static myo_status open_study(contestant *entry, myo_study *study, myo_error *error)
{
    for (const study_setting *each = entry->settings; each && each->key; each++)
        TRY(myo_study_set(study, each->key, each->value, error));
    TRY(myo_study_set(study, "precision", entry->precision ? entry->precision : "mixed", error));
    TRY(myo_study_use_threads(study, entry->machine.threads, error));
    *study_machine(study) = entry->machine;
    if (entry->device)
        TRY(myo_study_use_device(study, entry->device, error));
    return myo_run_open_study(study, &entry->run, error);
}

myo_status contestant_start(contestant *entry, const myo_run *origin, myo_error *error)
{
    myo_run_close(entry->run);
    entry->run = NULL;
    myo_study *study;
    TRY(myo_study_parse(entry->study, "benchmark", &study, error));
    const myo_status status = open_study(entry, study, error);
    myo_study_close(study);
    TRY(status);
    TRY(myo_run_start(entry->run, NULL, error));

    const tissue_state *to = tissue_of(entry->run);
    if (origin)
        TRY(crew_recall(to->crew, error));
    for (int64_t cell = 0; origin && cell < to->map.count; cell++) {
        const tissue_state *from = tissue_of(origin);
        dyad_model.copy_cell(to->plan.kinds[0].cells, cell, from->plan.kinds[0].cells, 0,
                             from->head.step, from->V_mV[0]);
        to->V_mV[cell] = from->V_mV[0];
    }
    return myo_run_advance(entry->run, entry->lead_ms, error);
}

myo_status contestant_advance(contestant *entry, double duration_ms, myo_error *error)
{
    const tissue_state *state = tissue_of(entry->run);
    const int64_t first_step = state->head.step;
    const double began = clock_seconds();
    TRY(myo_run_advance(entry->run, duration_ms, error));
    entry->seconds += clock_seconds() - began;
    const int64_t steps = state->head.step - first_step;
    entry->simulated_ms += timeline_ms(&state->plan.time, steps);
    entry->work += (double)steps * (double)state->map.count *
                   (double)greater(cells_dyads(state->plan.kinds[0].cells), 1);
    return MYO_OK;
}

static myo_status take_turn(const contest *all, contestant *entry, myo_error *error)
{
    const double window_ms = entry->window_ms > 0 ? entry->window_ms : all->window_ms;
    if (entry->plain) {
        const double began = clock_seconds();
        entry->work += plain_tissue_advance(entry->plain, window_ms / all->rounds);
        entry->seconds += clock_seconds() - began;
        return MYO_OK;
    }
    for (int run = 0; run < entry->whole_runs_per_round; run++) {
        TRY(contestant_start(entry, all->origin, error));
        TRY(contestant_advance(entry, window_ms, error));
    }
    if (entry->whole_runs_per_round > 0)
        return MYO_OK;
    if (!entry->run)
        TRY(contestant_start(entry, all->origin, error));
    return contestant_advance(entry, window_ms / all->rounds, error);
}

myo_status contest_hold(const contest *all, myo_error *error)
{
    for (int round = 0; round < all->rounds; round++)
        for (int i = 0; i < all->count; i++)
            if (takes_part(&all->entries[i]))
                TRY(take_turn(all, &all->entries[i], error));
    return MYO_OK;
}

void contest_close(const contest *all)
{
    for (int i = 0; i < all->count; i++)
        myo_run_close(all->entries[i].run);
}

/* By the cell model's sections if it has any, and else by the stages of a step. */
static void share_out_time(const tissue_state *state, bench_row *row)
{
    static const char *const phases[PHASE_COUNT] = {"reaction", "diffusion", "measurement",
                                                    "exchange"};
    const cells *batch = state->plan.kinds[0].cells;
    if (batch->section_count > 0) {
        row->section_count = batch->section_count;
        batch->model->section_shares(batch, row->shares);
        for (int i = 0; i < batch->section_count; i++)
            row->sections[i] = batch->sections[i];
        return;
    }
    double seconds = 0;
    for (int i = 0; i < PHASE_COUNT; i++)
        seconds += state->phase_seconds[i];
    row->section_count = run_ranks(state) ? PHASE_COUNT : PHASE_EXCHANGE;
    for (int i = 0; i < row->section_count; i++) {
        row->sections[i] = phases[i];
        row->shares[i] = state->phase_seconds[i] / seconds;
    }
}

void contest_add_row(const char *name, const char *workload, const contestant *measured,
                     const char *baseline_name, const contestant *baseline, bench_results *out)
{
    if (!takes_part(measured) || !takes_part(baseline) || out->count == BENCH_MAX_ROWS)
        return;
    const tissue_state *state = tissue_of(measured->run);
    bench_row *row = &out->rows[out->count++];
    *row = (bench_row){.name = name,
                       .unit = cells_dyads(state->plan.kinds[0].cells) > 0 ? "dyad-steps/s"
                                                                           : "node-steps/s",
                       .threads = state->head.threads,
                       .rate = measured->work / measured->seconds,
                       .baseline_rate = baseline->work / baseline->seconds,
                       .in_millions = true};
    portable_snprintf(row->workload, sizeof row->workload, "%s (%s, %s)", workload,
                      isa_name(measured->machine.isa), state->head.precision);
    portable_snprintf(row->baseline, sizeof row->baseline, "%s", baseline_name);
    share_out_time(state, row);
}

void contest_add_time_row(const char *name, const char *workload, const contestant *measured,
                          const char *baseline_name, const contestant *baseline, bench_results *out)
{
    bench_row *row = &out->rows[out->count];
    contest_add_row(name, workload, measured, baseline_name, baseline, out);
    if (row == &out->rows[out->count])
        return;
    row->unit = "simulated ms/s";
    row->rate = measured->simulated_ms / measured->seconds;
    row->baseline_rate = baseline->simulated_ms / baseline->seconds;
    row->in_millions = false;
}

myo_status contestant_figure(const contestant *entry, const char *path, double *out,
                             myo_error *error)
{
    char *json;
    TRY(myo_run_summary(entry->run, &json, error));
    json_t *summary = json_loads(json, 0, NULL);
    myo_free(json);
    const json_t *value = summary;
    while (*path) {
        const size_t length = strcspn(path, ".");
        char key[80];
        portable_snprintf(key, sizeof key, "%.*s", (int)length, path);
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
        path += length + (path[length] == '.');
    }
    *out = json_is_number(value) ? json_number_value(value) : NAN;
    json_decref(summary);
    return MYO_OK;
}

myo_status contest_check_same(const contestant *a, const contestant *b, myo_error *error)
{
    if (a->study && b->study &&
        a->run->kind->hash(a->run->solver) != b->run->kind->hash(b->run->solver))
        return FAIL(
            error, MYO_DIVERGED,
            "the benchmark's answer is wrong: two runs that must agree to the last bit do not");
    return MYO_OK;
}

myo_status contest_check_near(const char *what, double found, double expected, double tolerance,
                              myo_error *error)
{
    if (!(fabs(found - expected) <= tolerance))
        return FAIL(error, MYO_DIVERGED,
                    "the benchmark's answer is wrong: %s is %g, not %g within %g", what, found,
                    expected, tolerance);
    return MYO_OK;
}

myo_status contest_check_voltages(const contestant *entry, const myo_run *single,
                                  double tolerance_mV, myo_error *error)
{
    const tissue_state *all = tissue_of(entry->run);
    for (int64_t node = 0; node < all->map.count; node++)
        TRY(contest_check_near("a voltage", all->V_mV[node], tissue_of(single)->V_mV[0],
                               tolerance_mV, error));
    return MYO_OK;
}
