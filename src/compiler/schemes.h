/* The change of every state over one step, as expressions. All rates are those of the old state. */
#ifndef COMPILER_SCHEMES_H
#define COMPILER_SCHEMES_H

#include "compiler/classify.h"

/* `start` holds the default parameters and the initial state. A failure is left in the graph. */
void scheme_changes(const ode_system *system, const expr *rates, const state_class *classes,
                    const leaf_values *start, expr *changes);

#endif
