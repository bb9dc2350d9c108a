/* The words of a command line after the command's name. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <stdbool.h>

#include "base/error.h"

typedef enum {
    FLAG_SET,
    FLAG_OUT,
    FLAG_THREADS,
    FLAG_ISA,
    FLAG_DEVICE,
    FLAG_RANKS,
    FLAG_QUIET,
    FLAG_JSON,
    FLAG_COUNT
} flag;

#define FLAG_BIT(name) (1u << (name))

/* What a command accepts. */
typedef struct {
    const char *name;
    const char *operand; /* such as "FILE"; NULL if it takes none */
    bool needs_operand;
    unsigned flags; /* a sum of FLAG_BIT */
    bool operand_repeats;
} syntax;

typedef struct {
    const char *operand; /* the first, or NULL */
    const char **operands;
    int operand_count;
    const char *values[FLAG_COUNT]; /* the last one given; "" for a switch, NULL if absent */
    const char **settings;          /* every --set, in order */
    int setting_count;
    myo_ranks *ranks; /* that were all given these words; NULL for a process alone */
} arguments;

/* Whether --help or -h is among the words. */
bool arguments_ask_for_help(int count, char **words);

/* The result points into `words`. Free it whether or not this succeeds. */
myo_status arguments_parse(const syntax *accepted, int count, char **words, arguments *out,
                           myo_error *error);
void arguments_free(arguments *given);

/* The value of --threads or of --ranks, or 0 if it is absent. */
myo_status arguments_ranks(const arguments *given, int *ranks, myo_error *error);
myo_status arguments_threads(const arguments *given, int *threads, myo_error *error);

/* Prints "myoscale NAME OPERAND [--FLAG VALUE]...", without ending the line. */
void syntax_print_usage(const syntax *accepted);

/* Prints a line of help for each flag. */
void syntax_print_flags(const syntax *accepted);

#endif
