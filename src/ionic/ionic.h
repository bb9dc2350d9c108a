/* Cell models that are read from text, behind the cells interface. */
#ifndef IONIC_IONIC_H
#define IONIC_IONIC_H

#include "cells/cells.h"

/* Loads the file that a study names. */
extern const cell_model ionic_file_model;

/* The built-in model of an index into embedded_models. */
cell_model ionic_built_in(int index);

/* Whether a file is CellML or Myokit's format, by its ending or else by how it begins. */
bool ionic_is_model_file(const char *path);

/* Long enough for five beats of the own stimulus of the model that a `cell` map names. */
myo_status ionic_five_beats_ms(doc_node *cell, double *duration_ms, myo_error *error);

/* Writes the roles, currents, states and parameters of a built-in model or a file as Markdown. */
myo_status ionic_describe(const char *name_or_path, text *out, myo_error *error);

#endif
