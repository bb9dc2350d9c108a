/* A model's equations with each variable replaced by what it stands for. */
#ifndef MODEL_EXPANSION_H
#define MODEL_EXPANSION_H

#include "model/survey.h"

/* Fills the variables, the parameters, the states, their rates and `own_stimulus`, and rewrites the
 * survey's weights likewise. All is still in the units of the file: LEAF_VOLTAGE is the voltage's
 * state, LEAF_TIME the file's time and LEAF_STIMULUS its stimulus variable. */
myo_status expand_model(model_survey *survey, membrane *out, myo_error *error);

#endif
