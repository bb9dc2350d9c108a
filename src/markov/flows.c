#include "markov/flows.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/memory.h"

enum { SHORT_ROW = 24 };

bool moves_grow(move_list *self)
{
    const int64_t room = self->room + self->room / 2 + 4096;
    const size_t bytes = sizeof *self->list * (size_t)room;
    const bool fits = !self->has_failed && (room < 1 << 24 || bytes < memory_available_bytes());
    chain_move *grown = fits ? realloc(self->list, bytes) : NULL;
    self->has_failed = !grown;
    if (grown)
        *self = (move_list){grown, self->count, room};
    return grown;
}

void moves_free(move_list *self)
{
    free(self->list);
    *self = (move_list){0};
}

static bool has_effect(const chain_move *move)
{
    return move->from != move->to && move->rate != 0;
}

static void place_moves(const move_list *moves, flow_matrix *out)
{
    const chain_move *const end = moves->list + moves->count;
    for (const chain_move *move = moves->list; move < end; move++)
        out->starts[move->to + 2] += has_effect(move);
    for (int64_t state = 0; state < out->count; state++)
        out->starts[state + 2] += out->starts[state + 1];
    for (const chain_move *move = moves->list; move < end; move++)
        if (has_effect(move)) {
            const int64_t place = out->starts[move->to + 1]++;
            out->sources[place] = move->from;
            out->rates[place] = move->rate;
        }
}

/* The rates decide between repeats, so that their sum does not depend on the order of a file. */
static int by_source(const void *first, const void *second)
{
    const chain_move *a = first, *b = second;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->rate > b->rate) - (a->rate < b->rate);
}

static void sort_row(chain_move *row, int64_t length)
{
    if (length > SHORT_ROW)
        qsort(row, (size_t)length, sizeof *row, by_source);
    for (int64_t i = 1; length <= SHORT_ROW && i < length; i++) {
        const chain_move taken = row[i];
        int64_t place = i;
        for (; place > 0 && by_source(&row[place - 1], &taken) > 0; place--)
            row[place] = row[place - 1];
        row[place] = taken;
    }
}

/* `row` has room for the longest. */
static void merge_repeats(flow_matrix *self, chain_move *row)
{
    int64_t kept = 0;
    for (int64_t state = 0; state < self->count; state++) {
        const int64_t first = self->starts[state], length = self->starts[state + 1] - first;
        for (int64_t i = 0; i < length; i++)
            row[i] = (chain_move){self->sources[first + i], .rate = self->rates[first + i]};
        sort_row(row, length);
        self->starts[state] = kept;
        for (int64_t i = 0; i < length; i++) {
            const bool is_repeat = i > 0 && row[i].from == row[i - 1].from;
            kept -= is_repeat;
            self->rates[kept] = row[i].rate + (is_repeat ? self->rates[kept] : 0);
            self->sources[kept++] = row[i].from;
        }
    }
    self->starts[self->count] = kept;
}

/* Compensated (Kahan 1965), as a state may have thousands of ways out. */
static void add_exits(flow_matrix *self, double *lost)
{
    for (int64_t i = 0; i < self->starts[self->count]; i++) {
        const int32_t source = self->sources[i];
        const double term = self->rates[i] - lost[source], sum = self->exits[source] + term;
        lost[source] = isfinite(sum) ? (sum - self->exits[source]) - term : 0;
        self->exits[source] = sum;
    }
}

myo_status flows_build(int64_t count, move_list *moves, flow_matrix *out, myo_error *error)
{
    const size_t states = (size_t)count, flows = (size_t)moves->count + 1;
    *out = (flow_matrix){count, calloc(states + 2, sizeof(int64_t)), calloc(flows, sizeof(int32_t)),
                         calloc(flows, sizeof(double)), calloc(states, sizeof(double))};
    double *lost = calloc(states, sizeof *lost);
    const bool has_memory =
        !moves->has_failed && out->starts && out->sources && out->rates && out->exits && lost;
    if (has_memory && moves->list) {
        place_moves(moves, out);
        merge_repeats(out, moves->list);
        add_exits(out, lost);
    }
    free(lost);
    moves_free(moves);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}

myo_status flows_rearrange(const flow_matrix *from, const int32_t *places,
                           const uint64_t *absorbing, flow_matrix *out, myo_error *error)
{
    move_list moves = {0};
    for (int64_t state = 0; state < from->count; state++)
        for (int64_t i = from->starts[state]; i < from->starts[state + 1]; i++) {
            const int32_t source = from->sources[i];
            if (!absorbing || !states_hold(absorbing, source))
                moves_add(&moves, places ? places[source] : source, places ? places[state] : state,
                          from->rates[i]);
        }
    return flows_build(from->count, &moves, out, error);
}

void flows_free(flow_matrix *self)
{
    free(self->starts);
    free(self->sources);
    free(self->rates);
    free(self->exits);
    *self = (flow_matrix){0};
}

flow_facts flows_survey(const flow_matrix *self)
{
    flow_facts facts = {self->starts[self->count]};
    for (int64_t state = 0; state < self->count; state++) {
        facts.nonzeros += self->exits[state] > 0;
        facts.longest_row =
            greater(facts.longest_row, self->starts[state + 1] - self->starts[state] + 1);
        facts.fastest_exit =
            self->exits[state] > facts.fastest_exit ? self->exits[state] : facts.fastest_exit;
    }
    return facts;
}
