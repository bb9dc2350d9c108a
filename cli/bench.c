/* The bench command: chooses the benchmarks, and prints their rows. */
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/nearest.h"
#include "bench/bench.h"
#include "bench/peak.h"
#include "commands.h"
#include "console.h"

static const benchmark *const benchmarks[] = {
    &bench_dyad,   &bench_dyad_tissue, &bench_sheet, &bench_slab, &bench_heart,  &bench_mixed,
    &bench_sparks, &bench_markov,      &bench_fdtd,  &bench_gemm, &bench_scaling};

enum { BENCHMARKS = COUNT_OF(benchmarks) };

/* NULL for the processor. */
static const char *device_of(const arguments *given)
{
    const char *name = given->values[FLAG_DEVICE];
    return name && strcasecmp(name, "cpu") != 0 ? name : NULL;
}

static bool suits(const benchmark *which, const arguments *given)
{
    if (device_of(given))
        return which->measure_device != NULL;
    return given->ranks ? which->measure_ranks != NULL : which->measure != NULL;
}

static myo_status choose(const char *name, const arguments *given, bool *chosen, myo_error *error)
{
    nearest search = {name};
    for (int i = 0; i < BENCHMARKS; i++) {
        if (strcmp(name, benchmarks[i]->name) == 0) {
            chosen[i] = true;
            if (suits(benchmarks[i], given))
                return MYO_OK;
            if (device_of(given))
                return FAIL(
                    error, MYO_BAD_INPUT,
                    "%s is not measured on a device; dyad-tissue, sheet, slab and heart are", name);
            return given->ranks
                       ? FAIL(error, MYO_BAD_INPUT, "%s measures one process; leave out mpirun",
                              name)
                       : FAIL(error, MYO_BAD_INPUT,
                              "%s needs MPI ranks: mpirun -n 2 myoscale bench %s", name, name);
        }
        nearest_offer(&search, benchmarks[i]->name);
    }
    return FAIL(error, MYO_BAD_INPUT, "there is no benchmark %.80s%s", name,
                nearest_match(search) ? nearest_hint(search).text
                                      : "; see `myoscale bench --help`");
}

static myo_status measure(const arguments *given, bench_results *results, myo_error *error)
{
    int threads;
    bool chosen[BENCHMARKS] = {false};
    TRY(arguments_threads(given, &threads, error));
    if (device_of(given) && given->ranks)
        return FAIL(error, MYO_BAD_INPUT, "a device is measured by one process; leave out mpirun");
    for (int i = 0; i < given->operand_count; i++)
        TRY(choose(given->operands[i], given, chosen, error));
    for (int i = 0; i < BENCHMARKS; i++) {
        if (given->operand_count > 0 ? !chosen[i] : !suits(benchmarks[i], given))
            continue;
        say("measuring %s, which takes up to a minute", benchmarks[i]->name);
        TRY(device_of(given)
                ? benchmarks[i]->measure_device(device_of(given), threads, results, error)
            : given->ranks ? benchmarks[i]->measure_ranks(given->ranks, threads, results, error)
                           : benchmarks[i]->measure(threads, results, error));
    }
    return MYO_OK;
}

static void print_table(const bench_results *results, double peak_flops)
{
    printf("One core peaks at %.0f Gflop/s in single precision.\n", peak_flops / 1e9);
    for (int i = 0; i < results->count; i++) {
        const bench_row *row = &results->rows[i];
        const bool first =
            i == 0 || strcmp(row->name, row[-1].name) != 0 || strcmp(row->unit, row[-1].unit) != 0;
        const double scale = row->in_millions ? 1e6 : 1;
        if (first)
            printf("\n%s, in %s%s\n%8s %7s %8s %7s  workload, against baseline\n", row->name,
                   row->in_millions ? "M " : "", row->unit, "rate", "ratio", "baseline", "threads");
        printf("%8.1f %7.2f %8.1f %7d  %s, against %s\n", row->rate / scale,
               row->rate / row->baseline_rate, row->baseline_rate / scale, row->threads,
               row->workload, row->baseline);
        for (int s = 0; first && s < row->section_count; s++)
            printf("%39.0f %%  %s\n", 100 * row->shares[s], row->sections[s]);
    }
}

static json_t *row_as_json(const bench_row *row, double peak_flops)
{
    json_t *shares = json_object();
    for (int s = 0; s < row->section_count; s++)
        if (json_object_set_new(shares, row->sections[s], json_real(row->shares[s])) != 0) {
            json_decref(shares);
            return NULL;
        }
    return json_pack("{ss ss si sf ss ss sf sf so sf}", "name", row->name, "workload",
                     row->workload, "threads", row->threads, "rate", row->rate, "unit", row->unit,
                     "baseline", row->baseline, "baseline_rate", row->baseline_rate, "ratio",
                     row->rate / row->baseline_rate, "time_shares", shares, "core_peak_flops",
                     peak_flops);
}

static myo_status print_json(const bench_results *results, double peak_flops, myo_error *error)
{
    json_t *list = json_array();
    bool built = true;
    for (int i = 0; built && i < results->count; i++)
        built = json_array_append_new(list, row_as_json(&results->rows[i], peak_flops)) == 0;
    built = built && json_dumpf(list, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(list);
    if (!built)
        return FAIL(error, MYO_IO, "cannot write the results as JSON");
    printf("\n");
    return MYO_OK;
}

int command_bench(const arguments *given)
{
    static peak_meter *const peak_meters[ISA_COUNT] = {ISA_TABLE(peak_flops)};
    bench_results results = {0};
    myo_error error;
    myo_status status = measure(given, &results, &error);
    if (status == MYO_OK && given->values[FLAG_JSON])
        status = print_json(&results, peak_meters[isa_best()](), &error);
    else if (status == MYO_OK)
        print_table(&results, peak_meters[isa_best()]());
    return conclude(status, &error);
}
