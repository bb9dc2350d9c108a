/* What can be recorded of a membrane, and under which names. */
#ifndef MODEL_OUTPUTS_H
#define MODEL_OUTPUTS_H

#include "model/membrane.h"

/* Fills the outputs and the system's observed values. `outward` has, for each variable that is a
 * current or a part of one, its value in A/F. */
myo_status outputs_list(membrane *self, const membrane_overrides *overrides, const expr *outward,
                        myo_error *error);

#endif
