/* The kinds of cell in a tissue: the study's `cell`, and that of each region. Each has its own
 * model, parameters and step, and a batch that holds the cells of its nodes. */
#ifndef TISSUE_KINDS_H
#define TISSUE_KINDS_H

#include "base/bounds.h"
#include "solver/solver.h"
#include "tissue/geometry.h"
#include "tissue/prepace.h"
#include "tissue/roster.h"

typedef struct {
    int region;    /* the index of the one that gives it, or -1 for the study's own `cell` */
    doc_node *key; /* its `cell` map */
    doc_node *dt_key;
    prepacing prepace;
    const cell_model *model;
    bool is_of_own_model;                     /* the one that the study's own `cell` names */
    void (*unload)(const cell_model *loaded); /* NULL unless the model was read from text */
    cells_request request;
    cells *cells;                   /* configured, and not started */
    int64_t node_count, first_node; /* over all ranks */
    roster roster;

    /* It takes `own_steps` of `dt_ms` while the tissue takes `tissue_steps`. Only resolved cells
     * have more than one of those. */
    double dt_ms;
    int64_t own_steps, tissue_steps;
} cell_kind;

/* How many of its own steps a kind has begun before the tissue's `step`. */
static inline int64_t kind_steps_before(const cell_kind *kind, int64_t step)
{
    return kind->tissue_steps == 1 ? step * kind->own_steps
                                   : groups_of(step * kind->own_steps, kind->tissue_steps);
}

/* The first of the tissue's steps, from `step` on, in which one of the kind's own begins. */
static inline int64_t kind_next_due(const cell_kind *kind, int64_t step)
{
    return kind_steps_before(kind, step) * kind->tissue_steps / kind->own_steps;
}

/* Whether a step of its cells outlasts one of the tissue. */
static inline bool kind_is_slow(const cell_kind *kind)
{
    return kind->own_steps < kind->tissue_steps;
}

static inline double kind_bytes(const cell_kind *kind)
{
    return kind->cells->memory_bytes + roster_bytes(&kind->roster);
}

/* 0 for a model that has none. */
static inline int64_t cells_dyads(const cells *batch)
{
    const int64_t *size = batch->interior.size;
    return size[0] * size[1] * size[2];
}

/* Lists the kinds and loads their models. Those that have nodes come first, in the study's order;
 * there are `*count` of them, and the list ends with one whose `key` is NULL. `use` is that of the
 * study's own cell. The list needs kinds_free also after a failure. */
myo_status kinds_load(const solver_request *request, cell_model_use use, geometry *tissue,
                      cell_kind **list, int *count, myo_error *error);

/* What a kind whose step is settled asks of its model. `common` is in the tissue's steps. */
cells_request kind_request(const cell_kind *kind, cells_request common, geometry *tissue);

/* Collective. Gives the kind a batch for the rank's nodes, in place of any that it had. */
myo_status kind_configure(cell_kind *kind, cells_request common, geometry *tissue,
                          myo_error *error);

void kinds_free(cell_kind *list);

#endif
