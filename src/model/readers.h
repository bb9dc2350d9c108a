/* Model files. Each reader fills an empty model, which needs model_free also after a failure, and
 * ends with the checks of model_order. */
#ifndef MODEL_READERS_H
#define MODEL_READERS_H

#include "model/model.h"

/* CellML 1.0, 1.1 and 2.0. Imports are local files, relative to the one that names them. */
myo_status cellml_read(const char *path, ode_model *model, myo_error *error);

/* Myokit's format. A script section is skipped. */
myo_status mmt_read(const char *path, ode_model *model, myo_error *error);
myo_status mmt_parse(const char *source, const char *name, ode_model *model, myo_error *error);

#endif
