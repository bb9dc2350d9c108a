/* A cluster of like channels that all sense one calcium, c = c_inf + c_star n_open (Nguyen, Mathias
 * and Smith 2005). A state is how many channels are in each state of their scheme. Time is in s. */
#ifndef MARKOV_CLUSTER_H
#define MARKOV_CLUSTER_H

#include "markov/scheme.h"

enum { CLUSTER_MAX_STEPS = 100 };

#define CLUSTER_SPARK_LABEL "spark"

typedef struct {
    double from_s, c_inf_uM;
} calcium_step;

typedef struct {
    channel_scheme scheme;
    int64_t channels, state_count;
    double c_star_uM;
    calcium_step steps[CLUSTER_MAX_STEPS];
    int step_count;
} ryr_cluster;

/* Gives the chain the rates of the first step. Its first variable is n_open. `self` must be zero.
 */
myo_status cluster_read(doc_node *map, ryr_cluster *self, markov_chain *chain, myo_error *error);

/* `out` needs flows_free also after a failure. */
myo_status cluster_flows(const ryr_cluster *self, int step, flow_matrix *out, myo_error *error);

/* The state that a map such as {C1: 95, O1: 5} stands for. */
myo_status cluster_read_state(const ryr_cluster *self, doc_node *map, int64_t *out,
                              myo_error *error);

/* The keys, as Markdown. */
void cluster_describe(text *out);

#endif
