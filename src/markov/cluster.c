#include "markov/cluster.h"

#include <math.h>

#include "base/bounds.h"
#include "base/number.h"
#include "solver/solver.h"

enum { MOST_CHANNELS = 1000000 };

typedef struct {
    doc_node *family, *scheme, *c_inf;
    int64_t channels, threshold;
    double c_star_uM;
} cluster_keys;

static const key_spec cluster_table[] = {
    {"family", KEY_ANY, offsetof(cluster_keys, family),
     .help = "In place of `file`: `ryr-cluster`, with the keys below; `call-centre`, with a `size` "
             "of `tiny`, `cc1` or `cc2`; or `dcf`, with `tiny`, `wf1` or `wf2`."},
    {"scheme", KEY_ANY, offsetof(cluster_keys, scheme), .fallback = "four-state",
     .help = "Of one channel: `two-state`, `three-state`, `four-state`, or a map."},
    {"channels", KEY_INTEGER, offsetof(cluster_keys, channels), NULL, "20", KEY_BETWEEN,
     "How many the cluster has.", 1, MOST_CHANNELS},
    {"c_inf", KEY_ANY, offsetof(cluster_keys, c_inf), .fallback = "0.3 uM",
     .help = "The calcium while all are closed, or a list of up to 100 steps such as `{from: 5 ms, "
             "c: 1 uM}`, the first from 0."},
    {"c_star", KEY_NUMBER, offsetof(cluster_keys, c_star_uM), "uM", "0.025 uM", KEY_NOT_NEGATIVE,
     "What each open channel adds to it."},
    {"spark_threshold", KEY_INTEGER, offsetof(cluster_keys, threshold), NULL, NULL, KEY_BETWEEN,
     "So many open channels are a spark. Left out, it is a quarter of them, rounded up.", 1,
     MOST_CHANNELS, .optional = true},
};

static myo_status read_calcium(doc_node *key, ryr_cluster *self, myo_error *error)
{
    typedef struct {
        doc_node *from;
        double c_uM;
    } step_keys;
    static const key_spec table[] = {
        {"c", KEY_NUMBER, offsetof(step_keys, c_uM), "uM", NULL, KEY_NOT_NEGATIVE},
        {"from", KEY_ANY, offsetof(step_keys, from)}};
    self->step_count = doc_type_of(key) == DOC_LIST ? doc_count(key) : 1;
    if (doc_type_of(key) != DOC_LIST)
        return key_read_value(key, table, &self->steps[0].c_inf_uM, error);
    if (self->step_count < 1 || self->step_count > CLUSTER_MAX_STEPS)
        return DOC_FAIL(key, error, "has %d steps; it must have 1 to %d", self->step_count,
                        CLUSTER_MAX_STEPS);
    for (int i = 0; i < self->step_count; i++) {
        step_keys keys;
        calcium_step *step = &self->steps[i];
        TRY(keys_read(doc_at(key, i), (key_table)KEY_TABLE(table), &keys, error));
        TRY(chain_read_quantity(keys.from, "s", KEY_NOT_NEGATIVE, &step->from_s, error));
        step->c_inf_uM = keys.c_uM;
        if (i == 0 ? step->from_s > 0 : step->from_s <= step[-1].from_s)
            return DOC_FAIL(
                keys.from, error,
                "is %s; the first step is from 0, and each is later than the one before",
                doc_text(keys.from));
    }
    return MYO_OK;
}

/* The ways to put fewer than `channels` into so many states: binom(channels + states - 1, states).
 */
static int64_t ways_below(int64_t channels, int states)
{
    int64_t ways = 1;
    for (int i = 1; i <= states; i++)
        ways = ways * (channels - 1 + i) / i;
    return ways;
}

/* States are in descending order of the first count, then of the second, and so on. */
static int64_t index_of(const int64_t *counts, int kinds)
{
    int64_t index = 0, later = 0;
    for (int kind = kinds - 1; kind > 0; kind--) {
        later += counts[kind];
        index += ways_below(later, kinds - kind);
    }
    return index;
}

static void go_to_next_state(int64_t *counts, int kinds)
{
    const int64_t last = counts[kinds - 1];
    int kind = kinds - 2;
    while (kind > 0 && counts[kind] == 0)
        kind--;
    counts[kinds - 1] = 0;
    counts[kind]--;
    counts[kind + 1] = last + 1;
}

static int64_t count_open(const channel_scheme *scheme, const int64_t *counts)
{
    int64_t open = 0;
    for (int kind = 0; kind < scheme->state_count; kind++)
        open += scheme->is_open[kind] ? counts[kind] : 0;
    return open;
}

