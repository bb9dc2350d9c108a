#include "grid/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"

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

myo_status partition_evenly(const body *nodes, myo_ranks *ranks, partition *out, myo_error *error)
{
    const int count = ranks_count(ranks);
    *out = partition_whole(nodes->count);
    if (!ranks)
        return MYO_OK;
    if (count > nodes->count)
        return FAIL(error, MYO_BAD_INPUT, "%d ranks are more than the study's %s nodes can use",
                    count, number_grouped(nodes->count).text);
    out->borders = malloc(sizeof *out->borders * (size_t)(count + 1));
    if (!out->borders)
        return FAIL_NO_MEMORY(error);
    for (int rank = 0; rank <= count; rank++)
        out->borders[rank] = nodes->count / count * rank + lesser(rank, nodes->count % count);
    out->ranks = ranks;
    out->own = partition_of_rank(out, ranks_index(ranks));
    out->held = partition_around(nodes, out->own, PARTITION_HELD_LAYERS);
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

void *partition_allocate(const partition *self, size_t size)
{
    return partial_allocate(size * (size_t)self->count, size * (size_t)self->held.begin,
                            size * (size_t)self->held.end);
}
