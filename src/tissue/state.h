/* A run of a cell or of tissue. */
#ifndef TISSUE_STATE_H
#define TISSUE_STATE_H

#include "grid/diffusion.h"
#include "measure/activation.h"
#include "tissue/division.h"
#include "tissue/probe.h"

typedef enum { PHASE_CELLS, PHASE_DIFFUSION, PHASE_MEASUREMENT, PHASE_COUNT } tissue_phase;

typedef struct {
    solver head;
    tissue_plan plan;
    division work;
    diffusion_stencil stencil;

    double *V_mV, *spare_mV;  /* diffusion goes from one to the other, and then they swap */
    double *stimulus_A_per_F; /* right until the step `next_edge` */
    team_range stimulated;    /* no node outside it has a stimulus on */
    int64_t next_edge;
    activation_map map;
    probe *probes;
    frames *fields; /* NULL unless they are written */

    double sweep_seconds;
    double phase_seconds[PHASE_COUNT]; /* over a sample of the steps */
} tissue_state;

/* Where the nodes stand in field files, in mm. */
static inline frame_grid tissue_frame_grid(const grid *box)
{
    const double first_mm = grid_position_mm(box, 0), h_mm = box->spacing_mm;
    return (frame_grid){{box->size[0], box->size[1], box->size[2]},
                        {first_mm, first_mm, first_mm},
                        {h_mm, h_mm, h_mm}};
}

#endif
