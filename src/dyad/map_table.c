/* Numbers of channels by dyad, from CSV as spreadsheets save it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dyad/map_files.h"
#include "formats/sheet.h"
#include "lane/binomial.h"

/* A table's columns are the three coordinates, and then the kinds of channel. */
enum { FIRST_COUNT_COLUMN = 3, KNOWN_COLUMNS = FIRST_COUNT_COLUMN + CHANNEL_KINDS };

static const char *column_name(int column)
{
    static const char *const axes[] = {"x", "y", "z"};
    return column < FIRST_COUNT_COLUMN ? axes[column]
                                       : dyad_channel_names[column - FIRST_COUNT_COLUMN];
}

typedef struct {
    map_file *file;
    sheet rows;
    int place[KNOWN_COLUMNS], width;
    uint8_t *listed; /* by dyad_index */
} count_table;

static myo_status take_header(count_table *table, myo_error *error)
{
    map_file *file = table->file;
    table->width = table->rows.entry_count;
    for (int column = 0; column < KNOWN_COLUMNS; column++) {
        table->place[column] = -1;
        for (int place = 0; place < table->width; place++) {
            if (strcasecmp(table->rows.entries[place], column_name(column)) != 0)
                continue;
            if (table->place[column] >= 0)
                return SHEET_FAIL(&table->rows, error, "has two columns called %s",
                                  column_name(column));
            table->place[column] = place;
        }
        if (column < FIRST_COUNT_COLUMN && table->place[column] < 0 && file->grid->size[column] > 1)
            return SHEET_FAIL(&table->rows, error,
                              "has no column called %s; the first row must name the columns, such "
                              "as x,y,z,ltype,ryrs",
                              column_name(column));
    }
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++)
        file->found[kind] = file->counts[kind] && table->place[FIRST_COUNT_COLUMN + kind] >= 0;
    if (!file->found[CHANNEL_LTYPE] && !file->found[CHANNEL_RYR])
        return SHEET_FAIL(&table->rows, error, "has no column called %s", map_file_wanted(file));
    return MYO_OK;
}

static myo_status take_row(count_table *table, myo_error *error)
{
    map_file *file = table->file;
    if (table->rows.entry_count > table->width)
        return SHEET_FAIL(&table->rows, error, "has %d entries, and the first row names only %d",
                          table->rows.entry_count, table->width);
    int64_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        const double value =
            table->place[axis] < 0 ? 0 : sheet_number(&table->rows, table->place[axis]);
        if (!(value >= 0 && value < file->grid->size[axis] && value == round(value)))
            return SHEET_FAIL(&table->rows, error,
                              "%s is \"%.40s\"; it must be an index from 0 to %d",
                              column_name(axis), sheet_entry(&table->rows, table->place[axis]),
                              file->grid->size[axis] - 1);
        at[axis] = (int64_t)value;
    }
    const int index = dyad_index(file->grid, at);
    if (table->listed[index]++)
        return SHEET_FAIL(&table->rows, error, "is a second row for dyad (%d, %d, %d)", (int)at[0],
                          (int)at[1], (int)at[2]);
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
        const int column = FIRST_COUNT_COLUMN + (int)kind;
        const char *entry = sheet_entry(&table->rows, table->place[column]);
        const bool is_blank = !*entry || strcmp(entry, "NA") == 0; /* as R writes a blank */
        if (file->found[kind] && !is_blank &&
            !map_file_keep(file, kind, index, sheet_number(&table->rows, table->place[column])))
            return SHEET_FAIL(&table->rows, error,
                              "%s is \"%.40s\"; it must come to a whole number from 0 to %d",
                              column_name(column), entry, BINOMIAL_MAX_TRIALS);
    }
    return MYO_OK;
}

static myo_status take_rows(count_table *table, myo_error *error)
{
    TRY(sheet_next_row(&table->rows, error));
    TRY(take_header(table, error));
    TRY(sheet_next_row(&table->rows, error));
    if (table->rows.entry_count == 0)
        return SHEET_FAIL(&table->rows, error, "%s", "has no row under the names of its columns");
    while (table->rows.entry_count > 0) {
        TRY(take_row(table, error));
        TRY(sheet_next_row(&table->rows, error));
    }
    return MYO_OK;
}

myo_status map_table_read(map_file *file, myo_error *error)
{
    count_table table = {file, .listed = calloc((size_t)file->grid->count, 1)};
    myo_status status =
        table.listed ? sheet_open(&table.rows, file->path, false, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        status = take_rows(&table, error);
    free(table.listed);
    sheet_close(&table.rows);
    return status;
}
