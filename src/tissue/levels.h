/* The voltages at which a kind of cell counts as active, and as recovered. */
#ifndef TISSUE_LEVELS_H
#define TISSUE_LEVELS_H

#include "measure/activation.h"
#include "tissue/kinds.h"

activation_levels levels_of_model(const cell_model *model);

/* The same, but with the study's `record.activation_level` if that is lower: a study whose waves
 * peak below the usual level says so there. `key` is any node of the study. */
activation_levels levels_in_study(const cell_model *model, const doc_node *key);

/* Refuses to couple cells whose voltages are on different scales. */
myo_status levels_check_kinds(const cell_kind *kinds, int count, myo_error *error);

#endif
