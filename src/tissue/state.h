/* A run of a cell or of tissue. */
#ifndef TISSUE_STATE_H
#define TISSUE_STATE_H

#include "measure/activation.h"
#include "tissue/borders.h"
#include "tissue/division.h"
#include "tissue/probe.h"
#include "tissue/sights.h"
#include "tissue/tiling.h"

typedef enum {
    PHASE_CELLS,
    PHASE_DIFFUSION,
    PHASE_MEASUREMENT,
    PHASE_EXCHANGE,
    PHASE_COUNT
} tissue_phase;

typedef struct {
    int64_t node;
    probe *probe;
} probe_place;

/* A kind whose cells are dealt out to the team by count, wherever they stand. */
typedef struct {
    const cell_kind *kind;
    division work;
    int64_t host_cells;     /* the first so many; devices have the rest */
    team_range inner_tiles; /* the others have cells whose voltages another rank waits for */
    double *owed_mV; /* for a slow kind: what each cell adds in each step until its own next one */
} dealt_kind;

typedef struct crew crew;

typedef struct {
    solver head;
    tissue_plan plan;
    lane_isa isa;
    tiling tiling;
    borders borders;
    dealt_kind *dealt; /* resolved cells, and any that are the only kind and have no tiling */
    int dealt_count;
    crew *crew; /* NULL unless devices take part */

    double *V_mV;             /* whichever of the coupling's fields is the latest */
    double *stimulus_A_per_F; /* right until the step `next_edge` */
    team_range stimulated;    /* no node outside it has a stimulus on */
    int64_t next_edge;
    activation_map map;
    probe *probes;
    probe_place *probe_order; /* by node */
    sights sights;
    text found;

    /* A fault leaves the nodes at different steps, so its time and place stand for the state. */
    bool has_diverged;
    uint64_t fault_hash;

    int rounds_until_timed;
    int64_t deals;
    double sweep_seconds;
    double phase_seconds[PHASE_COUNT]; /* over a sample of the steps */
} tissue_state;

static inline team_range run_nodes(const tissue_state *run)
{
    return run->plan.tissue.part.own;
}

/* NULL for a process alone. */
static inline myo_ranks *run_ranks(const tissue_state *run)
{
    return run->plan.tissue.part.ranks;
}

/* Whether one batch has a cell at every node, and steps with the tissue. */
static inline bool run_has_one_batch(const tissue_state *run)
{
    return !run->plan.kinds[0].roster.spans;
}

/* False only if no stimulus is on at any of the nodes. */
static inline bool run_stimulates(const tissue_state *run, team_range nodes)
{
    return nodes.begin < run->stimulated.end && run->stimulated.begin < nodes.end;
}

static inline int64_t run_sweeps_per_step(const tissue_state *run)
{
    return run->plan.tissue.body.count > 1 ? run->plan.diffusion_substeps : 0;
}

/* The field that holds the voltage once diffusion has had so many turns. */
static inline double *run_voltages(const tissue_state *run, int64_t turn)
{
    return run->plan.coupling.V[turn & 1];
}

#endif
