#include "grid/halo.h"

#include <stdlib.h>

static void list_partners(halo *self, const partition *part, const team_range *wanted)
{
    const int own_rank = ranks_index(part->ranks);
    for (int rank = 0; rank < ranks_count(part->ranks); rank++) {
        const halo_partner each = {rank, range_overlap(part->own, wanted[rank]),
                                   range_overlap(partition_of_rank(part, rank), wanted[own_rank])};
        if (rank != own_rank &&
            (each.sent.begin < each.sent.end || each.received.begin < each.received.end))
            self->partners[self->count++] = each;
    }
}

myo_status halo_open(halo *self, const partition *part, team_range wanted, myo_error *error)
{
    const size_t count = (size_t)ranks_count(part->ranks);
    *self = (halo){part->ranks, malloc(count * sizeof(halo_partner))};
    team_range *all = malloc(count * sizeof *all);
    const myo_status status = all && self->partners
                                  ? ranks_share(part->ranks, &wanted, sizeof wanted, all, error)
                                  : FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        list_partners(self, part, all);
    free(all);
    return status;
}

void halo_close(halo *self)
{
    free(self->partners);
    *self = (halo){0};
}

void halo_post(const halo *self, void *array, size_t size)
{
    for (int i = 0; i < self->count; i++) {
        const halo_partner *each = &self->partners[i];
        ranks_post_receive(self->ranks, each->rank,
                           (char *)array + size * (size_t)each->received.begin,
                           size * (size_t)(each->received.end - each->received.begin));
        ranks_post_send(self->ranks, each->rank, (char *)array + size * (size_t)each->sent.begin,
                        size * (size_t)(each->sent.end - each->sent.begin));
    }
}

myo_status halo_fill(const halo *self, void *array, size_t size, myo_error *error)
{
    TRY(ranks_agree(self->ranks, MYO_OK, error));
    halo_post(self, array, size);
    ranks_wait(self->ranks);
    return MYO_OK;
}

myo_status halo_fetch(const partition *part, team_range wanted, void *array, size_t size,
                      myo_error *error)
{
    if (!part->ranks)
        return MYO_OK;
    if (!partial_hold(array, size * (size_t)wanted.begin, size * (size_t)wanted.end))
        return FAIL_NO_MEMORY(error);
    halo around;
    myo_status status = halo_open(&around, part, wanted, error);
    if (status == MYO_OK)
        status = halo_fill(&around, array, size, error);
    halo_close(&around);
    return status;
}

myo_status halo_move(const partition *part, team_range wanted, void *array, size_t size,
                     myo_error *error)
{
    if (!part->ranks || !array)
        return MYO_OK;
    TRY(halo_fetch(part, wanted, array, size, error));
    partial_keep_only(array, size * (size_t)wanted.begin, size * (size_t)wanted.end);
    return MYO_OK;
}

myo_status halo_deal_out(const partition *part, void *array, size_t size, myo_error *error)
{
    const int count = ranks_count(part->ranks);
    partition first = {part->ranks, part->count,
                       .borders = calloc((size_t)count + 1, sizeof(int64_t))};
    if (!first.borders)
        return FAIL_NO_MEMORY(error);
    for (int rank = 1; rank <= count; rank++)
        first.borders[rank] = part->count;
    first.own = partition_of_rank(&first, ranks_index(part->ranks));
    const myo_status status = halo_move(&first, part->held, array, size, error);
    partition_free(&first);
    return status;
}
