#include "markov/state_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/exact_sum.h"
#include "base/nearest.h"
#include "base/number.h"
#include "formats/named_file.h"
#include "markov/readers.h"
#include "solver/solver.h"

/* Files often have six digits. */
static const double total_tolerance = 1e-5;

typedef struct {
    const char *variable;
    double least, most;
} range_keys;

static const key_spec range_table[] = {
    {"variable", KEY_TEXT, offsetof(range_keys, variable),
     .help = "One of the chain's; or `state`, the state's own number."},
    {"at_least", KEY_NUMBER, offsetof(range_keys, least), .optional = true,
     .help = "The set has the states where it is this or more,"},
    {"at_most", KEY_NUMBER, offsetof(range_keys, most), .optional = true,
     .help = "and this or less."},
};

static myo_status read_state(const markov_chain *chain, doc_node *key, int64_t *out,
                             myo_error *error)
{
    TRY(key_read_value(key, &(key_spec){.type = KEY_INTEGER}, out, error));
    if (*out >= 0 && *out < chain->count)
        return MYO_OK;
    return DOC_FAIL(key, error, "is %lld, and the states run from 0 to %lld", (long long)*out,
                    (long long)chain->count - 1);
}

static myo_status fill_range(const markov_chain *chain, doc_node *map, uint64_t *states,
                             myo_error *error)
{
    range_keys keys = {NULL, -INFINITY, INFINITY};
    TRY(keys_read(map, (key_table)KEY_TABLE(range_table), &keys, error));
    const int index = chain_find_variable(chain, keys.variable);
    if (index < 0 && strcmp(keys.variable, "state") != 0) {
        nearest search = nearest_among(keys.variable, (const char *[]){"state", NULL});
        for (int i = 0; i < chain->variable_count; i++)
            nearest_offer(&search, chain->variables[i].name);
        return DOC_FAIL(doc_find(map, "variable"), error,
                        "is %.80s, which the chain does not have; the nearest is %s", keys.variable,
                        search.name);
    }
    bool has_any = false;
    for (int64_t state = 0; state < chain->count; state++) {
        const double value = index < 0 ? (double)state : chain->variables[index].values[state];
        if (value >= keys.least && value <= keys.most) {
            states_add(states, state);
            has_any = true;
        }
    }
    return has_any ? MYO_OK : DOC_FAIL(map, error, "holds no state");
}

static myo_status read_set(markov_chain *chain, doc_node *key, myo_error *error)
{
    uint64_t *states;
    myo_error cause;
    if (chain_find_label(chain, doc_key(key)) >= 0)
        return DOC_FAIL(key, error, "is a label that the chain has already; choose another name");
    if (chain_need_label(chain, doc_key(key), &states, &cause) != MYO_OK)
        return DOC_FAIL(key, error, "%s", cause.message);
    if (doc_type_of(key) == DOC_MAP)
        return fill_range(chain, key, states, error);
    const bool is_list = doc_type_of(key) == DOC_LIST;
    for (int i = 0; i < (is_list ? doc_count(key) : 1); i++) {
        int64_t state;
        TRY(read_state(chain, is_list ? doc_at(key, i) : key, &state, error));
        states_add(states, state);
    }
    return MYO_OK;
}

myo_status state_keys_read_sets(markov_plan *plan, myo_error *error)
{
    const doc_node *sets = doc_find(plan->root, "sets");
    for (int i = 0; sets && i < doc_count(sets); i++)
        TRY(read_set(&plan->chain, doc_at(sets, i), error));
    return MYO_OK;
}

static myo_status read_passage(markov_plan *plan, doc_node *key, myo_error *error)
{
    const markov_chain *chain = &plan->chain;
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, (void *)&name, error));
    const int label = chain_find_label(chain, name);
    for (int i = 0; i < plan->passage_count; i++)
        if (plan->passages[i] == label)
            return DOC_FAIL(key, error, "is %.80s again", name);
    plan->passages[plan->passage_count++] = label;
    if (label >= 0)
        return MYO_OK;
    nearest search = {name};
    for (int i = 0; i < chain->label_count; i++)
        nearest_offer(&search, chain->labels[i].name);
    return DOC_FAIL(key, error,
                    "is %.80s, which is neither a label of the chain nor one of the study's sets%s",
                    name, nearest_hint(search).text);
}

