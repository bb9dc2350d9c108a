#include "base/nearest.h"

#include <stdbool.h>
#include <string.h>

#include "base/bounds.h"
#include "base/number.h"

/* Longer words are compared by their beginnings. */
enum { LONGEST_WORD = 64 };

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same(char a, char b)
{
    return lower_case(a) == lower_case(b);
}

static int length_of(const char *word)
{
    return (int)strnlen(word, LONGEST_WORD);
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b. */
static int edit_distance(const char *a, const char *b)
{
    const int rows = length_of(a), columns = length_of(b);
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= rows; i++)
        cost[i][0] = i;
    for (int j = 0; j <= columns; j++)
        cost[0][j] = j;
    for (int i = 1; i <= rows; i++) {
        for (int j = 1; j <= columns; j++) {
            cost[i][j] = (int)lesser(lesser(cost[i - 1][j], cost[i][j - 1]) + 1,
                                     cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                cost[i][j] = (int)lesser(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void nearest_offer(nearest *search, const char *name)
{
    const int distance = edit_distance(search->word, name);
    if (!search->name || distance < search->distance) {
        search->name = name;
        search->distance = distance;
    }
}

nearest nearest_among(const char *word, const char *const *names)
{
    nearest search = {word};
    for (; *names; names++)
        nearest_offer(&search, *names);
    return search;
}

const char *nearest_match(nearest search)
{
    if (!search.name)
        return NULL;
    const int typed = length_of(search.word), known = length_of(search.name);
    const int longer = typed > known ? typed : known;
    return 2 * search.distance <= longer ? search.name : NULL;
}

nearest_text nearest_hint(nearest search)
{
    nearest_text hint = {""};
    if (nearest_match(search))
        portable_snprintf(hint.text, sizeof hint.text, "; did you mean %.64s?", search.name);
    return hint;
}
