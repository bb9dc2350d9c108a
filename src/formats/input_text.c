#include "formats/input_text.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"

/* A small gzip file can unpack to gigabytes of nothing. */
enum { MOST_IDLE_BYTES = 1 << 24 };

static bool is_blank(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

myo_status input_begin_text(input *in)
{
    const uint8_t *head;
    if (input_peek(in, 2, &head) >= 2 &&
        (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0))
        return input_push(in, INPUT_UTF16, 0);
    (void)input_take(in, "\xef\xbb\xbf");
    return in->status;
}

static bool is_within_idle_limit(input *in, uint64_t start)
{
    if (input_position(in) - start > MOST_IDLE_BYTES)
        input_blame(in, MYO_BAD_INPUT, "has more than %d MiB of text without data",
                    MOST_IDLE_BYTES >> 20);
    return in->status == MYO_OK;
}

bool input_line(input *in, char line[INPUT_LINE_SIZE], bool *cut)
{
    const uint8_t *next;
    size_t available = input_peek(in, 1, &next), length = 0;
    if (available == 0)
        return false;
    in->line++;
    *cut = false;
    const uint64_t start = input_position(in);
    for (; available > 0 && is_within_idle_limit(in, start); available = input_peek(in, 1, &next)) {
        size_t count = 0;
        while (count < available && next[count] && next[count] != '\n' && next[count] != '\r')
            count++;
        const size_t kept = lesser_unsigned(count, INPUT_LINE_SIZE - 1 - length);
        memcpy(line + length, next, kept);
        length += kept;
        *cut |= kept < count;
        (void)input_skip(in, count);
        if (count < available)
            break;
    }
    line[length] = '\0';
    const bool had_return = input_take(in, "\r");
    if (!input_take(in, "\n") && !had_return && available > 0)
        input_blame(in, MYO_BAD_INPUT, "has a zero byte where text should be");
    return in->status == MYO_OK;
}

static int skip_separators(input *in, bool commas_too)
{
    const uint64_t start = input_position(in);
    while (is_within_idle_limit(in, start)) {
        const uint8_t *next;
        const size_t available = input_peek(in, 1, &next);
        size_t count = 0;
        for (; count < available && (is_blank(next[count]) || (commas_too && next[count] == ','));
             count++)
            in->line += in->line > 0 && next[count] == '\n';
        (void)input_skip(in, count);
        if (count < available)
            return next[count];
        if (available == 0)
            break;
    }
    return -1;
}

int input_skip_blanks(input *in)
{
    return skip_separators(in, false);
}

bool input_word(input *in, char word[INPUT_WORD_SIZE])
{
    const int first = skip_separators(in, true);
    if (first < 0 || first == '<')
        return false;
    const uint8_t *next;
    const size_t available = input_peek(in, INPUT_WORD_SIZE, &next);
    size_t length = 0;
    for (; length < available && !is_blank(next[length]) && next[length] != ',' &&
           next[length] != '<';
         length++) {
        if (length == INPUT_WORD_SIZE - 1 || next[length] == 0) {
            input_blame(in, MYO_BAD_INPUT, "the data are not numbers written as text");
            return false;
        }
        word[length] = (char)next[length];
    }
    word[length] = '\0';
    return input_skip(in, length) && length > 0;
}

/* Pasted text has no-break spaces. Spreadsheets may quote fields, and separate them by semicolons
 * where the comma marks decimals. */
static void make_plain(char *line)
{
    const bool has_semicolons = strchr(line, ';') != NULL;
    for (char *at = line; *at; at++) {
        if (*at == '"' || *at == '\xa0' || (*at == '\xc2' && at[1] == '\xa0'))
            *at = ' ';
        else if (has_semicolons && (*at == ',' || *at == ';'))
            *at = *at == ',' ? '.' : ',';
    }
}

static bool split(input *in, input_row *row)
{
    static const char blanks[] = " \t\v\f\x1a"; /* the last is the end of a file in DOS */
    make_plain(row->line);
    const bool has_commas = strchr(row->line, ',') != NULL;
    row->count = 0;
    for (char *at = row->line + strspn(row->line, blanks); *at; row->count++) {
        if (row->count < ROW_MOST_FIELDS)
            row->fields[row->count] = at;
        char *end = at + strcspn(at, " \t\v\f\x1a,");
        if (end == at && at[strspn(at, " \t,")] == '\0')
            break; /* a spreadsheet's empty cells */
        at = end + strspn(end, blanks);
        if (has_commas && *at && *at != ',') {
            input_blame(in, MYO_BAD_INPUT,
                        "some numbers are separated by commas and some are not; decimals need a "
                        "point");
            return false;
        }
        at += *at == ',';
        at += strspn(at, blanks);
        *end = '\0';
    }
    return true;
}

bool input_next_row(input *in, input_row *row)
{
    const uint64_t start = input_position(in);
    bool cut;
    while (is_within_idle_limit(in, start) && input_line(in, row->line, &cut)) {
        char *comment = strchr(row->line, '#');
        if (comment && comment > row->line && strchr(",;", comment[-1]))
            comment = NULL; /* a spreadsheet's #N/A */
        if (comment)
            *comment = '\0';
        else if (cut)
            input_blame(in, MYO_BAD_INPUT, "the line is longer than %d bytes", INPUT_LINE_SIZE - 1);
        if (in->status == MYO_OK && split(in, row) && row->count > 0)
            return true;
    }
    return false;
}

bool input_is_number(const char *word, double *value)
{
    /* Most words are labels and indices, for which strtod is slow. */
    int64_t whole = 0;
    int digits = 0;
    for (; digits < DBL_DIG && word[digits] >= '0' && word[digits] <= '9'; digits++)
        whole = 10 * whole + (word[digits] - '0');
    if (digits > 0 && word[digits] == '\0') {
        *value = (double)whole;
        return true;
    }
    char *end;
    *value = portable_strtod(word, &end);
    return end != word && *end == '\0';
}

myo_status input_finite(input *in, const char *word, const char *what, double *value)
{
    if (input_is_number(word, value) && isfinite(*value))
        return MYO_OK;
    return INPUT_FAIL(in, "%s is '%s'; it must be a finite number", what, input_quote(word).text);
}

myo_status input_whole(input *in, const char *word, const char *what, int64_t least, int64_t most,
                       int64_t *value)
{
    double number;
    if (!input_is_number(word, &number) || number != floor(number) || number < (double)least ||
        number > (double)most)
        return INPUT_FAIL(in, "%s is '%s'; it must be a whole number from %s to %s", what,
                          input_quote(word).text, number_grouped(least).text,
                          number_grouped(most).text);
    *value = (int64_t)number;
    return MYO_OK;
}

myo_status input_direction(input *in, const char *const *words, float direction[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double value;
        TRY(input_finite(in, words[axis], "a component of a direction", &value));
        if (fabs(value) > FLT_MAX)
            return INPUT_FAIL(in, "a component of a direction is %g, which is too large", value);
        direction[axis] = (float)value;
    }
    return MYO_OK;
}

input_excerpt input_quote(const char *string)
{
    input_excerpt out = {{0}};
    const size_t room = sizeof out.text - sizeof "...";
    size_t length = 0;
    for (; string[length] && length < room; length++)
        out.text[length] =
            (char)(string[length] >= ' ' && string[length] <= '~' ? string[length] : '?');
    if (string[length])
        memcpy(out.text + length, "...", sizeof "...");
    return out;
}
