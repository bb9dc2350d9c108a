#include "markov/legs.h"

#include <string.h>

#include "base/bounds.h"
#include "base/clock.h"

enum { RK4_STAGES = 4 };

static myo_status find_flows(markov_state *run, const flow_matrix **out, myo_error *error)
{
    const markov_plan *plan = &run->plan;
    const int round = markov_round(run), phase = markov_phase_of(run);
    const uint64_t *absorbing =
        round > 0 ? plan->chain.labels[plan->passages[round - 1]].states : NULL;
    flows_free(&run->leg_flows);
    *out = phase == 0 && !absorbing && !run->places ? &plan->chain.flows : &run->leg_flows;
    if (phase > 0)
        TRY(cluster_flows(plan->cluster, phase, &run->leg_flows, error));
    if (!absorbing && !run->places)
        return MYO_OK;
    flow_matrix plain = run->leg_flows;
    const myo_status status = flows_rearrange(phase > 0 ? &plain : &plan->chain.flows, run->places,
                                              absorbing, &run->leg_flows, error);
    flows_free(&plain);
    return status;
}

static myo_status lay_out_leg(markov_state *run, myo_error *error)
{
    const flow_matrix *flows;
    wavefront_close(&run->front);
    TRY(course_weigh(&run->course, markov_phase_of(run), error));
    TRY(find_flows(run, &flows, error));
    if (run->mirror)
        return mirror_set_flows(run->mirror, flows, error);
    TRY(wavefront_open(&run->front, flows, &run->machine, error));
    run->has_slices = run->front.matrix.heads != NULL;
    return MYO_OK;
}

/* A pass in the making, with the marks that need any of its steps. */
typedef struct {
    markov_state *run;
    product_pass pass;
    int64_t ends[PASS_MAX_STAGES]; /* how many steps each stage completes, or -1 within a step */
    int mark_count, gain_count;
} pass_draft;

static void begin_pass(pass_draft *draft, markov_state *run, int64_t first_step, int64_t last_step)
{
    const int round = markov_round(run), phase = markov_phase_of(run);
    draft->run = run;
    draft->mark_count = draft->gain_count = draft->pass.count = 0;
    draft->pass.first_observed = markov_first_observed(run, round);
    draft->pass.observed_count = round > 0 ? 1 : markov_curve_count(run);
    for (int i = 0; i < run->course.mark_count; i++) {
        const time_mark *mark = &run->course.marks[i];
        if (mark->phase == phase && mark->steps.left <= last_step &&
            mark->steps.right >= first_step)
            run->near_marks[draft->mark_count++] = i;
    }
}

static bool needs(const time_mark *mark, int64_t step)
{
    return step >= mark->steps.left && step <= mark->steps.right;
}

/* The vector that gathers the solution at a mark; -1 if only what is observed of it is kept. */
static int vector_of(const markov_state *run, int mark)
{
    const mark_purpose purpose = run->course.marks[mark].purpose;
    if (purpose == MARK_END_OF_PHASE)
        return VECTOR_CARRIED + markov_phase_of(run) % 2;
    return purpose == MARK_OUTPUT && markov_round(run) == 0 ? VECTOR_OUTPUTS + mark : -1;
}

static void add_stage(pass_draft *draft, pass_stage stage, int64_t end)
{
    const markov_state *run = draft->run;
    stage.gains = run->gains + draft->gain_count;
    for (int i = 0; i < draft->mark_count; i++) {
        const time_mark *mark = &run->course.marks[run->near_marks[i]];
        const int vector = vector_of(run, run->near_marks[i]);
        if (needs(mark, end) && vector >= 0)
            run->gains[draft->gain_count + stage.gain_count++] =
                (pass_gain){vector, mark_weight(mark, end)};
        stage.is_observed |= needs(mark, end) && vector < 0;
    }
    draft->gain_count += stage.gain_count;
    draft->ends[draft->pass.count] = end;
    draft->pass.stages[draft->pass.count++] = stage;
}

static myo_status take_pass(pass_draft *draft, myo_error *error)
{
    markov_state *run = draft->run;
    product_pass *pass = &draft->pass;
    if (run->mirror)
        TRY(mirror_take(run->mirror, pass, error));
    else
        wavefront_take(&run->front, run->vectors, pass);
    for (int stage = 0; stage < pass->count; stage++)
        for (int i = 0; pass->stages[stage].is_observed && i < draft->mark_count; i++) {
            const int index = run->near_marks[i];
            const time_mark *mark = &run->course.marks[index];
            if (!needs(mark, draft->ends[stage]) || vector_of(run, index) >= 0)
                continue;
            double *sums = markov_sums(run, markov_round(run), index);
            for (int k = 0; k < pass->observed_count; k++)
                sums[k] += mark_weight(mark, draft->ends[stage]) * pass->found[stage][k];
        }
    return MYO_OK;
}

