/* Whether a checkpoint belongs to a study: they agree in every key but the duration. A file that a
 * key names counts by its contents, so it may move, but not change. */
#ifndef STUDY_IDENTITY_H
#define STUDY_IDENTITY_H

#include "formats/archive.h"
#include "formats/document.h"

typedef struct {
    struct study_file {
        const doc_node *key;
        uint64_t checksum;
    } * list;
    int count;
} study_files;

/* Reads the files that a resolved study names. Free the list whether or not this succeeds. */
myo_status study_files_find(document *study, study_files *out, myo_error *error);

void study_files_save(const study_files *files, archive *to);

/* Compares with the checkpoint's text `study` and its files, and names the first difference. */
myo_status study_check_identity(document *study, archive *from, myo_error *error);

#endif
