/* The report of a chain. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"
#include "markov/outcome.h"

enum {
    MOST_TABLE_ROWS = 12,
    MOST_TABLE_COLUMNS = 8,
    MOST_DOTS = 300,
    MOST_TIMES_DRAWN = 5,
    LIKELIEST_STATES = 8
};

typedef struct {
    const markov_state *run;
    report *page;
    int reached;
} drawing;

/* One of so many that are spread evenly over the times, and end with the last. */
static int chosen_time(const drawing *job, int index, int count)
{
    return (index + 1) * job->reached / count - 1;
}

static void add_facts(const drawing *job)
{
    const markov_state *run = job->run;
    const markov_plan *plan = &run->plan;
    const int last = job->reached - 1;
    report_fact(job->page, "States", NULL, "%s", number_grouped(plan->chain.count).text);
    if (plan->cluster && last >= 0)
        report_fact(job->page, "Open at the end", "on average", "%.4g",
                    run->measures[last].means[0]);
    for (int i = 0; last >= 0 && i < lesser(plan->passage_count, 2); i++) {
        char label[64 + CHAIN_NAME_SIZE];
        portable_snprintf(label, sizeof label, "Chance of %s by the end",
                          plan->chain.labels[plan->passages[i]].name);
        if (isfinite(markov_passage(run, i, last)))
            report_fact(job->page, label, NULL, "%.4g", markov_passage(run, i, last));
    }
    if (run->course.error_bound < 1)
        report_fact(job->page, "Error, at most", NULL, "%.2g", run->course.error_bound);
    if (run->head.step > 0)
        report_fact(job->page, "Speed", "Gflop/s", "%.3g", markov_gflops(run));
}

/* Of `count` curves from the `first`. `room` holds the points of one more. */
static void add_curves(const drawing *job, report_figure figure, const char *quantity, int first,
                       int count, double *room)
{
    const markov_state *run = job->run;
    const int points = run->course.mark_count - run->course.first_point;
    report_series lines[REPORT_MAX_SERIES];
    count = (int)lesser(count, REPORT_MAX_SERIES);
    for (int k = 0; k < points; k++)
        room[k] = run->course.marks[run->course.first_point + k].time;
    for (int i = 0; i < count; i++) {
        const markov_curve curve = markov_curve_at(run, first + i);
        double *values = room + (ptrdiff_t)(1 + i) * points;
        for (int k = 0; k < points; k++)
            values[k] = markov_curve_value(run, curve, run->course.first_point + k);
        lines[i] = (report_series){curve.name, points, room, .y = values};
    }
    if (count > 0)
        report_add_plot(
            job->page,
            &(report_plot){figure, {"Time", run->plan.chain.time_unit}, {quantity}, lines, count});
}

static myo_status add_over_time(const drawing *job, myo_error *error)
{
    const markov_state *run = job->run;
    double *room = malloc(sizeof *room * (size_t)(run->plan.points + 1) * (REPORT_MAX_SERIES + 1));
    if (!room)
        return FAIL_NO_MEMORY(error);
    const int labels = run->curve_label_count, means = run->curve_variable_count,
              passages = run->plan.passage_count;
    /* In a third of the page, a legend would wrap and push its plot out of line. */
    const int figures = (labels > 0) + (means > 0) + (passages > 0);
    const report_width width = figures > 1 ? REPORT_HALF : REPORT_FULL;
    const bool is_of_number = means == 1 && strcmp(run->plan.chain.variables[0].name, "state") == 0;
    report_section(job->page, "Over time");
    add_curves(job,
               (report_figure){"means",
                               run->plan.cluster ? "Mean number of channels"
                               : is_of_number    ? "The mean of the state's number"
                                                 : "Means",
                               NULL, figures == 3 ? REPORT_FULL : width},
               "Mean", labels, means, room);
    add_curves(job, (report_figure){"labels", "Being in a set of states", NULL, width},
               "Probability", 0, labels, room);
    add_curves(job, (report_figure){"first-passage", "Having been in a set of states", NULL, width},
               "Probability", labels + means, passages, room);
    free(room);
    return MYO_OK;
}

/* Over the number of open channels in a cluster, and else over the states. */
static myo_status add_distributions(const drawing *job, myo_error *error)
{
    const markov_state *run = job->run;
    const ryr_cluster *cluster = run->plan.cluster;
    const int64_t length = cluster ? cluster->channels + 1 : run->plan.chain.count;
    const int count = (int)lesser(job->reached, MOST_TIMES_DRAWN);
    const char *unit = run->plan.chain.time_unit;
    double *values = malloc(sizeof *values * (size_t)(length * count));
    if (!values)
        return FAIL_NO_MEMORY(error);
    char names[MOST_TIMES_DRAWN][48];
    report_series lines[MOST_TIMES_DRAWN];
    for (int i = 0; i < count; i++) {
        const int time = chosen_time(job, i, count);
        for (int64_t k = 0; k < length; k++)
            values[i * length + k] =
                cluster ? run->measures[time].of_open[k]
                        : run->vectors[VECTOR_OUTPUTS + time][markov_place(run, k)];
        portable_snprintf(names[i], sizeof names[i], "t = %g%s%s", run->plan.times[time],
                          unit ? " " : "", unit ? unit : "");
        lines[i] = (report_series){names[i], length, .x_step = 1, .y = values + i * length,
                                   .dots = !cluster && length <= MOST_DOTS};
    }
    report_add_plot(
        job->page,
        &(report_plot){{"distribution", cluster ? "The number of open channels" : "The states",
                        NULL, REPORT_FULL},
                       {cluster ? "Open channels" : "State", .whole = true},
                       {"Probability"},
                       lines,
                       count});
    free(values);
    return MYO_OK;
}

