/* What lies behind a myo_study, and the switches that only benchmarks and tests may reach. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "cells/cells.h"

enum { MAX_THREADS = 1024 };

struct myo_study {
    document *document;
    machine machine;
    const cell_model *const *models;
    bool lasts_five_beats; /* of its model's own stimulus, unless it is given a duration */
    bool has_given_threads;
    int foreseen_ranks;   /* or 0 */
    char *resumed_folder; /* or NULL */
    char *device_names;   /* or NULL */
};

/* A copy of the study's document for a run to read. */
myo_status study_copy_document(const myo_study *study, document **out, myo_error *error);

machine *study_machine(myo_study *study);

/* Replaces the built-in models. The list ends with NULL, its first is the default, and it must
 * outlive the study. */
void study_use_models(myo_study *study, const cell_model *const *models);

/* Refuses a NULL argument of a public function. */
#define REQUIRE(argument, error)                                                                   \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return FAIL(error, MYO_BAD_INPUT, "%s: %s is NULL", __func__, #argument);              \
    } while (0)

#endif
