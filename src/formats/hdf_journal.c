#include "formats/hdf_journal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"

/* It follows the list of changes. */
typedef struct {
    uint64_t length, checksum;
    char mark[8];
} journal_end;

static journal_end end_of(const char *changes, size_t length)
{
    return (journal_end){length, crc32_z(0, (const Bytef *)changes, length), "journal"};
}

void hdf_journal_read(int descriptor, text *held)
{
    journal_end found;
    const int64_t room = lseek(descriptor, 0, SEEK_END) - (int64_t)sizeof found;
    if (room < 0 || file_read_at(descriptor, room, &found, sizeof found) != 0 ||
        memcmp(found.mark, end_of("", 0).mark, sizeof found.mark) != 0 ||
        found.length > (uint64_t)room)
        return;
    char *changes = malloc(found.length + 1);
    held->failed = !changes;
    if (changes &&
        file_read_at(descriptor, room - (int64_t)found.length, changes, found.length) == 0 &&
        end_of(changes, found.length).checksum == found.checksum)
        text_add_bytes(held, changes, found.length);
    free(changes);
}

int hdf_journal_write(const hdf_file *file)
{
    const text *held = &file->held;
    const journal_end end = end_of(text_string(held), held->length);
    int cause = file_sync_open(file->descriptor);
    if (!cause)
        cause = file_write_at(file->descriptor, file->length, held->bytes, held->length);
    if (!cause)
        cause =
            file_write_at(file->descriptor, file->length + (int64_t)held->length, &end, sizeof end);
    return cause ? cause : file_sync_open(file->descriptor);
}

/* The first block, which holds the file's length, goes first. A file that grows then stays readable
 * between these writes even without the journal. */
static int make_changes(const hdf_file *file)
{
    int cause = 0;
    for (int pass = 0; pass < 2; pass++) {
        hdf_change change;
        size_t place = 0;
        for (const char *bytes; !cause && (bytes = hdf_next_change(&file->held, &place, &change));)
            if ((change.at == 0) == (pass == 0))
                cause = file_write_at(file->descriptor, change.at, bytes, (size_t)change.length);
    }
    return cause ? cause : file_sync_open(file->descriptor);
}

bool hdf_journal_commit(hdf_file *file)
{
    const bool has_changes = file->held.length > 0;
    if (!file->cause && has_changes)
        file->cause = hdf_journal_write(file);
    /* On a full disk the room is better spent on the summary. */
    if (file->cause && file->settled < INT64_MAX)
        (void)!ftruncate(file->descriptor, file->settled);
    if (file->cause)
        return false;
    file->cause = make_changes(file);
    if (!file->cause && ftruncate(file->descriptor, file->allocated) != 0)
        file->cause = errno;
    if (file->cause) {
        file->settled = INT64_MAX;
        return false;
    }
    text_free(&file->held);
    file->settled = file->length = file->allocated;
    return true;
}
