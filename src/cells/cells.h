/* The cells interface: a batch of cells of one model, as tissue sees it.
 *
 * Tissue owns the voltages and the sweep. The batch owns all other state, and advances the cells
 * that it is handed. */
#ifndef CELLS_CELLS_H
#define CELLS_CELLS_H

#include <stdbool.h>
#include <stdint.h>

#include "cells/fields.h"
#include "device/machine.h"
#include "device/team.h"
#include "formats/document.h"

enum { CELLS_MAX_VARIABLES = 128, CELLS_MAX_SECTIONS = 8 };

typedef enum { PRECISION_MIXED, PRECISION_DOUBLE } cells_precision;

typedef struct cell_model cell_model;
typedef struct archive archive;
typedef struct cell_rows cell_rows;
typedef struct cell_courier cell_courier;

/* What a model needs to know while it is loaded. */
typedef struct {
    machine machine;
    bool wants_dt;        /* the study leaves the step to the model */
    bool has_stimuli;     /* the study has the key, so the model's own stimulus is not used */
    field_reader *fields; /* NULL where there is no tissue */
} cell_model_use;

/* Says at which node of the tissue each cell of a batch stands. The node keys a cell's random
 * numbers and picks its value of a field. It may be asked from `start` on. */
typedef struct cell_census cell_census;
struct cell_census {
    int64_t (*node_of)(const cell_census *self, int64_t cell);

    /* The index that a cell has where one process holds all the cells of its kind. NULL if this
     * batch holds them all. */
    int64_t (*index_of)(const cell_census *self, int64_t cell);
};

static inline int64_t census_node(const cell_census *census, int64_t cell)
{
    return census ? census->node_of(census, cell) : cell;
}

static inline int64_t census_index(const cell_census *census, int64_t cell)
{
    return census && census->index_of ? census->index_of(census, cell) : cell;
}

/* What the rest of the study says to a cell model. */
typedef struct {
    const cell_model *model; /* the one that is asked */
    int64_t count;           /* may be 0 on a rank */
    double dt_ms;
    int most_substeps;           /* above 1, a cell may divide a step into up to so many */
    doc_node *dt_key;            /* for messages about the step */
    int64_t steps;               /* in the whole run */
    int64_t first_stimulus_step; /* negative if the study has no stimulus */
    uint64_t seed;
    uint64_t stream; /* 0 in a run; another gives other random numbers, but the same maps */
    cells_precision precision;
    bool shares_caches; /* with resolved cells, which push its state out between steps */
    machine machine;
    field_reader *fields;      /* as in cell_model_use */
    const cell_census *census; /* NULL if cell i stands at node i; it outlives the batch */
} cells_request;

/* Something that can be recorded. */
typedef struct {
    const char *name;   /* "ICaL" */
    const char *column; /* the name with its unit, for files: "ICaL_A_per_F" */
    const char *unit;   /* for people: "A/F" */
    const char *label;  /* "L-type calcium current" */
} cell_variable;

typedef enum {
    BEAT_AT_START, /* the value when the beat's window opens */
    BEAT_AT_END,
    BEAT_MAXIMUM,
    BEAT_MINIMUM,
    BEAT_TIME_OF_MAXIMUM, /* ms since the window opened */
    BEAT_INTEGRAL         /* the sum of value times dt */
} beat_statistic;

/* A number that the model wants measured for each beat, besides those of the voltage. */
typedef struct {
    const char *key; /* in the summary: "Cai_peak_uM" */
    int variable;    /* an index into the batch's variables */
    beat_statistic statistic;
} beat_measure;

/* The grid inside a spatially resolved cell. */
typedef struct {
    int64_t size[3]; /* all zero for a model that has none */
    double spacing_um[3];
    const cell_variable *fields; /* the first is the one that a line scan shows */
    int field_count;
} cell_interior;

/* The head of every batch: facts that are fixed once it is configured. */
typedef struct {
    const cell_model *model;
    const cell_variable *variables; /* what `sample` gives; the voltage is not among them */
    int variable_count;
    int quick_variable_count; /* the first so many are cheap to sample, and serve the measures */
    const beat_measure *measures;
    int measure_count;
    cell_interior interior;
    const char *const *sections; /* the parts of a step, for `section_shares` */
    int section_count;
    double memory_bytes;    /* what `start` will allocate */
    double cell_volume_mm3; /* of one myocyte */
    double step_seconds;    /* rough cost of one step of one cell, to decide how to divide work */
    int64_t grain;          /* `advance` is most efficient on multiples of this many cells */
    bool needs_grain;       /* its ranges begin on those multiples, and only the last is ragged */
    int sharing_threads;    /* how many threads `advance_together` can keep busy; 1 if none */
    const char *caution;    /* what a reader of the results must know about the model, or NULL */
    const char *found;      /* what was found in a model's text and how it is run, or NULL */
    bool has_steep_dads;    /* spontaneous release makes large, steep DADs, which are no beats */
    bool forces_double;     /* it runs in double precision though the study says mixed */
} cells;

