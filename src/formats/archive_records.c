#include "formats/archive_records.h"

#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"

enum { PIECE_VALUES = 8192, NAMES_SIZE = 64 * RECORD_MAX_COLUMNS };

int name_list_find(const char *list, const char *name)
{
    const size_t wanted = strlen(name);
    for (int place = 0; *list; place++) {
        const size_t length = strcspn(list, ",");
        if (length == wanted && memcmp(list, name, length) == 0)
            return place;
        list += length + (list[length] == ',');
    }
    return -1;
}

int name_list_count(const char *list)
{
    int count = *list != '\0';
    for (; *list; list++)
        count += *list == ',';
    return count;
}

void archive_require(archive *self, bool holds, const char *name)
{
    if (!holds && archive_is_reading(self))
        archive_refuse(self, "is damaged: it has impossible values in %s", name);
}

static double value_of(const record_column *column, const char *record)
{
    const void *member = record + column->offset;
    return column->type == STORED_BOOL    ? *(const bool *)member
           : column->type == STORED_INT32 ? *(const int32_t *)member
           : column->type == STORED_INT64 ? (double)*(const int64_t *)member
                                          : *(const double *)member;
}

/* Returns whether the member can take the value. */
static bool set_value(const record_column *column, char *record, double value)
{
    void *member = record + column->offset;
    if (column->type == STORED_DOUBLE)
        *(double *)member = value;
    else if (column->type == STORED_BOOL)
        *(bool *)member = value != 0;
    else if (!(value >= (double)column->low && value <= (double)column->high))
        return false;
    else if (column->type == STORED_INT32)
        *(int32_t *)member = (int32_t)value;
    else
        *(int64_t *)member = (int64_t)value;
    return true;
}

/* Gives each column's place in the file, and returns the table's width there; 0 on failure. */
static int place_columns(archive *self, const char *table, record_layout layout, int *places)
{
    char own[NAMES_SIZE] = "", key[128];
    for (size_t i = 0, length = 0; i < (size_t)layout.count && length < sizeof own; i++)
        length += (size_t)portable_snprintf(own + length, sizeof own - length, "%s%s", i ? "," : "",
                                            layout.columns[i].name);
    portable_snprintf(key, sizeof key, "%s_columns", table);
    const char *names = archive_text(self, key, own);
    const int width = name_list_count(names);
    archive_require(self, width > 0 && width <= PIECE_VALUES, key);
    for (int i = 0; i < layout.count && archive_is_sound(self); i++) {
        places[i] = archive_is_reading(self) ? name_list_find(names, layout.columns[i].name) : i;
        if (places[i] < 0 && !layout.columns[i].is_optional)
            archive_refuse(self, "lacks the column %s of %s", layout.columns[i].name, table);
    }
    return archive_is_sound(self) ? width : 0;
}

void archive_records(archive *self, const char *name, record_layout layout, void *records,
                     int64_t count)
{
    int places[RECORD_MAX_COLUMNS] = {0};
    double values[PIECE_VALUES];
    const int width = count > 0 ? place_columns(self, name, layout, places) : 0;
    const bool reads = archive_is_reading(self);
    for (int64_t first = 0; width > 0 && first < count; first += PIECE_VALUES / width) {
        const int64_t rows = lesser(PIECE_VALUES / width, count - first);
        char *const begin = (char *)records + (size_t)first * layout.record_size;
        for (int64_t row = 0; !reads && row < rows; row++)
            for (int i = 0; i < layout.count; i++)
                values[row * width + i] =
                    value_of(&layout.columns[i], begin + (size_t)row * layout.record_size);
        archive_table(self, name, STORED_DOUBLE, (archive_piece){count, width, first, rows},
                      values);
        if (!archive_is_sound(self))
            return;
        for (int64_t row = 0; reads && row < rows; row++)
            for (int i = 0; i < layout.count; i++)
                if (!set_value(&layout.columns[i], begin + (size_t)row * layout.record_size,
                               places[i] < 0 ? NAN : values[row * width + places[i]]))
                    archive_require(self, false, name);
    }
}