myo_status state_keys_read_passages(markov_plan *plan, myo_error *error)
{
    TRY(doc_default(plan->root, "first_passage", plan->cluster ? "[" CLUSTER_SPARK_LABEL "]" : "[]",
                    error));
    doc_node *key = doc_find(plan->root, "first_passage");
    if (doc_type_of(key) != DOC_LIST)
        return read_passage(plan, key, error);
    if (doc_count(key) > MARKOV_MAX_PASSAGES)
        return DOC_FAIL(key, error, "has %d entries; the limit is %d", doc_count(key),
                        MARKOV_MAX_PASSAGES);
    for (int i = 0; i < doc_count(key); i++)
        TRY(read_passage(plan, doc_at(key, i), error));
    return MYO_OK;
}

static myo_status default_to_labelled_start(markov_plan *plan, myo_error *error)
{
    const markov_chain *chain = &plan->chain;
    const int label = chain_find_label(chain, "init");
    int64_t first = 0, count = 0;
    for (int64_t state = chain->count - 1; label >= 0 && state >= 0; state--)
        if (states_hold(chain->labels[label].states, state))
            first = state, count++;
    if (count > 1)
        return DOC_FAIL(doc_find(plan->root, "chain"), error,
                        "has %s states with the label init; choose the start, as in initial: %lld",
                        number_grouped(count).text, (long long)first);
    char yaml[24];
    portable_snprintf(yaml, sizeof yaml, "%lld", (long long)first);
    return doc_default(plan->root, "initial", yaml, error);
}

static myo_status read_initial_file(markov_plan *plan, doc_node *key, myo_error *error)
{
    file_path path;
    scanner file;
    TRY(named_file_find(key, &path, error));
    myo_status status = scanner_open(&file, path.text, error);
    if (status == MYO_OK)
        status = chain_read_distribution(&file, plan->chain.count, plan->initial);
    scanner_close(&file);
    TRY(status);
    exact_sum sum = {0};
    for (int64_t state = 0; state < plan->chain.count; state++)
        exact_sum_add(&sum, plan->initial[state]);
    const double total = exact_sum_value(&sum);
    if (!(fabs(total - 1) <= total_tolerance))
        return DOC_FAIL(key, error, "names %.200s, whose probabilities sum to %.8g, and not to 1",
                        doc_text(key), total);
    for (int64_t state = 0; state < plan->chain.count; state++)
        plan->initial[state] /= total;
    text_add(&plan->chain.found, "start: the probabilities in a file\n");
    return MYO_OK;
}

myo_status state_keys_read_initial(markov_plan *plan, myo_error *error)
{
    markov_chain *chain = &plan->chain;
    if (!(plan->initial = calloc((size_t)chain->count, sizeof *plan->initial)))
        return FAIL_NO_MEMORY(error);
    if (doc_find(plan->root, "start_from"))
        return solver_refuse_key(plan->root, "initial",
                                 "cannot stand beside start_from; remove one of them", error);
    if (!doc_find(plan->root, "initial"))
        TRY(default_to_labelled_start(plan, error));
    doc_node *key = doc_find(plan->root, "initial");
    const char *written = doc_text(key);
    double number;
    if (written && strcasecmp(written, "uniform") == 0) {
        for (int64_t state = 0; state < chain->count; state++)
            plan->initial[state] = 1 / (double)chain->count;
        text_add(&chain->found, "start: all states alike\n");
        return MYO_OK;
    }
    if (written && !input_is_number(written, &number))
        return read_initial_file(plan, key, error);
    int64_t state;
    TRY(plan->cluster && doc_type_of(key) == DOC_MAP
            ? cluster_read_state(plan->cluster, key, &state, error)
            : read_state(chain, key, &state, error));
    plan->initial[state] = 1;
    text_printf(&chain->found, "start: state %lld, counting from 0\n", (long long)state);
    return MYO_OK;
}

void state_keys_describe(text *out)
{
    solver_describe_keys("sets.NAME", (key_table)KEY_TABLE(range_table), out);
}
