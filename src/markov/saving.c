#include "markov/saving.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "formats/archive_records.h"

static bool are_probabilities(const double *values, int64_t count)
{
    bool are_sound = true;
    for (int64_t i = 0; i < count; i++)
        are_sound &= fabs(values[i]) <= 1e6; /* RK4 near its limit may leave [0, 1] */
    return are_sound;
}

/* Through `spare`, as the file has the states in the chain's own order. */
static void archive_vector(const markov_state *run, archive *file, const char *name,
                           archive_piece piece, int vector, double *spare)
{
    double *values = run->vectors[vector];
    for (int64_t state = 0; state < piece.columns; state++)
        spare[state] = values[markov_place(run, state)];
    archive_table(file, name, STORED_DOUBLE, piece, spare);
    if (!archive_is_reading(file))
        return;
    archive_require(file, are_probabilities(spare, piece.columns), name);
    for (int64_t state = 0; state < piece.columns; state++)
        values[markov_place(run, state)] = spare[state];
}

static void archive_progress(markov_state *run, archive *file)
{
    const markov_plan *plan = &run->plan;
    const int64_t steps = run->head.time.steps;
    (void)archive_between(file, "states", plan->chain.count, plan->chain.count, plan->chain.count);
    (void)archive_between(file, "times", plan->time_count, plan->time_count, plan->time_count);
    (void)archive_between(file, "steps", steps, steps, steps);
    (void)archive_between(file, "has_last_solution",
                          markov_has_reached(run, 0, plan->time_count - 1), 0, 1);
    run->leg = (int)archive_between(file, "leg", run->leg, 0,
                                    plan->phase_count * (1 + plan->passage_count) - 1);
    run->leg_step = archive_between(file, "leg_step", run->leg_step, 0,
                                    run->course.phase_steps[markov_phase_of(run)]);
    run->head.step = run->leg_step;
    for (int leg = 0; leg < run->leg; leg++)
        run->head.step += run->course.phase_steps[leg % plan->phase_count];
    archive_require(file,
                    run->head.step == steps ||
                        run->leg_step < run->course.phase_steps[markov_phase_of(run)],
                    "leg_step");
    ARCHIVE_VALUE(file, "start_seconds", run->start_seconds);
    ARCHIVE_VALUE(file, "product_seconds", run->product_seconds);
    ARCHIVE_VALUE(file, "layout_seconds", run->layout_seconds);
}

myo_status markov_archive(markov_state *run, archive *file, myo_error *error)
{
    const markov_plan *plan = &run->plan;
    const int64_t count = plan->chain.count,
                  marks = (int64_t)run->course.mark_count * (1 + plan->passage_count);
    double *spare = malloc(sizeof *spare * (size_t)count);
    if (!spare)
        return FAIL_NO_MEMORY(error);
    const archive_piece one = {1, count, 0, 1};
    archive_enter(file, "markov");
    archive_progress(run, file);
    archive_vector(run, file, "initial", one, VECTOR_INITIAL, spare);
    archive_vector(run, file, "latest", one, markov_latest_vector(run), spare);
    if (plan->phase_count > 1)
        archive_vector(run, file, "carried", one, VECTOR_CARRIED + markov_phase_of(run) % 2, spare);
    for (int i = 0; i < plan->time_count; i++)
        archive_vector(run, file, "probabilities", (archive_piece){plan->time_count, count, i, 1},
                       VECTOR_OUTPUTS + i, spare);
    archive_table(file, "observed", STORED_DOUBLE,
                  (archive_piece){marks, PASS_MAX_OBSERVED, 0, marks}, run->sums);
    archive_leave(file);
    free(spare);
    return archive_status(file, error);
}

myo_status markov_take_last_solution(markov_plan *plan, archive *from, myo_error *error)
{
    if (!archive_has(from, "markov"))
        archive_refuse(from, "is not that of a Markov chain");
    archive_enter(from, "markov");
    const int64_t count = archive_between(from, "states", 0, 1, CHAIN_MAX_STATES);
    const int64_t times = archive_between(from, "times", 0, 1, MARKOV_MAX_TIMES);
    if (count != plan->chain.count)
        archive_refuse(from, "has a chain of %s states, and the study's has %s",
                       number_grouped(count).text, number_grouped(plan->chain.count).text);
    if (archive_between(from, "has_last_solution", 0, 0, 1) == 0)
        archive_refuse(from, "is of a run that has not reached its last time; resume that first");
    archive_table(from, "probabilities", STORED_DOUBLE,
                  (archive_piece){times, plan->chain.count, times - 1, 1}, plan->initial);
    archive_require(from, are_probabilities(plan->initial, plan->chain.count), "probabilities");
    archive_leave(from);
    return archive_status(from, error);
}
