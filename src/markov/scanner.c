#include "markov/scanner.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

myo_status scanner_open(scanner *self, const char *path, myo_error *error)
{
    *self = (scanner){.is_held = false};
    TRY(input_open(&self->in, path, error));
    const uint8_t *head;
    if (input_peek(&self->in, 6, &head) >= 6 && memcmp(head,
                                                       "\xfd"
                                                       "7zXZ",
                                                       6) == 0)
        return INPUT_FAIL(&self->in, "is compressed with xz; unpack it, or compress it with gzip");
    return input_begin_text(&self->in);
}

void scanner_close(scanner *self)
{
    input_close(&self->in);
    text_free(&self->line);
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static void skip_blanks(scanner *self)
{
    while (is_blank(*self->rest))
        self->rest++;
}

/* Returns the byte that ended the line, or -1 at the end of the file. */
static int take_line(scanner *self)
{
    const uint8_t *bytes;
    for (size_t count; self->line.length <= SCANNER_LONGEST_LINE &&
                       (count = input_peek(&self->in, 1, &bytes)) > 0;) {
        size_t length = 0;
        while (length < count &&
               (bytes[length] > '\r' ||
                (bytes[length] != '\n' && bytes[length] != '\r' && bytes[length] != '\0')))
            length++;
        text_add_bytes(&self->line, bytes, length);
        const int ending = length < count ? bytes[length] : -1;
        (void)input_skip(&self->in, length + (ending >= 0));
        if (ending >= 0)
            return ending;
    }
    return -1;
}

bool scanner_any_line(scanner *self)
{
    if (self->is_held) {
        self->is_held = false;
        return true;
    }
    self->line.length = 0;
    const int ending = take_line(self);
    if (ending < 0 && self->line.length == 0)
        return false;
    self->in.line++;
    if (ending == '\r')
        (void)input_take(&self->in, "\n");
    if (ending == '\0')
        input_blame(&self->in, MYO_BAD_INPUT, "is not text: it has a zero byte");
    else if (self->line.length > SCANNER_LONGEST_LINE)
        input_blame(&self->in, MYO_BAD_INPUT, "is longer than the limit of %s for a line",
                    number_bytes(SCANNER_LONGEST_LINE).text);
    else if (self->line.failed)
        input_blame(&self->in, MYO_NO_MEMORY, "out of memory");
    if (self->in.status != MYO_OK)
        return false;
    self->rest = self->line.bytes;
    skip_blanks(self);
    return true;
}

bool scanner_line(scanner *self, const char *comment_marks)
{
    while (scanner_any_line(self))
        if (*self->rest && !strchr(comment_marks, *self->rest))
            return true;
    return false;
}

char *scanner_word(scanner *self)
{
    char *word = self->rest;
    while (*self->rest && !is_blank(*self->rest))
        self->rest++;
    if (self->rest == word)
        return NULL;
    if (*self->rest)
        *self->rest++ = '\0';
    skip_blanks(self);
    return word;
}

char *scanner_name(scanner *self)
{
    char *name = self->rest + 1, *end = *self->rest == '"' ? strchr(name, '"') : NULL;
    if (!end)
        return scanner_word(self);
    *end = '\0';
    self->rest = end + 1;
    skip_blanks(self);
    return name;
}

void scanner_allow_separators(scanner *self)
{
    char *comment = strchr(self->rest, '#');
    if (comment && comment > self->rest && is_blank(comment[-1]))
        *comment = '\0';
    if (!strpbrk(self->rest, ",;\""))
        return;
    /* A comma is a decimal one if something else stands between the numbers. */
    bool is_decimal = strchr(self->rest, ';') != NULL;
    for (const char *at = self->rest; *at; at++)
        is_decimal |= is_blank(at[1]) && !is_blank(*at) && *at != ',' &&
                      at[1 + strspn(at + 1, " \t")] != '\0' && at[1 + strspn(at + 1, " \t")] != ',';
    for (char *at = self->rest; *at; at++)
        if (*at == ',' || *at == ';' || *at == '"')
            *at = *at == ',' && is_decimal ? '.' : ' ';
    skip_blanks(self);
}

static myo_status refuse(scanner *self, const char *word, const char *what)
{
    if (!word)
        return INPUT_FAIL(&self->in, "ends where it needs %s", what);
    return INPUT_FAIL(&self->in, "has %s, where it needs %s%s", input_quote(word).text, what,
                      *word == '['        ? "; intervals cannot be solved"
                      : strchr(word, ',') ? "; use a decimal point, and blanks between numbers"
                                          : "");
}

/* Exact where the digits and the power of ten both fit a double (Clinger 1990), as most do. Returns
 * where the number ends, or NULL if it is not of that kind. */
static const char *read_short_decimal(const char *at, double *out)
{
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool is_negative = *at == '-';
    int64_t whole = 0;
    int digits = 0, before_point = -1;
    for (at += is_negative; digits < COUNT_OF(powers); at++) {
        if (*at >= '0' && *at <= '9')
            whole = 10 * whole + (*at - '0'), digits++;
        else if (*at == '.' && before_point < 0)
            before_point = digits;
        else
            break;
    }
    if (digits == 0 || digits == COUNT_OF(powers) || (*at && *at != '/'))
        return NULL;
    *out = (double)(is_negative ? -whole : whole) /
           powers[before_point < 0 ? 0 : digits - before_point];
    return at;
}

static const char *read_decimal(const char *at, double *out)
{
    const char *end = read_short_decimal(at, out);
    if (end)
        return end;
    char *stop;
    *out = portable_strtod(at, &stop);
    if (stop > at && (*stop == 'D' || *stop == 'd')) {
        const char letter = *stop;
        char *exponent = stop;
        *exponent = 'e';
        *out = portable_strtod(at, &stop);
        *exponent = letter;
    }
    return stop > at ? stop : NULL;
}

myo_status scanner_number(scanner *self, char *word, const char *what, double *out)
{
    double divisor = 1;
    const char *end = word ? read_decimal(word, out) : NULL;
    if (end && *end == '/')
        end = read_decimal(end + 1, &divisor);
    if (!end || *end)
        return refuse(self, word, what);
    *out /= divisor;
    return isfinite(*out) ? MYO_OK
                          : INPUT_FAIL(&self->in, "has %s, and %s must be finite",
                                       input_quote(word).text, what);
}

myo_status scanner_rate(scanner *self, char *word, double *out)
{
    TRY(scanner_number(self, word, "a rate", out));
    return *out >= 0 ? MYO_OK
                     : INPUT_FAIL(&self->in, "has the rate %s; a rate cannot be negative",
                                  input_quote(word).text);
}

myo_status scanner_whole(scanner *self, const char *word, const char *what, int64_t *out)
{
    enum { MOST_DIGITS = 18 };
    *out = 0;
    const char *at = word;
    for (; at && *at >= '0' && *at <= '9' && at - word < MOST_DIGITS; at++)
        *out = 10 * *out + (*at - '0');
    if (at && at > word && !*at)
        return MYO_OK;
    /* Programs that know only reals write 1.000e+00. */
    double value;
    if (!word || !input_is_number(word, &value) || !(value >= 0 && value < 1e18) ||
        value != floor(value))
        return refuse(self, word, what);
    *out = (int64_t)value;
    return MYO_OK;
}

myo_status scanner_state(scanner *self, const char *word, int base, int64_t count, int64_t *out)
{
    TRY(scanner_whole(self, word, "the number of a state", out));
    *out -= base;
    if (*out >= 0 && *out < count)
        return MYO_OK;
    return INPUT_FAIL(&self->in, "has the state %s, and the states run from %d to %lld",
                      input_quote(word).text, base, (long long)count - 1 + base);
}

myo_status scanner_end_of_line(scanner *self)
{
    const char *word = scanner_word(self);
    return !word || *word == '#' || *word == '%'
               ? MYO_OK
               : INPUT_FAIL(&self->in, "has %s, where it should end", input_quote(word).text);
}

myo_status scanner_pass_on(scanner *self, myo_status status, const myo_error *cause)
{
    if (status != MYO_OK)
        input_blame(&self->in, status, "%s", cause->message);
    return status;
}

myo_status scanner_check_size(scanner *self, int64_t states, int64_t moves)
{
    myo_error cause;
    if (states == 0)
        return INPUT_FAIL(&self->in, "has no states");
    return scanner_pass_on(self, chain_check_size((double)states, (double)moves, &cause), &cause);
}

myo_status scanner_check_count(scanner *self, int64_t header_line, int64_t promised, int64_t found,
                               const char *what)
{
    TRY(self->in.status);
    if (found == promised)
        return MYO_OK;
    if (found > promised)
        return INPUT_FAIL(&self->in, "has more %s than the %s that line %lld promises", what,
                          number_grouped(promised).text, (long long)header_line);
    self->in.line = header_line;
    return INPUT_FAIL(&self->in, "promises %s %s, and the file has %s",
                      number_grouped(promised).text, what, number_grouped(found).text);
}
