/* What is fixed for a dyad cell: parameters, the grid, maps, and constants derived from them. */
#ifndef DYAD_CELL_SETUP_H
#define DYAD_CELL_SETUP_H

#include "dyad/grid.h"
#include "dyad/parameters.h"
#include "lane/isa.h"
#include "lane/spaces.h"

#ifndef LANE_GPU
#include "dyad/maps.h"
#include "lane/binomial.h"
#endif

typedef enum { START_QUIET, START_STANDARD } dyad_start;

/* One cell's. Where no parameter is a field, all the cells of a batch share one. */
typedef struct {
    dyad_parameters p;
    dyad_grid grid;
    double dt;
    uint64_t seed;
    double recovery_ms; /* when a quiet start lets the RyRs go */
    int32_t refractory_steps;
    int32_t quiet_fired_step; /* what a quiet start gives to dyad_state's fired_step */

    double v_cell;                          /* uL */
    double v_i, v_ss, v_nsr, v_jsr;         /* one dyad's share, uL */
    double charge_to_calcium;               /* times a current and over a volume, a flux in mM/ms */
    double charge_to_monovalent;            /* times a current, the flux of Na or K in mM/ms */
    double lambda_cytosol[3], lambda_sr[3]; /* D dt / h^2 along x, y, z */

#ifndef LANE_GPU
    /* A device gets all that is above. */
    binomial_table closing; /* of O1 to C1, and of C3 to C2 */
    dyad_start start;
    channel_map maps[CHANNEL_KINDS];  /* the design owns their counts */
    int most_channels[CHANNEL_KINDS]; /* in one dyad */
    double mean_ryrs;
#endif
} dyad_setup;

#endif
