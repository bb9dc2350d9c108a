/* Rows of CSV as spreadsheets save it: with any separator, quotes, encoding and line ending. */
#ifndef FORMATS_SHEET_H
#define FORMATS_SHEET_H

#include "base/text.h"

enum { SHEET_MOST_COLUMNS = 256 };

typedef struct {
    const char *path;
    text content;
    char *next; /* the text that is left */
    char separator;
    int line, next_line; /* on which the row in hand begins, and the next */
    char *entries[SHEET_MOST_COLUMNS];
    int entry_count; /* without the empty ones at the end */
} sheet;

#define SHEET_FAIL(table, error, format, ...)                                                      \
    FAIL(error, MYO_BAD_INPUT, "%.300s:%d: " format, (table)->path, (table)->line, __VA_ARGS__)

/* The path outlives it. It needs sheet_close also after a failure. */
myo_status sheet_open(sheet *table, const char *path, bool may_have_title, myo_error *error);
void sheet_close(sheet *table);

/* Skips comments and empty rows, and leaves no entries at the end of the text. */
myo_status sheet_next_row(sheet *table, myo_error *error);

/* Empty where the row has none. */
const char *sheet_entry(const sheet *table, int place);

/* NaN if it is none. A comma is a decimal one, but not where it could as well set off thousands. */
double sheet_number(const sheet *table, int place);

#endif
