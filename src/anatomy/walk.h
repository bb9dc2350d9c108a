/* Visiting the nodes of a body in order, with their places. */
#ifndef ANATOMY_WALK_H
#define ANATOMY_WALK_H

#include "grid/body.h"

typedef struct {
    int64_t node, run, left_in_run;
    grid_node place;
} node_walk;

static inline bool node_walk_next(const body *nodes, node_walk *walk)
{
    if (++walk->node >= nodes->count)
        return false;
    if (walk->left_in_run-- > 0) {
        walk->place.at[0]++;
        return true;
    }
    const body_run run = body_run_at(nodes, walk->run++);
    walk->place = run.start;
    walk->left_in_run = run.length - 1;
    return true;
}

#define FOR_EACH_NODE(walk, nodes) for (node_walk walk = {-1}; node_walk_next(nodes, &(walk));)

#endif