myo_status cluster_flows(const ryr_cluster *self, int step, flow_matrix *out, myo_error *error)
{
    const channel_scheme *scheme = &self->scheme;
    int64_t counts[SCHEME_MAX_STATES] = {self->channels};
    move_list moves = {0};
    for (int64_t state = 0; state < self->state_count;
         state++, go_to_next_state(counts, scheme->state_count)) {
        const double c_uM =
            self->steps[step].c_inf_uM + self->c_star_uM * (double)count_open(scheme, counts);
        for (const channel_move *move = scheme->moves; move < scheme->moves + scheme->move_count;
             move++) {
            if (counts[move->from] == 0 || move->rate == 0)
                continue;
            const double rate = (double)counts[move->from] * move->rate * pow(c_uM, move->power);
            counts[move->from]--, counts[move->to]++;
            moves_add(&moves, state, index_of(counts, scheme->state_count), rate);
            counts[move->from]++, counts[move->to]--;
        }
    }
    return flows_build(self->state_count, &moves, out, error);
}

static myo_status name_states(const ryr_cluster *self, int64_t threshold, markov_chain *chain,
                              myo_error *error)
{
    const channel_scheme *scheme = &self->scheme;
    double *open, *in_kind[SCHEME_MAX_STATES];
    uint64_t *spark;
    TRY(chain_need_label(chain, CLUSTER_SPARK_LABEL, &spark, error));
    TRY(chain_need_variable(chain, "n_open", &open, error));
    for (int kind = 0; kind < scheme->state_count; kind++)
        TRY(chain_need_variable(chain, scheme->names[kind], &in_kind[kind], error));
    int64_t counts[SCHEME_MAX_STATES] = {self->channels};
    for (int64_t state = 0; state < chain->count;
         state++, go_to_next_state(counts, scheme->state_count)) {
        open[state] = (double)count_open(scheme, counts);
        for (int kind = 0; kind < scheme->state_count; kind++)
            in_kind[kind][state] = (double)counts[kind];
        if (open[state] >= (double)threshold)
            states_add(spark, state);
    }
    return MYO_OK;
}

static myo_status count_states(doc_node *key, ryr_cluster *self, myo_error *error)
{
    const int kinds = self->scheme.state_count;
    double states = 1;
    for (int i = 1; i < kinds; i++)
        states = states * (double)(self->channels + i) / i;
    const double share_that_can_move =
        (double)self->channels / (double)(self->channels + kinds - 1);
    myo_error cause;
    if (chain_check_size(states, states * share_that_can_move * self->scheme.move_count, &cause) !=
        MYO_OK)
        return DOC_FAIL(key, error, "%s", cause.message);
    self->state_count = llround(states);
    return MYO_OK;
}

myo_status cluster_read(doc_node *map, ryr_cluster *self, markov_chain *chain, myo_error *error)
{
    cluster_keys keys = {0};
    TRY(keys_read(map, (key_table)KEY_TABLE(cluster_table), &keys, error));
    self->channels = keys.channels;
    self->c_star_uM = keys.c_star_uM;
    TRY(scheme_read(keys.scheme, &self->scheme, error));
    TRY(read_calcium(keys.c_inf, self, error));
    if (keys.threshold > keys.channels)
        return DOC_FAIL(doc_find(map, "spark_threshold"), error,
                        "is more than the cluster's %lld channels", (long long)keys.channels);
    const int64_t threshold = keys.threshold > 0 ? keys.threshold : groups_of(keys.channels, 4);
    TRY(doc_default(map, "spark_threshold", number_exact((double)threshold).text, error));
    TRY(count_states(doc_find(map, "channels"), self, error));
    chain->count = self->state_count;
    chain->time_unit = "s";
    text_printf(
        &chain->found,
        "family: a cluster of %s channels with %d states each; a spark has %s or more open\n",
        number_grouped(self->channels).text, self->scheme.state_count,
        number_grouped(threshold).text);
    TRY(name_states(self, threshold, chain, error));
    return cluster_flows(self, 0, &chain->flows, error);
}

myo_status cluster_read_state(const ryr_cluster *self, doc_node *map, int64_t *out,
                              myo_error *error)
{
    static const key_spec count = {
        .type = KEY_INTEGER, .range = KEY_BETWEEN, .low = 0, .high = MOST_CHANNELS};
    int64_t counts[SCHEME_MAX_STATES] = {0}, total = 0;
    for (int i = 0, kind; i < doc_count(map); i++) {
        TRY(scheme_find_state(&self->scheme, map, doc_key(doc_at(map, i)), &kind, error));
        TRY(key_read_value(doc_at(map, i), &count, &counts[kind], error));
        total += counts[kind];
    }
    if (total != self->channels)
        return DOC_FAIL(map, error, "has %lld channels, and the cluster %lld", (long long)total,
                        (long long)self->channels);
    *out = index_of(counts, self->scheme.state_count);
    return MYO_OK;
}

void cluster_describe(text *out)
{
    keys_describe((key_table)KEY_TABLE(cluster_table), "chain.", out);
    scheme_describe(out);
}
