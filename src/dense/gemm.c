/* Each thread takes a rectangle of C and packs for itself, so none waits for another. */
#include "dense/gemm.h"

#include <math.h>
#include <stdlib.h>

#include "base/pages.h"
#include "dense/blocks.h"
#include "device/team.h"

/* Multiply-adds that take about as long as waking a thread. */
static const double least_share = 1 << 19;

size_t gemm_room_floats(int64_t m, int64_t n)
{
    return (size_t)(gemm_b_floats(n) + gemm_a_floats(m, n));
}

static void scale(const gemm_product *p)
{
    for (int64_t i = 0; p->beta != 1 && i < p->m; i++)
        for (int64_t j = 0; j < p->n; j++) {
            float *entry = p->c + i * p->c_row_step + j;
            *entry = p->beta == 0 ? 0 : *entry * p->beta;
        }
}

void gemm_multiply_alone(const gemm_product *product, lane_isa isa, float *room)
{
    static gemm_kernel *const kernels[ISA_COUNT] = {ISA_TABLE(gemm_kernel)};
    if (product->k == 0 || product->alpha == 0)
        scale(product);
    else if (product->m > 0 && product->n > 0)
        kernels[isa](product, room);
}

typedef struct {
    int64_t rows, columns; /* of each rectangle but the last ones */
    int64_t down, across;
} division;

/* The one whose rectangles take the least time. Packing an entry costs some 16 multiply-adds. */
static division divide(int64_t m, int64_t n, int threads)
{
    division best = {0};
    double least = INFINITY;
    for (int down = 1; down <= threads; down++) {
        const int64_t rows = groups_of(groups_of(m, down), GEMM_ROW_UNIT) * GEMM_ROW_UNIT;
        const int64_t columns =
            groups_of(groups_of(n, threads / down), GEMM_COLUMN_UNIT) * GEMM_COLUMN_UNIT;
        const double cost = (double)rows * (double)columns + 16 * (double)(rows + columns);
        if (cost < least) {
            least = cost;
            best = (division){rows, columns, groups_of(m, rows), groups_of(n, columns)};
        }
    }
    return best;
}

typedef struct {
    const gemm_product *whole;
    lane_isa isa;
    division parts;
    float *rooms;
    size_t room_floats;
} gemm_job;

static void multiply_share(const team_member *self, void *context)
{
    const gemm_job *job = context;
    const division *parts = &job->parts;
    const team_range mine = team_share(self, parts->down * parts->across);
    for (int64_t index = mine.begin; index < mine.end; index++) {
        const int64_t top = index / parts->across * parts->rows,
                      left = index % parts->across * parts->columns;
        gemm_product part = *job->whole;
        part.m = lesser(parts->rows, part.m - top);
        part.n = lesser(parts->columns, part.n - left);
        part.c += top * part.c_row_step + left;
        if (part.k > 0) {
            part.a = gemm_factor_from(part.a, top, 0);
            part.b = gemm_factor_from(part.b, 0, left);
        }
        gemm_multiply_alone(&part, job->isa, job->rooms + job->room_floats * (size_t)self->rank);
    }
}

myo_status gemm_multiply(const gemm_product *product, lane_isa isa, int threads, myo_error *error)
{
    if (product->m == 0 || product->n == 0)
        return MYO_OK;
    const double work = (double)product->m * (double)product->n * (double)product->k;
    const division parts =
        divide(product->m, product->n, (int)fmax(1, fmin(threads, work / least_share)));
    const int count = (int)(parts.down * parts.across);
    gemm_job job = {product, isa, parts, NULL, gemm_room_floats(parts.rows, parts.columns)};
    job.rooms = aligned_alloc(CACHE_LINE, sizeof(float) * job.room_floats * (size_t)count);
    if (!job.rooms)
        return FAIL_NO_MEMORY(error);
    team_run(count, multiply_share, &job);
    free(job.rooms);
    return MYO_OK;
}
