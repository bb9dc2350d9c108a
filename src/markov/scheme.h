/* The states of one ion channel and the moves between them, as a study writes them. */
#ifndef MARKOV_SCHEME_H
#define MARKOV_SCHEME_H

#include "formats/document.h"
#include "markov/chain.h"

enum { SCHEME_MAX_STATES = 32, SCHEME_MAX_MOVES = 256 };

/* Its rate is `rate` times the calcium in uM to the `power`, per second. */
typedef struct {
    int from, to;
    double rate, power;
} channel_move;

typedef struct {
    char names[SCHEME_MAX_STATES][CHAIN_NAME_SIZE];
    bool is_open[SCHEME_MAX_STATES];
    channel_move moves[SCHEME_MAX_MOVES];
    int state_count, move_count;
} channel_scheme;

/* The key is a map, or the name of a built-in scheme. `out` must be zero. */
myo_status scheme_read(doc_node *key, channel_scheme *out, myo_error *error);

/* The state that a name stands for. `blamed` is the key that holds the name. */
myo_status scheme_find_state(const channel_scheme *self, const doc_node *blamed, const char *name,
                             int *out, myo_error *error);

/* The keys, as Markdown. */
void scheme_describe(text *out);

#endif
