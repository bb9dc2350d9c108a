/* The files that say something about each state: its labels, its variables, or its probability. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "markov/readers.h"

static myo_status need_label(scanner *file, markov_chain *chain, const char *name,
                             uint64_t **states)
{
    myo_error cause;
    return scanner_pass_on(file, chain_need_label(chain, name, states, &cause), &cause);
}

/* Storm's and MRMC's: the names, and after #END lines of "state name name ...". */
static myo_status read_named_labels(scanner *file, int base, markov_chain *chain)
{
    uint64_t *states;
    bool has_line;
    while ((has_line = scanner_line(file, "")) && strncasecmp(file->rest, "#END", 4) != 0)
        for (const char *name; (name = scanner_name(file));)
            TRY(need_label(file, chain, name, &states));
    if (!has_line)
        return INPUT_FAIL(&file->in, "ends without the #END that follows the names of the labels");
    while (scanner_line(file, "#")) {
        int64_t state;
        TRY(scanner_state(file, scanner_word(file), base, chain->count, &state));
        for (const char *name; (name = scanner_name(file));) {
            TRY(need_label(file, chain, name, &states));
            states_add(states, state);
        }
    }
    return file->in.status;
}

static void blank_out(char *line, const char *marks)
{
    while ((line = strpbrk(line, marks)))
        *line = ' ';
}

/* PRISM's: 0="init" 1="up" ..., and then lines of "state: number number ...". */
static myo_status read_numbered_labels(scanner *file, markov_chain *chain)
{
    uint64_t *numbered[CHAIN_MAX_LABELS] = {0};
    for (char *equals; (equals = strchr(file->rest, '='));) {
        int64_t number;
        *equals = ' ';
        TRY(scanner_whole(file, scanner_word(file), "the number of a label", &number));
        const char *name = scanner_name(file);
        if (number >= CHAIN_MAX_LABELS || !name)
            return INPUT_FAIL(&file->in, "must name at most %d labels, as in 0=\"init\" 1=\"up\"",
                              CHAIN_MAX_LABELS);
        TRY(need_label(file, chain, name, &numbered[number]));
    }
    if (*file->rest)
        return INPUT_FAIL(&file->in,
                          "must name the labels, as in 0=\"init\" 1=\"up\", or be #DECLARATION");
    while (scanner_line(file, "#")) {
        int64_t state, number;
        blank_out(file->rest, ":");
        TRY(scanner_state(file, scanner_word(file), 0, chain->count, &state));
        for (const char *word; (word = scanner_word(file));) {
            TRY(scanner_whole(file, word, "the number of a label", &number));
            if (number >= CHAIN_MAX_LABELS || !numbered[number])
                return INPUT_FAIL(&file->in, "has the label %lld, which the file does not name",
                                  (long long)number);
            states_add(numbered[number], state);
        }
    }
    return file->in.status;
}

myo_status chain_read_labels(scanner *file, int base, markov_chain *chain)
{
    while (scanner_line(file, "")) {
        if (strncasecmp(file->rest, "#DECLARATION", 12) == 0)
            return read_named_labels(file, base, chain);
        if (*file->rest != '#')
            return read_numbered_labels(file, chain);
    }
    return file->in.status;
}

static char *next_part(scanner *file)
{
    file->rest += strspn(file->rest, " \t");
    return scanner_word(file);
}

static myo_status read_values(scanner *file, int64_t count, double *const *variables,
                              int variable_count, uint64_t *seen)
{
    int64_t state;
    blank_out(file->rest, ":(,)");
    TRY(scanner_state(file, next_part(file), 0, count, &state));
    if (states_hold(seen, state))
        return INPUT_FAIL(&file->in, "has the state %lld again", (long long)state);
    states_add(seen, state);
    for (int i = 0; i < variable_count; i++) {
        char *word = next_part(file);
        if (word && (strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0))
            variables[i][state] = strcasecmp(word, "true") == 0;
        else
            TRY(scanner_number(file, word, "the value of a variable", &variables[i][state]));
    }
    return scanner_end_of_line(file);
}

myo_status chain_read_variables(scanner *file, markov_chain *chain)
{
    double *variables[CHAIN_MAX_VARIABLES];
    int count = 0;
    if (!scanner_line(file, "#") || *file->rest != '(')
        return INPUT_FAIL(&file->in, "must name the variables, as in (s,a)");
    blank_out(file->rest, "(,)");
    for (const char *name; (name = next_part(file));) {
        myo_error cause;
        if (count == CHAIN_MAX_VARIABLES)
            return INPUT_FAIL(&file->in, "has more than %d variables, which is the limit",
                              CHAIN_MAX_VARIABLES);
        TRY(scanner_pass_on(file, chain_need_variable(chain, name, &variables[count++], &cause),
                            &cause));
    }
    int64_t found = 0;
    uint64_t *seen = calloc((size_t)chain->count / 64 + 1, sizeof *seen);
    myo_status status = seen ? MYO_OK : FAIL_NO_MEMORY(file->in.error);
    for (; status == MYO_OK && scanner_line(file, "#"); found++)
        status = read_values(file, chain->count, variables, count, seen);
    free(seen);
    TRY(status);
    TRY(file->in.status);
    return found == chain->count
               ? MYO_OK
               : INPUT_FAIL(&file->in, "ends after %lld states, and the chain has %lld",
                            (long long)found, (long long)chain->count);
}

