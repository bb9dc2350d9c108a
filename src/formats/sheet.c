#include "formats/sheet.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "formats/document_source.h"
#include "formats/input.h"

enum { LARGEST_TABLE_MB = 64 };

/* Cuts one entry out in place, without its quotes and blanks. Returns what ended it, which is a
 * quote if that was never closed. */
static char cut_entry(sheet *table, char **entry)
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

/* What a spreadsheet writes for a formula that failed, such as #DIV/0!, is none. */
static bool is_comment(const char *line)
{
    static const char *const failures[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                           "#NUM!",   "#REF!", "#VALUE!"};
    for (int i = 0; *line == '#' && i < COUNT_OF(failures); i++)
        if (strncmp(line, failures[i], strlen(failures[i])) == 0)
            return false;
    return *line == '#';
}

myo_status sheet_next_row(sheet *table, myo_error *error)
{
    for (table->entry_count = 0; *table->next && table->entry_count == 0; table->next_line++) {
        table->line = table->next_line;
        if (is_comment(table->next))
            table->next += strcspn(table->next, "\r\n");
        char ending = table->separator;
        for (int count = 0; ending == table->separator; count++) {
            if (count == SHEET_MOST_COLUMNS)
                return SHEET_FAIL(table, error, "has more than %d columns", SHEET_MOST_COLUMNS);
            ending = cut_entry(table, &table->entries[count]);
            if (ending == '"')
                return SHEET_FAIL(table, error, "%s", "opens a quote that is never closed");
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

/* A title may have any marks in it, so the last row tells; 0 if it has no separator. */
static char find_last_separator(const char *content)
{
    bool has[3] = {false}, is_quoted = false, starts_line = true;
    for (const char *at = content; *at; at++) {
        if (starts_line && *at == '#')
            at += strcspn(at, "\r\n") - 1;
        else if (starts_line && !strchr("\r\n", *at))
            has[0] = has[1] = has[2] = is_quoted = false;
        starts_line = strchr("\r\n", *at) != NULL;
        is_quoted ^= *at == '"';
        for (int i = 0; i < 3; i++)
            has[i] |= !is_quoted && *at == ";\t,"[i];
    }
    return (char)(has[0] ? ';' : has[1] ? '\t' : has[2] ? ',' : 0);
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

myo_status sheet_open(sheet *table, const char *path, bool may_have_title, myo_error *error)
{
    *table = (sheet){path, .next_line = 1};
    TRY(read_text(path, &table->content, error));
    if (table->content.length == 0)
        return FAIL(error, MYO_BAD_INPUT, "%.300s: is empty", path);
    source_plain_spaces(table->content.bytes);
    table->next = table->content.bytes;
    table->separator = find_separator(table->next);
    if (may_have_title && find_last_separator(table->next))
        table->separator = find_last_separator(table->next);
    return MYO_OK;
}

void sheet_close(sheet *table)
{
    text_free(&table->content);
}

const char *sheet_entry(const sheet *table, int place)
{
    return place >= 0 && place < table->entry_count ? table->entries[place] : "";
}

double sheet_number(const sheet *table, int place)
{
    char digits[64] = "";
    const char *entry = sheet_entry(table, place);
    if (strlen(entry) < sizeof digits)
        memcpy(digits, entry, strlen(entry) + 1);
    char *comma = strchr(digits, ',');
    if (comma && (table->separator == ';' || strlen(comma) != 4))
        *comma = '.';
    double value;
    myo_error unused;
    return units_read(digits, NULL, &value, &unused) == MYO_OK ? value : NAN;
}
