/* The processes of an MPI job, or ranks. NULL is a process alone, for which every call is trivial.
 *
 * A call marked collective is made by all ranks in the same order, each from its main thread.
 *
 * A rank that fails simply returns, as it would alone, until it reaches ranks_settle at the top.
 * The others hear of it in their next collective call, which fails with the same status and
 * message. So does each later one, at once, until they too have settled. No rank is left waiting.
 */
#ifndef BASE_RANKS_H
#define BASE_RANKS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

int ranks_count(const myo_ranks *self);
int ranks_index(const myo_ranks *self);

static inline bool ranks_is_first(const myo_ranks *self)
{
    return ranks_index(self) == 0;
}

/* Among the ranks that share this one's memory. */
int ranks_host_count(const myo_ranks *self);
int ranks_host_index(const myo_ranks *self);

/* The part of a whole problem that this host has, if all ranks have as much. */
static inline double ranks_host_share(const myo_ranks *self)
{
    return (double)ranks_host_count(self) / ranks_count(self);
}

/* This rank's part of the processors that it may use, which other ranks may be using too. */
double ranks_processor_share(const myo_ranks *self);

/* Collective. Gives every rank the failure of the lowest one that has any. */
myo_status ranks_agree(myo_ranks *self, myo_status mine, myo_error *error);

/* The same, but afterwards the ranks are in step again. It ends each public call, and each attempt
 * whose failure is not passed on. */
myo_status ranks_settle(myo_ranks *self, myo_status mine, myo_error *error);

typedef enum { RANKS_SUM, RANKS_LEAST, RANKS_GREATEST } ranks_operation;

/* Collective, and in place. Sums of integers wrap. A sum of reals depends on the number of ranks,
 * so it serves times and sizes, and never a result. */
myo_status ranks_combine_integers(myo_ranks *self, ranks_operation operation, int64_t *values,
                                  size_t count, myo_error *error);
myo_status ranks_combine_reals(myo_ranks *self, ranks_operation operation, double *values,
                               size_t count, myo_error *error);

/* Collective, and in place: the sum over all ranks, that over the ranks before this one, and
 * whether any has it true. */
myo_status ranks_add_up(myo_ranks *self, int64_t *value, myo_error *error);
myo_status ranks_add_up_before(myo_ranks *self, int64_t *value, myo_error *error);
myo_status ranks_any(myo_ranks *self, bool *value, myo_error *error);

/* Collective, and in place, for values that one rank has and all others leave at zero. */
static inline myo_status ranks_fill_in(myo_ranks *self, void *values, size_t bytes,
                                       myo_error *error)
{
    return ranks_combine_integers(self, RANKS_SUM, values, bytes / sizeof(int64_t), error);
}

/* Collective, and in place: the sum over the ranks of this host. */
myo_status ranks_sum_on_host(myo_ranks *self, double *value, myo_error *error);

/* Collective. */
myo_status ranks_broadcast(myo_ranks *self, int from, void *bytes, size_t size, myo_error *error);

/* Collective. `all` receives `size` bytes from each rank, in order. */
myo_status ranks_share(myo_ranks *self, const void *mine, size_t size, void *all, myo_error *error);

/* Collective. Gives every rank the bytes of all, one after another, in memory to free. The sizes
 * may differ. */
myo_status ranks_pool(myo_ranks *self, const void *mine, size_t size, void **all, size_t *all_size,
                      myo_error *error);

typedef myo_status ranks_sink(void *context, int from, const void *items, size_t count,
                              myo_error *error);

/* Collective. The first rank's `sink` receives the items of each rank in turn, in pieces of a few
 * megabytes. It makes no collective call, and is not called again once it has failed. */
myo_status ranks_funnel(myo_ranks *self, const void *items, size_t count, size_t item_size,
                        ranks_sink *sink, void *context, myo_error *error);

/* Messages between two ranks pair up in the order in which each posts them, and have one size.
 * A rank must not fail between a collective call and its messages, or its partners would wait. Once
 * a failure is known, nothing is posted. The bytes are in use until ranks_wait returns. */
void ranks_post_send(myo_ranks *self, int to, const void *bytes, size_t size);
void ranks_post_receive(myo_ranks *self, int from, void *bytes, size_t size);

/* Moves posted messages along, and says whether all have arrived. */
bool ranks_poll(myo_ranks *self);
void ranks_wait(myo_ranks *self);

#endif
