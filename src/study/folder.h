/* The results folder, which one run has to itself. */
#ifndef STUDY_FOLDER_H
#define STUDY_FOLDER_H

#include "base/file.h"

/* Zero is no folder. */
typedef struct {
    file_path path, study;
    int lock; /* the open folder, which is locked while the run may write to it */
} results_folder;

/* Makes the folder if it is missing, checks that it is empty, and writes study.yaml. Of several
 * runs that try at once, one succeeds. Every failure is MYO_BAD_INPUT. */
myo_status folder_claim(results_folder *folder, const char *path, const char *resolved_study,
                        myo_error *error);

/* NULL if there is no folder. */
const char *folder_path(const results_folder *folder);

/* Leaves the results to others. Accepts no folder. */
void folder_release(results_folder *folder);

/* Releases the folder and leaves it empty, for a run that could not begin. Accepts no folder. */
void folder_abandon(results_folder *folder);

#endif
