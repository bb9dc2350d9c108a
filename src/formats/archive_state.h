/* What lies behind an archive: archive_file.c opens and closes it, archive.c fills it, and
 * archive_relay.c brings the calls of other ranks to the first. */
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
    myo_ranks *ranks;
    bool is_reading, skips_sync;
    bool is_in_turn, is_replaying;
    text unsent;      /* calls that the first rank has yet to be sent */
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

/* Such a rank has no file. */
static inline bool archive_is_relayed(const archive *self)
{
    return !self->is_reading && !ranks_is_first(self->ranks);
}

typedef struct {
    enum { ARCHIVE_ENTER, ARCHIVE_LEAVE, ARCHIVE_TABLE, ARCHIVE_TEXT } what;
    stored_type type;
    archive_piece piece;
} archive_call;

/* Passes a call on to the first rank, if it is made in turn. */
void archive_relay(archive *self, archive_call call, const char *name, const void *values);

/* Collective. Makes any rank's failure that of all. Returns whether there is none. */
bool archive_agree(archive *self);

#endif
