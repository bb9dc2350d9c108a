#include "tissue/prepace.h"

#include <math.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "solver/solver.h"
#include "tissue/delegates.h"
#include "tissue/levels.h"

enum { MOST_BEATS = 10000, MOST_RESOLVED_DELEGATES = 8 };

/* The change of the APD from one beat to the next, beyond which a cell is not steady. That of a
 * resolved cell varies by chance. */
static const double unsteady_share = 0.02, unsteady_resolved_share = 0.1;

static const key_spec prepace_table[] = {
    {"period", KEY_NUMBER, offsetof(prepacing, period_ms), "ms", "1000 ms", KEY_BETWEEN,
     "From one pulse to the next. The run begins one period after the last.", 1, 60000},
    {"beats", KEY_INTEGER, offsetof(prepacing, beats), NULL, "20", KEY_BETWEEN,
     "The number of pulses.", 1, MOST_BEATS},
    {"duration", KEY_NUMBER, offsetof(prepacing, duration_ms), "ms", "0.5 ms", KEY_POSITIVE,
     "The length of each pulse; at least one step."},
    {"strength", KEY_NUMBER, offsetof(prepacing, strength_A_per_F), "A/F", "80 A/F",
     KEY_NOT_NEGATIVE, "With 0 A/F the cells are left to themselves for all the periods."},
};

myo_status prepacing_read(doc_node *key, prepacing *out, myo_error *error)
{
    *out = (prepacing){0};
    if (!key)
        return MYO_OK;
    if (doc_type_of(key) != DOC_MAP) {
        bool is_on;
        if (key_read_value(key, &(key_spec){.type = KEY_BOOLEAN}, &is_on, NULL) != MYO_OK || is_on)
            return DOC_FAIL(key, error,
                            "must be false or a map such as {period: 500 ms, beats: 50}");
        return MYO_OK;
    }
    out->key = key;
    TRY(keys_read(key, (key_table)KEY_TABLE(prepace_table), out, error));
    if (out->duration_ms >= out->period_ms)
        return DOC_FAIL(doc_find(key, "duration"), error,
                        "is %g ms; it must be shorter than the period of %g ms", out->duration_ms,
                        out->period_ms);
    return MYO_OK;
}

void prepacing_describe(text *out)
{
    solver_describe_keys("prepace", (key_table)KEY_TABLE(prepace_table), out);
}

typedef struct {
    double start_mV, peak_mV;
    int64_t active_steps; /* above the level of repolarisation */
} paced_cycle;

typedef struct {
    const prepacing *pacing;
    int64_t period, duration; /* in steps */
    activation_levels levels;
    delegates chosen;
    cells *lone;    /* the delegates */
    bool is_shared; /* the whole team advances each cell */
    double V_mV[MOST_DELEGATES], stimulus_A_per_F[MOST_DELEGATES];
    paced_cycle last[MOST_DELEGATES], before[MOST_DELEGATES];
    int64_t failed_beat[MOST_DELEGATES]; /* from 1; 0 if none */

    cells *batch;
    int64_t batch_count;
    double *batch_mV;
} prepace_job;

static void take_step(prepace_job *job, const team_member *self, team_range own, int64_t step)
{
    const cell_model *model = job->lone->model;
    const bool is_on = step % job->period < job->duration;
    if (!job->is_shared) {
        model->advance(job->lone, self, step, own.begin, own.end - own.begin, job->V_mV + own.begin,
                       is_on ? job->stimulus_A_per_F + own.begin : NULL);
        return;
    }
    model->advance_together(job->lone, self, step, 0, job->V_mV,
                            is_on ? job->stimulus_A_per_F[0] : 0);
    team_barrier(self);
}

/* `own` are the cells that this member keeps the books of. */
static void pace_cycle(prepace_job *job, const team_member *self, team_range own, int64_t beat)
{
    const bool is_measured = beat + 2 >= job->pacing->beats;
    for (int64_t i = own.begin; i < own.end; i++) {
        job->before[i] = job->last[i];
        job->last[i] = (paced_cycle){job->V_mV[i], job->V_mV[i]};
    }
    for (int64_t step = beat * job->period; step < (beat + 1) * job->period; step++) {
        take_step(job, self, own, step);
        for (int64_t i = own.begin; is_measured && i < own.end; i++) {
            job->last[i].peak_mV = fmax(job->last[i].peak_mV, job->V_mV[i]);
            job->last[i].active_steps += job->V_mV[i] > job->levels.repolarisation_mV;
        }
    }
}

static void pace_share(const team_member *self, void *context)
{
    prepace_job *job = context;
    const int64_t count = job->chosen.count, grain = job->lone->grain;
    const team_range groups = team_share(self, groups_of(count, grain));
    const team_range own = job->is_shared ? (team_range){0, self->rank == 0}
                                          : (team_range){lesser(groups.begin * grain, count),
                                                         lesser(groups.end * grain, count)};
    const team_range watched = job->is_shared ? (team_range){0, 1} : own;
    bool goes_on = watched.begin < watched.end;
    for (int64_t beat = 0; goes_on && beat < job->pacing->beats; beat++) {
        pace_cycle(job, self, own, beat);
        for (int64_t i = own.begin; i < own.end; i++)
            if (!isfinite(job->V_mV[i]))
                job->failed_beat[i] = beat + 1;
        if (job->is_shared)
            team_barrier(self);
        for (int64_t i = watched.begin; i < watched.end; i++)
            goes_on &= job->failed_beat[i] == 0;
    }
}

