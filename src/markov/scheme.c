#include "markov/scheme.h"

#include <string.h>

#include "base/nearest.h"
#include "base/number.h"
#include "solver/solver.h"

/* Keizer and Levine (1996), Biophys J 71:3477, with and without the adapted state C2. */
#define KEIZER_LEVINE_MOVES                                                                        \
    "{from: C1, to: O1, rate: 1500, calcium_power: 4}, {from: O1, to: C1, rate: 28.8},"            \
    "{from: O1, to: O2, rate: 1500, calcium_power: 3}, {from: O2, to: O1, rate: 385.9}"

static const char *const built_in_names[] = {"two-state", "three-state", "four-state", NULL};
static const char *const built_in_schemes[] = {
    "{states: [C, O], open: [O], moves: [{from: C, to: O, rate: 1500, calcium_power: 2},"
    " {from: O, to: C, rate: 500}]}",
    "{states: [C1, O1, O2], open: [O1, O2], moves: [" KEIZER_LEVINE_MOVES "]}",
    "{states: [C1, O1, O2, C2], open: [O1, O2], moves: [" KEIZER_LEVINE_MOVES ","
    " {from: O1, to: C2, rate: 1.75}, {from: C2, to: O1, rate: 0.1}]}"};

typedef struct {
    doc_node *states, *open, *moves;
} scheme_keys;

static const key_spec scheme_table[] = {
    {"states", KEY_LIST, offsetof(scheme_keys, states),
     .help = "The names of 2 to 32 states. All channels begin in the first."},
    {"open", KEY_LIST, offsetof(scheme_keys, open),
     .help = "Those of them that let calcium through."},
    {"moves", KEY_LIST, offsetof(scheme_keys, moves), .help = "At most 256 moves of one channel."},
};

typedef struct {
    doc_node *from, *to, *rate;
    double power;
} move_keys;

static const key_spec move_table[] = {
    {"from", KEY_ANY, offsetof(move_keys, from), .help = "The state that it leaves."},
    {"to", KEY_ANY, offsetof(move_keys, to), .help = "The state that it enters."},
    {"rate", KEY_ANY, offsetof(move_keys, rate),
     .help = "Its rate at 1 uM of calcium: a plain number per second, or such as `0.5 1/ms`."},
    {"calcium_power", KEY_NUMBER, offsetof(move_keys, power), NULL, "0", KEY_BETWEEN,
     "The rate grows with the calcium to this power.", 0, 16},
};

myo_status scheme_find_state(const channel_scheme *self, const doc_node *blamed, const char *name,
                             int *out, myo_error *error)
{
    nearest search = {name};
    for (*out = 0; *out < self->state_count; ++*out) {
        if (strcmp(name, self->names[*out]) == 0)
            return MYO_OK;
        nearest_offer(&search, self->names[*out]);
    }
    return DOC_FAIL(blamed, error,
                    "names %.80s, which is not one of the scheme's states; the nearest is %s", name,
                    search.name);
}

static myo_status read_state(const channel_scheme *self, doc_node *key, int *out, myo_error *error)
{
    const char *name;
    TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, (void *)&name, error));
    return scheme_find_state(self, key, name, out, error);
}

static myo_status read_names(doc_node *list, channel_scheme *out, myo_error *error)
{
    if (doc_count(list) < 2 || doc_count(list) > SCHEME_MAX_STATES)
        return DOC_FAIL(list, error, "has %d entries; it must have 2 to %d", doc_count(list),
                        SCHEME_MAX_STATES);
    for (int i = 0; i < doc_count(list); i++) {
        const char *name;
        int earlier;
        TRY(key_read_value(doc_at(list, i), &(key_spec){.type = KEY_TEXT}, (void *)&name, error));
        if (strlen(name) >= CHAIN_NAME_SIZE || strcmp(name, "n_open") == 0 ||
            (i > 0 && scheme_find_state(out, list, name, &earlier, NULL) == MYO_OK))
            return DOC_FAIL(doc_at(list, i), error,
                            "is %.80s; each state needs a short name of its own, other than n_open",
                            name);
        portable_snprintf(out->names[out->state_count++], CHAIN_NAME_SIZE, "%s", name);
    }
    return MYO_OK;
}

static myo_status read_move(const channel_scheme *self, doc_node *map, channel_move *out,
                            myo_error *error)
{
    move_keys keys;
    TRY(keys_read(map, (key_table)KEY_TABLE(move_table), &keys, error));
    TRY(read_state(self, keys.from, &out->from, error));
    TRY(read_state(self, keys.to, &out->to, error));
    if (out->from == out->to)
        return DOC_FAIL(keys.to, error, "is the state that the move leaves");
    out->power = keys.power;
    return chain_read_quantity(keys.rate, "1/s", KEY_NOT_NEGATIVE, &out->rate, error);
}

static myo_status read_map(doc_node *map, channel_scheme *out, myo_error *error)
{
    scheme_keys keys;
    TRY(keys_read(map, (key_table)KEY_TABLE(scheme_table), &keys, error));
    TRY(read_names(keys.states, out, error));
    if (doc_count(keys.open) == 0)
        return DOC_FAIL(keys.open, error, "is empty; a channel needs an open state");
    for (int i = 0, state; i < doc_count(keys.open); i++) {
        TRY(read_state(out, doc_at(keys.open, i), &state, error));
        out->is_open[state] = true;
    }
    if (doc_count(keys.moves) > SCHEME_MAX_MOVES)
        return DOC_FAIL(keys.moves, error, "has %d entries; the limit is %d", doc_count(keys.moves),
                        SCHEME_MAX_MOVES);
    for (; out->move_count < doc_count(keys.moves); out->move_count++)
        TRY(read_move(out, doc_at(keys.moves, out->move_count), &out->moves[out->move_count],
                      error));
    return MYO_OK;
}

myo_status scheme_read(doc_node *key, channel_scheme *out, myo_error *error)
{
    if (doc_type_of(key) == DOC_MAP)
        return read_map(key, out, error);
    int choice;
    document *written;
    TRY(key_read_value(key, &(key_spec){.type = KEY_CHOICE, .choices = built_in_names}, &choice,
                       error));
    TRY(document_parse(built_in_schemes[choice], built_in_names[choice], &written, error));
    const myo_status status = read_map(document_root(written), out, error);
    document_free(written);
    return status;
}

void scheme_describe(text *out)
{
    solver_describe_keys("chain.scheme", (key_table)KEY_TABLE(scheme_table), out);
    solver_describe_keys("chain.scheme.moves.N", (key_table)KEY_TABLE(move_table), out);
}
