#include "base/unit_grammar.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Far beyond any real unit. They bound the recursion and keep the powers from overflowing. */
enum { LONGEST_UNIT = 100, HIGHEST_POWER = 99 };

/* The largest prefix that a unit takes. Mega is allowed only where people use it, so that "MV"
 * and "Mm" are errors instead of being a billion times too large. */
enum { NO_PREFIX = -99, UP_TO_KILO = 3, UP_TO_GIGA = 9 };

static const struct {
    const char *spellings; /* separated by spaces */
    int largest_prefix;
    unit_meaning meaning;
} symbols[] = {
    {"m metre metres meter meters", UP_TO_KILO, {{1}}},
    {"micron microns", NO_PREFIX, {{1}, -6}},
    {"L l litre litres liter liters", UP_TO_KILO, {{3}, -3}},
    {"g gram grams", UP_TO_KILO, {{0, 1}, -3}},
    {"s sec secs second seconds", UP_TO_KILO, {{0, 0, 1}}},
    {"min mins minute minutes", NO_PREFIX, {{0, 0, 1}, 0, 1}},
    {"h hour hours", NO_PREFIX, {{0, 0, 1}, 0, 2}},
    {"Hz hertz", UP_TO_GIGA, {{0, 0, -1}}},
    {"A ampere amperes", UP_TO_KILO, {{0, 0, 0, 1}}},
    {"K kelvin", UP_TO_KILO, {{0, 0, 0, 0, 1}}},
    {"mol mole moles", UP_TO_KILO, {{0, 0, 0, 0, 0, 1}}},
    {"M molar", UP_TO_KILO, {{-3, 0, 0, 0, 0, 1}, 3}},
    {"C coulomb coulombs", UP_TO_KILO, {{0, 0, 1, 1}}},
    {"V volt volts", UP_TO_KILO, {{2, 1, -3, -1}}},
    {"F farad farads", UP_TO_KILO, {{-2, -1, 4, 2}}},
    {"S siemens", UP_TO_KILO, {{-2, -1, 3, 2}}},
    {"Ohm ohm ohms \u03a9 \u2126", UP_TO_GIGA, {{2, 1, -3, -2}}},
    {"J joule joules", UP_TO_GIGA, {{2, 1, -2}}},
    {"W watt watts", UP_TO_GIGA, {{2, 1, -3}}},
    {"Pa pascal", UP_TO_GIGA, {{-1, 1, -2}}},
    {"% percent", NO_PREFIX, {{0}, -2}},
};

static const struct {
    const char *spelling;
    int decade;
} prefixes[] = {
    {"G", 9},   {"giga", 9},    {"M", 6},       {"mega", 6},    {"k", 3},   {"kilo", 3},
    {"d", -1},  {"deci", -1},   {"c", -2},      {"centi", -2},  {"m", -3},  {"milli", -3},
    {"u", -6},  {"\u00b5", -6}, {"\u03bc", -6}, {"micro", -6},  {"n", -9},  {"nano", -9},
    {"p", -12}, {"pico", -12},  {"f", -15},     {"femto", -15}, {"a", -18}, {"atto", -18},
};

bool unit_skip(const char **cursor, const char *word)
{
    const size_t length = strlen(word);
    if (strncmp(*cursor, word, length) != 0)
        return false;
    *cursor += length;
    return true;
}

bool unit_skip_minus(const char **cursor)
{
    return unit_skip(cursor, "-") || unit_skip(cursor, "\u2212") || unit_skip(cursor, "\u2013");
}

static void skip_spaces(const char **cursor)
{
    *cursor += strspn(*cursor, " \t");
}

/* The end of the run of letters that begins at `text`. */
static const char *end_of_word(const char *text)
{
    for (;;) {
        if ((*text >= 'a' && *text <= 'z') || (*text >= 'A' && *text <= 'Z') || *text == '%')
            text++;
        else if (!unit_skip(&text, "\u00b5") && !unit_skip(&text, "\u03bc") &&
                 !unit_skip(&text, "\u03a9") && !unit_skip(&text, "\u2126"))
            return text;
    }
}

static bool is_among(const char *word, size_t length, const char *spellings)
{
    for (; *spellings; skip_spaces(&spellings)) {
        const size_t candidate = strcspn(spellings, " ");
        if (candidate == length && memcmp(spellings, word, length) == 0)
            return true;
        spellings += candidate;
    }
    return false;
}

