/* A study of a cell or of tissue, read and checked. */
#ifndef TISSUE_PLAN_H
#define TISSUE_PLAN_H

#include "solver/solver.h"
#include "tissue/ecg.h"
#include "tissue/geometry.h"
#include "tissue/kinds.h"
#include "tissue/recording.h"
#include "tissue/stimuli.h"

enum { MAX_DIFFUSION_SUBSTEPS = 1000 };

typedef struct {
    bool single_cell;
    timeline time;
    int64_t diffusion_substeps;
    int most_reaction_substeps; /* 1 unless the step is adaptive */
    geometry tissue;            /* one node for a single cell */
    stimuli stimuli;
    recording record;
    ecg *ecg;         /* NULL if there is none */
    cell_kind *kinds; /* those that have nodes */
    int kind_count;
    coupling coupling; /* open, and not started */
    partition sample;  /* in a plan that is only for an estimate, the nodes that the coupling has */
    const char *precision;
    const doc_node *size_key;
} tissue_plan;

/* Collective. `plan` must be zero, must not move, and needs plan_free also after a failure. */
myo_status plan_read(const solver_request *request, bool single_cell, tissue_plan *plan,
                     myo_error *error);
void plan_free(tissue_plan *plan);

/* NULL for a node that is not muscle. */
const cell_kind *plan_kind_at(const tissue_plan *plan, int64_t node);

/* The nodes may be cut for their cells on multiples of this, from the origin of the rosters. */
static inline int64_t plan_grain(const tissue_plan *plan)
{
    return plan->kinds->roster.spans ? plan->kinds->roster.block : plan->kinds->cells->grain;
}

/* Writes all the keys but the cell model's as Markdown. */
void plan_describe(text *out);

#endif
