#include "markov/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void measure_variable(const double *p, const double *values, int64_t count, double *mean,
                             double *variance)
{
    double sum = 0, squares = 0;
    for (int64_t state = 0; state < count; state++)
        sum += p[state] * values[state];
    for (int64_t state = 0; state < count; state++)
        squares += p[state] * (values[state] - sum) * (values[state] - sum);
    *mean = sum;
    *variance = squares;
}

/* `p` is in the chain's own order. */
static myo_status measure_solution(const markov_plan *plan, const double *p, markov_measures *out,
                                   myo_error *error)
{
    const markov_chain *chain = &plan->chain;
    const int64_t open_counts = plan->cluster ? plan->cluster->channels + 1 : 0;
    if (!(out->of_labels =
              calloc((size_t)(chain->label_count + 2 * chain->variable_count + open_counts + 1),
                     sizeof(double))))
        return FAIL_NO_MEMORY(error);
    out->means = out->of_labels + chain->label_count;
    out->variances = out->means + chain->variable_count;
    out->of_open = out->variances + chain->variable_count;
    for (int64_t state = 0; state < chain->count; state++)
        out->total += p[state];
    for (int i = 0; i < chain->label_count; i++)
        for (int64_t word = 0; word <= chain->count / 64; word++)
            for (uint64_t bits = chain->labels[i].states[word]; bits; bits &= bits - 1)
                out->of_labels[i] += p[64 * word + __builtin_ctzll(bits)];
    for (int i = 0; i < chain->variable_count; i++)
        measure_variable(p, chain->variables[i].values, chain->count, &out->means[i],
                         &out->variances[i]);
    for (int64_t state = 0; plan->cluster && state < chain->count; state++)
        out->of_open[(int64_t)chain->variables[0].values[state]] += p[state];
    return MYO_OK;
}

myo_status markov_measure(markov_state *run, int *reached, myo_error *error)
{
    const markov_plan *plan = &run->plan;
    TRY(mirror_fetch(run->mirror, error));
    double *p = calloc((size_t)plan->chain.count, sizeof *p);
    myo_status status = p ? MYO_OK : FAIL_NO_MEMORY(error);
    for (*reached = 0;
         status == MYO_OK && *reached < plan->time_count && markov_has_reached(run, 0, *reached);
         ++*reached) {
        if (run->measures[*reached].of_labels)
            continue;
        for (int64_t state = 0; state < plan->chain.count; state++)
            p[state] = run->vectors[VECTOR_OUTPUTS + *reached][markov_place(run, state)];
        status = measure_solution(plan, p, &run->measures[*reached], error);
    }
    free(p);
    return status;
}

markov_curve markov_curve_at(const markov_state *run, int index)
{
    const markov_chain *chain = &run->plan.chain;
    const int passage = index - markov_curve_count(run);
    if (index < run->curve_label_count)
        return (markov_curve){CURVE_OF_LABEL, chain->labels[run->curve_labels[index]].name, 0,
                              index};
    if (passage < 0)
        return (markov_curve){CURVE_OF_MEAN, chain->variables[index - run->curve_label_count].name,
                              0, index};
    return (markov_curve){CURVE_OF_PASSAGE, chain->labels[run->plan.passages[passage]].name,
                          1 + passage, 0};
}

double markov_curve_value(const markov_state *run, markov_curve curve, int mark)
{
    return markov_has_reached(run, curve.round, mark)
               ? markov_sums(run, curve.round, mark)[curve.observed]
               : NAN;
}

double markov_passage(const markov_state *run, int passage, int time)
{
    return markov_curve_value(run, markov_curve_at(run, markov_curve_count(run) + passage), time);
}

double markov_gflops(const markov_state *run)
{
    const double nonzeros = (double)run->plan.facts.nonzeros,
                 states = (double)run->plan.chain.count;
    const double flops =
        run->plan.method == METHOD_RK4 ? 8 * nonzeros + 13 * states : 2 * nonzeros + 2 * states;
    return flops * (double)run->head.step / run->product_seconds / 1e9;
}

