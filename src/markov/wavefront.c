#include "markov/wavefront.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "device/team.h"

enum {
    WINDOW_ROWS = 2 * BLOCK_ROWS,
    NONZEROS_PER_THREAD = 100000,
    LEAST_DEPTH = 4,
    MOST_TILES_PER_THREAD = 4
};

/* What a thread can count on, in its core's own cache and in the one that cores share. */
static const double own_cache_bytes = 800e3, shared_cache_bytes = 4e6;

int wavefront_threads(int64_t nonzeros, int most)
{
    return (int)greater(lesser(nonzeros / NONZEROS_PER_THREAD, most), 1);
}

static int64_t block_count(const wavefront *self)
{
    return groups_of(self->matrix.flows->count, BLOCK_ROWS);
}

static int best_depth(const wavefront *self)
{
    const double rows = (double)self->matrix.flows->count;
    const double row_bytes = layout_bytes(&self->matrix) / rows + 3 * sizeof(double);
    const double stage_bytes = row_bytes * (double)self->lag;
    if (row_bytes * rows < own_cache_bytes)
        return PASS_MAX_STAGES;
    /* Deep passes save only what would come from memory, and cost some locality. */
    if (row_bytes * rows < 2.5 * shared_cache_bytes)
        return LEAST_DEPTH;
    const double depth = own_cache_bytes / stage_bytes >= 2 * LEAST_DEPTH
                             ? own_cache_bytes / stage_bytes
                             : shared_cache_bytes / stage_bytes;
    return (int)greater(lesser((int64_t)depth, PASS_MAX_STAGES), LEAST_DEPTH);
}

myo_status wavefront_open(wavefront *self, const flow_matrix *flows, const machine *use,
                          myo_error *error)
{
    static const product_kernels *const kernels[ISA_COUNT] = {ISA_TABLE(product_kernels)};
    *self = (wavefront){.kernels = kernels[use->isa], .threads = use->threads, .tiles = 1};
    TRY(layout_make(flows, &self->matrix, error));
    self->lag = BLOCK_ROWS * groups_of(self->matrix.reach + 1, BLOCK_ROWS);
    self->depth = use->steps_per_pass > 0 ? use->steps_per_pass : best_depth(self);
    if (self->threads > 1) {
        /* A tile must not narrow to less than nothing. */
        const int64_t share = block_count(self) / self->threads * BLOCK_ROWS;
        self->depth = (int)lesser(self->depth, share / (2 * self->lag) + 1);
        self->tiles =
            self->threads *
            greater(lesser(share / (8 * self->lag * self->depth), MOST_TILES_PER_THREAD), 1);
    }
    self->block_sums =
        malloc(sizeof(double) * (size_t)(block_count(self) * self->depth * PASS_MAX_OBSERVED));
    return self->block_sums ? MYO_OK : FAIL_NO_MEMORY(error);
}

void wavefront_close(wavefront *self)
{
    layout_free(&self->matrix);
    free(self->block_sums);
    self->block_sums = NULL;
}

typedef struct {
    const wavefront *front;
    double *const *vectors;
    product_pass *pass;
    int64_t rows; /* in whole slices */
} crossing;

static double *sums_of(const crossing *job, int stage, int observed)
{
    return job->front->block_sums +
           block_count(job->front) * (stage * PASS_MAX_OBSERVED + observed);
}

static void take_stage(const crossing *job, int index, team_range rows)
{
    const pass_stage *stage = &job->pass->stages[index];
    const product_kernels *kernels = job->front->kernels;
    double *const *vectors = job->vectors, *result = vectors[stage->to];
    kernels->multiply(&job->front->matrix, vectors[stage->from], vectors[stage->base],
                      stage->factor, result, rows.begin, rows.end);
    for (int i = 0; i < stage->gain_count; i++)
        kernels->add(result, stage->gains[i].weight, vectors[stage->gains[i].vector], rows.begin,
                     rows.end);
    for (int i = 0; stage->is_observed && i < job->pass->observed_count; i++)
        for (int64_t row = rows.begin; row < rows.end; row += BLOCK_ROWS)
            sums_of(job, index, i)[row / BLOCK_ROWS] =
                kernels->dot(result, vectors[job->pass->first_observed + i], row,
                             lesser(row + BLOCK_ROWS, rows.end));
}

/* With each stage, both ends of the rows move inwards by `narrowing`. */
static void cross(const crossing *job, team_range rows, int64_t narrowing)
{
    const int64_t lag = job->front->lag, last = job->pass->count - 1;
    const int64_t end = lesser(rows.end + last * (lag - narrowing), job->rows + last * lag);
    for (int64_t position = greater(rows.begin, 0); position < end; position += WINDOW_ROWS)
        for (int stage = 0; stage <= last; stage++) {
            const team_range allowed = {greater(rows.begin + stage * narrowing, 0),
                                        lesser(rows.end - stage * narrowing, job->rows)};
            const team_range window =
                range_overlap(allowed, (team_range){position - stage * lag,
                                                    position - stage * lag + WINDOW_ROWS});
            if (window.begin < window.end)
                take_stage(job, stage, window);
        }
}

/* The outer tiles reach so far out that they need not narrow there. */
static int64_t tile_border(const crossing *job, int64_t tile)
{
    const wavefront *front = job->front;
    const int64_t border = block_count(front) * tile / front->tiles * BLOCK_ROWS;
    return border + (tile == 0 ? -1 : tile == front->tiles) * job->pass->count * front->lag;
}

static void take_share(const team_member *self, void *context)
{
    const crossing *job = context;
    const int64_t lag = job->front->lag;
    team_deal tiles = {self, job->front->tiles};
    for (int64_t i = team_deal_next(&tiles); i >= 0; i = team_deal_next(&tiles))
        cross(job, (team_range){tile_border(job, i), tile_border(job, i + 1)}, lag);
    if (job->pass->count == 1 || job->front->tiles == 1)
        return;
    team_barrier(self);
    team_deal wedges = {self, job->front->tiles - 1};
    for (int64_t i = team_deal_next(&wedges); i >= 0; i = team_deal_next(&wedges))
        cross(job, (team_range){tile_border(job, i + 1), tile_border(job, i + 1)}, -lag);
}

void wavefront_take(const wavefront *self, double *const *vectors, product_pass *pass)
{
    crossing job = {self, vectors, pass,
                    SLICE_ROWS * groups_of(self->matrix.flows->count, SLICE_ROWS)};
    team_run(self->threads, take_share, &job);
    for (int stage = 0; stage < pass->count; stage++)
        for (int i = 0; pass->stages[stage].is_observed && i < pass->observed_count; i++) {
            double total = 0;
            for (int64_t block = 0; block < block_count(self); block++)
                total += sums_of(&job, stage, i)[block];
            pass->found[stage][i] = total;
        }
}
