/* "Did you mean": the known name that a mistyped word is closest to, whatever its case. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

/* Begin with `nearest search = {word};`, then offer each name. */
typedef struct {
    const char *word;
    const char *name; /* the nearest so far, however far; the first wins a tie */
    int distance;
} nearest;

void nearest_offer(nearest *search, const char *name);

/* The search over a list that ends with NULL. */
nearest nearest_among(const char *word, const char *const *names);

/* The nearest name if it is close enough to be what was meant, or else NULL. */
const char *nearest_match(nearest search);

/* The end of a message: "; did you mean NAME?", or "" if no name is close. */
typedef struct {
    char text[96];
} nearest_text;

nearest_text nearest_hint(nearest search);

#endif
