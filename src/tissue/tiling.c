#include "tissue/tiling.h"

#include "base/bounds.h"

enum {
    LEAST_UNIT = 32,     /* whole vectors for every stage */
    WINDOW_NODES = 2048, /* enough for an adaptive step to fill its vectors */
    MOST_TILES_PER_THREAD = 4,
    WORTHWHILE_DEPTH = 4
};

/* What a thread can count on, in its core's own cache and in the one that cores share. */
static const double own_cache_bytes = 400e3, shared_cache_bytes = 8e6;

static int64_t depth_in_cache(double cache_bytes, double node_bytes, int64_t nodes_per_step)
{
    return (int64_t)((cache_bytes / node_bytes - WINDOW_NODES) / (double)nodes_per_step);
}

static int64_t best_depth(double node_bytes, int64_t count, int64_t nodes_per_step, int threads)
{
    if (node_bytes * (double)count < own_cache_bytes)
        return threads > 1 ? TILING_MAX_DEPTH : 1; /* depth then only spares barriers */
    const int64_t depth = depth_in_cache(own_cache_bytes, node_bytes, nodes_per_step);
    return depth >= WORTHWHILE_DEPTH
               ? depth
               : greater(depth_in_cache(shared_cache_bytes, node_bytes, nodes_per_step), 1);
}

static team_range span_of(const tiling_request *work, int64_t unit)
{
    const int64_t begin = work->nodes.begin - work->origin, end = work->nodes.end - work->origin;
    const int64_t low = groups_of(begin, unit);
    const int64_t high = work->has_border[1] ? greater(end / unit, low) : groups_of(end, unit);
    return (team_range){work->origin + low * unit, work->origin + high * unit};
}

tiling tiling_for(const tiling_request *work, const machine *use)
{
    const int64_t count = work->nodes.end - work->nodes.begin;
    tiling cut = {.unit = work->grain * groups_of(LEAST_UNIT, work->grain),
                  .tiles = 1,
                  .has_border = {work->has_border[0], work->has_border[1]}};
    cut.span = span_of(work, cut.unit);
    cut.window = cut.unit * groups_of(WINDOW_NODES, cut.unit);
    cut.lag = cut.unit * groups_of(work->reach, cut.unit);
    const int64_t nodes_per_step = work->substeps * cut.lag;
    cut.depth = lesser(use->steps_per_pass > 0
                           ? use->steps_per_pass
                           : best_depth(work->node_bytes, count, nodes_per_step, work->threads),
                       TILING_MAX_DEPTH);
    const int border_count = work->has_border[0] + work->has_border[1];
    if (work->threads == 1 && border_count == 0)
        return cut;

    /* A tile must not narrow to less than nothing. A border takes as much room as half of one, and
     * a lone tile gains as much at an end that has none. */
    const int64_t halves = work->threads == 1 ? 2 * border_count : 2 * work->threads + border_count;
    const int64_t share = 2 * (range_length(cut.span) / cut.unit) / halves * cut.unit;
    cut.depth = lesser(cut.depth, share / (2 * nodes_per_step));
    const int64_t ample = 2 * (cut.depth * nodes_per_step + cut.window);
    if (work->threads > 1)
        cut.tiles = work->threads * greater(1, lesser(share / ample, MOST_TILES_PER_THREAD));
    return cut;
}
