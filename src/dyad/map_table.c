/* Numbers of channels by dyad, from CSV as spreadsheets save it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "dyad/map_files.h"
#include "formats/document_source.h"
#include "formats/input.h"
#include "lane/binomial.h"

enum { LARGEST_TABLE_MB = 64, MOST_COLUMNS = 256 };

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
    char *next; /* the text that is left */
    char separator;
    int line, next_line; /* on which the row in hand begins, and the next */
    char *entries[MOST_COLUMNS];
    int entry_count; /* without the empty ones at the end */
    int place[KNOWN_COLUMNS], width;
    uint8_t *listed; /* by dyad_index */
} count_table;

#define TABLE_FAIL(table, error, format, ...)                                                      \
    FAIL(error, MYO_BAD_INPUT, "%.300s:%d: " format, (table)->file->path, (table)->line,           \
         __VA_ARGS__)

/* Cuts one entry out in place, without its quotes and blanks. Returns what ended it, which is a
 * quote if that was never closed. */
static char cut_entry(count_table *table, char **entry)
{
    char *from = table->next, *to = *entry = from;
    bool quoted = false;
    for (; *from && (quoted || (*from != table->separator && !strchr("\r\n", *from))); from++) {
        table->next_line += *from == '\n';
        if (quoted && from[0] == '"' && from[1] == '"')
            *to++ = *from++;
        else if (*from == '"' && (quoted || to == *entry))
            quoted = !quoted;
        else if (to > *entry || !strchr(" \t", *from))
            *to++ = *from;
    }
    if (quoted)
        return '"';
    const char ending = *from;
    table->next = from + (ending != '\0') + (ending == '\r' && from[1] == '\n');
    while (to > *entry && strchr(" \t", to[-1]))
        to--;
    *to = '\0';
    return ending;
}

/* Skips comments and empty rows, and leaves no entries at the end of the text. */
static myo_status cut_row(count_table *table, myo_error *error)
{
    for (table->entry_count = 0; *table->next && table->entry_count == 0; table->next_line++) {
        table->line = table->next_line;
        if (*table->next == '#')
            table->next += strcspn(table->next, "\r\n");
        char ending = table->separator;
        for (int count = 0; ending == table->separator; count++) {
            if (count == MOST_COLUMNS)
                return TABLE_FAIL(table, error, "has more than %d columns", MOST_COLUMNS);
            ending = cut_entry(table, &table->entries[count]);
            if (ending == '"')
                return TABLE_FAIL(table, error, "%s", "opens a quote that is never closed");
            if (*table->entries[count])
                table->entry_count = count + 1;
        }
    }
    return MYO_OK;
}

/* The first that follows the comments; Excel's line `sep=;` is made a comment too. */
static char find_separator(char *content)
{
    if (strncasecmp(content, "sep=", 4) == 0)
        content[0] = '#';
    for (content += strspn(content, "\r\n"); *content == '#'; content += strspn(content, "\r\n"))
        content += strcspn(content, "\r\n");
    const char *first = strpbrk(content, ",;\t");
    return (char)(first ? *first : ',');
}

static myo_status take_header(count_table *table, myo_error *error)
{
    map_file *file = table->file;
    table->width = table->entry_count;
    for (int column = 0; column < KNOWN_COLUMNS; column++) {
        table->place[column] = -1;
        for (int place = 0; place < table->width; place++) {
            if (strcasecmp(table->entries[place], column_name(column)) != 0)
                continue;
            if (table->place[column] >= 0)
                return TABLE_FAIL(table, error, "has two columns called %s", column_name(column));
            table->place[column] = place;
        }
        if (column < FIRST_COUNT_COLUMN && table->place[column] < 0 && file->grid->size[column] > 1)
            return TABLE_FAIL(table, error,
                              "has no column called %s; the first row must name the columns, such "
                              "as x,y,z,ltype,ryrs",
                              column_name(column));
    }
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++)
        file->found[kind] = file->counts[kind] && table->place[FIRST_COUNT_COLUMN + kind] >= 0;
    if (!file->found[CHANNEL_LTYPE] && !file->found[CHANNEL_RYR])
        return TABLE_FAIL(table, error, "has no column called %s", map_file_wanted(file));
    return MYO_OK;
}

