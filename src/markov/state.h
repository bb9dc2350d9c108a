/* A run of a Markov chain. */
#ifndef MARKOV_STATE_H
#define MARKOV_STATE_H

#include "markov/course.h"
#include "markov/mirror.h"
#include "markov/wavefront.h"
#include "solver/solver.h"

/* The vectors' numbers. The first three take the products. Two carry the end of a phase to the next
 * in turn. After the outputs come those that are observed: for the curves, and then for each
 * passage. */
enum { VECTOR_CARRIED = 3, VECTOR_INITIAL = 5, VECTOR_OUTPUTS };

enum { CURVES_OF_A_KIND = PASS_MAX_OBSERVED / 2 };

/* The means, variances and probabilities at one of the times. */
typedef struct {
    double total;
    double *of_labels, *means, *variances; /* in one allocation */
    double *of_open;                       /* of a cluster: by the number of open channels */
} markov_measures;

typedef struct {
    solver head;
    markov_plan plan;
    markov_course course;
    machine machine;
    device *device; /* NULL for the processor */
    int curve_labels[CURVES_OF_A_KIND], curve_label_count, curve_variable_count;

    int32_t *places;  /* of each state in the vectors; NULL if they are in the chain's own order */
    double **vectors; /* NULL where one is not needed */
    int vector_count;
    double (*sums)[PASS_MAX_OBSERVED]; /* by round and mark: what was observed */

    /* A leg is a phase of a round. */
    int leg;
    int64_t leg_step;
    flow_matrix leg_flows; /* empty if the chain's own serve */
    wavefront front;
    mirror *mirror;
    bool has_slices;
    int *near_marks;  /* room for those of a pass */
    pass_gain *gains; /* likewise */

    markov_measures *measures; /* by time; empty until it is known */
    double start_seconds, product_seconds, layout_seconds;
} markov_state;

static inline int markov_round(const markov_state *run)
{
    return run->leg / run->plan.phase_count;
}

static inline int markov_phase_of(const markov_state *run)
{
    return run->leg % run->plan.phase_count;
}

static inline int markov_curve_count(const markov_state *run)
{
    return run->curve_label_count + run->curve_variable_count;
}

static inline int markov_first_observed(const markov_state *run, int round)
{
    return VECTOR_OUTPUTS + run->plan.time_count +
           (round > 0 ? markov_curve_count(run) + round - 1 : 0);
}

static inline double *markov_sums(const markov_state *run, int round, int mark)
{
    return run->sums[round * run->course.mark_count + mark];
}

static inline int64_t markov_place(const markov_state *run, int64_t state)
{
    return run->places ? run->places[state] : state;
}

/* The vector that the latest step wrote. */
static inline int markov_latest_vector(const markov_state *run)
{
    return run->plan.method == METHOD_RK4 ? 0 : (int)(run->leg_step % 2);
}

/* Whether the solution at a mark is complete. */
static inline bool markov_has_reached(const markov_state *run, int round, int mark)
{
    const time_mark *wanted = &run->course.marks[mark];
    const int leg = round * run->plan.phase_count + wanted->phase;
    return leg < run->leg || (leg == run->leg && run->leg_step >= wanted->steps.right);
}

#endif
