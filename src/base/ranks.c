/* Messages between ranks, and how they fail together. */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/ranks_state.h"

enum { FUNNEL_PIECE_BYTES = 4 << 20, VALUE_BYTES = 8 };

typedef enum { CALL_AGREE, CALL_SETTLE, CALL_COMBINE, CALL_BROADCAST, CALL_SHARE, CALL_KINDS } call;

/* A short wait is spent spinning, as to wake up takes longer. A long one leaves the processor to
 * others, and sleeps for so small a part of its time that little is lost at its end. */
static const double spinning_seconds = 0.05, crowded_spinning_seconds = 5e-5;
static const double sleeping_part = 0.02, longest_sleep_seconds = 2e-3;

static size_t at_most(size_t size, size_t limit)
{
    return size < limit ? size : limit;
}

bool ranks_poll(myo_ranks *self)
{
    return !self || self->mpi->is_done(self->job);
}

void ranks_wait(myo_ranks *self)
{
    if (ranks_poll(self))
        return;
    const double began = clock_seconds();
    const double patience = self->is_crowded ? crowded_spinning_seconds : spinning_seconds;
    while (!ranks_poll(self)) {
        const double waited = clock_seconds() - began;
        const double sleep_seconds = fmin(sleeping_part * waited, longest_sleep_seconds);
        if (waited > patience)
            (void)nanosleep(&(struct timespec){.tv_nsec = lround(1e9 * sleep_seconds)}, NULL);
        else if (self->is_crowded)
            (void)sched_yield();
    }
}

static myo_status known_failure(const myo_ranks *self, myo_error *error)
{
    if (self->known.status != MYO_OK && error)
        *error = self->known.cause;
    return self->known.status;
}

/* Begins every collective call. The ranks also compare what they are about to do, so that a fault
 * in the program gives a message, where it would otherwise hang. */
static myo_status meet(myo_ranks *self, call kind, size_t size, myo_status mine, myo_error *error)
{
    if (self->known.status != MYO_OK)
        return known_failure(self, error);
    const int64_t purpose = (int64_t)size * CALL_KINDS + kind;
    int64_t least[] = {mine == MYO_OK ? self->place.count : self->place.index, purpose, -purpose};
    self->mpi->combine(self->job, RANKS_LEAST, false, least, COUNT_OF(least));
    ranks_wait(self);
    if (least[0] < self->place.count) {
        self->known = (ranks_failure){mine, {"another rank failed"}};
        if (mine != MYO_OK && error)
            self->known.cause = *error;
        self->mpi->broadcast(self->job, (int)least[0], &self->known, sizeof self->known);
        ranks_wait(self);
    } else if (least[1] != -least[2]) {
        self->known.status = FAIL(&self->known.cause, MYO_BAD_INPUT,
                                  "the ranks are out of step; each must read the same files, and "
                                  "make the same calls with the same study");
    }
    return known_failure(self, error);
}

myo_status ranks_agree(myo_ranks *self, myo_status mine, myo_error *error)
{
    return self ? meet(self, CALL_AGREE, 0, mine, error) : mine;
}

myo_status ranks_settle(myo_ranks *self, myo_status mine, myo_error *error)
{
    if (!self)
        return mine;
    const myo_status status = meet(self, CALL_SETTLE, 0, mine, error);
    self->known.status = MYO_OK;
    return status;
}

static myo_status combine(myo_ranks *self, ranks_operation operation, bool are_reals, char *values,
                          size_t count, myo_error *error)
{
    if (!self)
        return MYO_OK;
    TRY(meet(self, CALL_COMBINE, count, MYO_OK, error));
    const size_t most = TRANSPORT_MOST_BYTES / VALUE_BYTES;
    for (size_t done = 0; done < count; done += most)
        self->mpi->combine(self->job, operation, are_reals, values + done * VALUE_BYTES,
                           (int)at_most(count - done, most));
    ranks_wait(self);
    return MYO_OK;
}

myo_status ranks_combine_integers(myo_ranks *self, ranks_operation operation, int64_t *values,
                                  size_t count, myo_error *error)
{
    return combine(self, operation, false, (char *)values, count, error);
}

myo_status ranks_combine_reals(myo_ranks *self, ranks_operation operation, double *values,
                               size_t count, myo_error *error)
{
    return combine(self, operation, true, (char *)values, count, error);
}

myo_status ranks_add_up(myo_ranks *self, int64_t *value, myo_error *error)
{
    return ranks_combine_integers(self, RANKS_SUM, value, 1, error);
}

myo_status ranks_add_up_before(myo_ranks *self, int64_t *value, myo_error *error)
{
    int64_t *all = calloc((size_t)ranks_count(self), sizeof *all);
    const myo_status status =
        all ? ranks_share(self, value, sizeof *value, all, error) : FAIL_NO_MEMORY(error);
    *value = 0;
    for (int rank = 0; status == MYO_OK && rank < ranks_index(self); rank++)
        *value += all[rank];
    free(all);
    return status;
}

myo_status ranks_any(myo_ranks *self, bool *value, myo_error *error)
{
    int64_t count = *value;
    TRY(ranks_add_up(self, &count, error));
    *value = count > 0;
    return MYO_OK;
}

myo_status ranks_sum_on_host(myo_ranks *self, double *value, myo_error *error)
{
    if (!self)
        return MYO_OK;
    double *all = calloc((size_t)self->place.host_count, sizeof *all);
    const myo_status status =
        all ? meet(self, CALL_SHARE, sizeof *all, MYO_OK, error) : FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        self->mpi->share_on_host(self->job, value, sizeof *value, all);
        *value = 0;
        for (int rank = 0; rank < self->place.host_count; rank++)
            *value += all[rank];
    }
    free(all);
    return status;
}

