/* The four dialects of .tra files: PRISM's list and its rows, MRMC's and Storm's. */
#include <string.h>

#include "base/bounds.h"
#include "markov/readers.h"

typedef struct {
    const char *name;
    int64_t states, moves; /* -1 if they are not given */
    int base;
} transitions_header;

static myo_status read_mrmc_header(scanner *file, transitions_header *out)
{
    *out = (transitions_header){"MRMC's .tra", .base = 1};
    TRY(scanner_whole(file, scanner_word(file), "the number of states", &out->states));
    const char *word = *file->rest || scanner_line(file, "#%") ? scanner_word(file) : NULL;
    if (!word || strcasecmp(word, "TRANSITIONS") != 0)
        return INPUT_FAIL(&file->in, "must be TRANSITIONS and their number, after STATES");
    return scanner_whole(file, scanner_word(file), "the number of transitions", &out->moves);
}

static myo_status read_header(chain_reading *self, transitions_header *out)
{
    static const char *const other_types[] = {"dtmc", "mdp", "ma", "pomdp"};
    scanner *file = &self->file;
    const char *first = scanner_word(file);
    if (strcasecmp(first, "STATES") == 0)
        return read_mrmc_header(file, out);
    for (int i = 0; i < COUNT_OF(other_types); i++)
        if (strcasecmp(first, other_types[i]) == 0)
            return INPUT_FAIL(
                &file->in,
                "declares the type %s, and only a continuous-time chain (ctmc) can be solved",
                first);
    if (strcasecmp(first, "ctmc") == 0) {
        *out = (transitions_header){"Storm's .tra", -1, -1};
        self->says_continuous = true;
        return scanner_end_of_line(file);
    }
    *out = (transitions_header){"PRISM's .tra"};
    TRY(scanner_whole(file, first, "the number of states", &out->states));
    TRY(scanner_whole(file, scanner_word(file), "the number of transitions", &out->moves));
    if (*file->rest >= '0' && *file->rest <= '9')
        return INPUT_FAIL(&file->in, "has more than two counts, as a model with choices (an MDP) "
                                     "does; only a continuous-time chain can be solved");
    return MYO_OK;
}

static void add_move(chain_reading *self, int64_t from, int64_t to, double rate)
{
    if (self->first_line == 0)
        self->first_line = self->first_positive_line = self->file.in.line;
    self->chain->count = greater(self->chain->count, greater(from, to) + 1);
    moves_add(&self->moves, from, to, rate);
}

/* "i j rate action", or "i rate:j:action rate:j:action ...". The actions may be missing. */
static myo_status read_moves(chain_reading *self, int64_t most_states, bool *has_rows)
{
    scanner *file = &self->file;
    int64_t from, to;
    double rate;
    TRY(scanner_state(file, scanner_word(file), self->base, most_states, &from));
    char *word = scanner_word(file);
    /* PRISM's row of an absorbing state is its number alone. Storm has no rows, and no count that
     * would show a cut file. */
    if (word ? !strchr(word, ':') : most_states == CHAIN_MAX_STATES) {
        TRY(scanner_state(file, word, self->base, most_states, &to));
        TRY(scanner_rate(file, scanner_word(file), &rate));
        add_move(self, from, to, rate);
        const char *action = scanner_word(file);
        if (action && (*action == '.' || (*action >= '0' && *action <= '9')))
            return INPUT_FAIL(&file->in, "has a fourth number, as a model with choices (an MDP) "
                                         "does; a chain's line is source, target and rate");
        return MYO_OK;
    }
    for (; word; word = scanner_word(file)) {
        char *target = strchr(word, ':');
        if (target) {
            *target++ = '\0';
            target[strcspn(target, ":")] = '\0';
        }
        TRY(scanner_rate(file, word, &rate));
        TRY(scanner_state(file, target, self->base, most_states, &to));
        add_move(self, from, to, rate);
        *has_rows = true;
    }
    return MYO_OK;
}

myo_status chain_read_transitions(chain_reading *self)
{
    scanner *file = &self->file;
    transitions_header header;
    TRY(read_header(self, &header));
    const bool has_counts = header.states >= 0;
    if (has_counts)
        TRY(scanner_check_size(file, header.states, header.moves));
    self->base = header.base;
    self->chain->count = greater(header.states, 0);
    const int64_t header_line = file->in.line;
    int64_t highest_line = header_line;
    bool has_rows = false;
    while (!(has_counts && self->moves.count > header.moves) && scanner_line(file, "#%")) {
        const int64_t before = self->chain->count;
        TRY(read_moves(self, has_counts ? header.states : CHAIN_MAX_STATES, &has_rows));
        highest_line = self->chain->count > before ? file->in.line : highest_line;
    }
    TRY(file->in.status);
    text_printf(&self->chain->found, "format: %s%s, with states from %d\n", header.name,
                has_rows ? " in rows" : "", self->base);
    if (has_counts && !self->moves.has_failed)
        return scanner_check_count(file, header_line, header.moves, self->moves.count,
                                   "transitions");
    file->in.line = highest_line;
    return scanner_check_size(file, self->chain->count, self->moves.count);
}
