/* Finding the voltage, the stimulus, the capacitance and cytosolic calcium. */
#ifndef MODEL_ROLES_H
#define MODEL_ROLES_H

#include "model/survey.h"

/* Fills `roles` and `voltage_state`, and surveys the terms. The voltage's role may go to a defined
 * variable, which the caller has to check against the state. */
myo_status roles_find(model_survey *survey, membrane *out, myo_error *error);

#endif
