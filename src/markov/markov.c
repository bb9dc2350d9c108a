#include "markov/markov.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/pages.h"
#include "device/device_set.h"
#include "formats/csv.h"
#include "grid/partition.h"
#include "markov/legs.h"
#include "markov/ordering.h"
#include "markov/outcome.h"
#include "markov/saving.h"

static void close_run(solver *self)
{
    markov_state *run = (markov_state *)self;
    mirror_close(run->mirror);
    wavefront_close(&run->front);
    flows_free(&run->leg_flows);
    for (int i = 0; run->vectors && i < run->vector_count; i++)
        if (run->vectors[i])
            free(run->vectors[i] - SLICE_ROWS);
    for (int i = 0; run->measures && i < run->plan.time_count; i++)
        free(run->measures[i].of_labels);
    free(run->measures);
    free((void *)run->vectors);
    free(run->places);
    free(run->sums);
    free(run->near_marks);
    free(run->gains);
    course_free(&run->course);
    markov_plan_free(&run->plan);
    free(run);
}

/* The labels that are of least interest come first in a file, and the study's own sets last. */
static void choose_curves(markov_state *run)
{
    const markov_chain *chain = &run->plan.chain;
    if (run->plan.points == 0)
        return;
    run->curve_label_count = (int)lesser(chain->label_count, CURVES_OF_A_KIND);
    for (int i = 0; i < run->curve_label_count; i++)
        run->curve_labels[i] = chain->label_count - run->curve_label_count + i;
    run->curve_variable_count = (int)lesser(chain->variable_count, CURVES_OF_A_KIND);
}

/* A chain with nothing else to show has the mean number of its state. */
static myo_status need_something_to_show(markov_chain *chain, myo_error *error)
{
    double *numbers;
    if (chain->label_count > 0 || chain->variable_count > 0)
        return MYO_OK;
    TRY(chain_need_variable(chain, "state", &numbers, error));
    for (int64_t state = 0; state < chain->count; state++)
        numbers[state] = (double)state;
    return MYO_OK;
}

static bool needs_vector(const markov_state *run, int vector)
{
    if (vector == VECTOR_CARRIED || vector == VECTOR_CARRIED + 1)
        return run->plan.phase_count > 1;
    return vector != 2 || run->plan.method == METHOD_RK4;
}

static void estimate_sizes(markov_state *run)
{
    const markov_plan *plan = &run->plan;
    const double states = (double)plan->chain.count, vector_bytes = states * sizeof(double);
    int vectors = 1 + plan->chain.variable_count;
    for (int i = 0; i < run->vector_count; i++)
        vectors += needs_vector(run, i);
    /* The chain, another for the leg, and the moves that it is made from or its slices. */
    run->head.memory_bytes = vectors * vector_bytes + 48 * states +
                             40 * (double)plan->facts.nonzeros + course_weight_bytes(&run->course);
    run->head.output_bytes =
        plan->writes_states ? states * (8 + plan->time_count * CSV_TYPICAL_NUMBER_BYTES) : 0;
    run->head.checkpoint_bytes = (3 + plan->time_count) * vector_bytes;
}

static void describe_size(markov_state *run)
{
    const markov_plan *plan = &run->plan;
    const char *unit = plan->chain.time_unit;
    const int64_t steps = run->head.time.steps;
    portable_snprintf(run->head.description, sizeof run->head.description,
                      "%s state%s and %s nonzeros, to t = %s%s%s in %s %s",
                      number_grouped(plan->chain.count).text, plan->chain.count > 1 ? "s" : "",
                      number_grouped(plan->facts.nonzeros).text,
                      number_exact(plan->times[plan->time_count - 1]).text, unit ? " " : "",
                      unit ? unit : "", number_grouped(steps).text,
                      plan->method == METHOD_RK4 ? "steps of RK4" : "products");
}

static myo_status read_study(markov_state *run, const solver_request *request, myo_error *error)
{
    markov_plan *plan = &run->plan;
    TRY(device_set_accept_one(request->machine.devices, "a Markov chain", &run->device, error));
    TRY(markov_plan_read(request->root, plan, error));
    TRY(need_something_to_show(&plan->chain, error));
    TRY(course_lay(plan, &run->course, error));
    if (plan->method == METHOD_UNIFORMIZATION && run->course.error_bound > plan->tolerance)
        doc_warn(doc_find(plan->root, "tolerance"),
                 "cannot be guaranteed: at the very worst, the rounding of %s products could add "
                 "up to %.2g",
                 number_grouped(run->course.round_steps).text, run->course.error_bound);
    choose_curves(run);
    run->vector_count = markov_first_observed(run, 1 + plan->passage_count);
    run->machine = request->machine;
    run->machine.threads =
        run->device ? 1 : wavefront_threads(plan->facts.nonzeros, request->machine.threads);
    run->head = (solver){timeline_with_step(1),
                         .threads = run->machine.threads,
                         .precision = "double",
                         .size_key = doc_find(plan->root, "chain"),
                         .found = text_string(&plan->chain.found),
                         .found_in = "chain",
                         .counts_steps = true};
    run->head.time.steps = run->course.round_steps * (1 + plan->passage_count);
    estimate_sizes(run);
    describe_size(run);
    return run->device
               ? mirror_check_room(run->device, &plan->chain.flows, run->vector_count, error)
               : MYO_OK;
}

static myo_status open_run(const solver_request *request, solver **out, myo_error *error)
{
    *out = NULL;
    markov_state *run = calloc(1, sizeof *run);
    if (!run)
        return FAIL_NO_MEMORY(error);
    const myo_status status = read_study(run, request, error);
    if (status == MYO_OK)
        *out = &run->head;
    else
        close_run(&run->head);
    return status;
}

