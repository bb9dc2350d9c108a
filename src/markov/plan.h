/* A study of a Markov chain, read and checked. */
#ifndef MARKOV_PLAN_H
#define MARKOV_PLAN_H

#include "markov/cluster.h"

enum { MARKOV_MAX_TIMES = 1000, MARKOV_MAX_POINTS = 10000, MARKOV_MAX_PASSAGES = 16 };

typedef enum { METHOD_UNIFORMIZATION, METHOD_RK4 } markov_method;

/* A stretch of time in which the rates are constant. */
typedef struct {
    double from, to;
    flow_facts facts;
} markov_phase;

typedef struct {
    markov_chain chain;   /* with the rates of the first phase */
    ryr_cluster *cluster; /* NULL for any other chain */
    markov_phase phases[CLUSTER_MAX_STEPS];
    int phase_count;
    flow_facts facts; /* the greatest of each, over the phases */

    double *initial; /* by state */
    double times[MARKOV_MAX_TIMES];
    int time_count;
    int passages[MARKOV_MAX_PASSAGES]; /* labels, whose states are each to be reached */
    int passage_count;

    markov_method method;
    double step, tolerance;
    int64_t points; /* of the curves, after t = 0 */
    bool writes_states;
    doc_node *root;
} markov_plan;

/* `plan` must be zero, and needs markov_plan_free also after a failure. */
myo_status markov_plan_read(doc_node *root, markov_plan *plan, myo_error *error);
void markov_plan_free(markov_plan *plan);

/* A time that is so many parts of a whole, in decimal digits: 0.3, and not 0.30000000000000004. */
double markov_part_of(double whole, int64_t part, int64_t parts);

/* The keys, as Markdown. */
void markov_plan_describe(text *out);

#endif