static const char *entry_in(const count_table *table, int column)
{
    const int place = table->place[column];
    return place >= 0 && place < table->entry_count ? table->entries[place] : "";
}

/* A comma is a decimal one, but not where it could as well set off thousands. */
static double number_in(const count_table *table, int column)
{
    char digits[64] = "";
    const char *entry = entry_in(table, column);
    if (strlen(entry) < sizeof digits)
        memcpy(digits, entry, strlen(entry) + 1);
    char *comma = strchr(digits, ',');
    if (comma && (table->separator == ';' || strlen(comma) != 4))
        *comma = '.';
    double value;
    myo_error unused;
    return units_read(digits, NULL, &value, &unused) == MYO_OK ? value : NAN;
}

static myo_status take_row(count_table *table, myo_error *error)
{
    map_file *file = table->file;
    if (table->entry_count > table->width)
        return TABLE_FAIL(table, error, "has %d entries, and the first row names only %d",
                          table->entry_count, table->width);
    int64_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        const double value = table->place[axis] < 0 ? 0 : number_in(table, axis);
        if (!(value >= 0 && value < file->grid->size[axis] && value == round(value)))
            return TABLE_FAIL(table, error, "%s is \"%.40s\"; it must be an index from 0 to %d",
                              column_name(axis), entry_in(table, axis), file->grid->size[axis] - 1);
        at[axis] = (int64_t)value;
    }
    const int index = dyad_index(file->grid, at);
    if (table->listed[index]++)
        return TABLE_FAIL(table, error, "is a second row for dyad (%d, %d, %d)", (int)at[0],
                          (int)at[1], (int)at[2]);
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
        const int column = FIRST_COUNT_COLUMN + (int)kind;
        const char *entry = entry_in(table, column);
        const bool is_blank = !*entry || strcmp(entry, "NA") == 0; /* as R writes a blank */
        if (file->found[kind] && !is_blank &&
            !map_file_keep(file, kind, index, number_in(table, column)))
            return TABLE_FAIL(table, error,
                              "%s is \"%.40s\"; it must come to a whole number from 0 to %d",
                              column_name(column), entry, BINOMIAL_MAX_TRIALS);
    }
    return MYO_OK;
}

static myo_status take_rows(count_table *table, myo_error *error)
{
    TRY(cut_row(table, error));
    TRY(take_header(table, error));
    TRY(cut_row(table, error));
    if (table->entry_count == 0)
        return TABLE_FAIL(table, error, "%s", "has no row under the names of its columns");
    while (table->entry_count > 0) {
        TRY(take_row(table, error));
        TRY(cut_row(table, error));
    }
    return MYO_OK;
}

static myo_status take_bytes(input *in, text *out)
{
    if (input_most_bytes(in) > LARGEST_TABLE_MB * 1e6)
        return INPUT_FAIL(in, "is larger than %d MB; save it as an image", LARGEST_TABLE_MB);
    const uint8_t *bytes;
    for (size_t count; (count = input_peek(in, 1, &bytes)) > 0;) {
        text_add_bytes(out, bytes, count);
        (void)input_skip(in, count);
    }
    return in->status == MYO_OK ? text_status(out, in->error) : in->status;
}

static myo_status read_text(const char *path, text *out, myo_error *error)
{
    input in;
    text bytes = {0};
    myo_status status = input_open_verbatim(&in, path, error);
    if (status == MYO_OK)
        status = take_bytes(&in, &bytes);
    if (status == MYO_OK &&
        (!source_decode(&bytes, out) || strlen(text_string(out)) != out->length))
        status = INPUT_FAIL(&in, "is not text; save it as CSV");
    input_close(&in);
    text_free(&bytes);
    return status == MYO_OK ? text_status(out, error) : status;
}

myo_status map_table_read(map_file *file, myo_error *error)
{
    text content = {0};
    count_table table = {file, .next_line = 1, .listed = calloc((size_t)file->grid->count, 1)};
    myo_status status =
        table.listed ? read_text(file->path, &content, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK && content.length == 0)
        status = FAIL(error, MYO_BAD_INPUT, "%.300s: is empty", file->path);
    if (status == MYO_OK) {
        source_plain_spaces(content.bytes);
        table.next = content.bytes;
        table.separator = find_separator(content.bytes);
        status = take_rows(&table, error);
    }
    free(table.listed);
    text_free(&content);
    return status;
}
