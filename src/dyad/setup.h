/* From what a study says of dyad cells to the setup of each. */
#ifndef DYAD_SETUP_H
#define DYAD_SETUP_H

#include "cells/cells.h"
#include "dyad/cell_setup.h"
#include "dyad/recipe.h"

/* The step is part of the model, and its figures were all made at this one. */
#define DYAD_REFERENCE_DT_MS 0.05

enum { DYAD_MAX_PER_CELL = 100000000, DYAD_MAX_STEPS = 1000000000, DYAD_LIMITS = 4 };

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