struct cell_model {
    const char *name, *summary;
    double default_dt_ms;
    const char *own_stimuli; /* a YAML list for a study that has no `stimuli`, or NULL */
    double activation_mV, repolarisation_mV; /* levels that its beat crosses; NaN for the usual */
    bool has_levels;                         /* the two above are set */
    bool can_adapt;                          /* it accepts `most_substeps` above 1 */
    bool is_resolved; /* its cells have an interior, and a step of one is much work */

    /* For a model that is read from text; NULL for one that is ready as it is. Reads the study's
     * `cell` map, and gives the model to use, which outlives its batch and is then unloaded. */
    myo_status (*load)(const cell_model *self, doc_node *cell, const cell_model_use *use,
                       const cell_model **out, myo_error *error);
    void (*unload)(const cell_model *loaded);

    /* Writes the model's keys, parameters, currents and states as Markdown. */
    void (*describe)(text *out);

    /* Reads and checks the study's `cell` map, `model` included. Allocates nothing large. */
    myo_status (*configure)(doc_node *cell, const cells_request *request, cells **out,
                            myo_error *error);

    /* Allocates and fills the state, and writes each cell's first voltage. */
    myo_status (*start)(cells *batch, double *V_mV, myo_error *error);

    /* Takes cells [first, first + count) from time step `step` to the next. The arrays begin at
     * cell `first`; a positive stimulus depolarises, and NULL is none. Members may advance disjoint
     * ranges at once, and ranges may be at different steps. */
    void (*advance)(cells *batch, const team_member *self, int64_t step, int64_t first,
                    int64_t count, double *V_mV, const double *stimulus_A_per_F);

    /* The same for one cell, called by the whole team, and with the same result. It has barriers
     * inside. The member of rank 0 writes the voltage; others may read it after their next barrier.
     */
    void (*advance_together)(cells *batch, const team_member *self, int64_t step, int64_t cell,
                             double *V_mV, double stimulus_A_per_F);

    /* Gives a started cell the state of one in another batch of the same model and keys, which has
     * taken `from_step` steps. The cell keeps its own values of fields. Members may fill different
     * cells at once. */
    void (*copy_cell)(cells *to, int64_t to_cell, const cells *from, int64_t from_cell,
                      int64_t from_step, double V_mV);

    /* Writes the state of some cells of a started batch to a checkpoint, or reads it, as
     * cells/rows.h tells. It refuses cells that cannot stand for its own. A cell keeps its values
     * of fields. */
    myo_status (*archive)(cells *batch, archive *file, cell_rows *rows, myo_error *error);

    /* Gives a watched cell back the quick variables that `sample` last gave, if they do not follow
     * from its state; otherwise it is NULL. */
    void (*recall)(cells *batch, int64_t cell, const double *values);

    /* Says, after `start` and before the first step, that a cell will be sampled. */
    void (*watch)(cells *batch, int64_t cell);

    /* The first `count` variables, the quick ones or all, of a watched cell that has taken `step`
     * steps. A current may be that of the last step. Members may sample different cells at once. */
    void (*sample)(const cells *batch, int64_t cell, int64_t step, double V_mV, int count,
                   double *values);

    /* One interior field over the box from `low` to `high`, both included, x fastest. */
    void (*sample_interior)(const cells *batch, int64_t cell, int field, const int64_t low[3],
                            const int64_t high[3], float *values);

    /* Names a state variable of the cell that is not finite, such as "c_ss of dyad (3, 0, 1)".
     * Returns false if there is none. A fault in any variable reaches the voltage in a few steps.
     */
    bool (*find_fault)(const cells *batch, int64_t cell, char *name, size_t size);

    /* A hash of one cell's whole state but its voltage, keyed by its census_index. */
    uint64_t (*hash)(const cells *batch, int64_t cell);

    /* The fraction of the batch's time so far that went to each of its sections. */
    void (*section_shares)(const cells *batch, double *shares);

    /* Takes its cells to devices, as cells/courier.h tells. */
    const cell_courier *courier;

    /* Accepts a batch that was never started. */
    void (*close)(cells *batch);
};

#endif
