#include "markov/course.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"

#define MOST_STEPS 1e11

/* A little above the fastest exit, so that rounding makes no probability negative. */
double course_rate(const markov_course *self, int phase)
{
    return self->plan->phases[phase].facts.fastest_exit * (1 + 0x1p-20);
}

static double mean_jumps(const markov_course *self, const time_mark *mark)
{
    return course_rate(self, mark->phase) * (mark->time - self->plan->phases[mark->phase].from);
}

static void add_mark(markov_course *self, mark_purpose purpose, double time)
{
    int phase = 0;
    while (time > self->plan->phases[phase].to)
        phase++;
    self->marks[self->mark_count++] = (time_mark){purpose, time, phase};
}

/* Each entry of a product is rounded once, and so are its exit rate, its factor and its sum. Their
 * sizes add up to no more than three times the probability. */
static double rounding_bound(const markov_course *self, double products)
{
    return products * 3 * (double)(self->plan->facts.longest_row + 3) * DBL_EPSILON / 2;
}

/* Scaling the kept terms to 1 doubles the error of the dropped ones. Half the tolerance is left to
 * rounding, and the errors of the phases add. */
static void lay_uniformization(markov_course *self)
{
    const markov_plan *plan = self->plan;
    double dropped[CLUSTER_MAX_STEPS] = {0};
    for (time_mark *mark = self->marks; mark < self->marks + self->mark_count; mark++) {
        mark->steps =
            poisson_find_window(mean_jumps(self, mark), plan->tolerance / 4 / plan->phase_count);
        self->phase_steps[mark->phase] = greater(self->phase_steps[mark->phase], mark->steps.right);
        dropped[mark->phase] = fmax(dropped[mark->phase], mark->steps.dropped);
    }
    for (int phase = 0; phase < plan->phase_count; phase++)
        self->error_bound +=
            2 * dropped[phase] + rounding_bound(self, (double)self->phase_steps[phase]);
}

/* Steps begin anew at each output and each phase. This is the last of those before a time. */
static const time_mark *stop_before(const markov_course *self, double time)
{
    const time_mark *latest = NULL;
    for (const time_mark *mark = self->marks; mark < self->marks + self->first_point; mark++)
        if (mark->time < time && (!latest || mark->time > latest->time))
            latest = mark;
    return latest;
}

static void lay_rk4_mark(markov_course *self, time_mark *mark)
{
    const time_mark *before = stop_before(self, mark->time);
    const double h = self->plan->step, from = before ? before->time : 0,
                 exact = (mark->time - from) / h;
    const bool is_whole =
        fabs(exact - round(exact)) <= 4 * DBL_EPSILON * mark->time / h && round(exact) > 0;
    /* A point moves back to the end of a step, unless it is at a stop. */
    const time_mark *stop = stop_before(self, nextafter(mark->time, INFINITY));
    const bool is_stop = stop && stop->time == mark->time;
    const double steps = is_whole ? round(exact) : is_stop ? ceil(exact) : floor(exact);
    mark->last_step = is_whole || !is_stop ? h : mark->time - from - (steps - 1) * h;
    if (!is_whole && !is_stop)
        mark->time = from + steps * h;
    mark->steps.left = mark->steps.right =
        (int64_t)steps + (before && before->phase == mark->phase ? before->steps.right : 0);
    self->phase_steps[mark->phase] = greater(self->phase_steps[mark->phase], mark->steps.right);
}

/* With h L <= 1 a step is a stochastic matrix, which lets no error grow. It differs from the exact
 * one by the rest of the exponential's series, and the norm of h A is 2 h L. */
static void lay_rk4(markov_course *self)
{
    const markov_plan *plan = self->plan;
    for (int phase = 0; phase < plan->phase_count; phase++)
        for (time_mark *mark = self->marks; mark < self->marks + self->mark_count; mark++)
            if (mark->phase == phase)
                lay_rk4_mark(self, mark);
    for (int phase = 0; phase < plan->phase_count; phase++) {
        const double norm = 2 * plan->step * plan->phases[phase].facts.fastest_exit,
                     steps = (double)self->phase_steps[phase];
        self->error_bound += norm <= 2 ? steps * pow(norm, 5) / 120 / (1 - norm / 6) +
                                             rounding_bound(self, 4 * steps)
                                       : NAN;
    }
}

static myo_status check_length(const markov_plan *plan, myo_error *error)
{
    const bool is_rk4 = plan->method == METHOD_RK4;
    double steps = 0;
    for (const markov_phase *phase = plan->phases; phase < plan->phases + plan->phase_count;
         phase++)
        steps += (phase->to - phase->from) * (is_rk4 ? 1 / plan->step : phase->facts.fastest_exit);
    steps *= 1 + plan->passage_count;
    if (steps <= MOST_STEPS)
        return MYO_OK;
    return DOC_FAIL(doc_find(plan->root, is_rk4 ? "step" : "times"), error,
                    "makes %.3g %s; the limit is %g. The fastest state is left at a rate of %g; "
                    "check the unit of time",
                    steps, is_rk4 ? "steps" : "products", MOST_STEPS, plan->facts.fastest_exit);
}

myo_status course_lay(const markov_plan *plan, markov_course *out, myo_error *error)
{
    TRY(check_length(plan, error));
    *out =
        (markov_course){plan, calloc((size_t)(plan->time_count + plan->phase_count + plan->points),
                                     sizeof(time_mark))};
    if (!out->marks)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < plan->time_count; i++)
        add_mark(out, MARK_OUTPUT, plan->times[i]);
    for (int phase = 0; phase + 1 < plan->phase_count; phase++)
        add_mark(out, MARK_END_OF_PHASE, plan->phases[phase].to);
    out->first_point = out->mark_count;
    for (int64_t i = 0; plan->points > 0 && i <= plan->points; i++)
        add_mark(out, MARK_POINT,
                 markov_part_of(plan->times[plan->time_count - 1], i, plan->points));
    (plan->method == METHOD_RK4 ? lay_rk4 : lay_uniformization)(out);
    for (int phase = 0; phase < plan->phase_count; phase++)
        out->round_steps += out->phase_steps[phase];
    return MYO_OK;
}

static size_t weight_bytes(const markov_course *self, const time_mark *mark)
{
    return self->plan->method == METHOD_RK4
               ? 0
               : sizeof(double) * (size_t)(mark->steps.right - mark->steps.left + 1);
}

double course_weight_bytes(const markov_course *self)
{
    double bytes = 0;
    for (int i = 0; i < self->mark_count; i++)
        bytes += (double)weight_bytes(self, &self->marks[i]);
    return bytes;
}

myo_status course_weigh(markov_course *self, int phase, myo_error *error)
{
    for (time_mark *mark = self->marks; mark < self->marks + self->mark_count; mark++) {
        free(mark->weights);
        mark->weights = NULL;
        if (mark->phase != phase || weight_bytes(self, mark) == 0)
            continue;
        if (!(mark->weights = malloc(weight_bytes(self, mark))))
            return FAIL_NO_MEMORY(error);
        poisson_weights(mean_jumps(self, mark), mark->steps, mark->weights);
    }
    return MYO_OK;
}

void course_free(markov_course *self)
{
    for (int i = 0; i < self->mark_count; i++)
        free(self->marks[i].weights);
    free(self->marks);
}