static myo_status check_finite(const prepace_job *job, double dt_ms, myo_error *error)
{
    int64_t beat = INT64_MAX;
    char name[160] = "the voltage";
    for (int i = 0; i < job->chosen.count; i++)
        if (job->failed_beat[i] > 0)
            beat = lesser(beat, job->failed_beat[i]);
    for (int i = 0; beat == INT64_MAX && i < job->chosen.count; i++)
        if (job->lone->model->find_fault(job->lone, i, name, sizeof name))
            beat = job->pacing->beats;
    if (beat == INT64_MAX)
        return MYO_OK;
    doc_write_error(job->pacing->key, error,
                    "made the cell diverge: %s is not finite after beat %lld; try a dt below %g ms "
                    "or a weaker pulse, and check the cell's parameters",
                    name, (long long)beat, dt_ms);
    return MYO_DIVERGED;
}

static void warn_of_odd_beats(const prepace_job *job, double dt_ms)
{
    const prepacing *pacing = job->pacing;
    const double share = job->lone->model->is_resolved ? unsteady_resolved_share : unsteady_share;
    const char *whom = job->chosen.count > 1 ? "some of the cells" : "the cell";
    int unfired = 0, unrecovered = 0, unsteady = -1;
    for (int i = 0; i < job->chosen.count; i++) {
        const paced_cycle *last = &job->last[i];
        const double change = fabs((double)(last->active_steps - job->before[i].active_steps));
        unfired += last->peak_mV < job->levels.activation_mV ||
                   last->start_mV > (job->levels.activation_mV + job->levels.repolarisation_mV) / 2;
        unrecovered += job->V_mV[i] > job->levels.repolarisation_mV;
        if (pacing->beats > 1 && change > 1 + share * (double)last->active_steps)
            unsteady = i;
    }
    if (unfired > 0)
        doc_warn(
            pacing->key,
            "did not fire %s with its last pulse; it may need more strength or a longer period",
            whom);
    else if (unrecovered > 0)
        doc_warn(pacing->key,
                 "leaves %s above %g mV at the end of the last period, so the run begins within a "
                 "beat",
                 whom, job->levels.repolarisation_mV);
    else if (unsteady >= 0)
        doc_warn(pacing->key,
                 "leaves %s unsteady: the last two beats took %.1f and %.1f ms. That is alternans, "
                 "or more beats are needed",
                 whom, (double)job->before[unsteady].active_steps * dt_ms,
                 (double)job->last[unsteady].active_steps * dt_ms);
}

static void hand_out_share(const team_member *self, void *context)
{
    const prepace_job *job = context;
    const team_range own = team_share(self, job->batch_count);
    for (int64_t cell = own.begin; cell < own.end; cell++) {
        const int from = delegate_of(&job->chosen, cell);
        job->batch_mV[cell] = job->V_mV[from];
        job->batch->model->copy_cell(job->batch, cell, job->lone, from,
                                     job->pacing->beats * job->period, job->V_mV[from]);
    }
}

static myo_status pace(prepace_job *job, const cells_request *request, myo_error *error)
{
    const cells *lone = job->lone;
    const int threads = request->machine.threads;
    TRY(lone->model->start(job->lone, job->V_mV, error));
    for (int i = 0; i < job->chosen.count; i++)
        job->stimulus_A_per_F[i] = job->pacing->strength_A_per_F;
    job->is_shared = job->chosen.count == 1 && lesser(threads, lone->sharing_threads) > 1;
    const int64_t parts =
        job->is_shared ? lone->sharing_threads : groups_of(job->chosen.count, lone->grain);
    team_run((int)lesser(threads, parts), pace_share, job);
    TRY(check_finite(job, request->dt_ms, error));
    if (!job->pacing->is_silent && job->pacing->strength_A_per_F > 0)
        warn_of_odd_beats(job, request->dt_ms);
    if (job->batch_count > 0)
        team_run((int)lesser(threads, job->batch_count), hand_out_share, job);
    return MYO_OK;
}

static myo_status prepacing_steps(const prepacing *pacing, double dt_ms, int64_t *period,
                                  int64_t *duration, myo_error *error)
{
    const timeline time = timeline_with_step(dt_ms);
    TRY(timeline_steps(&time, doc_find(pacing->key, "period"), pacing->period_ms, TIME_LENGTH,
                       period, error));
    return timeline_steps(&time, doc_find(pacing->key, "duration"), pacing->duration_ms,
                          TIME_LENGTH, duration, error);
}

myo_status prepace_cells(const prepacing *pacing, doc_node *cell, const cells_request *request,
                         cells *batch, double *V_mV, myo_error *error)
{
    if (!prepacing_is_on(pacing))
        return MYO_OK;
    const cell_model *model = request->model;
    if (!batch->model->copy_cell)
        return DOC_FAIL(pacing->key, error, "cannot be used with the model %.80s", model->name);
    prepace_job job = {pacing, .levels = levels_in_study(model, pacing->key), .batch = batch,
                       .batch_count = request->count, .batch_mV = V_mV};
    TRY(prepacing_steps(pacing, request->dt_ms, &job.period, &job.duration, error));
    TRY(delegates_choose(cell, request,
                         model->is_resolved ? MOST_RESOLVED_DELEGATES : MOST_DELEGATES, &job.chosen,
                         error));
    cells_request alone = *request;
    alone.count = job.chosen.count;
    alone.census = &job.chosen.census;
    alone.steps = pacing->beats * job.period;
    alone.first_stimulus_step = pacing->strength_A_per_F > 0 ? 0 : -1;
    alone.stream = hash_mix(request->stream + 1);
    TRY(model->configure(cell, &alone, &job.lone, error));
    const myo_status status = pace(&job, request, error);
    job.lone->model->close(job.lone);
    return status;
}
