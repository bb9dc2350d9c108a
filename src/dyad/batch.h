/* A batch of dyad cells, as the files of this folder see it. */
#ifndef DYAD_BATCH_H
#define DYAD_BATCH_H

#include "cells/courier.h"
#include "dyad/variables.h"

typedef struct dyad_lot dyad_lot;

/* All of a cell but its voltage and its dyads. */
typedef struct {
    double membrane[MEMBRANE_STATES];
    double sample[SAMPLE_COUNT]; /* kept only if watched */
    const dyad_setup *setup;
    int64_t node;  /* keys its random numbers */
    dyad_lot *lot; /* NULL unless it is on a device */
    int64_t fetched_round;
    bool watched;
} dyad_cell;

typedef struct {
    cells head;
    dyad_design design;
    cell_variable interior_fields[INTERIOR_COUNT];
    machine machine;
    int64_t count;
    const cell_census *census;
    const dyad_kernel *kernel;
    membrane_stage *advance_gates, *advance_ions;
    size_t cell_bytes, workspace_bytes;
    bool is_single; /* the precision in which the kernel keeps the dyads */

    /* Allocated at the start. The last two have one entry for each thread. */
    dyad_cell *cell;
    dyad_setup *setups; /* NULL without fields; a run of like cells shares one */
    char *dyads;
    void **workspaces;
    dyad_profile *profiles;
} dyad_batch;

static inline const dyad_grid *grid_of(const dyad_batch *batch)
{
    return &batch->design.typical.grid;
}

static inline void *dyads_of(const dyad_batch *batch, int64_t cell)
{
    return batch->dyads + (size_t)cell * batch->cell_bytes;
}

/* The functions of cell_model that step a batch (step.c), and that read it (inspect.c). */
void dyad_advance(cells *head, const team_member *self, int64_t step, int64_t first, int64_t count,
                  double *V_mV, const double *stimulus_A_per_F);
void dyad_advance_together(cells *head, const team_member *self, int64_t step, int64_t cell,
                           double *V_mV, double stimulus_A_per_F);
void dyad_section_shares(const cells *head, double *shares);

void dyad_watch(cells *head, int64_t cell);
void dyad_sample_cell(const cells *head, int64_t cell, int64_t step, double V_mV, int count,
                      double *values);
void dyad_sample_interior(const cells *head, int64_t cell, int field, const int64_t low[3],
                          const int64_t high[3], float *values);
bool dyad_find_fault(const cells *head, int64_t cell, char *name, size_t size);
uint64_t dyad_hash(const cells *head, int64_t cell);

/* Those that serve checkpoints (saving.c). */
myo_status dyad_archive(cells *head, archive *file, cell_rows *rows, myo_error *error);
void dyad_recall(cells *head, int64_t cell, const double *values);

/* Cells on a device (lot.c). Threads may fetch cells at once, while no step is under way. */
extern const cell_courier dyad_courier;
void dyad_fetch_cell(const dyad_batch *batch, int64_t cell);

/* Gives a dyad another number of RyRs, in the same proportions as nearly as whole numbers allow. */
void dyad_resize_ryrs(dyad_state *state, int from, int to);

#endif
