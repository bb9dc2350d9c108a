/* Finds the step and the precision that a model needs, by running one beat of one cell against an
 * integration with error control. */
#ifndef IONIC_TRIAL_H
#define IONIC_TRIAL_H

#include "compiler/compiler.h"
#include "device/machine.h"

typedef struct {
    double dt_ms;      /* the longest usual step that passed, or beyond which nothing was gained */
    bool passed;       /* false if none did */
    bool was_held;     /* false if the pilot broke down, so that there was nothing to match */
    bool needs_double; /* mixed precision is not safe for this model */
} trial_verdict;

myo_status trial_run(const compiled_model *model, const machine *use, trial_verdict *out,
                     myo_error *error);

#endif
