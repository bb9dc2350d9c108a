/* A run in a checkpoint: the groups `tissue`, `cells` and `measured`. docs/checkpoints.md lists
 * what they hold. The calls that give a status are collective. */
#ifndef TISSUE_SAVING_H
#define TISSUE_SAVING_H

#include "formats/archive_records.h"
#include "tissue/state.h"

/* About how large one is at the end of the run. */
double saving_bytes(const tissue_plan *plan);

/* Writes the step, the voltages, the cells and the triggers, or reads them into a run of the same
 * study that has just been started. */
myo_status saving_archive_state(tissue_state *run, archive *file, myo_error *error);

/* Reads the voltages and the cells into a run of another study, whose cells have been started. */
myo_status saving_take_state(tissue_state *run, archive *from, myo_error *error);

/* Writes all that was measured, or reads it after the state. Reading checks the files in `folder`,
 * unless that is NULL, and changes none; saving_cut_files then drops what was written later. */
myo_status saving_archive_measures(tissue_state *run, archive *file, const char *folder,
                                   myo_error *error);
myo_status saving_cut_files(tissue_state *run, myo_error *error);

/* For the above. The first writes or compares which nodes there are, and the second all else about
 * them that the study takes from files. */
myo_status saving_archive_nodes(const tissue_plan *plan, archive *file, myo_error *error);
myo_status saving_archive_makeup(const tissue_plan *plan, archive *file, myo_error *error);

#endif
