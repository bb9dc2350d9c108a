/* The devices of a rank, and perhaps its processor, which share its tissue.
 *
 * Resolved cells are dealt out by count, wherever they stand, and only their voltages travel in
 * each step. Where there are ordinary cells, the nodes are cut into a slab for each. The host keeps
 * room for the whole state, so a new deal goes through it. Every function accepts NULL, which is a
 * run on the processor alone. */
#ifndef TISSUE_CREW_H
#define TISSUE_CREW_H

#include "tissue/state.h"

/* Checks that the tissue fits beside the run's `memory_bytes`, and allocates nothing large. It
 * needs crew_close also after a failure. Without devices, the run has no crew. */
myo_status crew_open(tissue_state *run, const machine *use, myo_error *error);
void crew_close(crew *self);

/* Before some steps: sends the state to the devices unless they have it, and deals the work anew
 * where that pays. */
myo_status crew_prepare(crew *self, myo_error *error);

/* Brings the host's state up to date. A failure stays in the devices too. */
myo_status crew_fetch(crew *self, myo_error *error);

/* The same, and leaves the host's state as the only one, so that it may be changed. */
myo_status crew_recall(crew *self, myo_error *error);

/* Collective. The first failure of any rank's devices. */
myo_status crew_status(const crew *self, myo_error *error);

/* With slabs, turns the times that the run has sampled into those of all the workers. */
void crew_phase_seconds(const crew *self, double seconds[PHASE_COUNT]);

/* `host_diffusion_seconds` is for a crew that has no slabs. */
void crew_summarise(const crew *self, double host_diffusion_seconds, summary_map out);

#endif
