/* A range of a rank's nodes on a device, with its ordinary cells, its diffusion and its map.
 *
 * Slabs, the processor's nodes and other ranks meet in the host's field: before each sweep a slab
 * sends its edges there, and takes its halos from there. A call that gives no status leaves its
 * failure in the device. */
#ifndef TISSUE_SLAB_H
#define TISSUE_SLAB_H

#include "cells/courier.h"
#include "device/tap.h"
#include "tissue/slab_gpu.h"
#include "tissue/stages.h"

enum { SLAB_MAP_ARRAYS = 6, SLAB_MOST_STEPS = LOT_LOG_ROWS };

/* The cells of one kind. Resolved ones are advanced elsewhere, and only their voltages are here. */
typedef struct {
    team_range cells;
    cell_lot *lot;
    device_tap voltages;
    int64_t *places;
} slab_kind;

/* The ECG's blocks that lie wholly in a slab. */
typedef struct {
    team_range blocks;
    device_kernel *sum;
    device_buffer *shapes, *points, *sums;
} slab_leads;

/* Zero is the empty one. */
typedef struct {
    tissue_state *run;
    device *device;
    team_range nodes;
    team_range inner; /* those that neither read a node outside the slab nor are read by one */
    slab_stencil stencil;
    device_kernel *diffuse, *settle;
    device_buffer *V[2], *copies[2]; /* as in a coupling */
    device_buffer *stimulus, *fault, *groups, *strands, *group_strands, *map[SLAB_MAP_ARRAYS];
    void *staging; /* on the host: the two edges, then the two halos */
    int32_t *fault_words;
    slab_kind *kinds;
    team_range probes; /* in the run's probe_order */
    device_tap probe_voltages;
    slab_leads leads;
} slab;

/* At most: what a node takes on a device, and in one array. */
double slab_node_bytes(const tissue_plan *plan);
double slab_widest_node_bytes(const tissue_plan *plan);

/* The host's state is up to date. It needs slab_close also after a failure. */
myo_status slab_open(slab *self, tissue_state *run, device *on, team_range nodes, myo_error *error);
void slab_close(slab *self);

/* Each waits for its copies. */
void slab_fetch_voltages(const slab *self, int64_t step);
void slab_send_voltages(const slab *self);
void slab_send_stimulus(const slab *self);
void slab_fetch_cells(const slab *self);
void slab_fetch_map(const slab *self);

/* ---- Steps (slab_steps.c). A pass has up to SLAB_MOST_STEPS, and no deal after its start. ---- */

typedef struct {
    int64_t step, substep;
    int row; /* the step, counted from the start of the pass */
} slab_turn;

static inline int64_t slab_turn_number(const tissue_state *run, slab_turn now)
{
    return now.step * run_sweeps_per_step(run) + now.substep;
}

static inline bool slab_turn_ends_step(const tissue_state *run, slab_turn now)
{
    return now.substep + 1 >= run_sweeps_per_step(run);
}

void slab_begin_pass(const slab *self, int64_t step);

/* Queues all that needs no halo, and sends the edges on their way. */
void slab_begin_turn(const slab *self, slab_turn now);

/* Waits until the host's field has them. */
void slab_give_edges(const slab *self, int64_t turn);

/* Queues the halos from the host's field, and then the rest of the turn. */
void slab_take_halos(const slab *self, int64_t turn);
void slab_end_turn(const slab *self, slab_turn now);

/* Waits for the steps, notes any fault, and samples the probes. */
void slab_end_pass(const slab *self, sweep *job, team_range steps);

/* ---- The ECG (slab_leads.c) ---- */

myo_status slab_leads_open(slab *self, device_program *program, myo_error *error);
void slab_leads_close(const slab *self);

/* Gives the host the field around the blocks that it sums itself, which holds the edges. */
void slab_leads_give_field(const slab *self, int64_t turn);

/* After slab_take_halos. */
void slab_leads_sum(const slab *self, int64_t turn);

/* ---- For those files ---- */

static inline int32_t slab_place(const slab *self, int64_t node)
{
    return (int32_t)(node - self->stencil.origin);
}

/* The field that the sweep of a turn reads. */
static inline device_buffer *slab_field(const slab *self, int64_t turn)
{
    return (self->copies[0] ? self->copies : self->V)[turn & 1];
}

/* Queues a copy of some of its nodes to the host's. */
void slab_download_field(const slab *self, int64_t turn, team_range nodes);

/* For the kernels' STENCIL_PARAMETERS. */
#define STENCIL_ARGUMENTS(self, turn)                                                              \
    DEVICE_VALUE((self)->stencil), DEVICE_BUFFER(slab_field(self, turn)),                          \
        DEVICE_BUFFER((self)->groups), DEVICE_BUFFER((self)->strands),                             \
        DEVICE_BUFFER((self)->group_strands)

#endif
