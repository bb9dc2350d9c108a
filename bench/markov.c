/* RK4 on large chains from the uniform start, against the method of Bylina and Potiopa (2016). */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "contest.h"
#include "markov/state.h"
#include "plain_markov.h"

enum { ROUNDS = 5, PLAIN_VECTORS = 6 };

typedef struct {
    const char *name, *chain;
    double step;
    int steps_per_round;
    bool is_shuffled;
} workload;

static const workload workloads[] = {
    {"cc2", "{family: call-centre, size: cc2}", 1e-6, 16},
    {"wf2", "{family: dcf, size: wf2}", 1e-3, 16},
    {"ryr4_n100", "{family: ryr-cluster, channels: 100, c_star: 0.005 uM}", 1e-5, 64},
    {"cc2 shuffled", "{family: call-centre, size: cc2}", 1e-6, 8, true}};

static markov_state *chain_of(const myo_run *run)
{
    return (markov_state *)run->solver;
}

/* The uniform start is the same in any order. */
static myo_status shuffle(flow_matrix *flows, myo_error *error)
{
    int32_t *places = calloc((size_t)flows->count, sizeof *places);
    if (!places)
        return FAIL_NO_MEMORY(error);
    for (int32_t state = 0; state < flows->count; state++) {
        const uint64_t other = hash_mix((uint64_t)state) % ((uint64_t)state + 1);
        places[state] = places[other];
        places[other] = state;
    }
    flow_matrix ordered = *flows;
    const myo_status status = flows_rearrange(&ordered, places, NULL, flows, error);
    flows_free(&ordered);
    free(places);
    return status;
}

static myo_status start_run(const workload *work, int threads, myo_run **run, myo_error *error)
{
    char yaml[320];
    portable_snprintf(
        yaml, sizeof yaml,
        "{kind: markov, chain: %s, initial: uniform, method: rk4, step: %g, times: %g,"
        " first_passage: [], record: {points: 0}}",
        work->chain, work->step, work->step * work->steps_per_round * ROUNDS);
    myo_study *study;
    TRY(myo_study_parse(yaml, "benchmark", &study, error));
    myo_status status = myo_study_use_threads(study, threads, error);
    if (status == MYO_OK)
        status = myo_run_open_study(study, run, error);
    myo_study_close(study);
    TRY(status);
    if (work->is_shuffled)
        TRY(shuffle(&chain_of(*run)->plan.chain.flows, error));
    return myo_run_start(*run, NULL, error);
}

static myo_status open_plain(const flow_matrix *flows, plain_markov *out, myo_error *error)
{
    const size_t count = (size_t)flows->count, entries = (size_t)flows->starts[count] + count;
    out->count = (int32_t)count;
    out->starts = calloc(count + 1, sizeof *out->starts);
    out->columns = calloc(entries, sizeof *out->columns);
    out->values = calloc(entries, sizeof *out->values);
    out->p = calloc(count * PLAIN_VECTORS, sizeof *out->p);
    if (!out->starts || !out->columns || !out->values || !out->p)
        return FAIL_NO_MEMORY(error);
    out->trial = out->p + count;
    for (int i = 0; i < COUNT_OF(out->slopes); i++)
        out->slopes[i] = out->trial + count * (size_t)(i + 1);
    for (size_t i = 0; i < count * PLAIN_VECTORS; i++)
        out->p[i] = 1 / (double)count;
    for (int32_t row = 0, next = 0; row < out->count; row++) {
        out->columns[next] = row;
        out->values[next++] = -flows->exits[row];
        for (int64_t i = flows->starts[row]; i < flows->starts[row + 1]; i++) {
            out->columns[next] = flows->sources[i];
            out->values[next++] = flows->rates[i];
        }
        out->starts[row + 1] = next;
    }
    return MYO_OK;
}

static myo_status race(const workload *work, myo_run *run, const plain_markov *plain,
                       bench_row *row, myo_error *error)
{
    static plain_markov_stepper *const steppers[ISA_COUNT] = {ISA_TABLE(plain_markov_advance)};
    double seconds = 0, plain_seconds = 0, distance = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double began = clock_seconds();
        TRY(myo_run_advance(run, work->steps_per_round, error));
        const double between = clock_seconds();
        steppers[isa_best()](plain, work->step, work->steps_per_round);
        seconds += between - began;
        plain_seconds += clock_seconds() - between;
    }
    const markov_state *ours = chain_of(run);
    const int steps = ROUNDS * work->steps_per_round;
    *row = (bench_row){bench_markov.name,
                       "RK4 steps/s",
                       .baseline = "OpenMP loops on compressed rows",
                       .threads = ours->head.threads,
                       .rate = steps / seconds,
                       .baseline_rate = steps / plain_seconds};
    portable_snprintf(row->workload, sizeof row->workload, "%s, %s states (%s, double)", work->name,
                      number_grouped(plain->count).text, isa_name(isa_best()));
    for (int32_t state = 0; state < plain->count; state++)
        distance +=
            fabs(ours->vectors[VECTOR_OUTPUTS][markov_place(ours, state)] - plain->p[state]);
    return contest_check_near("the distance from the baseline's probabilities", distance, 0, 1e-12,
                              error);
}

static myo_status measure_one(const workload *work, int threads, bench_row *row, myo_error *error)
{
    myo_run *run = NULL;
    plain_markov plain = {.threads = threads};
    myo_status status = start_run(work, threads, &run, error);
    if (status == MYO_OK)
        status = open_plain(&chain_of(run)->plan.chain.flows, &plain, error);
    if (status == MYO_OK)
        status = race(work, run, &plain, row, error);
    free(plain.starts);
    free(plain.columns);
    free(plain.values);
    free(plain.p);
    myo_run_close(run);
    return status;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    const int counts[] = {threads > 0 ? threads : 1, contest_other_threads(threads)};
    for (int way = 0; way < (counts[0] == counts[1] ? 1 : 2); way++)
        for (int i = 0; i < COUNT_OF(workloads) && out->count < BENCH_MAX_ROWS; i++)
            TRY(measure_one(&workloads[i], counts[way], &out->rows[out->count++], error));
    return MYO_OK;
}

const benchmark bench_markov = {"markov", measure};
