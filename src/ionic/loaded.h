/* A model from text, as a study sets it up. */
#ifndef IONIC_LOADED_H
#define IONIC_LOADED_H

#include "cells/cells.h"
#include "compiler/compiler.h"
#include "compiler/pilot.h"
#include "ionic/spread.h"
#include "ionic/trial.h"
#include "model/membrane.h"

/* Zero is the empty one. */
typedef struct {
    cell_model head;
    bool is_built_in;
    ode_model model;
    uint64_t text_digest; /* of its files, as they were when it was read */
    membrane membrane;
    double *parameters; /* with each field at its mean */
    spread spread;
    doc_node *initial_keys[MODEL_MAX_STATES + 1]; /* under `set`: the voltage's, then by state */
    system_pulses *pulses; /* its own stimulus at those parameters, unless the study has stimuli */
    int pulse_count;

    cell_model_use use;
    compiled_model *compiled;
    trial_verdict verdict;
    bool fires_by_itself;
    text own_stimuli;
} loaded_model;

/* Reads a built-in model, or else a file. The result needs loaded_free also after a failure. */
myo_status loaded_read(const char *name_or_path, loaded_model *out, myo_error *error);

/* Reads the model that a study's key names. A path is relative to the study, and is made absolute
 * in the document, so that the resolved study runs from anywhere. */
myo_status loaded_read_named(doc_node *key, loaded_model *out, myo_error *error);

/* Reads the `cell` map and its model, and fills all down to the pulses. It goes by `use`. */
myo_status settings_read(doc_node *cell, loaded_model *self, myo_error *error);

myo_status loaded_compile(loaded_model *self, lane_isa isa, myo_error *error);

/* Refuses parameters at which the first state, or dV/dt there, is not finite. It tries the
 * ends of the fields too. */
myo_status start_check(loaded_model *self, myo_error *error);

/* Gives the model levels that the beat crosses, where the usual ones miss it. */
void levels_choose(const pilot_beat *beat, cell_model *model);

/* Applies the maps `set` and `scale` to the parameters. */
myo_status changes_apply(doc_node *set, doc_node *scale, loaded_model *self, myo_error *error);

/* By its full name, or by the last parts of it if those are unique. */
myo_status variable_named(const ode_model *model, const char *name, const doc_node *blamed,
                          int *index, myo_error *error);

/* Whether it is one that a built-in model's key `type` or `sodium` sets. */
bool variable_is_option(const loaded_model *self, int variable);

void settings_describe(const loaded_model *self, text *out);

/* What was found, a line for each thing. */
void findings_write_roles(const loaded_model *self, const char *bullet, text *out);
void findings_write_method(const loaded_model *self, text *out);

void loaded_free(loaded_model *self);

#endif
