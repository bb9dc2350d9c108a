/* Ordinary cells in a checkpoint. */
#ifndef IONIC_SAVING_H
#define IONIC_SAVING_H

#include "cells/rows.h"
#include "ionic/loaded.h"
#include "ionic/population.h"

/* Of the bytes of the files that define a model's variables, whatever their line ends. */
myo_status ionic_digest_text(const ode_model *model, uint64_t *out, myo_error *error);

/* As `archive` of the cells interface. */
myo_status ionic_archive(const loaded_model *loaded, population *all, archive *file,
                         cell_rows *rows, myo_error *error);

#endif
