#include "base/units.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/unit_grammar.h"

#define DIGITS "0123456789"

/* An exponent past the limit is out of a double's range whatever the digits and the unit. */
enum { LONGEST_MANTISSA = 100, EXPONENT_LIMIT = 10000 };

/* A number still in decimal, so that a change of prefix moves its exponent and rounds nothing. */
typedef struct {
    char mantissa[LONGEST_MANTISSA + 2]; /* with its sign */
    int exponent;
    int typed_length; /* of the number in the text */
    const char *rest; /* the text after the number and any spaces */
} decimal;

/* Reads "e-3" if it is there. */
static int scan_exponent(const char **cursor)
{
    const char *at = *cursor;
    if (!unit_skip(&at, "e") && !unit_skip(&at, "E"))
        return 0;
    const bool negative = !unit_skip(&at, "+") && unit_skip_minus(&at);
    if (strspn(at, DIGITS) == 0)
        return 0;
    int exponent = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        if (exponent < EXPONENT_LIMIT)
            exponent = 10 * exponent + (*at - '0');
    *cursor = at;
    return negative ? -exponent : exponent;
}

static bool names_no_finite_number(const char *text)
{
    text += *text == '.';
    return strncasecmp(text, "nan", 3) == 0 || strncasecmp(text, "inf", 3) == 0;
}

static myo_status scan_decimal(const char *text, decimal *out, myo_error *error)
{
    const char *at = text + strspn(text, " \t");
    const bool negative = !unit_skip(&at, "+") && unit_skip_minus(&at);
    const size_t whole = strspn(at, DIGITS);
    const bool point = at[whole] == '.';
    const size_t fraction = point ? strspn(at + whole + 1, DIGITS) : 0;
    const size_t length = whole + point + fraction;
    if (at[length] == ',' && strspn(at + length + 1, DIGITS) > 0)
        return FAIL(error, MYO_BAD_INPUT,
                    "a number takes no comma: write decimals as 0.5 and thousands as 1000");
    if (whole + fraction == 0)
        return FAIL(error, MYO_BAD_INPUT, "it must be a %snumber",
                    names_no_finite_number(at) ? "finite " : "");
    if (length > LONGEST_MANTISSA)
        return FAIL(error, MYO_BAD_INPUT, "a number may have at most %d digits", LONGEST_MANTISSA);
    portable_snprintf(out->mantissa, sizeof out->mantissa, "%s%.*s", negative ? "-" : "",
                      (int)length, at);
    at += length;
    out->exponent = scan_exponent(&at);
    out->typed_length = (int)(at - text);
    out->rest = at + strspn(at, " \t");
    if (*out->rest && strchr("._'", *out->rest) && strspn(out->rest + 1, DIGITS) > 0)
        return FAIL(error, MYO_BAD_INPUT, "write a number without separators, as in 1000.5");
    return MYO_OK;
}

/* The nearest double to the number times 10^decade, then times 60^sixties. */
static myo_status scale(const decimal *number, int decade, int sixties, double *value,
                        myo_error *error)
{
    char shifted[LONGEST_MANTISSA + 16];
    portable_snprintf(shifted, sizeof shifted, "%se%d", number->mantissa,
                      number->exponent + decade);
    double scaled = portable_strtod(shifted, NULL);
    for (int i = 0; i < abs(sixties); i++)
        scaled = sixties > 0 ? scaled * 60 : scaled / 60;
    const bool zero = !strpbrk(number->mantissa, "123456789");
    if (!zero && !isnormal(scaled))
        return FAIL(error, MYO_BAD_INPUT, "that is too %s for a number in double precision",
                    isinf(scaled) ? "large" : "close to zero");
    *value = zero ? 0 : scaled; /* never -0, whose bits would change a state hash */
    return MYO_OK;
}

static myo_status refuse_unit(const decimal *number, const char *quantity, const char *unit,
                              myo_error *error)
{
    unit_meaning given;
    if (!unit)
        return FAIL(error, MYO_BAD_INPUT, "it must be a plain number, with no unit");
    if (!*number->rest)
        return FAIL(error, MYO_BAD_INPUT, "it needs a unit, as in %.*s %s", number->typed_length,
                    quantity, unit);
    if (strcasecmp(number->rest, unit) == 0)
        return FAIL(error, MYO_BAD_INPUT, "case matters in a unit: did you mean %s?", unit);
    if (!unit_parse(number->rest, &given))
        return FAIL(error, MYO_BAD_INPUT, "%.40s is not a known unit; use one such as %s",
                    number->rest, unit);
    return FAIL(error, MYO_BAD_INPUT, "%.40s is the wrong unit; use one that converts to %s",
                number->rest, unit);
}

static bool is_celsius(const char *unit)
{
    return strcmp(unit, "degC") == 0 || strcmp(unit, "°C") == 0;
}

myo_status units_read(const char *quantity, const char *unit, double *value, myo_error *error)
{
    unit_meaning wanted, given;
    if (!unit_parse(unit ? unit : "", &wanted))
        return FAIL(error, MYO_BAD_INPUT, "it cannot be converted to the unknown unit %s", unit);
    decimal number;
    TRY(scan_decimal(quantity, &number, error));
    if (unit && strcmp(unit, "K") == 0 && is_celsius(number.rest)) {
        TRY(scale(&number, 0, 0, value, error));
        *value += 273.15;
        return MYO_OK;
    }
    if ((unit && *unit && !*number.rest) || !unit_parse(number.rest, &given) ||
        memcmp(given.powers, wanted.powers, sizeof given.powers) != 0)
        return refuse_unit(&number, quantity, unit, error);
    return scale(&number, given.decade - wanted.decade, given.sixties - wanted.sixties, value,
                 error);
}

myo_status units_read_integer(const char *number, int64_t *value, myo_error *error)
{
    decimal scanned;
    TRY(scan_decimal(number, &scanned, error));
    if (*scanned.rest)
        return FAIL(error, MYO_BAD_INPUT, "it must be a whole number, with no unit");
    if (scanned.exponent == 0 && !strchr(scanned.mantissa, '.')) {
        errno = 0;
        const long long exact = strtoll(scanned.mantissa, NULL, 10);
        if (errno == ERANGE)
            return FAIL(error, MYO_BAD_INPUT, "that is too large: a whole number is below 2^63");
        *value = exact;
        return MYO_OK;
    }
    double real;
    TRY(scale(&scanned, 0, 0, &real, error));
    if (real != floor(real))
        return FAIL(error, MYO_BAD_INPUT, "it must be a whole number");
    if (fabs(real) >= 0x1p53)
        return FAIL(error, MYO_BAD_INPUT, "that is too large to be exact; write all its digits");
    *value = (int64_t)real;
    return MYO_OK;
}
