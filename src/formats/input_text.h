/* Lines, words and rows of numbers in an input. Lines may end in LF, CRLF or CR. */
#ifndef FORMATS_INPUT_TEXT_H
#define FORMATS_INPUT_TEXT_H

#include "formats/input.h"

enum { INPUT_LINE_SIZE = 4096, INPUT_WORD_SIZE = 128, ROW_MOST_FIELDS = 12 };

/* Steps over a byte order mark, decoding UTF-16 if it says so. */
myo_status input_begin_text(input *in);

/* These readers return false at the end and on failure, which in->status tells apart. */

/* Counts a line in in->line, and gives it without its ending. Of a longer line than fits, the start
 * is given, and *cut is set. */
bool input_line(input *in, char line[INPUT_LINE_SIZE], bool *cut);

/* Steps over blanks, and returns the next byte without taking it, or -1. */
int input_skip_blanks(input *in);

/* The next word between blanks or commas. A '<' ends the words. */
bool input_word(input *in, char word[INPUT_WORD_SIZE]);

/* The fields of a line, separated by blanks, commas or semicolons. '#' begins a comment. */
typedef struct {
    int count; /* may exceed ROW_MOST_FIELDS */
    const char *fields[ROW_MOST_FIELDS];
    char line[INPUT_LINE_SIZE];
} input_row;

/* The next line that has fields. */
bool input_next_row(input *in, input_row *row);

/* Whether the whole word is a number, which may be NaN or infinite. */
bool input_is_number(const char *word, double *value);

/* `what` names the number in a message, such as "a coordinate". */
myo_status input_finite(input *in, const char *word, const char *what, double *value);
myo_status input_whole(input *in, const char *word, const char *what, int64_t least, int64_t most,
                       int64_t *value);

/* Three finite numbers that floats can hold. */
myo_status input_direction(input *in, const char *const *words, float direction[3]);

/* The start of a file's text, fit to stand in a message. */
typedef struct {
    char text[48];
} input_excerpt;

input_excerpt input_quote(const char *string);

#endif
