/* The solver interface: what the run loop needs from each kind of study.
 *
 * The loop owns progress, interruption, the folder, study.yaml, the common keys of the summary and
 * the frame of the report. A solver owns its keys, its state and its own files. */
#ifndef SOLVER_SOLVER_H
#define SOLVER_SOLVER_H

#include "base/ranks.h"
#include "cells/cells.h"
#include "formats/archive.h"
#include "formats/keys.h"
#include "report/report.h"
#include "solver/summary.h"
#include "solver/timeline.h"

enum { SOLVER_MAX_SECTIONS = 16, SOLVER_MAX_NAME_LENGTH = 64 };

typedef struct {
    doc_node *root; /* of the study; it outlives the solver, and receives the defaults */
    machine machine;
    const cell_model *const *models; /* that a study may name, ending with NULL */
    const cell_model *file_model;    /* loads the file that a study names instead, or NULL */
    archive *resumed;                /* the checkpoint that `resume` will be given, or NULL */
    int foreseen_ranks; /* above 0, it is opened only for `estimate` on so many, and never started
                         */
} solver_request;

typedef struct solver_kind solver_kind;

/* The head of every solver. Only `step` changes after `open`, except that a run which ends by
 * itself cuts `time.steps` to it. */
typedef struct {
    timeline time;
    int64_t step;          /* how many are done */
    int threads;           /* that it will use */
    const char *precision; /* for the summary */
    double memory_bytes, output_bytes, checkpoint_bytes;
    const doc_node *size_key; /* the key to blame if the run does not fit in memory */
    char description[256];
    const char *found;    /* in the text of the cell model, or NULL */
    const char *found_in; /* if that is something else, such as "chain" */

    /* The study has a unit of time of its own, so the timeline's "ms" are steps. */
    bool counts_steps;

    /* `advance` is given at least so many steps where it can be, as fewer are hardly quicker. */
    int64_t least_burst;
} solver;

/* Wall time in a section. A part is already counted in the whole that it names. */
typedef struct {
    const char *name, *part_of;
    double seconds;
} solver_section;

typedef struct {
    solver_section list[SOLVER_MAX_SECTIONS];
    int count;
} solver_sections;

/* What the busiest of some ranks would hold, and do in a step. */
typedef struct {
    double memory_bytes;
    double step_seconds; /* on one thread */
    double sent_bytes, messages;
} solver_load;

/* With ranks (base/ranks.h), every function but `close` and `describe` is collective. Only the
 * first rank's summary and report are used. */
struct solver_kind {
    const char *name;

    /* Reads and checks the whole study. Allocates nothing large. On failure *out is NULL. */
    myo_status (*open)(const solver_request *request, solver **out, myo_error *error);

    /* Allocates the state at t = 0. */
    myo_status (*start)(solver *self, myo_error *error);

    /* Begins the solver's files. It is called straight after `start`, or never. It and `flush` are
     * NULL in a solver that writes only at the end. */
    myo_status (*record_to)(solver *self, const char *folder, myo_error *error);

    /* Writes the whole state and all that was measured so far, after `flush`. It changes nothing.
     */
    myo_status (*save)(solver *self, archive *to, myo_error *error);

    /* In place of `start` and `record_to`: reads what `save` wrote, sets `step`, and continues the
     * files in the folder, less what was written after it. The study may now be longer or shorter.
     * It touches no file unless all was read, and all the files are as long as they must be. */
    myo_status (*resume)(solver *self, archive *from, const char *folder, myo_error *error);

    /* In place of `start`: begins at t = 0 with the state that another study saved. */
    myo_status (*start_from)(solver *self, archive *from, myo_error *error);

    /* Takes at least one step and at most `steps`. Where it stops must not change the result. */
    myo_status (*advance)(solver *self, int64_t steps, myo_error *error);

    /* Writes the records that are waiting, so that a kill would not lose them. */
    myo_status (*flush)(solver *self, myo_error *error);

    /* Makes records of what is held back to be measured in bulk. It comes before the `flush` of a
     * checkpoint and of the end. NULL if nothing is held back. */
    myo_status (*catch_up)(solver *self, myo_error *error);

    myo_status (*probe)(const solver *self, const char *probe, const char *column, double *value,
                        myo_error *error);
    uint64_t (*hash)(const solver *self);

    /* Adds the time spent inside `advance`, apart from writing files. */
    void (*sections)(const solver *self, solver_sections *out);

    /* Adds the solver's keys to the summary. Its steps took `stepping_seconds` in all. */
    myo_status (*summarise)(const solver *self, double stepping_seconds, summary_map out,
                            myo_error *error);

    /* Writes the files that wait for the end of the run. */
    myo_status (*finish)(solver *self, const char *folder, myo_error *error);

    myo_status (*report)(const solver *self, report *page, myo_error *error);

    /* Writes nothing. Accepts a solver that was never started, or that failed to start. */
    void (*close)(solver *self);

    /* Writes the kind's keys as Markdown. NULL if another kind's text covers them. */
    void (*describe)(text *out);

    /* For a solver that is open in one process, from costs that it measures in about a second.
     * NULL if the kind cannot be divided among ranks. */
    myo_status (*estimate)(const solver *self, int ranks, solver_load *out, myo_error *error);
};

static inline const char *solver_time_unit(const solver *self)
{
    return self->counts_steps ? "steps" : "ms";
}

/* The keys that every kind has. A kind's struct of keys begins with this, and its table with
 * SOLVER_COMMON_KEYS. The run loop acts on them. */
typedef struct {
    const char *kind, *title, *start_from;
    doc_node *checkpoint;
} solver_common_keys;

/* clang-format off */
#define SOLVER_COMMON_KEYS                                                                         \
    {"kind", KEY_TEXT, offsetof(solver_common_keys, kind),                                         \
     .help = "What to simulate: `cell`, `tissue`, `sparks`, `markov` or `fdtd`."},                                             \
    {"title", KEY_TEXT, offsetof(solver_common_keys, title), .optional = true,                     \
     .help = "The heading of the report."},                                                        \
    {"checkpoint", KEY_ANY, offsetof(solver_common_keys, checkpoint), .fallback = "true",          \
     .help = "`true` writes a checkpoint at the end and on a signal, a map adds regular ones, "    \
             "and `false` writes none."},                                                          \
    {"start_from", KEY_TEXT, offsetof(solver_common_keys, start_from), .optional = true,           \
     .help = "A checkpoint, or a results folder with one, whose state this study has at t = 0."}
/* clang-format on */

/* Fails if the map has the key. The reason continues a sentence that begins with the key. */
myo_status solver_refuse_key(const doc_node *map, const char *key, const char *reason,
                             myo_error *error);

/* For an entry of the map of probes. The name becomes a file's, on systems that may ignore case. */
myo_status solver_check_probe_name(const doc_node *probes, int index, myo_error *error);

/* Writes, under a heading, the table of the map at a dotted path such as "tissue.diffusion". */
void solver_describe_keys(const char *path, key_table table, text *out);

/* `part_of` is NULL for a section that is no part of another. */
void solver_add_section(solver_sections *sections, const char *name, const char *part_of,
                        double seconds);

#endif
