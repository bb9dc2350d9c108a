/* What lies behind an archive: archive_file.c opens and closes it, and archive.c fills it. */
#ifndef FORMATS_ARCHIVE_STATE_H
#define FORMATS_ARCHIVE_STATE_H

#include "base/file.h"
#include "formats/archive.h"
#include "formats/hdf_file.h"

enum { ARCHIVE_MOST_DEPTH = 16, ARCHIVE_NAME_SIZE = 512 };

/* A table that is open, or a text that was read. */
typedef struct archive_entry {
    struct archive_entry *next;
    hid_t table;
    int depth;
    char characters[]; /* the table's name, or the text */
} archive_entry;

struct archive {
    bool is_reading, skips_sync;
    file_draft draft; /* of a file that is read: its path and stream alone */
    hdf_file file;
    hid_t groups[ARCHIVE_MOST_DEPTH];
    int depth;
    char group_path[ARCHIVE_NAME_SIZE];
    archive_entry *tables, *texts;
    myo_status status;
    myo_error cause;
};

/* Notes the outcome of a use of HDF5 on a name in the present group. Returns whether all is well.
 */
bool archive_note(archive *self, bool succeeded, const char *name);

#endif