/* Looks up the symbol from `word` to `end`, which follows a prefix of 10^decade. */
static bool find_symbol(const char *word, const char *end, int decade, unit_meaning *out)
{
    for (int i = 0; i < COUNT_OF(symbols); i++) {
        if ((decade == 0 || decade <= symbols[i].largest_prefix) &&
            is_among(word, (size_t)(end - word), symbols[i].spellings)) {
            *out = symbols[i].meaning;
            out->decade += decade;
            return true;
        }
    }
    return false;
}

static bool parse_symbol(const char **cursor, unit_meaning *out)
{
    const char *word = *cursor, *end = end_of_word(word);
    *cursor = end;
    if (find_symbol(word, end, 0, out))
        return true;
    for (int i = 0; i < COUNT_OF(prefixes); i++) {
        const char *rest = word;
        if (unit_skip(&rest, prefixes[i].spelling) &&
            find_symbol(rest, end, prefixes[i].decade, out))
            return true;
    }
    return false;
}

/* A digit from 1 to 9, plain or raised; 0 if there is none. */
static int parse_digit(const char **cursor)
{
    static const char *const raised[] = {"¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (**cursor >= '1' && **cursor <= '9')
        return *(*cursor)++ - '0';
    for (int i = 0; i < COUNT_OF(raised); i++)
        if (unit_skip(cursor, raised[i]))
            return i + 1;
    return 0;
}

/* Reads "^2", "**2", "^(-1)", "2", "-1" or "⁻¹". No power is 1, and a malformed one is 0. */
static int parse_power(const char **cursor)
{
    const bool marked = unit_skip(cursor, "^") || unit_skip(cursor, "**");
    const bool bracketed = marked && unit_skip(cursor, "(");
    const bool negative = unit_skip_minus(cursor) || unit_skip(cursor, "⁻");
    const int digit = parse_digit(cursor);
    if (bracketed && !unit_skip(cursor, ")"))
        return 0;
    if (!digit && !marked && !negative)
        return 1;
    return negative ? -digit : digit;
}

static bool multiply(unit_meaning *product, const unit_meaning *factor, int power)
{
    product->decade += power * factor->decade;
    product->sixties += power * factor->sixties;
    bool modest =
        abs(product->decade) <= 10 * HIGHEST_POWER && abs(product->sixties) <= HIGHEST_POWER;
    for (int base = 0; base < UNIT_BASES; base++) {
        product->powers[base] += power * factor->powers[base];
        modest = modest && abs(product->powers[base]) <= HIGHEST_POWER;
    }
    return modest;
}

static bool parse_product(const char **cursor, unit_meaning *out);

static bool parse_factor(const char **cursor, unit_meaning *out)
{
    skip_spaces(cursor);
    if (unit_skip(cursor, "("))
        return parse_product(cursor, out) && unit_skip(cursor, ")");
    return parse_symbol(cursor, out);
}

/* Steps over the sign between two factors, if there is one: -1 for a quotient, 1 for a product. */
static int parse_operator(const char **cursor)
{
    static const char *const times[] = {"*", "·", "⋅", "×", "."};
    if (unit_skip(cursor, "/") || unit_skip(cursor, "per "))
        return -1;
    for (int i = 0; i < COUNT_OF(times) && !unit_skip(cursor, times[i]); i++)
        continue;
    return 1;
}

/* Factors bind from the left, so 1/mM/ms is 1/(mM ms). */
static bool parse_product(const char **cursor, unit_meaning *out)
{
    *out = (unit_meaning){{0}};
    skip_spaces(cursor);
    if (**cursor == '1' && (*cursor)[1 + strspn(*cursor + 1, " ")] == '/')
        ++*cursor;
    for (skip_spaces(cursor); **cursor && **cursor != ')'; skip_spaces(cursor)) {
        const int sign = parse_operator(cursor);
        unit_meaning factor;
        if (!parse_factor(cursor, &factor))
            return false;
        const int power = parse_power(cursor);
        if (power == 0 || !multiply(out, &factor, sign * power))
            return false;
    }
    return true;
}

bool unit_parse(const char *text, unit_meaning *out)
{
    return strlen(text) <= LONGEST_UNIT && parse_product(&text, out) && *text == '\0';
}
