/* What is fixed for dyad cells: parameters, the grid, maps, and constants derived from them. */
#ifndef DYAD_SETUP_H
#define DYAD_SETUP_H

#include "cells/cells.h"
#include "dyad/maps.h"
#include "dyad/recipe.h"
#include "lane/binomial.h"

/* The step is part of the model, and its figures were all made at this one. */
#define DYAD_REFERENCE_DT_MS 0.05

enum { DYAD_MAX_PER_CELL = 100000000, DYAD_MAX_STEPS = 1000000000, DYAD_LIMITS = 4 };

typedef enum { START_QUIET, START_STANDARD } dyad_start;

/* One cell's. Where no parameter is a field, all the cells of a batch share one. */
typedef struct {
    dyad_parameters p;
    dyad_grid grid;
    dyad_start start;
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
    binomial_table closing;                 /* of O1 to C1, and of C3 to C2 */

    channel_map maps[CHANNEL_KINDS];  /* the design owns their counts */
    int most_channels[CHANNEL_KINDS]; /* in one dyad */
    double mean_ryrs;
} dyad_setup;

/* What a study says of a batch, from which each cell's setup follows. */
typedef struct {
    dyad_recipe recipe;
    dyad_setup typical;                /* with each field at its mean */
    myo_error field_keys[DYAD_LIMITS]; /* how a message begins if a cell passes that limit */
} dyad_design;

/* Reads and checks a study's `cell` map into a zeroed design, which needs dyad_design_free also
 * after a failure. */
myo_status dyad_design_read(doc_node *cell, const cells_request *request, dyad_design *design,
                            myo_error *error);
void dyad_design_free(dyad_design *design);

/* The setup of a cell in which the fields have these values. */
void dyad_setup_for(const dyad_design *design, const double *values, dyad_setup *out);

/* Writes the keys of that map as Markdown. */
void dyad_setup_describe(text *out);

static inline int dyad_channels(const dyad_setup *setup, channel_kind kind, int index)
{
    return channel_map_at(&setup->maps[kind], index,
                          kind == CHANNEL_RYR ? setup->p.ryrs : setup->p.ltype_channels);
}

#endif
