/* The solvers and the cell models that the library holds. */
#ifndef STUDY_CATALOGUE_H
#define STUDY_CATALOGUE_H

#include "solver/solver.h"

/* Ends with NULL. The first is the default. */
const cell_model *const *catalogue_models(void);

/* NULL if there is none of that name. */
const cell_model *catalogue_model(const char *name);

/* The solver that a study's `kind` names. */
myo_status catalogue_solver(doc_node *root, const solver_kind **out, myo_error *error);

#endif
