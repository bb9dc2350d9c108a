#include "contest.h"

#include <math.h>

#include "base/clock.h"
#include "base/number.h"
#include "dyad/dyad.h"
#include "study/run.h"
#include "study/study.h"
#include "tissue/state.h"

static tissue_state *tissue_of(const myo_run *run)
{
    return (tissue_state *)run->solver;
}

static myo_status open_study(const contestant *entry, myo_study *study, myo_run **out,
                             myo_error *error)
{
    TRY(myo_study_set(study, "precision", entry->precision ? entry->precision : "mixed", error));
    TRY(myo_study_use_threads(study, entry->machine.threads, error));
    *study_machine(study) = entry->machine;
    return myo_run_open_study(study, out, error);
}

myo_status contestant_start(contestant *entry, const myo_run *origin, myo_error *error)
{
    myo_run_close(entry->run);
    entry->run = NULL;
    myo_study *study;
    TRY(myo_study_parse(entry->study, "benchmark", &study, error));
    const myo_status status = open_study(entry, study, &entry->run, error);
    myo_study_close(study);
    TRY(status);
    TRY(myo_run_start(entry->run, NULL, error));

    const tissue_state *to = tissue_of(entry->run);
    for (int64_t cell = 0; origin && cell < to->map.count; cell++) {
        const tissue_state *from = tissue_of(origin);
        dyad_copy_cell(to->plan.cells, cell, from->plan.cells, 0, from->head.step);
        to->V_mV[cell] = from->V_mV[0];
    }
    return MYO_OK;
}

static myo_status advance_timed(contestant *entry, double duration_ms, myo_error *error)
{
    const tissue_state *state = tissue_of(entry->run);
    const int64_t first_step = state->head.step;
    const double began = clock_seconds();
    TRY(myo_run_advance(entry->run, duration_ms, error));
    entry->seconds += clock_seconds() - began;
    entry->dyad_steps += (double)(state->head.step - first_step) * (double)state->map.count *
                         (double)plan_dyads_per_cell(&state->plan);
    return MYO_OK;
}

static myo_status take_turn(const contest *all, contestant *entry, myo_error *error)
{
    for (int run = 0; run < entry->whole_runs_per_round; run++) {
        TRY(contestant_start(entry, all->origin, error));
        TRY(advance_timed(entry, all->window_ms, error));
    }
    if (entry->whole_runs_per_round > 0)
        return MYO_OK;
    if (!entry->run)
        TRY(contestant_start(entry, all->origin, error));
    return advance_timed(entry, all->window_ms / all->rounds, error);
}

myo_status contest_hold(const contest *all, myo_error *error)
{
    for (int round = 0; round < all->rounds; round++)
        for (int i = 0; i < all->count; i++)
            if (all->entries[i].study)
                TRY(take_turn(all, &all->entries[i], error));
    return MYO_OK;
}

void contest_close(const contest *all)
{
    for (int i = 0; i < all->count; i++)
        myo_run_close(all->entries[i].run);
}

void contest_add_row(const char *name, const char *workload, const contestant *measured,
                     const char *baseline_name, const contestant *baseline, bench_results *out)
{
    if (!measured->study || !baseline->study || out->count == BENCH_MAX_ROWS)
        return;
    const cells *batch = tissue_of(measured->run)->plan.cells;
    bench_row *row = &out->rows[out->count++];
    *row = (bench_row){.name = name,
                       .unit = "dyad-steps/s",
                       .threads = measured->run->solver->threads,
                       .rate = measured->dyad_steps / measured->seconds,
                       .baseline_rate = baseline->dyad_steps / baseline->seconds,
                       .section_count = batch->section_count};
    portable_snprintf(row->workload, sizeof row->workload, "%s (%s, %s)", workload,
                      isa_name(measured->machine.isa), measured->run->solver->precision);
    portable_snprintf(row->baseline, sizeof row->baseline, "%s", baseline_name);
    batch->model->section_shares(batch, row->shares);
    for (int i = 0; i < batch->section_count; i++)
        row->sections[i] = batch->sections[i];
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
