/* The lines, words and numbers of the files of chains, which may have many millions. */
#ifndef MARKOV_SCANNER_H
#define MARKOV_SCANNER_H

#include "formats/input_text.h"
#include "markov/chain.h"

enum { SCANNER_LONGEST_LINE = 64 << 20 };

typedef struct {
    input in;
    text line;
    char *rest;   /* of the line */
    bool is_held; /* the line is to be given again */
} scanner;

/* It needs scanner_close also after a failure. */
myo_status scanner_open(scanner *self, const char *path, myo_error *error);
void scanner_close(scanner *self);

/* These give false at the end and on failure, which in.status tells apart. They step over the
 * line's first blanks. The second leaves out lines that are empty, or begin with one of
 * `comment_marks`. */
bool scanner_any_line(scanner *self);
bool scanner_line(scanner *self, const char *comment_marks);

/* The next word of the line, or NULL. */
char *scanner_word(scanner *self);

/* The same, but one in double quotes may have blanks, and is given without the quotes. */
char *scanner_name(scanner *self);

/* Lets commas or semicolons stand between the words of this line, as a spreadsheet writes them,
 * and drops a comment at its end. */
void scanner_allow_separators(scanner *self);

/* Each fails if the word is NULL. `what` names it in a message, such as "a rate". A number is
 * finite, and may be a fraction or have Fortran's exponent. */
myo_status scanner_number(scanner *self, char *word, const char *what, double *out);
myo_status scanner_rate(scanner *self, char *word, double *out);
myo_status scanner_whole(scanner *self, const char *word, const char *what, int64_t *out);

/* One of `count` states, which the file numbers from `base`. The result counts from 0. */
myo_status scanner_state(scanner *self, const char *word, int base, int64_t count, int64_t *out);

/* Fails if the line has more words. */
myo_status scanner_end_of_line(scanner *self);

/* Fails at this line with the cause of a call on the chain, if that failed. */
myo_status scanner_pass_on(scanner *self, myo_status status, const myo_error *cause);

/* For a header, before anything is allocated. */
myo_status scanner_check_size(scanner *self, int64_t states, int64_t moves);

/* Fails at the header's line unless the file had as many as that promised. */
myo_status scanner_check_count(scanner *self, int64_t header_line, int64_t promised, int64_t found,
                               const char *what);

#endif
