#include "tissue/division.h"

#include <math.h>

#include "base/bounds.h"

/* Less work than this for each thread in a step does not pay for the barriers. */
static const double least_share_seconds = 4e-6;
/* What the barriers inside a shared cell add to its step. */
static const double sharing_seconds = 2e-6;
/* Long enough that claiming a tile costs nothing, and short enough to even out the load. */
static const double tile_seconds = 20e-6;
static const double most_tiles_per_thread = 4096;

/* With fewer, whole grains would load the threads unevenly, so each takes an equal run of cells. */
enum { EVEN_GRAINS_PER_THREAD = 8 };

static int64_t within(double value, double most)
{
    return (int64_t)fmax(1, fmin(value, most));
}

/* Whether the team is quicker over these cells, one at a time, than a thread for each would be. */
static bool sharing_pays(const cells *batch, int64_t count, int threads)
{
    const double shared_seconds =
        batch->step_seconds / (double)lesser(threads, batch->sharing_threads) + sharing_seconds;
    return count > 0 && (double)count * shared_seconds < batch->step_seconds;
}

static void cut_into_tiles(division *work, const cells *batch)
{
    const int64_t grains = groups_of(work->alone, work->grain);
    work->threads = (int)lesser(work->threads, batch->needs_grain ? grains : work->alone);
    if (grains < (int64_t)EVEN_GRAINS_PER_THREAD * work->threads) {
        work->grain = batch->needs_grain ? work->grain : 1;
        work->tiles = work->threads;
        return;
    }
    const double share_seconds = (double)work->alone * batch->step_seconds / work->threads;
    work->tiles =
        lesser(grains, work->threads * within(share_seconds / tile_seconds, most_tiles_per_thread));
}

int division_threads(double step_seconds, const machine *use)
{
    return use->sharing == SHARING_AUTOMATIC
               ? (int)within(step_seconds / least_share_seconds, use->threads)
               : use->threads;
}

division division_for(const cells *batch, int64_t count, const machine *use)
{
    division work = {
        .threads = count > 0 ? use->threads : 1, .alone = count, .grain = batch->grain};
    if (use->sharing == SHARING_AUTOMATIC) {
        work.threads = division_threads((double)count * batch->step_seconds, use);
        if (!batch->needs_grain && sharing_pays(batch, count % work.threads, work.threads))
            work.alone -= count % work.threads;
        if (work.alone == 0)
            work.threads = (int)lesser(work.threads, batch->sharing_threads);
    }
    if (use->sharing == SHARING_WITHIN_CELLS && !batch->needs_grain)
        work.alone = 0;
    if (work.alone > 0)
        cut_into_tiles(&work, batch);
    return work;
}

team_range division_tile(const division *work, int64_t tile)
{
    const int64_t grains = groups_of(work->alone, work->grain);
    const int64_t each = grains / work->tiles, longer = grains % work->tiles;
    const int64_t first = tile * each + lesser(tile, longer);
    const int64_t end = first + each + (tile < longer);
    return (team_range){first * work->grain, lesser(end * work->grain, work->alone)};
}
