/* Visiting the nodes of a body in order, with their places. */
#ifndef ANATOMY_WALK_H
#define ANATOMY_WALK_H

#include "device/team.h"
#include "grid/body.h"

typedef struct {
    int64_t node, end, run, left_in_run;
    grid_node place;
} node_walk;

static inline node_walk node_walk_before(const body *nodes, team_range some)
{
    return (node_walk){some.begin - 1, some.end,
                       some.begin > 0 ? body_run_of(nodes, some.begin) : 0};
}

static inline bool node_walk_next(const body *nodes, node_walk *walk)
{
    if (++walk->node >= walk->end)
        return false;
    if (walk->left_in_run-- > 0) {
        walk->place.at[0]++;
        return true;
    }
    const body_run run = body_run_within(nodes, walk->run++, walk->node, walk->end);
    walk->place = run.start;
    walk->left_in_run = run.length - 1;
    return true;
}

#define FOR_NODES_IN(walk, nodes, some)                                                            \
    for (node_walk walk = node_walk_before(nodes, some); node_walk_next(nodes, &(walk));)
#define FOR_EACH_NODE(walk, nodes) FOR_NODES_IN (walk, nodes, ((team_range){0, (nodes)->count}))

#endif
