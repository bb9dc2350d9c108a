/* Storm's .drn files. */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "markov/readers.h"

typedef struct {
    double value;
    char name[];
} placeholder;

typedef struct {
    chain_reading *reading;
    scanner *file;
    text reward_names;
    double *rewards[CHAIN_MAX_VARIABLES];
    int reward_count;
    void *placeholders; /* a tree of their names */
    int64_t count_line, state, actions;
    int64_t total_line; /* that gives the state's total rate, or 0 */
    double total, loops, others;
} drn_reader;

static int by_name(const void *first, const void *second)
{
    return strcmp(first, second);
}

static placeholder *placeholder_of(void *name)
{
    return (placeholder *)((char *)name - offsetof(placeholder, name));
}

static void free_placeholder(void *name)
{
    free(placeholder_of(name));
}

/* Splits "left : right". Both are NULL if there is no colon. */
static void split_at_colon(scanner *file, char **left, char **right)
{
    char *colon = strchr(file->rest, ':');
    if (colon)
        *colon = ' ';
    *left = colon ? scanner_word(file) : NULL;
    *right = colon ? scanner_word(file) : NULL;
}

static myo_status read_placeholder(drn_reader *self)
{
    char *name, *word;
    double value;
    split_at_colon(self->file, &name, &word);
    TRY(scanner_number(self->file, word, "a colon and a number", &value));
    if (!name)
        return INPUT_FAIL(&self->file->in, "must be like $name : value");
    placeholder *added = malloc(sizeof *added + strlen(name) + 1);
    if (!added)
        return FAIL_NO_MEMORY(self->file->in.error);
    added->value = value;
    memcpy(added->name, name, strlen(name) + 1);
    void **kept = (void **)tsearch(added->name, &self->placeholders, by_name);
    if (kept && *kept == added->name)
        return MYO_OK; /* NOLINT(clang-analyzer-unix.Malloc): the tree has it */
    free(added);
    return kept ? INPUT_FAIL(&self->file->in, "defines %s again", input_quote(name).text)
                : FAIL_NO_MEMORY(self->file->in.error);
}

static myo_status read_value(drn_reader *self, char *word, const char *what, double *out)
{
    if (!word || *word != '$')
        return scanner_number(self->file, word, what, out);
    void **found = (void **)tfind(word, &self->placeholders, by_name);
    if (!found)
        return INPUT_FAIL(&self->file->in, "has %s, which @placeholders does not define",
                          input_quote(word).text);
    *out = placeholder_of(*found)->value;
    return MYO_OK;
}

/* A section owns the next line, even an empty one; but an editor may have taken that away. */
static bool enter_own_line(scanner *file)
{
    if (*file->rest)
        return true;
    if (!scanner_any_line(file))
        return false;
    file->is_held = *file->rest == '@';
    return !file->is_held && *file->rest;
}

static myo_status read_section(drn_reader *self, const char *name)
{
    scanner *file = self->file;
    if (strcasecmp(name, "@placeholders") == 0)
        return MYO_OK;
    const bool has_content = enter_own_line(file);
    if (strcasecmp(name, "@type") == 0) {
        const char *type = has_content ? scanner_word(file) : "";
        self->reading->says_continuous = strcasecmp(type, "CTMC") == 0;
        if (!self->reading->says_continuous)
            return INPUT_FAIL(
                &file->in,
                "declares the type %s, and only a continuous-time chain (CTMC) can be solved",
                input_quote(type).text);
    } else if (strcasecmp(name, "@parameters") == 0 && has_content) {
        return INPUT_FAIL(&file->in,
                          "has parameters; give them values before the chain is written");
    } else if (strcasecmp(name, "@reward_models") == 0 && has_content) {
        for (const char *word; (word = scanner_name(file));)
            text_add_bytes(&self->reward_names, word, strlen(word) + 1);
    } else if (strcasecmp(name, "@nr_states") == 0) {
        self->count_line = file->in.line;
        TRY(scanner_whole(file, has_content ? scanner_word(file) : NULL, "the number of states",
                          &self->reading->chain->count));
        TRY(scanner_check_size(file, self->reading->chain->count, 0));
    }
    return file->in.status;
}

static myo_status read_head(drn_reader *self)
{
    scanner *file = self->file;
    do {
        if (*file->rest == '$') {
            TRY(read_placeholder(self));
            continue;
        }
        if (*file->rest != '@')
            return INPUT_FAIL(&file->in, "has %s, where it needs a section such as @model",
                              input_quote(file->rest).text);
        char *colon = strchr(file->rest, ':');
        if (colon)
            *colon = ' ';
        const input_excerpt name = input_quote(scanner_word(file));
        if (strcasecmp(name.text, "@model") != 0)
            TRY(read_section(self, name.text));
        else if (!self->reading->says_continuous || self->count_line == 0)
            return INPUT_FAIL(&file->in, "needs @type and @nr_states before @model");
        else
            return MYO_OK;
    } while (scanner_line(file, "/"));
    return INPUT_FAIL(&file->in, "ends before @model");
}