static double *allocate_vector(const markov_state *run)
{
    const int64_t count = SLICE_ROWS * (groups_of(run->plan.chain.count, SLICE_ROWS) + 2);
    double *memory = pages_allocate(sizeof *memory * (size_t)count);
    if (!memory)
        return NULL;
    partition_spread_out((team_range){0, count}, memory, sizeof *memory, run->head.threads);
    return (double *)memset(memory, 0, sizeof *memory * (size_t)count) + SLICE_ROWS;
}

static void fill_with_label(const markov_state *run, int vector, int label)
{
    for (int64_t state = 0; state < run->plan.chain.count; state++)
        run->vectors[vector][markov_place(run, state)] =
            states_hold(run->plan.chain.labels[label].states, state);
}

static void fill_with_values(const markov_state *run, int vector, const double *values)
{
    double *to = run->vectors[vector];
    for (int64_t state = 0; to && state < run->plan.chain.count; state++)
        to[markov_place(run, state)] = values[state];
}

static myo_status allocate(markov_state *run, myo_error *error)
{
    const markov_plan *plan = &run->plan;
    const size_t marks = (size_t)run->course.mark_count;
    TRY(ordering_find(&plan->chain.flows, &run->places, error));
    run->vectors = (double **)calloc((size_t)run->vector_count, sizeof *run->vectors);
    run->sums = calloc(marks * (size_t)(1 + plan->passage_count), sizeof *run->sums);
    run->near_marks = calloc(marks, sizeof *run->near_marks);
    run->gains = calloc((size_t)run->course.first_point * PASS_MAX_STAGES, sizeof *run->gains);
    run->measures = calloc((size_t)plan->time_count, sizeof *run->measures);
    if (!run->vectors || !run->sums || !run->near_marks || !run->gains || !run->measures)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < run->vector_count; i++)
        if (needs_vector(run, i) && !(run->vectors[i] = allocate_vector(run)))
            return FAIL_NO_MEMORY(error);
    fill_with_values(run, VECTOR_INITIAL, plan->initial);
    int next = markov_first_observed(run, 0);
    for (int i = 0; i < run->curve_label_count; i++)
        fill_with_label(run, next++, run->curve_labels[i]);
    for (int i = 0; i < run->curve_variable_count; i++)
        fill_with_values(run, next++, plan->chain.variables[i].values);
    for (int i = 0; i < plan->passage_count; i++)
        fill_with_label(run, next++, plan->passages[i]);
    return MYO_OK;
}

static myo_status start(solver *self, myo_error *error)
{
    markov_state *run = (markov_state *)self;
    const double began = clock_seconds();
    TRY(allocate(run, error));
    TRY(legs_begin(run, error));
    run->start_seconds = clock_seconds() - began;
    return MYO_OK;
}

static myo_status start_from(solver *self, archive *from, myo_error *error)
{
    markov_state *run = (markov_state *)self;
    TRY(markov_take_last_solution(&run->plan, from, error));
    return start(self, error);
}

static myo_status save(solver *self, archive *to, myo_error *error)
{
    markov_state *run = (markov_state *)self;
    TRY(mirror_fetch(run->mirror, error));
    return markov_archive(run, to, error);
}

static myo_status resume(solver *self, archive *from, const char *folder, myo_error *error)
{
    (void)folder; /* its files are written whole, at the end */
    markov_state *run = (markov_state *)self;
    TRY(allocate(run, error));
    TRY(markov_archive(run, from, error));
    return legs_rejoin(run, error);
}

static myo_status advance(solver *self, int64_t steps, myo_error *error)
{
    return legs_advance((markov_state *)self, steps, error);
}

static myo_status read_probe(const solver *self, const char *probe, const char *column,
                             double *value, myo_error *error)
{
    (void)self, (void)probe, (void)column;
    *value = NAN;
    return FAIL(error, MYO_BAD_INPUT,
                "a Markov chain has no probes; its summary has what was found so far");
}

/* If a device has failed, the next call that gives a status says so. */
static uint64_t hash_state(const solver *self)
{
    const markov_state *run = (const markov_state *)self;
    (void)mirror_fetch(run->mirror, NULL);
    uint64_t sum = 0;
    for (int i = -1; i < run->plan.time_count; i++) {
        const double *values = run->vectors[i < 0 ? markov_latest_vector(run) : VECTOR_OUTPUTS + i];
        for (int64_t state = 0; state < run->plan.chain.count; state++)
            sum += hash_double(hash_bits((uint64_t)i, (uint64_t)state),
                               values[markov_place(run, state)] + 0.0);
    }
    for (int i = 0; i < run->course.mark_count * (1 + run->plan.passage_count); i++)
        for (int k = 0; k < PASS_MAX_OBSERVED; k++)
            sum = hash_double(sum, run->sums[i][k]);
    return sum;
}

static void add_sections(const solver *self, solver_sections *out)
{
    const markov_state *run = (const markov_state *)self;
    solver_add_section(out, "products", NULL, run->product_seconds);
    solver_add_section(out, "layout", NULL, run->layout_seconds);
}

const solver_kind markov_solver = {"markov",
                                   open_run,
                                   .start = start,
                                   .save = save,
                                   .resume = resume,
                                   .start_from = start_from,
                                   .advance = advance,
                                   .probe = read_probe,
                                   .hash = hash_state,
                                   .sections = add_sections,
                                   .summarise = markov_summarise,
                                   .finish = markov_write_files,
                                   .report = markov_report,
                                   .close = close_run,
                                   .describe = markov_plan_describe};
