/* What a crew holds, and its part in the steps. */
#ifndef TISSUE_CREW_STATE_H
#define TISSUE_CREW_STATE_H

#include "device/balance.h"
#include "tissue/crew.h"
#include "tissue/slab.h"

typedef enum { WORK_OF_RESOLVED, WORK_OF_SLABS, CREW_WORKS } crew_work;

/* Some resolved cells on a device. */
typedef struct {
    const dealt_kind *dealt;
    cell_lot *lot;
} errand;

struct crew {
    tissue_state *run;
    machine machine;
    const device_set *set;
    balance works[CREW_WORKS]; /* one that the tissue lacks has no pieces */

    bool is_out;   /* the devices have their shares */
    bool is_ahead; /* of the host's state */
    errand *errands;
    int errand_count;
    slab slabs[DEVICE_MAX_WORKERS];
    int slab_count;
    team_range host_nodes;

    int64_t dealt_step, reviewed_step;
    double deal_seconds,
        lost_seconds; /* what the last deal took, and what a new one would have saved */
    int deals;

    double booked_seconds[DEVICE_MAX_WORKERS], host_since;
    double host_reaction_seconds, host_diffusion_seconds;
};

static inline bool crew_has_slabs(const crew *self)
{
    return self && self->works[WORK_OF_SLABS].pieces > 0;
}

/* The devices' time between these calls goes to one work. */
void crew_start_clocks(crew *self);
void crew_stop_clocks(crew *self, crew_work work);

/* Gives the time since `host_since` to a work and to a total, if the processor is a worker. */
void crew_book_host(crew *self, crew_work work, double *total);

/* ---- In crew_steps.c. All but the first are for the member of rank 0, and accept NULL. ---- */

/* The whole team takes the steps of a crew with slabs, up to the next pause. */
void crew_take_steps(const team_member *self, sweep *job);

/* Before the processor's part of a deal of resolved cells, and after it. */
void crew_begin_errands(crew *self, int64_t step);
void crew_end_errands(crew *self, sweep *job, int64_t step);

/* Around a change of the stimuli, which may set voltages. */
void crew_before_stimuli(const crew *self, bool sets_voltages);
void crew_after_stimuli(const crew *self, bool sets_voltages);

/* Collective, for a crew with slabs: gives the host what the ECG and the sights need after so many
 * steps. */
void crew_observe(const crew *self, int64_t step);

#endif
