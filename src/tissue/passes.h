/* Several time steps in one pass over the nodes, so that a node is used many times while it is in
 * the cache.
 *
 * A window moves along the nodes' index. Each sweep of diffusion trails the stage before it by the
 * stencil's reach, and the next step's reaction follows the last sweep at once. Threads first take
 * tiles, which narrow by that reach at every sweep, and then the wedges that are left between them.
 *
 *     sweeps  \  wedge  /        \  wedge  /
 *        ^     \       /   tile   \       /
 *        |      \     /            \     /     --> nodes
 *
 * Beside another rank stands half a tile, which narrows on the inner side only. It needs an
 * exchange before each sweep, so one thread takes it on whenever one has arrived, and works on the
 * other tiles meanwhile.
 */
#ifndef TISSUE_PASSES_H
#define TISSUE_PASSES_H

#include "tissue/stages.h"

/* The whole team takes the steps up to the next pause. The run must have a tiling. */
void passes_take_steps(const team_member *self, sweep *job);

#endif
