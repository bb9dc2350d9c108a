/* How the nodes of a body are divided among ranks.
 *
 * A rank owns a range of the nodes' index: a slab across the last axis, whose faces may have a step
 * in them so that the work is even. A node keeps its index on every rank, and a rank's arrays by
 * node are partial (base/partial.h), so they take memory for its own nodes and a few around them.
 */
#ifndef GRID_PARTITION_H
#define GRID_PARTITION_H

#include "base/partial.h"
#include "base/ranks.h"
#include "device/team.h"
#include "grid/body.h"

/* How far `held` goes beyond `own`, in neighbours, of which a node has 26. */
enum { PARTITION_HELD_LAYERS = 2 };

typedef struct {
    myo_ranks *ranks;
    int64_t count;
    team_range own;   /* of nodes, it is never empty */
    team_range held;  /* by an array from partition_allocate */
    int64_t *borders; /* the first node of each rank, and then `count`; NULL for a process alone */
} partition;

/* It needs no freeing. */
static inline partition partition_whole(int64_t count)
{
    return (partition){NULL, count, {0, count}, {0, count}};
}

/* The nodes of one of so many parts that have about as many each. */
team_range partition_even_share(int64_t count, int parts, int index);

/* There are at least as many nodes as ranks. It needs partition_free also after a failure. */
myo_status partition_evenly(const body *nodes, myo_ranks *ranks, partition *out, myo_error *error);

/* The same at given borders, from malloc, which it keeps. */
partition partition_at(const body *nodes, myo_ranks *ranks, int64_t *borders);
void partition_free(partition *self);

typedef struct {
    int64_t (*at)(const void *context, int64_t node); /* above 0 */
    const void *context;
} node_costs;

/* Collective. Writes the `parts` + 1 borders of parts that cost about the same, and are not empty.
 * It asks for the costs of the rank's own nodes only. */
myo_status partition_find_borders(const partition *self, node_costs costs, int parts,
                                  int64_t *borders, myo_error *error);

static inline bool partition_owns(const partition *self, int64_t node)
{
    return range_holds(self->own, node);
}

static inline int64_t partition_own_count(const partition *self)
{
    return range_length(self->own);
}

/* The index of the rank that owns a node, and the nodes that a rank owns. */
int partition_owner(const partition *self, int64_t node);
team_range partition_of_rank(const partition *self, int rank);

/* Collective. Gives every rank the entry that the owner of a node has in an array by node. */
myo_status partition_look_up(const partition *self, const void *array, size_t size, int64_t node,
                             void *entry, myo_error *error);

/* A range that holds all nodes within so many neighbours of some. */
team_range partition_around(const body *nodes, team_range some, int64_t layers);

/* A member's part of the rank's own nodes. */
team_range partition_share(const partition *self, const team_member *member);

/* Lets each of so many threads be the first to touch its part of the rank's own entries, which
 * places them in the memory nearest to it. They become zero. */
void partition_spread_out(team_range entries, void *array, size_t size, int threads);

/* Zeros, `size` bytes for each held node. NULL on failure; release with partial_free. */
void *partition_allocate(const partition *self, size_t size);

#endif
