/* A round is some steps in which no RyR switches. After it, the ranks tell each other what passed
 * their RyRs and what those sense, and all gate them alike. */
#include <string.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "sparks/state.h"

void spark_list_open(spark_state *run)
{
    spark_fields *fields = &run->fields;
    run->open_count = run->first_own_open = fields->open_count = 0;
    for (int32_t i = 0; i < run->plan.box.ryr_count; i++) {
        if (!ryr_is_open(&run->ryrs[i]))
            continue;
        run->open[run->open_count++] = i;
        run->first_own_open += i < run->own_ryrs.begin;
        if (range_holds(run->own_ryrs, i))
            fields->open[fields->open_count++] = run->plan.mesh.ryr_places[i];
    }
    run->tally.most_open = greater(run->tally.most_open, run->open_count);
}

myo_status spark_note_switch(spark_state *run, int32_t ryr, myo_error *error)
{
    const bool opens = ryr_is_open(&run->ryrs[ryr]);
    run->tally.openings += opens;
    releases_note_switch(&run->releases, run->plan.box.ryrs[ryr].unit, opens, run->head.step);
    return spark_write_event(run, ryr, error);
}

static double *amounts_of(const spark_state *run, int32_t open)
{
    return run->news + run->plan.box.ryr_count + (int64_t)open * ROUND_STEPS;
}

static void sum_clefts(const spark_state *run, int64_t step)
{
    const int64_t side = run->plan.box.site_voxels, pitch = run->fields.shape.pitch;
    for (int64_t i = run->own_ryrs.begin; i < run->own_ryrs.end;) {
        const int32_t layer = run->plan.mesh.ryr_places[i].layer;
        const double *c = fields_array(&run->fields, step, layer - 1, SPECIES_C);
        for (; i < run->own_ryrs.end && run->plan.mesh.ryr_places[i].layer == layer; i++) {
            const ryr_place at = run->plan.mesh.ryr_places[i];
            for (int64_t row = at.row; row < at.row + side; row++)
                for (int64_t column = at.column; column < at.column + side; column++)
                    run->news[i] += c[row * pitch + column];
        }
    }
}

static void sum_amounts(const spark_state *run, int64_t steps)
{
    const spark_fields *fields = &run->fields;
    const int64_t faces = fields_face_count(fields);
    for (int32_t i = 0; i < fields->open_count; i++)
        for (int64_t step = 0; step < steps; step++)
            for (int64_t face = 0; face < faces; face++)
                amounts_of(run, run->first_own_open + i)[step] +=
                    fields->amounts[(i * (int64_t)ROUND_STEPS + step) * faces + face];
}

/* A current is the mean from one diffusion of the SR to the next, as it falls in between. */
static void tally_step(spark_state *run, int64_t step, int64_t row)
{
    const int64_t period = run->plan.rhythm.diffusion[SPECIES_S];
    const double period_ms = (double)period * run->plan.time.dt_ms;
    spark_tally *tally = &run->tally;
    unit_release *units = run->releases.current;
    for (int32_t i = 0; i < run->open_count; i++) {
        const double fC = amounts_of(run, i)[row] * PICOAMPS_PER_FLOW;
        unit_release *own = &units[run->plan.box.ryrs[run->open[i]].unit];
        own->charge_fC += fC;
        own->recent_fC += fC;
        tally->charge_fC += fC;
        tally->recent_fC += fC;
    }
    if (!timeline_is_due(step + 1, period))
        return;
    for (unit_release *own = units; own < units + run->plan.box.unit_count; own++) {
        own->peak_pA = fmax(own->peak_pA, own->recent_fC / period_ms);
        own->recent_fC = 0;
    }
    tally->current_pA = tally->recent_fC / period_ms;
    tally->peak_pA = fmax(tally->peak_pA, tally->current_pA);
    tally->recent_fC = 0;
}

