/* The tokens of .mmt text, whose lines all end in \n. */
#include <math.h>
#include <string.h>

#include "model/mmt_reader.h"

enum { TAB_WIDTH = 8, EFFORT_PER_TOKEN = 16, MAX_EFFORT = 128 << 20 };

static const char blanks[] = " \t\f\v", triple_quote[] = "\"\"\"";

void mmt_check(mmt_reader *reader, myo_status status)
{
    if (reader->status != MYO_OK || status == MYO_OK)
        return;
    reader->status = status;
    reader->token = (mmt_token){TOKEN_END, "", .line = reader->token.line};
    /* What goes wrong from here on is only a consequence. */
    reader->error = NULL;
}

void mmt_fail(mmt_reader *reader, int line, const char *format, ...)
{
    if (reader->status != MYO_OK)
        return;
    myo_error cause;
    va_list values;
    va_start(values, format);
    portable_vsnprintf(cause.message, sizeof cause.message, format, values);
    va_end(values);
    const model_place place = {reader->model->file, line};
    mmt_check(reader, MODEL_FAIL(place, reader->error, "%s", cause.message));
}

void mmt_unexpected(mmt_reader *reader, const char *wanted)
{
    const mmt_token found = reader->token;
    if (found.kind == TOKEN_END || found.kind == TOKEN_NEWLINE)
        mmt_fail(reader, found.line, "expected %s, but the %s ends", wanted,
                 found.kind == TOKEN_END ? "file" : "line");
    else if ((unsigned char)*found.start < ' ')
        mmt_fail(reader, found.line, "expected %s, but found a control character", wanted);
    else
        mmt_fail(reader, found.line, "expected %s, but found \"%.*s\"", wanted,
                 found.length < 60 ? found.length : 60, found.start);
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *after_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static const char *after_number(const char *at)
{
    at = after_digits(at);
    if (*at == '.')
        at = after_digits(at + 1);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? after_digits(exponent) : at;
}

static const char *after_name(const char *at)
{
    while (is_letter(*at) || is_digit(*at) || *at == '_' || (*at == '.' && is_letter(at[1])))
        at++;
    return at;
}

static const char *after_symbol(const char *at)
{
    if ((strchr("<>=!", *at) && at[1] == '=') || (strchr("/[", *at) && at[1] == *at))
        return at + 2;
    /* A message should quote the whole of a character in UTF-8. */
    for (at++; ((unsigned char)*at & 0xc0) == 0x80;)
        at++;
    return at;
}

static const char *after_blanks_and_comment(const char *at)
{
    at += strspn(at, blanks);
    return *at == '#' ? at + strcspn(at, "\n") : at;
}

/* Lines run on inside brackets and after a backslash, and empty lines do not count. */
static mmt_token token_after(mmt_token last)
{
    const bool new_line = last.kind == TOKEN_NEWLINE;
    mmt_token token = {.line = last.line + new_line, .brackets = last.brackets};
    const char *at = after_blanks_and_comment(last.start + last.length);
    for (;; token.line++) {
        if (*at == '\\' && *after_blanks_and_comment(at + 1) == '\n')
            at = after_blanks_and_comment(at + 1);
        else if (*at != '\n' || !(new_line || token.brackets > 0))
            break;
        at = after_blanks_and_comment(at + 1);
    }
    token.start = at;
    token.kind = !*at                                               ? TOKEN_END
                 : *at == '\n'                                      ? TOKEN_NEWLINE
                 : is_letter(*at)                                   ? TOKEN_NAME
                 : is_digit(*at) || (*at == '.' && is_digit(at[1])) ? TOKEN_NUMBER
                                                                    : TOKEN_SYMBOL;
    const char *end = token.kind == TOKEN_END       ? at
                      : token.kind == TOKEN_NEWLINE ? at + 1
                      : token.kind == TOKEN_NAME    ? after_name(at)
                      : token.kind == TOKEN_NUMBER  ? after_number(at)
                                                    : after_symbol(at);
    token.length = (int)(end - at);
    token.brackets += (*at == '(') - (*at == ')' && token.brackets > 0);
    return token;
}

void mmt_resume(mmt_reader *reader, mmt_token token)
{
    if (reader->status == MYO_OK)
        reader->token = token;
}

mmt_token mmt_next(mmt_reader *reader)
{
    const mmt_token last = reader->token, next = token_after(last);
    reader->token = next;
    reader->effort += EFFORT_PER_TOKEN + (next.start - last.start);
    if (next.kind == TOKEN_NAME && next.length > MODEL_MAX_NAME)
        mmt_fail(reader, next.line, "the name %.60s... is longer than %d bytes", next.start,
                 MODEL_MAX_NAME);
    if (reader->effort > MAX_EFFORT)
        mmt_fail(reader, next.line, "the model is too large, with its functions written out");
    return last;
}

void mmt_begin(mmt_reader *reader, const char *source)
{
    reader->token = (mmt_token){TOKEN_NEWLINE, source};
    mmt_next(reader);
}

bool mmt_is(mmt_token token, const char *spelling)
{
    return strncmp(token.start, spelling, (size_t)token.length) == 0 && !spelling[token.length];
}

bool mmt_accept(mmt_reader *reader, const char *spelling)
{
    if (!mmt_is(reader->token, spelling))
        return false;
    mmt_next(reader);
    return true;
}

void mmt_expect(mmt_reader *reader, const char *spelling)
{
    if (mmt_accept(reader, spelling))
        return;
    number_text quoted;
    portable_snprintf(quoted.text, sizeof quoted.text, "\"%s\"", spelling);
    mmt_unexpected(reader, quoted.text);
}

void mmt_expect_line_end(mmt_reader *reader)
{
    if (reader->token.kind == TOKEN_NEWLINE)
        mmt_next(reader);
    else if (reader->token.kind != TOKEN_END)
        mmt_unexpected(reader, "the end of the line");
}

double mmt_expect_number(mmt_reader *reader, const char *wanted)
{
    const bool negative = !mmt_accept(reader, "+") && mmt_accept(reader, "-");
    if (reader->token.kind != TOKEN_NUMBER) {
        mmt_unexpected(reader, wanted);
        return 0;
    }
    const mmt_token number = mmt_next(reader);
    const double size = portable_strtod(number.start, NULL);
    if (isinf(size))
        mmt_fail(reader, number.line, "the number %.60s is too large",
                 mmt_name_of(NULL, number).text);
    return negative ? -size : size;
}

mmt_name mmt_name_of(const char *scope, mmt_token token)
{
    mmt_name name;
    const size_t before = scope ? strnlen(scope, MODEL_MAX_NAME) + 1 : 0;
    const size_t length = token.length < MODEL_MAX_NAME ? (size_t)token.length : MODEL_MAX_NAME;
    if (scope) {
        memcpy(name.text, scope, before - 1);
        name.text[before - 1] = '.';
    }
    memcpy(name.text + before, token.start, length);
    name.text[before + length] = '\0';
    return name;
}

int mmt_indent(const mmt_reader *reader)
{
    if (reader->token.kind == TOKEN_END)
        return 0;
    /* [[model]] is on an earlier line, so there is a line end to find. */
    const char *at = reader->token.start;
    while (at[-1] != '\n')
        at--;
    int width = 0;
    for (; at < reader->token.start; at++)
        width += *at == '\t' ? TAB_WIDTH - width % TAB_WIDTH : *at == ' ';
    return width;
}

static mmt_token trimmed(const char *start, const char *end, int line)
{
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && (unsigned char)end[-1] <= ' ')
        end--;
    return (mmt_token){TOKEN_SYMBOL, start, (int)(end - start), line};
}

mmt_token mmt_meta_text(mmt_reader *reader)
{
    const int line = reader->token.line;
    const char *start = reader->token.start + reader->token.length;
    /* The rest of a key with a namespace, as in "group:key: text". */
    while (is_letter(*start) && *after_name(start) == ':')
        start = after_name(start) + 1;
    start += strspn(start, blanks);
    const bool quoted = strncmp(start, triple_quote, 3) == 0;
    const char *end = quoted ? strstr(start + 3, triple_quote) : start + strcspn(start, "#\n");
    if (!end) {
        mmt_fail(reader, line, "the text that begins with %s does not end", triple_quote);
        return trimmed(start, start, line);
    }
    mmt_token closing = {TOKEN_SYMBOL, end, quoted ? 3 : 0, line};
    for (const char *at = start; at < end; at++)
        closing.line += *at == '\n';
    mmt_resume(reader, closing);
    mmt_next(reader);
    return trimmed(quoted ? start + 3 : start, end, line);
}