/* With constant rates, a step of RK4 is the exponential's series to the fourth power. By Horner's
 * rule, u = p + h/4 A p, v = p + h/3 A u, u = p + h/2 A v, and p += h A u. */
static void add_rk4_stage(pass_draft *draft, int64_t product)
{
    static const int froms[RK4_STAGES] = {0, 1, 2, 1}, tos[RK4_STAGES] = {1, 2, 1, 0};
    const markov_state *run = draft->run;
    const int64_t end = product / RK4_STAGES + 1;
    const int part = (int)(product % RK4_STAGES);
    double h = run->plan.step;
    for (int i = 0; i < draft->mark_count; i++) {
        const time_mark *mark = &run->course.marks[run->near_marks[i]];
        h = mark->purpose != MARK_POINT && needs(mark, end) ? mark->last_step : h;
    }
    add_stage(draft, (pass_stage){froms[part], 0, tos[part], h / (RK4_STAGES - part)},
              part == RK4_STAGES - 1 ? end : -1);
}

static myo_status take_steps(markov_state *run, int64_t steps, myo_error *error)
{
    const int per_step = run->plan.method == METHOD_RK4 ? RK4_STAGES : 1;
    const int depth = run->mirror ? PASS_MAX_STAGES : run->front.depth;
    const int64_t end = (run->leg_step + steps) * per_step;
    for (int64_t product = run->leg_step * per_step; product < end;) {
        const int64_t count = groups_of(end - product, groups_of(end - product, depth));
        pass_draft draft;
        begin_pass(&draft, run, product / per_step + 1, (product + count - 1) / per_step + 1);
        for (const int64_t last = product + count; product < last; product++) {
            const int from = (int)(product % 2);
            if (per_step == RK4_STAGES)
                add_rk4_stage(&draft, product);
            else
                add_stage(&draft,
                          (pass_stage){from, from, !from,
                                       1 / course_rate(&run->course, markov_phase_of(run))},
                          product + 1);
        }
        TRY(take_pass(&draft, error));
    }
    run->leg_step += steps;
    run->head.step += steps;
    return MYO_OK;
}

/* A product with a factor of 0 copies the start, and gives the marks their part of it. */
static myo_status enter_leg(markov_state *run, myo_error *error)
{
    const int phase = markov_phase_of(run), carried = VECTOR_CARRIED + phase % 2;
    const int start = phase == 0 ? VECTOR_INITIAL : VECTOR_CARRIED + (phase - 1) % 2;
    run->leg_step = 0;
    TRY(lay_out_leg(run, error));
    if (run->vectors[carried] && run->mirror)
        mirror_clear(run->mirror, carried);
    else if (run->vectors[carried])
        memset(run->vectors[carried], 0, sizeof(double) * (size_t)run->plan.chain.count);
    pass_draft draft;
    begin_pass(&draft, run, 0, 0);
    add_stage(&draft, (pass_stage){start, start, 0, 0}, 0);
    return take_pass(&draft, error);
}

static int64_t steps_left_in_leg(const markov_state *run)
{
    return run->course.phase_steps[markov_phase_of(run)] - run->leg_step;
}

/* So that a number of steps stands for one state, a leg is entered as soon as the last has ended.
 */
static myo_status pass_ended_legs(markov_state *run, myo_error *error)
{
    const int legs = run->plan.phase_count * (1 + run->plan.passage_count);
    while (steps_left_in_leg(run) == 0 && run->leg + 1 < legs) {
        run->leg++;
        TRY(enter_leg(run, error));
    }
    return MYO_OK;
}

static myo_status open_mirror(markov_state *run, myo_error *error)
{
    return run->device ? mirror_open(run->device, run->vectors, run->vector_count,
                                     run->plan.chain.count, &run->mirror, error)
                       : MYO_OK;
}

myo_status legs_begin(markov_state *run, myo_error *error)
{
    TRY(open_mirror(run, error));
    TRY(enter_leg(run, error));
    return pass_ended_legs(run, error);
}

myo_status legs_rejoin(markov_state *run, myo_error *error)
{
    TRY(open_mirror(run, error));
    return lay_out_leg(run, error);
}

myo_status legs_advance(markov_state *run, int64_t steps, myo_error *error)
{
    const double began = clock_seconds();
    TRY(take_steps(run, lesser(steps, steps_left_in_leg(run)), error));
    const double stepped = clock_seconds();
    run->product_seconds += stepped - began;
    TRY(pass_ended_legs(run, error));
    run->layout_seconds += clock_seconds() - stepped;
    return MYO_OK;
}
