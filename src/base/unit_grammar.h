/* The meaning of a unit such as "mS/uF" or "mm² ms⁻¹". */
#ifndef BASE_UNIT_GRAMMAR_H
#define BASE_UNIT_GRAMMAR_H

#include <stdbool.h>

enum { UNIT_METRE, UNIT_KILOGRAM, UNIT_SECOND, UNIT_AMPERE, UNIT_KELVIN, UNIT_MOLE, UNIT_BASES };

/* 10^decade * 60^sixties * the product of the SI base units, each to its power. */
typedef struct {
    int powers[UNIT_BASES];
    int decade, sixties;
} unit_meaning;

/* Returns false if the text is not a unit. The empty text is the unit 1. */
bool unit_parse(const char *text, unit_meaning *out);

/* Steps over `word` if the text at *cursor begins with it. */
bool unit_skip(const char **cursor, const char *word);

/* Steps over a hyphen, or the minus sign or dash that word processors put in its place. */
bool unit_skip_minus(const char **cursor);

#endif