static void add_table(const drawing *job)
{
    const markov_state *run = job->run;
    const markov_plan *plan = &run->plan;
    const markov_chain *chain = &plan->chain;
    const int passages = (int)lesser(plan->passage_count, 2),
              means = (int)lesser(chain->variable_count, plan->cluster ? 1 : 3);
    const int labels = (int)lesser(chain->label_count, MOST_TABLE_COLUMNS - passages - means);
    const int first_label = chain->label_count - labels,
              rows = (int)lesser(job->reached, MOST_TABLE_ROWS);
    report_column columns[1 + MOST_TABLE_COLUMNS] = {{"Time", chain->time_unit}},
                              *next = columns + 1;
    for (int i = 0; i < means; i++)
        *next++ = (report_column){chain->variables[i].name, "mean"};
    for (int i = 0; i < labels; i++)
        *next++ = (report_column){chain->labels[first_label + i].name, "probability"};
    for (int i = 0; i < passages; i++)
        *next++ = (report_column){chain->labels[plan->passages[i]].name, "by then"};
    report_table(job->page, columns, (int)(next - columns));
    for (int row = 0; row < rows; row++) {
        const int time = chosen_time(job, row, rows);
        report_cell(job->page, "%g", plan->times[time]);
        for (int i = 0; i < means; i++)
            report_cell(job->page, "%.6g", run->measures[time].means[i]);
        for (int i = 0; i < labels; i++)
            report_cell(job->page, "%.6g", run->measures[time].of_labels[first_label + i]);
        for (int i = 0; i < passages; i++)
            report_cell(job->page, isnan(markov_passage(run, i, time)) ? "–" : "%.6g",
                        markov_passage(run, i, time));
    }
}

/* A plot over many states does not show which those are. */
static void add_likeliest(const drawing *job)
{
    const markov_state *run = job->run;
    const double *p = run->vectors[VECTOR_OUTPUTS + job->reached - 1];
    int64_t states[LIKELIEST_STATES + 1] = {0};
    int count = 0;
    for (int64_t state = 0; state < run->plan.chain.count; state++) {
        const double chance = p[markov_place(run, state)];
        int rank = count;
        for (; rank > 0 && p[markov_place(run, states[rank - 1])] < chance; rank--)
            states[rank] = states[rank - 1];
        states[rank] = state;
        count += count < LIKELIEST_STATES && chance > 0;
    }
    char names[LIKELIEST_STATES][32];
    report_column columns[1 + LIKELIEST_STATES] = {{"Time", run->plan.chain.time_unit}};
    for (int i = 0; i < count; i++) {
        portable_snprintf(names[i], sizeof names[i], "State %lld", (long long)states[i]);
        columns[1 + i] = (report_column){names[i], "probability"};
    }
    report_paragraph(job->page, "The states that are likeliest at the end, counting from 0:");
    report_table(job->page, columns, 1 + count);
    const int rows = (int)lesser(job->reached, MOST_TABLE_ROWS);
    for (int row = 0; row < rows; row++) {
        const int time = chosen_time(job, row, rows);
        report_cell(job->page, "%g", run->plan.times[time]);
        for (int i = 0; i < count; i++)
            report_cell(job->page, "%.6g",
                        run->vectors[VECTOR_OUTPUTS + time][markov_place(run, states[i])]);
    }
}

static void add_method(const drawing *job)
{
    const markov_state *run = job->run;
    const bool is_rk4 = run->plan.method == METHOD_RK4;
    report_section(job->page, "The chain");
    report_preformatted(job->page, run->head.found);
    char bound[160] = "No useful bound on the error holds at this step; compare with half of it, "
                      "or with uniformization.";
    if (run->course.error_bound < 1)
        portable_snprintf(
            bound, sizeof bound,
            "At any time, the errors of all states add up to at most %.2g, rounding included.",
            run->course.error_bound);
    report_paragraph(
        job->page,
        "It was solved by %s, and its fastest state is left at a rate of %g. %s Speed counts %s.",
        is_rk4 ? "RK4" : "uniformization", run->plan.facts.fastest_exit, bound,
        is_rk4 ? "8 operations for each nonzero and 13 for each state in a step, as Bylina and "
                 "Potiopa (2016) do"
               : "2 operations for each nonzero and each state in a product");
}

myo_status markov_report(const solver *self, report *page, myo_error *error)
{
    markov_state *run = (markov_state *)self;
    drawing job = {run, page};
    TRY(markov_measure(run, &job.reached, error));
    add_facts(&job);
    if (run->plan.points > 0)
        TRY(add_over_time(&job, error));
    if (job.reached > 0) {
        report_section(page, "At the study's times");
        TRY(add_distributions(&job, error));
        add_table(&job);
        if (!run->plan.cluster)
            add_likeliest(&job);
    }
    add_method(&job);
    return MYO_OK;
}