static void summarise_chain(const markov_state *run, summary_map out)
{
    const markov_plan *plan = &run->plan;
    const bool is_rk4 = plan->method == METHOD_RK4;
    summary_text(out, "found", run->head.found);
    summary_integer(out, "states", plan->chain.count);
    summary_integer(out, "nonzeros", plan->facts.nonzeros);
    summary_number(out, "max_exit_rate", plan->facts.fastest_exit);
    summary_text(out, "time_unit", plan->chain.time_unit);
    summary_text(out, "method", is_rk4 ? "rk4" : "uniformization");
    summary_number(out, "error_bound", run->course.error_bound);
    summary_text(out, "layout", run->device ? "device" : run->has_slices ? "slices" : "rows");
    summary_boolean(out, "reordered", run->places != NULL);
    summary_integer(out, "products", run->head.step * (is_rk4 ? 4 : 1));
    summary_number(out, "steps_per_second", (double)run->head.step / run->product_seconds);
    summary_number(out, "solve_seconds",
                   run->start_seconds + run->product_seconds + run->layout_seconds);
    summary_number(out, "gflops", markov_gflops(run));
}

/* A list with the same entry of each time's measures. */
static void summarise_measure(const markov_state *run, int reached, int entry, summary_map list)
{
    for (int time = 0; time < reached; time++)
        summary_number(list, NULL, run->measures[time].of_labels[entry]);
}

static void summarise_passage(const markov_state *run, int reached, int passage, summary_map list)
{
    for (int time = 0; time < reached; time++)
        summary_number(list, NULL, markov_passage(run, passage, time));
}

static void summarise_cluster(const markov_state *run, int reached, summary_map out)
{
    const markov_plan *plan = &run->plan;
    for (int i = 0; i < plan->passage_count; i++)
        if (strcmp(plan->chain.labels[plan->passages[i]].name, CLUSTER_SPARK_LABEL) == 0)
            summarise_passage(run, reached, i, summary_add_list(out, "spark_probability"));
    const summary_map scores = summary_add_list(out, "spark_score");
    for (const markov_measures *at = run->measures; at < run->measures + reached; at++)
        summary_number(scores, NULL,
                       at->variances[0] / ((double)plan->cluster->channels * at->means[0]));
}

myo_status markov_summarise(const solver *self, double stepping_seconds, summary_map out,
                            myo_error *error)
{
    (void)stepping_seconds;
    markov_state *run = (markov_state *)self;
    const markov_plan *plan = &run->plan;
    const markov_chain *chain = &plan->chain;
    int reached;
    TRY(markov_measure(run, &reached, error));
    summarise_chain(run, out);
    const summary_map times = summary_add_list(out, "times"),
                      totals = summary_add_list(out, "total_probability");
    for (int time = 0; time < reached; time++) {
        summary_number(times, NULL, plan->times[time]);
        summary_number(totals, NULL, run->measures[time].total);
    }
    const summary_map labels = summary_add_map(out, "probabilities");
    for (int i = 0; i < chain->label_count; i++)
        summarise_measure(run, reached, i, summary_add_list(labels, chain->labels[i].name));
    for (int moment = 0; moment < 2; moment++) {
        const summary_map variables = summary_add_map(out, moment == 0 ? "means" : "variances");
        for (int i = 0; i < chain->variable_count; i++)
            summarise_measure(run, reached, chain->label_count + moment * chain->variable_count + i,
                              summary_add_list(variables, chain->variables[i].name));
    }
    const summary_map passages = summary_add_map(out, "first_passage");
    for (int i = 0; i < plan->passage_count; i++)
        summarise_passage(run, reached, i,
                          summary_add_list(passages, chain->labels[plan->passages[i]].name));
    if (plan->cluster)
        summarise_cluster(run, reached, out);
    return MYO_OK;
}