/* A RyR senses its cleft as it was before the last step's release. */
static myo_status switch_ryrs(spark_state *run, int64_t last_row, myo_error *error)
{
    const spark_plan *plan = &run->plan;
    const int64_t openings = run->tally.openings;
    bool has_shut = false;
    for (int32_t i = 0; i < run->open_count; i++)
        run->news[run->open[i]] -= amounts_of(run, i)[last_row] * plan->constants.per_cleft_nm3;
    for (int32_t i = 0; i < plan->box.ryr_count; i++) {
        ryr_state *state = &run->ryrs[i];
        const bool was_open = ryr_is_open(state);
        if (plan->forced_steps < 0)
            channel_gate(plan, i, run->news[i] / (double)fields_face_count(&run->fields), state);
        else
            state->is_active &= run->head.step < plan->forced_steps;
        has_shut |= was_open && !ryr_is_open(state);
        if (was_open != ryr_is_open(state))
            TRY(spark_note_switch(run, i, error));
    }
    if (has_shut || run->tally.openings > openings)
        spark_list_open(run);
    return releases_review(&run->releases, run->head.step, error);
}

static team_range next_round(const spark_state *run, int64_t end)
{
    const int64_t step = run->head.step, forced = run->plan.forced_steps;
    end = lesser(lesser(end, step + ROUND_STEPS),
                 timeline_next_multiple(step, run->plan.gating_every));
    return (team_range){step, forced > step ? lesser(end, forced) : end};
}

static bool gates_after(const spark_state *run, team_range steps)
{
    return run->plan.forced_steps < 0 && timeline_is_due(steps.end, run->plan.gating_every);
}

static size_t news_bytes(const spark_state *run)
{
    return sizeof(double) * (size_t)(amounts_of(run, run->open_count) - run->news);
}

static myo_status end_round(spark_state *run, team_range steps, myo_error *error)
{
    const double began = clock_seconds();
    memset(run->news, 0, news_bytes(run));
    if (run->mirror)
        TRY(spark_mirror_take(run->mirror, steps,
                              gates_after(run, steps) ? run->news + run->own_ryrs.begin : NULL,
                              error));
    else if (gates_after(run, steps))
        sum_clefts(run, steps.end);
    const double computed = run->mirror ? clock_seconds() : began;
    sum_amounts(run, range_length(steps));
    const double summed = clock_seconds();
    TRY(ranks_fill_in(run->fields.ranks, run->news, news_bytes(run), error));
    const double waited = run->fields.ranks ? clock_seconds() - summed : 0;
    for (int64_t row = 0; row < range_length(steps); row++)
        tally_step(run, steps.begin + row, row);
    run->head.step = steps.end;
    myo_status status = MYO_OK;
    if (timeline_is_due(steps.end, run->plan.gating_every) || steps.end == run->plan.forced_steps)
        status = switch_ryrs(run, range_length(steps) - 1, error);
    run->tiles.exchange_seconds += waited;
    run->gating_seconds += clock_seconds() - computed - waited;
    return ranks_agree(run->fields.ranks, status, error);
}

typedef struct {
    spark_state *run;
    int64_t end;
    myo_status status;
    myo_error *error;
} rounds;

/* The team stays together, as to gather it again is slow on a busy machine. */
static void take_rounds(const team_member *member, void *context)
{
    rounds *job = context;
    spark_state *run = job->run;
    while (job->status == MYO_OK && run->head.step < job->end && !spark_has_ended(run)) {
        const team_range steps = next_round(run, job->end);
        if (!run->mirror)
            spark_tiles_take(&run->tiles, member, steps);
        if (member->rank == 0)
            job->status = end_round(run, steps, job->error);
        team_barrier(member);
    }
}

myo_status spark_take_rounds(spark_state *run, int64_t end, myo_error *error)
{
    rounds job = {run, end, MYO_OK, error};
    const double began = clock_seconds();
    team_run(run->mirror ? 1 : run->tiles.threads, take_rounds, &job);
    run->sweep_seconds += clock_seconds() - began;
    return job.status;
}
