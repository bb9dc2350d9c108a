/* A run of a cell or of tissue. */
#ifndef TISSUE_STATE_H
#define TISSUE_STATE_H

#include "grid/diffusion.h"
#include "measure/activation.h"
#include "tissue/division.h"
#include "tissue/probe.h"
#include "tissue/sights.h"
#include "tissue/tiling.h"

typedef enum { PHASE_CELLS, PHASE_DIFFUSION, PHASE_MEASUREMENT, PHASE_COUNT } tissue_phase;

typedef struct {
    int64_t cell;
    probe *probe;
} probe_place;

typedef struct {
    solver head;
    tissue_plan plan;
    lane_isa isa;
    division work;
    tiling tiling;
    diffusion_stencil stencil;

    double *voltages;         /* the memory of the next two */
    double *V_mV, *spare_mV;  /* diffusion goes from one to the other, and then they swap */
    double *stimulus_A_per_F; /* right until the step `next_edge` */
    team_range stimulated;    /* no node outside it has a stimulus on */
    int64_t next_edge;
    activation_map map;
    probe *probes;
    probe_place *probe_order; /* by cell */
    sights sights;

    /* A fault leaves the nodes at different steps, so its time and place stand for the state. */
    bool has_diverged;
    uint64_t fault_hash;

    int rounds_until_timed;
    double sweep_seconds;
    double phase_seconds[PHASE_COUNT]; /* over a sample of the steps */
} tissue_state;

#endif
