#include "markov/plan.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/number.h"
#include "markov/chain_file.h"
#include "markov/stand_ins.h"
#include "markov/state_keys.h"
#include "solver/solver.h"

/* RK4 is stable on the disc of a generator's eigenvalues up to this step times its fastest exit. */
static const double stable_limit = 1.39;

typedef struct {
    solver_common_keys common;
    doc_node *chain, *initial, *times, *step, *sets, *first_passage, *record;
    int method;
    double tolerance;
} markov_keys;

static const char *const method_names[] = {
    [METHOD_UNIFORMIZATION] = "uniformization", [METHOD_RK4] = "rk4", NULL};

static const key_spec markov_table[] = {
    SOLVER_COMMON_KEYS,
    {"chain", KEY_MAP, offsetof(markov_keys, chain), .help = "A `file`, or a built-in `family`."},
    {"initial", KEY_ANY, offsetof(markov_keys, initial), .optional = true,
     .help = "A state, counted from 0; `uniform`; a file of probabilities; or for a cluster its "
             "counts, such as `{C1: 15, O1: 5}`. Left out, it is the state with the label `init`, "
             "or 0."},
    {"times", KEY_ANY, offsetof(markov_keys, times), .fallback = "[1]",
     .help =
         "Up to 1,000 rising times, or evenly spaced ones such as `{until: 2, count: 20}`. They "
         "are in the chain's own unit; a built-in family also takes others, as in `20 ms`."},
    {"method", KEY_CHOICE, offsetof(markov_keys, method), .fallback = "uniformization",
     .choices = method_names, .help = "The first is faster, and bounds its error."},
    {"tolerance", KEY_NUMBER, offsetof(markov_keys, tolerance), NULL, NULL, KEY_BETWEEN,
     "With `uniformization`: the most that the errors of all states may add up to at a time; 1e-10 "
     "if left out.",
     1e-15, 0.1, .optional = true},
    {"step", KEY_ANY, offsetof(markov_keys, step), .optional = true,
     .help = "With `rk4`: its step. The last before each time may be shorter."},
    {"sets", KEY_MAP, offsetof(markov_keys, sets), .optional = true,
     .help = "Further labels, by name: a list of states, or a map."},
    {"first_passage", KEY_ANY, offsetof(markov_keys, first_passage), .optional = true,
     .help =
         "Up to 16 labels. For each, the chance of having been in one of its states by each time, "
         "at the cost of solving the chain again. Left out, it is `[spark]` for a cluster."},
    {"record", KEY_MAP, offsetof(markov_keys, record), .fallback = "{}",
     .help = "What is written."},
};

static const key_spec record_table[] = {
    {"states", KEY_BOOLEAN, offsetof(markov_plan, writes_states), .fallback = "true",
     .help = "Write the probability of every state at each of the times."},
    {"points", KEY_INTEGER, offsetof(markov_plan, points), NULL, "100", KEY_BETWEEN,
     "The curves over time have so many points after t = 0. With 0 there are none, which is "
     "faster.",
     0, MARKOV_MAX_POINTS},
};

static myo_status read_chain(doc_node *map, markov_plan *plan, myo_error *error)
{
    static const char *const families[] = {"ryr-cluster", "call-centre", "dcf", NULL};
    doc_node *key = doc_find(map, "family");
    if (!key && doc_count(map) == 0)
        return DOC_FAIL(
            map, error,
            "needs a file, such as {file: chain.mtx}, or a family, such as {family: ryr-cluster}");
    if (!key)
        return chain_from_file(map, &plan->chain, error);
    int family;
    TRY(solver_refuse_key(map, "file", "cannot stand beside family; give one of them", error));
    TRY(key_read_value(key, &(key_spec){.type = KEY_CHOICE, .choices = families}, &family, error));
    if (family > 0)
        return (family == 1 ? stand_in_call_centre : stand_in_station)(map, &plan->chain, error);
    if (!(plan->cluster = calloc(1, sizeof *plan->cluster)))
        return FAIL_NO_MEMORY(error);
    return cluster_read(map, plan->cluster, &plan->chain, error);
}

static myo_status read_even_times(doc_node *map, markov_plan *plan, myo_error *error)
{
    typedef struct {
        doc_node *until;
        int64_t count;
    } even_keys;
    static const key_spec table[] = {{"until", KEY_ANY, offsetof(even_keys, until)},
                                     {"count", KEY_INTEGER, offsetof(even_keys, count), NULL, NULL,
                                      KEY_BETWEEN, NULL, 1, MARKOV_MAX_TIMES}};
    even_keys keys;
    double until;
    TRY(keys_read(map, (key_table)KEY_TABLE(table), &keys, error));
    TRY(chain_read_quantity(keys.until, plan->chain.time_unit, KEY_POSITIVE, &until, error));
    for (; plan->time_count < keys.count; plan->time_count++)
        plan->times[plan->time_count] = markov_part_of(until, plan->time_count + 1, keys.count);
    return MYO_OK;
}

static myo_status read_times(doc_node *key, markov_plan *plan, myo_error *error)
{
    if (doc_type_of(key) == DOC_MAP)
        return read_even_times(key, plan, error);
    const bool is_list = doc_type_of(key) == DOC_LIST;
    plan->time_count = is_list ? doc_count(key) : 1;
    if (plan->time_count < 1 || plan->time_count > MARKOV_MAX_TIMES)
        return DOC_FAIL(key, error, "has %d entries; it must have 1 to %d", plan->time_count,
                        MARKOV_MAX_TIMES);
    for (int i = 0; i < plan->time_count; i++) {
        doc_node *entry = is_list ? doc_at(key, i) : key;
        TRY(chain_read_quantity(entry, plan->chain.time_unit, KEY_NOT_NEGATIVE, &plan->times[i],
                                error));
        if (i > 0 && plan->times[i] <= plan->times[i - 1])
            return DOC_FAIL(entry, error, "is %s; each time must be later than the one before it",
                            doc_text(entry));
    }
    if (!doc_is_given(key))
        doc_warn(key, "is left out, so it is [1]; for others, add --set 'times=[0.5, 2]'");
    return MYO_OK;
}

