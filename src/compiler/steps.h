/* The routines of one step, in each precision. */
#ifndef COMPILER_STEPS_H
#define COMPILER_STEPS_H

#include "compiler/compiled.h"

/* Makes the model's steps and its renewal from the changes of its states, and then of the voltage.
 * A failure is left in the graph. */
void make_steps(compiled_model *model, const expr *changes);

#endif
