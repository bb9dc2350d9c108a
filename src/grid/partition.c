#include "grid/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/pages.h"

/* The first node at or after a voxel of the box, which may lie outside it. */
static int64_t first_node_from(const body *nodes, int64_t voxel)
{
    int64_t low = 0, high = nodes->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (grid_index(&nodes->grid, body_place_of(nodes, middle)) < voxel)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

team_range partition_around(const body *nodes, team_range some, int64_t layers)
{
    const grid *box = &nodes->grid;
    int64_t voxels = 0;
    for (int axis = 0; axis < 3; axis++)
        voxels += box->size[axis] > 1 ? layers * grid_stride(box, axis) : 0;
    return (team_range){
        first_node_from(nodes, grid_index(box, body_place_of(nodes, some.begin)) - voxels),
        first_node_from(nodes, grid_index(box, body_place_of(nodes, some.end - 1)) + voxels + 1)};
}

team_range partition_even_share(int64_t count, int parts, int index)
{
    const int64_t begin = count / parts * index + lesser(index, count % parts);
    return (team_range){begin, begin + count / parts + (index < count % parts)};
}

partition partition_at(const body *nodes, myo_ranks *ranks, int64_t *borders)
{
    partition out = {ranks, nodes->count, .borders = borders};
    out.own = partition_of_rank(&out, ranks_index(ranks));
    out.held = partition_around(nodes, out.own, PARTITION_HELD_LAYERS);
    return out;
}

myo_status partition_evenly(const body *nodes, myo_ranks *ranks, partition *out, myo_error *error)
{
    const int count = ranks_count(ranks);
    *out = partition_whole(nodes->count);
    if (!ranks)
        return MYO_OK;
    int64_t *borders = malloc(sizeof *borders * (size_t)(count + 1));
    if (!borders)
        return FAIL_NO_MEMORY(error);
    for (int rank = 0; rank <= count; rank++)
        borders[rank] = partition_even_share(nodes->count, count, rank).begin;
    *out = partition_at(nodes, ranks, borders);
    return MYO_OK;
}

myo_status partition_find_borders(const partition *self, node_costs costs, int parts,
                                  int64_t *borders, myo_error *error)
{
    int64_t before = 0;
    for (int64_t node = self->own.begin; node < self->own.end; node++)
        before += costs.at(costs.context, node);
    int64_t total = before;
    TRY(ranks_add_up(self->ranks, &total, error));
    TRY(ranks_add_up_before(self->ranks, &before, error));
    /* A node goes to the part in which the middle of its cost lies. */
    for (int part = 0; part <= parts; part++)
        borders[part] = self->count;
    const double parts_per_cost = parts / (double)total;
    for (int64_t node = self->own.begin, next = 0; node < self->own.end; node++) {
        const int64_t cost = costs.at(costs.context, node);
        const double middle = ((double)before + (double)cost / 2) * parts_per_cost;
        for (; next < parts && (double)next <= middle; next++)
            borders[next] = node;
        before += cost;
    }
    TRY(ranks_combine_integers(self->ranks, RANKS_LEAST, borders, (size_t)parts, error));
    for (int part = 1; part < parts; part++)
        borders[part] =
            lesser(greater(borders[part], borders[part - 1] + 1), self->count - (parts - part));
    return MYO_OK;
}

void partition_free(partition *self)
{
    free(self->borders);
    self->borders = NULL;
}

int partition_owner(const partition *self, int64_t node)
{
    int low = 0, high = ranks_count(self->ranks) - 1;
    while (low < high) {
        const int middle = (low + high + 1) / 2;
        if (self->borders[middle] <= node)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

team_range partition_of_rank(const partition *self, int rank)
{
    return self->borders ? (team_range){self->borders[rank], self->borders[rank + 1]} : self->own;
}

myo_status partition_look_up(const partition *self, const void *array, size_t size, int64_t node,
                             void *entry, myo_error *error)
{
    if (partition_owns(self, node))
        memcpy(entry, (const char *)array + size * (size_t)node, size);
    return ranks_broadcast(self->ranks, partition_owner(self, node), entry, size, error);
}

team_range partition_share(const partition *self, const team_member *member)
{
    const team_range share = team_share(member, partition_own_count(self));
    return (team_range){self->own.begin + share.begin, self->own.begin + share.end};
}

typedef struct {
    char *first;
    size_t bytes;
} stretch;

static void touch_share(const team_member *self, void *context)
{
    const stretch *all = context;
    const team_range own = team_share(self, (int64_t)all->bytes);
    memset(all->first + own.begin, 0, (size_t)(own.end - own.begin));
}

void partition_spread_out(team_range entries, void *array, size_t size, int threads)
{
    stretch all = {(char *)array + size * (size_t)entries.begin,
                   size * (size_t)(entries.end - entries.begin)};
    if (threads > 1 && all.bytes >= (size_t)threads * HUGE_PAGE)
        team_run(threads, touch_share, &all);
}

void *partition_allocate(const partition *self, size_t size)
{
    return partial_allocate(size * (size_t)self->count, size * (size_t)self->held.begin,
                            size * (size_t)self->held.end);
}
