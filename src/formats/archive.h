/* Named values in a checkpoint file. The same calls write them and read them back, so one function
 * of each module does both. A failure is remembered, later calls then do nothing, and the caller
 * checks once. What is read has passed its checksum, but may still be any value.
 *
 * Ranks share one archive, and make the same calls. Each reads the file for itself, whatever rows
 * it likes. What is written is the first rank's, except within archive_in_turn. */
#ifndef FORMATS_ARCHIVE_H
#define FORMATS_ARCHIVE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/ranks.h"

typedef struct archive archive;

typedef enum {
    STORED_BOOL,
    STORED_UINT8,
    STORED_INT32,
    STORED_INT64,
    STORED_UINT64,
    STORED_FLOAT,
    STORED_DOUBLE
} stored_type;

/* clang-format off */
#define STORED_TYPE_OF(value)                                                                      \
    _Generic((value), bool: STORED_BOOL, uint8_t: STORED_UINT8, int32_t: STORED_INT32,             \
             int64_t: STORED_INT64, uint64_t: STORED_UINT64, float: STORED_FLOAT,                  \
             double: STORED_DOUBLE)
/* clang-format on */

enum { ARCHIVE_FORMAT = 1 };

/* Collective. Begins a file under a temporary name. `version` is the program's. On failure *out is
 * NULL. */
myo_status archive_create(myo_ranks *ranks, const char *path, const char *version, archive **out,
                          myo_error *error);

/* Collective. Gives the file its name, unless something failed: then an older one stays whole.
 * Either way the archive is closed. It waits for the disk unless archive_skip_sync was called. */
myo_status archive_commit(archive *self, myo_error *error);
void archive_skip_sync(archive *self);

/* Collective. Checks the format, and the checksum of the whole file. On failure *out is NULL. */
myo_status archive_open(myo_ranks *ranks, const char *path, archive **out, myo_error *error);

/* Accepts NULL. A file that was being written is dropped. */
void archive_close(archive *self);

bool archive_is_reading(const archive *self);

/* Names are those of the group that was entered last. */
void archive_enter(archive *self, const char *group);
void archive_leave(archive *self);

/* Whether the file has the name; true while writing. */
bool archive_has(archive *self, const char *name);

/* Rows [first, first + count) of a table of `rows` by `columns`, row after row. A table may be
 * written and read in any pieces. Reading fails unless it has that shape and type. */
typedef struct {
    int64_t rows, columns, first, count;
} archive_piece;

void archive_table(archive *self, const char *name, stored_type type, archive_piece piece,
                   void *values);

#define ARCHIVE_ARRAY(self, name, values, count)                                                   \
    archive_table(self, name, STORED_TYPE_OF(*(values)), (archive_piece){count, 1, 0, count},      \
                  values)
#define ARCHIVE_VALUE(self, name, value) ARCHIVE_ARRAY(self, name, &(value), 1)

typedef myo_status archive_work(void *context, myo_error *error);

/* Collective. `work` writes or reads what this rank alone has, with any calls on the archive but
 * collective ones, and leaves the groups that it enters. The first rank writes it all, a few
 * megabytes at a time. Where several ranks write the same thing, any one's values stay. */
myo_status archive_in_turn(archive *self, archive_work *work, void *context, myo_error *error);

/* Collective: archive_table for rows that differ from rank to rank. */
void archive_own_rows(archive *self, const char *name, stored_type type, archive_piece piece,
                      void *values);

/* Collective: an array by node, with a rank's own nodes in a partition (grid/partition.h). */
#define ARCHIVE_OWN(self, name, by_node, part)                                                     \
    archive_own_rows(                                                                              \
        self, name, STORED_TYPE_OF(*(by_node)),                                                    \
        (archive_piece){(part)->count, 1, (part)->own.begin, (part)->own.end - (part)->own.begin}, \
        (by_node) + (part)->own.begin)

/* A count or an index, which is returned. Reading one outside [low, high] fails, and gives `low`.
 */
int64_t archive_between(archive *self, const char *name, int64_t value, int64_t low, int64_t high);

/* Returns `value`, or the text that was read, which lasts as long as the archive; "" on failure. */
const char *archive_text(archive *self, const char *name, const char *value);

/* Fails with MYO_BAD_INPUT. The text continues a sentence that begins with the file's name. */
void archive_refuse(archive *self, const char *format, ...) PRINTF_LIKE(2, 3);

myo_status archive_status(const archive *self, myo_error *error);

#endif
