/* The rates of a continuous-time Markov chain, by the state that they lead to: the transpose of the
 * generator Q, as compressed rows. A product with it only gathers. */
#ifndef MARKOV_FLOWS_H
#define MARKOV_FLOWS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define CHAIN_MAX_STATES 2000000000

/* Zero is the empty one. */
typedef struct {
    int64_t count;    /* of states */
    int64_t *starts;  /* the first flow into each, and then their number */
    int32_t *sources; /* ascending within a state, and never the state itself */
    double *rates;    /* above 0 */
    double *exits;    /* the total rate out of each state */
} flow_matrix;

typedef struct {
    int32_t from, to;
    double rate;
} chain_move;

/* Zero is the empty one. A failed allocation is remembered. */
typedef struct {
    chain_move *list;
    int64_t count, room;
    bool has_failed;
} move_list;

bool moves_grow(move_list *self);

static inline void moves_add(move_list *self, int64_t from, int64_t to, double rate)
{
    if (self->count < self->room || moves_grow(self))
        self->list[self->count++] = (chain_move){(int32_t)from, (int32_t)to, rate};
}

void moves_free(move_list *self);

/* The least that it takes to build and to solve a chain. */
static inline double flows_least_bytes(double states, double moves)
{
    return 64 * states + 28 * moves;
}

/* Moves between the same states add up. Those of rate 0, and from a state to itself, are left out.
 * The list is freed, and `out` needs flows_free also after a failure. */
myo_status flows_build(int64_t count, move_list *moves, flow_matrix *out, myo_error *error);

/* A copy in which state i is `places[i]`, and no move leaves the states of the set `absorbing`.
 * Either may be NULL. */
myo_status flows_rearrange(const flow_matrix *from, const int32_t *places,
                           const uint64_t *absorbing, flow_matrix *out, myo_error *error);
void flows_free(flow_matrix *self);

typedef struct {
    int64_t nonzeros;    /* of Q, with its diagonal */
    int64_t longest_row; /* of its transpose, likewise */
    double fastest_exit;
} flow_facts;

flow_facts flows_survey(const flow_matrix *self);

/* A set of states has a bit for each. */
static inline bool states_hold(const uint64_t *set, int64_t state)
{
    return set[state / 64] >> state % 64 & 1;
}

static inline void states_add(uint64_t *set, int64_t state)
{
    set[state / 64] |= (uint64_t)1 << state % 64;
}

#endif
