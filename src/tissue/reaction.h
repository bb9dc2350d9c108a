/* The cells' part of a step, for any mixture of kinds.
 *
 * Ordinary cells are advanced by whichever thread sweeps their nodes. Resolved cells are dealt out
 * by count, before that. One whose step outlasts the tissue's does not change the voltage at once,
 * but in equal parts over the steps until its next. */
#ifndef TISSUE_REACTION_H
#define TISSUE_REACTION_H

#include "tissue/stages.h"

/* For a batch that has a cell at every node. */
static inline void react_directly(const tissue_state *run, cells *batch, const team_member *self,
                                  int64_t step, double *V_mV, team_range nodes)
{
    batch->model->advance(batch, self, step, nodes.begin - run_nodes(run).begin,
                          nodes.end - nodes.begin, V_mV + nodes.begin,
                          run_stimulates(run, nodes) ? run->stimulus_A_per_F + nodes.begin : NULL);
}

/* All that is not done in a deal, for all of the rank's nodes in a range of blocks. */
void react_at_nodes(const tissue_state *run, const team_member *self, int64_t step,
                    team_range nodes);

/* The same, for the whole team between barriers. It also hands the voltages over, and checks them.
 */
void react_in_parts(sweep *job, const team_member *self, int64_t step, team_range nodes);

/* What some dealt cells take into a step that is due, and what they make of it. */
void react_gather(const tissue_state *run, const cell_kind *kind, int64_t step, team_range range,
                  double *V_mV, double *stimulus_A_per_F);
void react_scatter(const tissue_state *run, const dealt_kind *dealt, int64_t step, team_range range,
                   const double *V_mV, const double *stimulus_A_per_F);

/* The first step, from `step` on, that has a deal; INT64_MAX if there is none. */
int64_t react_next_deal(const tissue_state *run, int64_t step);

/* Called by the whole team, between barriers. With one batch it also hands the voltages over to
 * diffusion and checks them, and those that other ranks wait for may be on their way. */
void react_in_deal(sweep *job, const team_member *self, int64_t step);

#endif
