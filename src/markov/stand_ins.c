#include "markov/stand_ins.h"

#include "base/bounds.h"
#include "formats/keys.h"

enum { SIZES = 3, VARIABLES = 4 };

static myo_status read_size(doc_node *map, const char *const *names, int *size, myo_error *error)
{
    typedef struct {
        doc_node *family;
        int size;
    } size_keys;
    size_keys keys;
    const key_spec table[] = {
        {"family", KEY_ANY, offsetof(size_keys, family)},
        {"size", KEY_CHOICE, offsetof(size_keys, size), .fallback = "tiny", .choices = names}};
    TRY(keys_read(map, (key_table)KEY_TABLE(table), &keys, error));
    *size = keys.size;
    return MYO_OK;
}

static myo_status add_variables(markov_chain *chain, const char *const *names, double **values,
                                myo_error *error)
{
    for (int i = 0; names[i]; i++)
        TRY(chain_need_variable(chain, names[i], &values[i], error));
    return MYO_OK;
}

/* Rates are per hour. */
typedef struct {
    int64_t calls, redials, jobs; /* the most that can wait */
    int64_t operators, clerks;
    double arrivals;
} call_centre;

static void add_calls(const call_centre *centre, int64_t state, int64_t c, int64_t r, int64_t w,
                      move_list *moves)
{
    const int64_t redial = centre->calls + 1, job = redial * (centre->redials + 1);
    if (c < centre->calls)
        moves_add(moves, state, state + 1, centre->arrivals);
    else if (r < centre->redials)
        moves_add(moves, state, state + redial, centre->arrivals / 2);
    if (c > 0) {
        moves_add(moves, state, state - 1 + (w < centre->jobs ? job : 0),
                  12 * (double)lesser(c, centre->operators));
        moves_add(moves, state, state - 1 + (r < centre->redials ? redial : 0),
                  0.5 * (double)c + 30 * (double)greater(c - centre->operators, 0));
    }
    if (r > 0 && c < centre->calls)
        moves_add(moves, state, state + 1 - redial, 20 * (double)r);
    if (w > 0)
        moves_add(moves, state, state - job, 30 * (double)lesser(w, centre->clerks));
}

myo_status stand_in_call_centre(doc_node *map, markov_chain *out, myo_error *error)
{
    static const call_centre sizes[SIZES] = {
        {10, 4, 8, 8, 3, 100}, {100, 40, 80, 80, 35, 1000}, {110, 87, 95, 90, 40, 1100}};
    int size;
    double *values[VARIABLES];
    TRY(read_size(map, (const char *[]){"tiny", "cc1", "cc2", NULL}, &size, error));
    const call_centre *centre = &sizes[size];
    out->count = (centre->calls + 1) * (centre->redials + 1) * (centre->jobs + 1);
    out->time_unit = "h";
    TRY(add_variables(out, (const char *[]){"calls", "redials", "jobs", NULL}, values, error));
    move_list moves = {0};
    for (int64_t w = 0, state = 0; w <= centre->jobs; w++)
        for (int64_t r = 0; r <= centre->redials; r++)
            for (int64_t c = 0; c <= centre->calls; c++, state++) {
                values[0][state] = (double)c, values[1][state] = (double)r,
                values[2][state] = (double)w;
                add_calls(centre, state, c, r, w, &moves);
            }
    text_add(&out->found,
             "family: a call centre, which stands in for that of Bylina and Potiopa (2016)\n");
    return flows_build(out->count, &moves, &out->flows, error);
}

/* Loosely after Bianchi (2000). Rates are per ms. An odd state has a busy channel. */
typedef struct {
    int64_t most_frames, first_window, last_stage;
} station;

static int64_t state_of(const station *self, int64_t frames, int64_t stage, int64_t counter)
{
    const int64_t per_frame = self->first_window * ((2 << self->last_stage) - 1);
    return 2 + 2 * ((frames - 1) * per_frame + self->first_window * ((1 << stage) - 1) + counter);
}

/* To every counter of a stage alike. */
static void back_off(const station *self, int64_t from, int64_t frames, int64_t stage, int is_busy,
                     double rate, move_list *moves)
{
    const int64_t window = self->first_window << stage;
    if (frames == 0)
        moves_add(moves, from, 0, rate);
    for (int64_t counter = 0; frames > 0 && counter < window; counter++)
        moves_add(moves, from, state_of(self, frames, stage, counter) + is_busy,
                  rate / (double)window);
}

static void add_frames(const station *self, int64_t frames, int64_t stage, int64_t counter,
                       int is_busy, move_list *moves)
{
    const int64_t state = state_of(self, frames, stage, counter) + is_busy;
    const double failures = is_busy ? 1 : 0.1;
    if (frames < self->most_frames)
        moves_add(moves, state, state_of(self, frames + 1, stage, counter) + is_busy, 0.6);
    if (counter > 0 && !is_busy)
        moves_add(moves, state, state - 2, 50);
    if (counter > 0)
        return;
    if (!is_busy)
        back_off(self, state, frames - 1, 0, 0, 0.9, moves);
    if (stage < self->last_stage)
        back_off(self, state, frames, stage + 1, 0, failures, moves);
    else
        back_off(self, state, frames - 1, 0, 0, failures, moves);
}

myo_status stand_in_station(doc_node *map, markov_chain *out, myo_error *error)
{
    static const station sizes[SIZES] = {{5, 4, 3}, {239, 32, 5}, {257, 32, 5}};
    int size;
    double *values[VARIABLES];
    TRY(read_size(map, (const char *[]){"tiny", "wf1", "wf2", NULL}, &size, error));
    const station *self = &sizes[size];
    out->count = state_of(self, self->most_frames + 1, 0, 0);
    out->time_unit = "ms";
    TRY(add_variables(out, (const char *[]){"frames", "stage", "counter", "busy", NULL}, values,
                      error));
    move_list moves = {0};
    for (int64_t state = 0; state < out->count; state++) {
        values[3][state] = (double)(state % 2);
        moves_add(&moves, state, state ^ 1, state % 2 ? 4 : 2);
    }
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        back_off(self, is_busy, 1, 0, is_busy, 0.6, &moves);
        for (int64_t frames = 1; frames <= self->most_frames; frames++)
            for (int64_t stage = 0; stage <= self->last_stage; stage++)
                for (int64_t counter = 0; counter < self->first_window << stage; counter++) {
                    const int64_t state = state_of(self, frames, stage, counter) + is_busy;
                    values[0][state] = (double)frames, values[1][state] = (double)stage,
                    values[2][state] = (double)counter;
                    add_frames(self, frames, stage, counter, is_busy, &moves);
                }
    }
    text_add(&out->found,
             "family: an 802.11 station, which stands in for that of Bylina and Potiopa (2016)\n");
    return flows_build(out->count, &moves, &out->flows, error);
}