static myo_status name_rewards(drn_reader *self)
{
    const text *names = &self->reward_names;
    TRY(text_status(names, self->file->in.error));
    for (size_t at = 0; at < names->length && self->reward_count < CHAIN_MAX_VARIABLES;
         at += strlen(names->bytes + at) + 1) {
        myo_error cause;
        TRY(scanner_pass_on(self->file,
                            chain_need_variable(self->reading->chain, names->bytes + at,
                                                &self->rewards[self->reward_count++], &cause),
                            &cause));
    }
    return MYO_OK;
}

static myo_status read_rewards(drn_reader *self)
{
    scanner *file = self->file;
    char *end = strchr(file->rest, ']'), *place;
    if (!end)
        return INPUT_FAIL(&file->in, "has a [ without its ]");
    *end = '\0';
    char *word = strtok_r(file->rest + 1, ", \t", &place);
    for (int i = 0; word && i < self->reward_count; i++, word = strtok_r(NULL, ", \t", &place))
        TRY(read_value(self, word, "a reward", &self->rewards[i][self->state]));
    file->rest = end + 1 + strspn(end + 1, " \t");
    return MYO_OK;
}

/* Nothing else shows that moves are missing. The total may be rounded, or leave out the loops. */
static myo_status check_total(drn_reader *self)
{
    const double slack = 0.01 * self->total, sum = self->loops + self->others;
    if (self->total_line == 0 || fabs(sum - self->total) <= slack ||
        fabs(self->others - self->total) <= slack)
        return MYO_OK;
    self->file->in.line = self->total_line;
    return INPUT_FAIL(&self->file->in,
                      "gives the state a total rate of %g, and the rates of its moves sum to %g",
                      self->total, sum);
}

static myo_status read_state(drn_reader *self)
{
    scanner *file = self->file;
    markov_chain *chain = self->reading->chain;
    int64_t state;
    TRY(scanner_state(file, scanner_word(file), 0, chain->count, &state));
    if (state != ++self->state)
        return INPUT_FAIL(&file->in, "has the state %lld, where %lld comes next", (long long)state,
                          (long long)self->state);
    TRY(check_total(self));
    self->actions = 0;
    self->loops = self->others = 0;
    self->total_line = *file->rest == '!' ? file->in.line : 0;
    if (self->total_line > 0) {
        file->rest += strspn(file->rest, "! \t");
        TRY(read_value(self, scanner_word(file), "the total rate", &self->total));
    }
    if (*file->rest == '[')
        TRY(read_rewards(self));
    for (const char *name; (name = scanner_name(file));) {
        uint64_t *states;
        myo_error cause;
        TRY(scanner_pass_on(file, chain_need_label(chain, name, &states, &cause), &cause));
        states_add(states, state);
    }
    return MYO_OK;
}

static myo_status read_move(drn_reader *self)
{
    scanner *file = self->file;
    char *target, *value;
    int64_t to;
    double rate;
    const input_excerpt whole = *file->rest >= '0' && *file->rest <= '9' ? (input_excerpt){"a move"}
                                                                         : input_quote(file->rest);
    split_at_colon(file, &target, &value);
    if (!target || self->state < 0)
        return INPUT_FAIL(&file->in,
                          "has %s, where it needs a state, an action, or after those TARGET : RATE",
                          whole.text);
    TRY(scanner_state(file, target, 0, self->reading->chain->count, &to));
    TRY(read_value(self, value, "a rate", &rate));
    if (rate < 0)
        return INPUT_FAIL(&file->in, "has the rate %s; a rate cannot be negative",
                          number_exact(rate).text);
    if (self->reading->first_positive_line == 0)
        self->reading->first_positive_line = file->in.line;
    *(to == self->state ? &self->loops : &self->others) += rate;
    moves_add(&self->reading->moves, self->state, to, rate);
    return scanner_end_of_line(file);
}

static myo_status read_model(drn_reader *self)
{
    scanner *file = self->file;
    TRY(read_head(self));
    TRY(name_rewards(self));
    while (scanner_line(file, "/")) {
        if (strncasecmp(file->rest, "state", 5) == 0) {
            (void)scanner_word(file);
            TRY(read_state(self));
        } else if (strncasecmp(file->rest, "action", 6) != 0) {
            TRY(read_move(self));
        } else if (++self->actions > 1) {
            return INPUT_FAIL(&file->in, "has a second action for a state; a chain has no choices");
        }
    }
    TRY(scanner_check_count(file, self->count_line, self->reading->chain->count, self->state + 1,
                            "states"));
    return check_total(self);
}

myo_status chain_read_drn(chain_reading *reading)
{
    drn_reader self = {reading, &reading->file, .state = -1};
    reading->base = 0;
    text_add(&reading->chain->found, "format: Storm's .drn\n");
    const myo_status status = read_model(&self);
    text_free(&self.reward_names);
    tdestroy(self.placeholders, free_placeholder);
    return status;
}