myo_status ranks_broadcast(myo_ranks *self, int from, void *bytes, size_t size, myo_error *error)
{
    if (!self)
        return MYO_OK;
    TRY(meet(self, CALL_BROADCAST, size, MYO_OK, error));
    for (size_t done = 0; done < size; done += TRANSPORT_MOST_BYTES)
        self->mpi->broadcast(self->job, from, (char *)bytes + done,
                             (int)at_most(size - done, TRANSPORT_MOST_BYTES));
    ranks_wait(self);
    return MYO_OK;
}

myo_status ranks_share(myo_ranks *self, const void *mine, size_t size, void *all, myo_error *error)
{
    if (!self) {
        memcpy(all, mine, size);
        return MYO_OK;
    }
    if (size > TRANSPORT_MOST_BYTES)
        return FAIL_NO_MEMORY(error);
    TRY(meet(self, CALL_SHARE, size, MYO_OK, error));
    self->mpi->share(self->job, mine, (int)size, all);
    ranks_wait(self);
    return MYO_OK;
}

/* `*sizes` is to be freed, also after a failure. */
static myo_status share_sizes(myo_ranks *self, size_t size, size_t **sizes, myo_error *error)
{
    *sizes = calloc((size_t)ranks_count(self), sizeof size);
    return *sizes ? ranks_share(self, &size, sizeof size, *sizes, error) : FAIL_NO_MEMORY(error);
}

static myo_status pool(myo_ranks *self, const void *mine, const size_t *sizes, char **all,
                       size_t *all_size, myo_error *error)
{
    for (int rank = 0; rank < ranks_count(self); rank++)
        *all_size += sizes[rank];
    char *next = *all = malloc(*all_size + 1);
    if (!next)
        return FAIL_NO_MEMORY(error);
    for (int rank = 0; rank < ranks_count(self); next += sizes[rank++]) {
        if (sizes[rank] == 0)
            continue;
        if (rank == ranks_index(self))
            memcpy(next, mine, sizes[rank]);
        TRY(ranks_broadcast(self, rank, next, sizes[rank], error));
    }
    return MYO_OK;
}

myo_status ranks_pool(myo_ranks *self, const void *mine, size_t size, void **all, size_t *all_size,
                      myo_error *error)
{
    size_t *sizes;
    char *bytes = NULL;
    *all_size = 0;
    myo_status status = share_sizes(self, size, &sizes, error);
    if (status == MYO_OK)
        status = pool(self, mine, sizes, &bytes, all_size, error);
    free(sizes);
    if (status != MYO_OK)
        free(bytes);
    *all = status == MYO_OK ? bytes : NULL;
    return status;
}

typedef struct {
    const char *items;
    size_t item_size, piece_items;
    ranks_sink *sink;
    void *context;
    char *piece;
} funnel;

/* A rank sends a piece only when asked, so that the first never holds those of many. */
static void pour(myo_ranks *self, const funnel *job, size_t count)
{
    for (size_t done = 0; done < count; done += job->piece_items) {
        char asked;
        ranks_post_receive(self, 0, &asked, 1);
        ranks_wait(self);
        ranks_post_send(self, 0, job->items + done * job->item_size,
                        at_most(count - done, job->piece_items) * job->item_size);
        ranks_wait(self);
    }
}

static myo_status drain(myo_ranks *self, const funnel *job, const size_t *counts, myo_error *error)
{
    myo_status status =
        counts[0] > 0 ? job->sink(job->context, 0, job->items, counts[0], error) : MYO_OK;
    for (int rank = 1; rank < ranks_count(self); rank++)
        for (size_t done = 0; done < counts[rank]; done += job->piece_items) {
            const size_t count = at_most(counts[rank] - done, job->piece_items);
            ranks_post_send(self, rank, "", 1);
            ranks_post_receive(self, rank, job->piece, count * job->item_size);
            ranks_wait(self);
            if (status == MYO_OK)
                status = job->sink(job->context, rank, job->piece, count, error);
        }
    return status;
}

myo_status ranks_funnel(myo_ranks *self, const void *items, size_t count, size_t item_size,
                        ranks_sink *sink, void *context, myo_error *error)
{
    funnel job = {items, item_size, FUNNEL_PIECE_BYTES / item_size + 1, sink, context};
    if (self && ranks_is_first(self) && !(job.piece = malloc(job.piece_items * item_size)))
        return FAIL_NO_MEMORY(error);
    size_t *counts;
    myo_status status = share_sizes(self, count, &counts, error);
    if (status == MYO_OK && ranks_is_first(self))
        status = drain(self, &job, counts, error);
    else if (status == MYO_OK)
        pour(self, &job, count);
    free(counts);
    free(job.piece);
    return ranks_agree(self, status, error);
}

void ranks_post_send(myo_ranks *self, int to, const void *bytes, size_t size)
{
    for (size_t done = 0; self && done < size && self->known.status == MYO_OK;
         done += TRANSPORT_MOST_BYTES)
        self->mpi->send(self->job, to, (const char *)bytes + done,
                        (int)at_most(size - done, TRANSPORT_MOST_BYTES));
}

void ranks_post_receive(myo_ranks *self, int from, void *bytes, size_t size)
{
    for (size_t done = 0; self && done < size && self->known.status == MYO_OK;
         done += TRANSPORT_MOST_BYTES)
        self->mpi->receive(self->job, from, (char *)bytes + done,
                           (int)at_most(size - done, TRANSPORT_MOST_BYTES));
}
