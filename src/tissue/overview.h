/* What is said of a run before it starts: its description, its models, its memory and its output.
 */
#ifndef TISSUE_OVERVIEW_H
#define TISSUE_OVERVIEW_H

#include "tissue/state.h"

/* Fills those parts of the run's head. */
myo_status overview_write(tissue_state *run, myo_error *error);

/* What a rank needs besides its cells. */
typedef struct {
    double fixed_bytes, held_node_bytes, own_node_bytes;
} memory_need;

memory_need overview_memory(const tissue_plan *plan);

static inline double memory_for(memory_need need, team_range own, team_range held)
{
    return need.fixed_bytes + need.held_node_bytes * (double)range_length(held) +
           need.own_node_bytes * (double)range_length(own);
}

#endif
