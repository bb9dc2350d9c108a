/* The matrix product against OpenBLAS, or against a plain loop where that cannot be loaded. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/library.h"
#include "base/number.h"
#include "base/pages.h"
#include "bench.h"
#include "device/team.h"

enum { ROUNDS = 7, CHECKED_ENTRIES = 2000, CBLAS_ROW_MAJOR = 101, CBLAS_AS_STORED = 111 };

/* A turn holds this much work, or one product. */
static const double turn_flops = 1e10;

/* `sgemm` is NULL if there is none. */
typedef struct {
    void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
    void (*use_threads)(int threads);
    const char *(*configuration)(void), *(*core_name)(void);
} openblas;

/* SciPy's build puts a prefix before every name. */
static myo_status load_openblas(openblas *out, myo_error *error)
{
    const char *path = getenv("MYOSCALE_OPENBLAS");
    const bool is_named = path && *path;
    const char *const files[] = {is_named ? path : "libopenblas.so.0", NULL};
    const library_symbol usual[] = {{"cblas_sgemm", (void *)&out->sgemm},
                                    {"openblas_set_num_threads", (void *)&out->use_threads},
                                    {"openblas_get_config", (void *)&out->configuration},
                                    {"openblas_get_corename", (void *)&out->core_name}},
                         scipy[] = {{"scipy_cblas_sgemm", (void *)&out->sgemm},
                                    {"scipy_openblas_set_num_threads", (void *)&out->use_threads},
                                    {"scipy_openblas_get_config", (void *)&out->configuration},
                                    {"scipy_openblas_get_corename", (void *)&out->core_name}};
    if (!(is_named && strcmp(path, "none") == 0) &&
        library_load(files, usual, COUNT_OF(usual), NULL) != MYO_OK &&
        library_load(files, scipy, COUNT_OF(scipy), NULL) != MYO_OK) {
        *out = (openblas){0};
        if (is_named)
            return FAIL(error, MYO_BAD_INPUT,
                        "MYOSCALE_OPENBLAS is %.300s, which cannot be loaded as an OpenBLAS with "
                        "32-bit indices",
                        path);
    }
    return MYO_OK;
}

typedef struct {
    const openblas *peer;
    int size, threads;
    float *a, *b, *c;
} square_product;

static void multiply_plainly(const team_member *self, void *context)
{
    const square_product *job = context;
    const int64_t n = job->size;
    const team_range rows = team_share(self, n);
    for (int64_t i = rows.begin; i < rows.end; i++) {
        float *restrict row = job->c + i * n;
        memset(row, 0, sizeof *row * (size_t)n);
        for (int64_t l = 0; l < n; l++)
            for (int64_t j = 0; j < n; j++)
                row[j] += job->a[i * n + l] * job->b[l * n + j];
    }
}

static myo_status multiply(square_product *job, bool is_ours, myo_error *error)
{
    const int n = job->size;
    if (is_ours)
        return myo_sgemm(MYO_AS_STORED, MYO_AS_STORED, n, n, n, 1, job->a, n, job->b, n, 0, job->c,
                         n, job->threads, error);
    if (job->peer->sgemm)
        job->peer->sgemm(CBLAS_ROW_MAJOR, CBLAS_AS_STORED, CBLAS_AS_STORED, n, n, n, 1, job->a, n,
                         job->b, n, 0, job->c, n);
    else
        team_run(job->threads, multiply_plainly, job);
    return MYO_OK;
}

/* Scattered entries, against the bound on a sum of n products. */
static myo_status check(const square_product *job, bool is_ours, myo_error *error)
{
    const uint64_t n = (uint64_t)job->size;
    for (uint64_t trial = 0; trial < CHECKED_ENTRIES; trial++) {
        const uint64_t entry = hash_mix(trial) % (n * n);
        double sum = 0, size = 0;
        for (uint64_t l = 0; l < n; l++) {
            const double term = (double)job->a[entry / n * n + l] * job->b[l * n + entry % n];
            sum += term;
            size += fabs(term);
        }
        if (!(fabs(job->c[entry] - sum) <= (double)n * 0x1p-24 * size))
            return FAIL(error, MYO_DIVERGED, "an entry of %s product is %g, and should be %g",
                        is_ours ? "our" : "the baseline's", job->c[entry], sum);
    }
    return MYO_OK;
}

/* Each side's idle threads spin for a while, and would take the cores from the other's. */
static void let_threads_sleep(void)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
}

/* Lowers `least_seconds` to that of the turn's quickest product. */
static myo_status take_turn(square_product *job, bool is_ours, double *least_seconds,
                            myo_error *error)
{
    const size_t entries = (size_t)job->size * (size_t)job->size;
    if (job->threads > 1)
        let_threads_sleep();
    memset(job->c, 0, sizeof *job->c * entries);
    const int repeats = (int)ceil(turn_flops / (2.0 * (double)entries * job->size));
    for (int i = 0; i < repeats; i++) {
        const double began = clock_seconds();
        TRY(multiply(job, is_ours, error));
        *least_seconds = fmin(*least_seconds, clock_seconds() - began);
    }
    return check(job, is_ours, error);
}

static myo_status add_row(square_product *job, bench_results *out, myo_error *error)
{
    const openblas *peer = job->peer;
    if (peer->sgemm)
        peer->use_threads(job->threads);
    double ours = INFINITY, theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        TRY(take_turn(job, true, &ours, error));
        if (peer->sgemm || round == 0) /* the plain loop takes seconds */
            TRY(take_turn(job, false, &theirs, error));
    }
    const double Gflop = 2e-9 * pow(job->size, 3);
    bench_row *row = &out->rows[out->count++];
    *row = (bench_row){"gemm",
                       "Gflop/s",
                       .baseline = "a plain loop",
                       .threads = job->threads,
                       .rate = Gflop / ours,
                       .baseline_rate = Gflop / theirs};
    portable_snprintf(row->workload, sizeof row->workload, "%d x %d", job->size, job->size);
    if (peer->sgemm) {
        /* It begins with the name and the version. */
        const char *words = peer->configuration();
        const size_t name = strcspn(words, " ");
        const size_t length = words[name] ? name + 1 + strcspn(words + name + 1, " ") : name;
        portable_snprintf(row->baseline, sizeof row->baseline, "%.*s (%s)", (int)length, words,
                          peer->core_name());
    }
    return MYO_OK;
}

static myo_status measure_size(const openblas *peer, int size, int threads, bench_results *out,
                               myo_error *error)
{
    const size_t entries = (size_t)size * (size_t)size;
    float *values = pages_allocate(3 * sizeof *values * entries);
    if (!values)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < 2 * entries; i++)
        values[i] = (float)(hash_mix(i + 1) >> 40) * 0x1p-23f - 1;
    square_product job = {peer, size, 1, values, values + entries, values + 2 * entries};
    myo_status status = add_row(&job, out, error);
    job.threads = threads;
    if (status == MYO_OK && threads > 1)
        status = add_row(&job, out, error);
    free(values);
    return status;
}

static myo_status measure(int threads, bench_results *out, myo_error *error)
{
    openblas peer = {0};
    TRY(load_openblas(&peer, error));
    threads = threads > 0 ? threads : myo_default_threads();
    TRY(measure_size(&peer, 2048, threads, out, error));
    return measure_size(&peer, 512, threads, out, error);
}

const benchmark bench_gemm = {"gemm", measure};
