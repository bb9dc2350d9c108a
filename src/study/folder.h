/* The results folder, which one run has to itself. Among ranks, the first holds it and changes it
 * for all, and the calls that give a status are collective. */
#ifndef STUDY_FOLDER_H
#define STUDY_FOLDER_H

#include <time.h>

#include "base/file.h"
#include "base/ranks.h"

/* Zero is no folder. */
typedef struct {
    myo_ranks *ranks;
    file_path path, study;
    int lock;         /* the open folder, which is locked while the run may write to it */
    size_t made_from; /* this run made the folders on the path whose names are so long or longer */
    time_t synced;    /* what was last changed before this is on the disk */
} results_folder;

/* Makes the folder if it is missing, checks that it is empty, and writes study.yaml. Of several
 * runs that try at once, one succeeds. Every failure is MYO_BAD_INPUT. */
myo_status folder_claim(results_folder *folder, myo_ranks *ranks, const char *path,
                        const char *resolved_study, myo_error *error);

/* Takes the folder of an earlier run, and changes nothing. Every failure is MYO_BAD_INPUT. */
myo_status folder_reclaim(results_folder *folder, myo_ranks *ranks, const char *path,
                          myo_error *error);

myo_status folder_check_writable(const results_folder *folder, myo_error *error);

/* Replaces study.yaml. */
myo_status folder_renew_study(const results_folder *folder, const char *resolved_study,
                              myo_error *error);

/* Waits until all that was written in the folder is on the disk. */
myo_status folder_sync(results_folder *folder, myo_error *error);

/* Removes a file, if it is there. */
void folder_remove(const results_folder *folder, const char *name);

/* NULL if there is no folder. */
const char *folder_path(const results_folder *folder);

/* Leaves the results to others. Accepts no folder. */
void folder_release(results_folder *folder);

/* Releases the folder and leaves it as it was, for a run that could not begin. Accepts no folder.
 */
void folder_abandon(results_folder *folder);

#endif