static myo_status add_probability(scanner *file, char *word, double *out)
{
    double value;
    TRY(scanner_number(file, word, "a probability", &value));
    /* The result of another solver may be a little below 0. */
    if (value < -1e-12)
        return INPUT_FAIL(&file->in, "has the probability %s, which is negative",
                          input_quote(word).text);
    *out += value > 0 ? value : 0;
    return MYO_OK;
}

static myo_status read_market_vector(scanner *file, int64_t count, double *out)
{
    market_header header;
    TRY(market_read_header(file, &header));
    if (header.rows * header.columns != count || (header.rows != 1 && header.columns != 1))
        return INPUT_FAIL(&file->in, "must be a vector with the chain's %lld states",
                          (long long)count);
    const int64_t header_line = file->in.line;
    int64_t found = 0;
    while (scanner_line(file, "%") && found++ < header.entries) {
        int64_t row = found - 1, column = 0;
        if (!header.is_dense) {
            TRY(scanner_state(file, scanner_word(file), 1, header.rows, &row));
            TRY(scanner_state(file, scanner_word(file), 1, header.columns, &column));
        }
        TRY(add_probability(file, scanner_word(file), &out[row + column]));
        TRY(scanner_end_of_line(file));
    }
    return scanner_check_count(file, header_line, header.entries, found, "entries");
}

/* Or a title. */
static bool is_heading(const char *line)
{
    const size_t length = strcspn(line, " \t");
    char *end;
    (void)portable_strtod(line, &end);
    return end == line || (end != line + length && strspn(line, "0123456789.+-/DdEe") < length);
}

static int64_t count_words(const char *line)
{
    int64_t count = 0;
    for (; *line; line += strspn(line, " \t"), count++)
        line += strcspn(line, " \t");
    return count;
}

/* Leaves out lines that hold only separators. */
static bool next_row(scanner *file)
{
    while (scanner_line(file, "#%")) {
        scanner_allow_separators(file);
        if (*file->rest)
            return true;
    }
    return false;
}

static myo_status read_row_vector(scanner *file, int64_t count, double *out)
{
    if (count_words(file->rest) != count)
        return INPUT_FAIL(&file->in,
                          "has %lld numbers; it needs a probability, a state and its probability, "
                          "or those of all %lld states",
                          (long long)count_words(file->rest), (long long)count);
    for (int64_t state = 0; state < count; state++)
        TRY(add_probability(file, scanner_word(file), &out[state]));
    return next_row(file)
               ? INPUT_FAIL(&file->in, "follows a line with the probabilities of all states")
               : file->in.status;
}

/* A line has a probability alone, or a state and then probabilities, of which the last counts. */
static myo_status read_column_vector(scanner *file, int64_t count, double *out)
{
    const int64_t width = count_words(file->rest);
    int64_t rows = 0;
    do {
        if (count_words(file->rest) != width)
            return INPUT_FAIL(&file->in, "must be like the lines before it: all have a state and "
                                         "its probability, or all a probability alone");
        int64_t state = rows++;
        if (width > 1)
            TRY(scanner_state(file, scanner_word(file), 0, count, &state));
        else if (state == count)
            return INPUT_FAIL(&file->in, "has more probabilities than the chain's %lld states",
                              (long long)count);
        for (int64_t i = 2; i < width; i++)
            (void)scanner_word(file);
        TRY(add_probability(file, scanner_word(file), &out[state]));
    } while (next_row(file));
    TRY(file->in.status);
    return width > 1 || rows == count
               ? MYO_OK
               : INPUT_FAIL(&file->in,
                            "ends after %lld probabilities, and the chain has %lld states",
                            (long long)rows, (long long)count);
}

/* With two states, two numbers may be a state and its probability, or both probabilities. */
static myo_status read_pair(scanner *file, double *out)
{
    char *middle, *end;
    const double first = portable_strtod(file->rest, &middle),
                 second = portable_strtod(middle, &end);
    if (first != floor(first) || !strchr(" \t", *middle))
        return read_row_vector(file, 2, out);
    if (!strchr(" \t", *end) || first + second != 1 || first * second != 0)
        return read_column_vector(file, 2, out);
    out[(int)first] = second;
    if (next_row(file))
        return count_words(file->rest) == 2
                   ? read_column_vector(file, 2, out)
                   : INPUT_FAIL(
                         &file->in,
                         "must have a state and its probability, as the line before it does");
    if (first == 0)
        return INPUT_FAIL(&file->in, "may be state 0 with its probability, or the probabilities of "
                                     "both states; put one probability on each line");
    out[0] = 1;
    return file->in.status;
}

static myo_status read_listed_vector(scanner *file, int64_t count, double *out)
{
    bool names_states = false;
    scanner_allow_separators(file);
    while (!*file->rest || is_heading(file->rest)) {
        names_states = strcasecmp(*file->rest ? scanner_word(file) : "", "state") == 0;
        if (!next_row(file))
            return INPUT_FAIL(&file->in, "ends before any probability");
    }
    const int64_t width = count_words(file->rest);
    if (names_states || width == 1 || (width == 2 && count != 2))
        return read_column_vector(file, count, out);
    if (width > 2)
        return read_row_vector(file, count, out);
    return read_pair(file, out);
}

myo_status chain_read_distribution(scanner *file, int64_t count, double *out)
{
    if (!scanner_line(file, "#"))
        return INPUT_FAIL(&file->in, "is empty");
    return (market_has_banner(file) ? read_market_vector : read_listed_vector)(file, count, out);
}
