/* Lists of structs in a checkpoint, as a table of numbers with named columns. Columns are read by
 * name, so a later version may add, drop or reorder members. */
#ifndef FORMATS_ARCHIVE_RECORDS_H
#define FORMATS_ARCHIVE_RECORDS_H

#include <stddef.h>

#include "formats/archive.h"

enum { RECORD_MAX_COLUMNS = 256 };

/* Whole numbers are exact up to this size. */
#define RECORD_MAX_WHOLE (INT64_C(1) << 53)

typedef struct {
    const char *name;
    stored_type type; /* bool, int32, int64 or double */
    size_t offset;
    int64_t low, high; /* of a whole number */
    bool is_optional;  /* a double that is NaN if the file lacks it */
} record_column;

/* A column that has the member's name. */
#define RECORD_MEMBER(record, member)                                                              \
#member, STORED_TYPE_OF(((record *)0)->member), offsetof(record, member)

typedef struct {
    const record_column *columns;
    int count;
    size_t record_size;
} record_layout;

#define RECORD_LAYOUT(record, columns) ((record_layout){columns, COUNT_OF(columns), sizeof(record)})

/* The table NAME, and the text NAME_columns. Nothing is stored of an empty list. */
void archive_records(archive *self, const char *name, record_layout layout, void *records,
                     int64_t count);

/* The place of a name in a list with commas between the names, or -1; and the list's length. */
int name_list_find(const char *list, const char *name);
int name_list_count(const char *list);

/* Unless `holds`, refuses the file as one whose values of that name contradict each other. */
void archive_require(archive *self, bool holds, const char *name);

static inline bool archive_is_sound(const archive *self)
{
    return archive_status(self, NULL) == MYO_OK;
}

#endif