static myo_status survey_phase(const markov_plan *plan, int phase, flow_facts *out,
                               myo_error *error)
{
    flow_matrix later = {0};
    const myo_status status =
        phase > 0 ? cluster_flows(plan->cluster, phase, &later, error) : MYO_OK;
    if (status == MYO_OK)
        *out = flows_survey(phase > 0 ? &later : &plan->chain.flows);
    flows_free(&later);
    return status;
}

static myo_status list_phases(markov_plan *plan, myo_error *error)
{
    const double end = plan->times[plan->time_count - 1];
    const ryr_cluster *cluster = plan->cluster;
    flow_facts *all = &plan->facts;
    double from = 0;
    do {
        const int index = plan->phase_count++;
        markov_phase *phase = &plan->phases[index];
        const bool is_last = !cluster || index + 1 == cluster->step_count;
        *phase = (markov_phase){from, is_last ? end : fmin(cluster->steps[index + 1].from_s, end)};
        TRY(survey_phase(plan, index, &phase->facts, error));
        *all = (flow_facts){greater(all->nonzeros, phase->facts.nonzeros),
                            greater(all->longest_row, phase->facts.longest_row),
                            fmax(all->fastest_exit, phase->facts.fastest_exit)};
        from = phase->to;
    } while (from < end);
    if (!(all->fastest_exit < 1e300) || (all->fastest_exit > 0 && all->fastest_exit < 1e-280))
        return DOC_FAIL(
            doc_find(plan->root, "chain"), error,
            "has rates too near the limits of double precision; use another unit of time");
    return MYO_OK;
}

/* To three digits, and not above the value. */
static double rounded_down(double value)
{
    const double unit = pow(10, floor(log10(value)) - 2);
    return floor(value / unit) * unit;
}

static myo_status read_step(doc_node *key, markov_plan *plan, myo_error *error)
{
    const double fastest = plan->facts.fastest_exit,
                 advised = fastest > 0 ? rounded_down(1 / fastest) : 1;
    if (!key)
        return DOC_FAIL(doc_find(plan->root, "method"), error,
                        "is rk4, which needs a step, such as step: %.3g", advised);
    TRY(chain_read_quantity(key, plan->chain.time_unit, KEY_POSITIVE, &plan->step, error));
    if (plan->step * fastest > stable_limit)
        return DOC_FAIL(key, error,
                        "is %s, and RK4 is unstable beyond %.3g, as a state is left at a rate of "
                        "%g; use at most %.3g, or method: uniformization",
                        doc_text(key), rounded_down(stable_limit / fastest), fastest, advised);
    if (plan->step * fastest > 1)
        doc_warn(key, "is %s, so probabilities may turn negative; they cannot with at most %.3g",
                 doc_text(key), advised);
    return MYO_OK;
}

static myo_status read_method(const markov_keys *keys, markov_plan *plan, myo_error *error)
{
    plan->method = (markov_method)keys->method;
    plan->tolerance = keys->tolerance;
    if (plan->method == METHOD_RK4) {
        TRY(solver_refuse_key(plan->root, "tolerance",
                              "has no effect with rk4, whose error follows from its step", error));
        return read_step(keys->step, plan, error);
    }
    TRY(solver_refuse_key(plan->root, "step", "has no effect without method: rk4", error));
    return doc_default(plan->root, "tolerance", "1e-10", error);
}

myo_status markov_plan_read(doc_node *root, markov_plan *plan, myo_error *error)
{
    markov_keys keys = {.tolerance = 1e-10};
    plan->root = root;
    TRY(solver_refuse_key(root, "duration",
                          "has no meaning for kind: markov, which ends at the last of its times",
                          error));
    TRY(keys_read(root, (key_table)KEY_TABLE(markov_table), &keys, error));
    TRY(keys_read(keys.record, (key_table)KEY_TABLE(record_table), plan, error));
    TRY(read_chain(keys.chain, plan, error));
    TRY(read_times(keys.times, plan, error));
    TRY(list_phases(plan, error));
    TRY(read_method(&keys, plan, error));
    TRY(state_keys_read_sets(plan, error));
    TRY(state_keys_read_passages(plan, error));
    TRY(state_keys_read_initial(plan, error));
    return text_status(&plan->chain.found, error);
}

void markov_plan_free(markov_plan *plan)
{
    chain_free(&plan->chain);
    free(plan->cluster);
    free(plan->initial);
}

double markov_part_of(double whole, int64_t part, int64_t parts)
{
    char digits[32];
    portable_snprintf(digits, sizeof digits, "%.15g", whole * ((double)part / (double)parts));
    return part == parts ? whole : fmin(portable_strtod(digits, NULL), whole);
}

void markov_plan_describe(text *out)
{
    enum { COMMON_KEYS = 4 };
    text_add(out, "### Top level\n\n");
    keys_describe((key_table){markov_table + COMMON_KEYS, COUNT_OF(markov_table) - COMMON_KEYS}, "",
                  out);
    solver_describe_keys("record", (key_table)KEY_TABLE(record_table), out);
    state_keys_describe(out);
    text_add(out, "\n### `chain`\n\n");
    chain_file_describe(out);
    text_add(out, "\n");
    cluster_describe(out);
}
